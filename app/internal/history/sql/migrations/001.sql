-- Every row can be made again from a run's folder.
CREATE TABLE runs (
  n           INTEGER PRIMARY KEY,
  id          TEXT NOT NULL UNIQUE,
  elsewhere   TEXT NOT NULL,    -- its folder, if that is not in the workspace
  started     INTEGER NOT NULL, -- microseconds since 1970
  ms          INTEGER NOT NULL,
  status      TEXT NOT NULL,
  suite       TEXT NOT NULL,
  environment TEXT NOT NULL,
  rerun_of    TEXT NOT NULL,
  partial     INTEGER NOT NULL,
  series      TEXT NOT NULL,    -- the same for runs of the same cases in the same environment
  scale       INTEGER NOT NULL,
  total       INTEGER NOT NULL,
  passed      INTEGER NOT NULL,
  flaky       INTEGER NOT NULL,
  failed      INTEGER NOT NULL,
  blocked     INTEGER NOT NULL,
  skipped     INTEGER NOT NULL,
  bytes       INTEGER NOT NULL
) STRICT;
CREATE INDEX runs_by_time ON runs (started);
CREATE INDEX runs_unsettled ON runs (id) WHERE status = 'running' OR elsewhere != '';

CREATE TABLE cases (
  run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  position INTEGER NOT NULL,
  path     TEXT NOT NULL,
  row      INTEGER NOT NULL,
  name     TEXT NOT NULL,
  status   TEXT NOT NULL,
  flaky    INTEGER NOT NULL,
  PRIMARY KEY (run, position)
) STRICT, WITHOUT ROWID;

-- The lowest score that each step which was found by sight had in a run.
CREATE TABLE scores (
  run     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  path    TEXT NOT NULL,
  summary TEXT NOT NULL,
  line    INTEGER NOT NULL,
  layer   TEXT NOT NULL,
  score   REAL NOT NULL,
  PRIMARY KEY (run, path, summary)
) STRICT, WITHOUT ROWID;

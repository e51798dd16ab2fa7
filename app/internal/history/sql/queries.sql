-- name: known
-- As one text, which is several times quicker than a row for each run.
SELECT coalesce(group_concat(id, '/'), '') FROM runs;

-- name: unsettled
SELECT id, elsewhere, status = 'running' FROM runs WHERE status = 'running' OR elsewhere != '';

-- name: forget
DELETE FROM runs WHERE id = ?;

-- name: addRun
INSERT INTO runs (id, elsewhere, started, ms, status, suite, environment, rerun_of, partial, series, scale, total, passed, flaky, failed, blocked, skipped, bytes)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: addCase
INSERT INTO cases VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: addScore
INSERT INTO scores VALUES (?, ?, ?, ?, ?, ?)
ON CONFLICT DO UPDATE SET layer = excluded.layer, score = excluded.score WHERE excluded.score < score;

-- name: list
SELECT n, id, elsewhere, started, ms, status, suite, environment, rerun_of, partial, scale, total, passed, flaky, failed, blocked, skipped, bytes
FROM runs
WHERE (:suite = '' OR suite = :suite) AND (:environment = '' OR environment = :environment) AND (:status = '' OR status = :status)
  AND (:series = '' OR series = :series) AND (:part = '' OR instr(id, :part)) AND started < :before
  AND (NOT :ended OR status NOT IN ('running', 'interrupted'))
ORDER BY started DESC, id DESC LIMIT :most;

-- name: verdicts
SELECT runs.key, cases.path, row, name, status, flaky FROM json_each(?) AS runs CROSS JOIN cases ON run = runs.value WHERE status IN ('passed', 'failed');

-- name: scores
SELECT runs.key, scores.path, summary, line, layer, score FROM json_each(?) AS runs CROSS JOIN scores ON run = runs.value;

package history

import (
	"context"
	"database/sql"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lookglass/internal/outcome"
	"lookglass/internal/sight"
)

// Update brings the database up to date, and reads one run again, whose folder has changed.
func (s Store) Update(ctx context.Context, id string) error {
	return s.with(ctx, func(db *sql.DB) error {
		return transact(ctx, db, func(tx *sql.Tx) error { return s.index(ctx, tx, []string{id}) })
	})
}

// sync reads the folders that are new or may have changed, and forgets those that have gone.
func (s Store) sync(ctx context.Context, db *sql.DB) error {
	var known, id, elsewhere string
	if err := db.QueryRowContext(ctx, queries()["known"]).Scan(&known); err != nil {
		return err
	}
	stale, err := s.ids()
	if err != nil {
		return err
	}
	var gone []string
	for id := range strings.SplitSeq(known, "/") {
		if !stale[id] && id != "" {
			gone = append(gone, id)
		}
		delete(stale, id)
	}
	ids := slices.AppendSeq(gone, maps.Keys(stale))
	var live bool
	if err := each(ctx, db, "unsettled", nil, []any{&id, &elsewhere, &live}, func() {
		if live || !exists(elsewhere) {
			ids = append(ids, id)
		}
	}); err != nil {
		return err
	}
	const batch = 200 // so that other processes get their turn in a rebuild
	for some := range slices.Chunk(ids, batch) {
		if err := transact(ctx, db, func(tx *sql.Tx) error { return s.index(ctx, tx, some) }); err != nil {
			return err
		}
	}
	return nil
}

func (s Store) index(ctx context.Context, tx *sql.Tx, ids []string) (err error) {
	prepared := map[string]*sql.Stmt{} // they end with the transaction
	do := func(query string, args ...any) (row int64) {
		if err == nil && prepared[query] == nil {
			prepared[query], err = tx.PrepareContext(ctx, queries()[query])
		}
		var result sql.Result
		if err == nil {
			result, err = prepared[query].ExecContext(ctx, args...)
		}
		if err == nil {
			row, err = result.LastInsertId()
		}
		return row
	}
	for _, id := range ids {
		r, unread := s.read(id)
		if do("forget", id); unread != nil {
			if !absent(unread) {
				s.Warn("a run is left out: " + unread.Error())
			}
			continue
		}
		elsewhere, bytes, t := r.Dir, int64(0), r.Tally()
		if filepath.Dir(r.Dir) == s.runs() {
			elsewhere, bytes = "", sizeOf(r.Dir)
		}
		n := do("addRun", id, elsewhere, r.Started.UnixMicro(), r.MS, string(r.State), r.Suite, r.Environment, r.RerunOf, r.Partial, Series(r.Run), r.Machine.Scale,
			t.Total, t.Passed, t.Flaky, t.Failed, t.Blocked, t.Skipped, bytes)
		for i, c := range r.Cases {
			do("addCase", n, i, c.Path, c.Row, c.Name, string(c.Status), c.Flaky)
			for _, step := range c.Steps {
				if slices.Contains(layers, step.Layer) && step.Status == outcome.Passed {
					do("addScore", n, c.Path, step.Summary, step.Line, step.Layer, step.Score)
				}
			}
		}
	}
	return err
}

// layers is those that find by sight, in the order that they are tried.
var layers = []string{sight.Template, sight.SIFT, sight.OCR}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !absent(err)
}

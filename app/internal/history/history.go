// Package history keeps a workspace's runs and defects. The run folders are the truth; a SQLite
// database is their index, and is brought up to date before each use.
package history

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"path/filepath"
	"time"

	"lookglass/internal/outcome"
)

// Store is a workspace's history. Several processes may use one at once.
type Store struct {
	// Dir is the workspace's state folder.
	Dir string
	// Warn is told what a person should know, though the call goes on.
	Warn func(string)
}

// The states of a run that has no verdict.
const (
	Running     outcome.Status = "running"
	Interrupted outcome.Status = "interrupted"
)

// Entry is a run in brief.
type Entry struct {
	ID      string         `json:"id"`
	Dir     string         `json:"dir"`
	Status  outcome.Status `json:"status"`
	Started time.Time      `json:"started"`
	MS      int64          `json:"ms"`
	outcome.Subject
	outcome.Tally
	// Bytes is what its folder takes in the workspace.
	Bytes int64 `json:"bytes"`

	number    int64
	elsewhere string
	scale     int
}

// Filter picks runs. A zero field picks all.
type Filter struct {
	Suite, Environment string
	Status             outcome.Status
	// Ended leaves out those that are running or were interrupted.
	Ended bool
	Most  int

	series, part string
	before       time.Time
}

// List returns runs, the newest first.
func (s Store) List(ctx context.Context, f Filter) (entries []Entry, err error) {
	err = s.with(ctx, func(db *sql.DB) error {
		entries, err = s.list(ctx, db, f)
		return err
	})
	return entries, err
}

func (s Store) list(ctx context.Context, db *sql.DB, f Filter) ([]Entry, error) {
	before := int64(math.MaxInt64)
	if !f.before.IsZero() {
		before = f.before.UnixMicro()
	}
	if f.Most == 0 {
		f.Most = -1
	}
	entries := []Entry{}
	var e Entry
	var started int64
	err := each(ctx, db, "list", []any{
		sql.Named("suite", f.Suite), sql.Named("environment", f.Environment), sql.Named("status", string(f.Status)), sql.Named("series", f.series),
		sql.Named("part", f.part), sql.Named("before", before), sql.Named("ended", f.Ended), sql.Named("most", f.Most),
	}, []any{
		&e.number, &e.ID, &e.elsewhere, &started, &e.MS, &e.Status, &e.Suite, &e.Environment, &e.RerunOf, &e.Partial, &e.scale,
		&e.Total, &e.Passed, &e.Flaky, &e.Failed, &e.Blocked, &e.Skipped, &e.Bytes,
	}, func() {
		if e.Started, e.Dir = time.UnixMicro(started), e.elsewhere; e.Dir == "" {
			e.Dir = filepath.Join(s.runs(), e.ID)
		}
		entries = append(entries, e)
	})
	return entries, err
}

// Find returns the run that a name stands for: its id or a part of it, its folder, or "" for the last that is not running.
func (s Store) Find(ctx context.Context, name string) (Run, error) {
	if r, err := s.read(name); name != "" && err == nil && filepath.Base(name) == name {
		return r, nil
	} else if r, err := Read(name); name != "" && !absent(err) {
		return r, err
	}
	if name == "last" {
		name = ""
	}
	const mostRunning = 100
	entries, err := s.List(ctx, Filter{part: name, Most: mostRunning})
	switch {
	case err != nil:
		return Run{}, err
	case name != "" && len(entries) > 1:
		return Run{}, fmt.Errorf("%q is in the ids of several runs, such as %s and %s; give more of it", name, entries[0].ID, entries[1].ID)
	case name != "" && len(entries) == 0:
		return Run{}, fmt.Errorf("there is no run %q; lookglass history lists them", name)
	}
	for _, e := range entries {
		if e.Status != Running || name != "" {
			return s.read(e.ID)
		}
	}
	return Run{}, fmt.Errorf("no run has ended in %s yet", filepath.Dir(s.Dir))
}

// Before returns the last run of the same cases that had a verdict before r began, or nil.
func (s Store) Before(ctx context.Context, r outcome.Run) (*Entry, error) {
	entries, err := s.List(ctx, Filter{series: Series(r), before: r.Started, Ended: true, Most: 1})
	if len(entries) == 0 {
		return nil, err
	}
	return &entries[0], nil
}

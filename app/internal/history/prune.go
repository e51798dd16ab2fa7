package history

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"lookglass/internal/atomicfile"
	"lookglass/internal/outcome"
)

// Limits says which runs to remove: those older than Age, and then the oldest until the rest fit Bytes. A zero limit removes none.
type Limits struct {
	Age    time.Duration
	Bytes  int64
	DryRun bool
}

// Pruned is what was removed.
type Pruned struct {
	Removed []string `json:"removed"`
	Freed   int64    `json:"freed"`
	// Held would have been removed but for a defect. Left is the size of all that stays.
	Held []string `json:"held"`
	Left int64    `json:"left"`
}

// trashPrefix is given to a folder before it is emptied, so that half of a run is never taken for a whole one.
const trashPrefix = ".trash-"

// Prune never removes the newest run, one that is running, one that a defect which is not closed
// cites, or a folder outside the workspace.
func (s Store) Prune(ctx context.Context, limits Limits) (Pruned, error) {
	p := Pruned{Removed: []string{}, Held: []string{}}
	entries, err := s.List(ctx, Filter{})
	if err != nil || !exists(s.runs()) {
		return p, err
	}
	for _, e := range entries {
		p.Left += e.Bytes
	}
	err = s.locked(ctx, defectsLock, true, func() error {
		defects, err := s.Defects() // one that cannot be read may cite any run
		if err != nil {
			return err
		}
		newest := slices.IndexFunc(entries, func(e Entry) bool { return e.Status != Running })
		for i, e := range slices.Backward(entries) {
			old, over := limits.Age > 0 && time.Since(e.Started) > limits.Age, limits.Bytes > 0 && p.Left > limits.Bytes && e.Bytes > 0
			switch {
			case ctx.Err() != nil:
				return context.Cause(ctx)
			case !old && !over, i == newest, running(e.Dir): // also while it writes its reports
			case slices.ContainsFunc(defects, func(d Defect) bool { return d.Run == e.ID && d.Status != Closed }):
				p.Held = append(p.Held, e.ID)
			default:
				if err := s.remove(e.ID, limits.DryRun); err != nil { // as when Windows has one of its files open
					s.Warn("a run could not be removed: " + err.Error())
					continue
				}
				p.Removed, p.Freed, p.Left = append(p.Removed, e.ID), p.Freed+e.Bytes, p.Left-e.Bytes
			}
		}
		if !limits.DryRun {
			s.sweep()
		}
		return nil
	})
	return p, err
}

func (s Store) remove(id string, dryRun bool) error {
	dir, trash := filepath.Join(s.runs(), id), filepath.Join(s.runs(), trashPrefix+id)
	if dryRun {
		return nil
	}
	for _, err := range []error{os.Remove(dir + linkEnding), os.Rename(dir, trash)} {
		if err != nil && !absent(err) {
			return err
		}
	}
	return os.RemoveAll(trash)
}

var ownName = regexp.MustCompile(`^\d{8}-\d{6}-\w{4}$`)

// sweep removes what killed processes have left: trash, and the folders of runs that never wrote a result.
func (s Store) sweep() {
	entries, _ := os.ReadDir(s.runs())
	for _, entry := range entries {
		path := filepath.Join(s.runs(), entry.Name())
		if trash, _ := filepath.Match(trashPrefix+"*", entry.Name()); trash {
			_ = os.RemoveAll(path)
		} else if !ownName.MatchString(entry.Name()) || exists(filepath.Join(path, outcome.ResultFile)) {
			continue
		} else if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > day && !running(path) {
			_ = os.RemoveAll(path)
		}
	}
}

const day = 24 * time.Hour

// PruneDue reports whether a day has passed since it last did so.
func (s Store) PruneDue() bool {
	stamp := filepath.Join(s.Dir, "pruned")
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()).Abs() < day {
		return false
	}
	_ = atomicfile.Write(stamp, nil) // on a full disk it is due all the more
	return true
}

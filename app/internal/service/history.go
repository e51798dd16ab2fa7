package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"lookglass/app/internal/history"
	"lookglass/app/internal/workspace"
	"lookglass/internal/outcome"
	"lookglass/internal/suggest"
)

func (s *Service) history(w *workspace.Workspace) history.Store {
	return history.Store{Dir: w.StateDir(), Warn: s.Warn}
}

// results opens the current workspace's history, which does not depend on its settings being sound.
func (s *Service) results() history.Store {
	w, _ := s.open()
	return s.history(w)
}

// History lists runs, the newest first.
func (s *Service) History(ctx context.Context, f history.Filter) ([]history.Entry, error) {
	all := []string{string(outcome.Passed), string(outcome.Failed), string(outcome.Skipped), string(outcome.Blocked), string(history.Interrupted), string(history.Running)}
	if f.Status != "" && !slices.Contains(all, string(f.Status)) {
		return nil, invalid(fmt.Sprintf("%q is no status of a run", f.Status), suggest.Hint(string(f.Status), all))
	}
	return s.results().List(ctx, f)
}

// Trends says how the runs that a filter picks have gone.
func (s *Service) Trends(ctx context.Context, f history.Filter) (history.Trends, error) {
	return s.results().Trends(ctx, f)
}

// Compare compares two runs. An after of "" is the last one, and a before of "" the run of the same cases before that.
func (s *Service) Compare(ctx context.Context, before, after string) (c history.Comparison, err error) {
	store := s.results()
	later, err := store.Find(ctx, after)
	if err != nil {
		return c, err
	}
	if before == "" {
		entry, err := store.Before(ctx, later.Run)
		if entry == nil {
			return c, cmp.Or(err, fmt.Errorf("%s is the first run of its cases; name two runs", later.ID))
		}
		before = entry.ID
	}
	earlier, err := store.Find(ctx, before)
	return history.Compare(earlier, later), err
}

// The retention where the settings give none.
const (
	defaultAge  = 90 * 24 * time.Hour
	defaultSize = 5e9
)

func retention(w *workspace.Workspace) history.Limits {
	return history.Limits{Age: cmp.Or(w.Settings.Retention.Age, defaultAge), Bytes: int64(cmp.Or(w.Settings.Retention.Size, defaultSize))}
}

// Prune removes old runs. With neither limit, it goes by the workspace's retention.
func (s *Service) Prune(ctx context.Context, limits history.Limits) (history.Pruned, error) {
	w, problems := s.open()
	if limits.Age == 0 && limits.Bytes == 0 {
		if problems.Fatal() {
			return history.Pruned{}, problems
		}
		limits.Age, limits.Bytes = retention(w).Age, retention(w).Bytes
	}
	return s.history(w).Prune(ctx, limits)
}

// tidyUp follows a run: it enters that in the history, and prunes once a day.
func (s *Service) tidyUp(ctx context.Context, w *workspace.Workspace, id string) {
	store := s.history(w)
	err := store.Update(ctx, id)
	if err == nil && *cmp.Or(w.Settings.Retention.Daily, new(true)) && store.PruneDue() {
		var pruned history.Pruned
		if pruned, err = store.Prune(ctx, retention(w)); len(pruned.Removed) > 0 {
			s.Warn(fmt.Sprintf("old runs were pruned, as the retention in %s says: %d, of %s", workspace.SettingsFile, len(pruned.Removed), workspace.Bytes(pruned.Freed)))
		}
	}
	if err != nil && ctx.Err() == nil {
		s.Warn("the history is not up to date: " + err.Error())
	}
}

// DefectRequest is a run to raise defects for.
type DefectRequest struct {
	// Run is "" for the last. Case keeps it to those whose name or path holds that.
	Run, Case, Title string
}

// RaiseDefects makes a record of each case that failed. Nothing else blames the program under test.
func (s *Service) RaiseDefects(ctx context.Context, request DefectRequest) (defects []history.Defect, err error) {
	store := s.results()
	r, err := store.Find(ctx, request.Run)
	if err != nil {
		return nil, err
	} else if r.State == history.Running {
		return nil, errors.New("that run is still going on")
	}
	wanted := strings.ToLower(strings.ReplaceAll(request.Case, `\`, "/"))
	for _, c := range r.Cases {
		if c.Status == outcome.Failed && strings.Contains(strings.ToLower(c.Name+"\n"+c.Path), wanted) {
			d, err := store.Raise(ctx, r, c, request.Title)
			if err != nil {
				return defects, err
			}
			defects = append(defects, d)
		}
	}
	if defects == nil && wanted != "" {
		return nil, fmt.Errorf("no case that failed in %s has %q in its name or path", r.ID, request.Case)
	} else if defects == nil {
		return nil, fmt.Errorf("no case failed in %s: %s", r.ID, r.Tally())
	}
	return defects, nil
}

// Defects lists them all.
func (s *Service) Defects() ([]history.Defect, error) { return s.results().Defects() }

// Defect returns one.
func (s *Service) Defect(id string) (history.Defect, error) { return s.results().Defect(id) }

// SetDefect changes one's status.
func (s *Service) SetDefect(ctx context.Context, id, status string) (history.Defect, error) {
	return s.results().SetDefect(ctx, id, history.DefectStatus(strings.ToLower(status)))
}

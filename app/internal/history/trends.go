package history

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"

	"lookglass/internal/outcome"
)

// Trends is how some runs have gone.
type Trends struct {
	// Runs has the oldest first.
	Runs []Entry `json:"runs"`
	// PassRate is the share of all their cases that passed, and MedianMS the time of a run.
	PassRate float64   `json:"pass_rate"`
	MedianMS int64     `json:"median_ms"`
	Flakiest []Flake   `json:"flakiest"`
	Sinking  []Sinking `json:"sinking"`
}

// Flake is a case whose verdict wavers.
type Flake struct {
	Key
	Name string `json:"name"`
	// Runs counts those that judged it. Retried is how often it passed on a later try, and Blips how often it failed once between two passes.
	Runs    int `json:"runs"`
	Retried int `json:"retried"`
	Blips   int `json:"blips"`
}

// Rate is the share of its runs in which it wavered.
func (f Flake) Rate() float64 { return float64(f.Retried+f.Blips) / float64(f.Runs) }

// Sinking is a step whose target is found less well than it was.
type Sinking struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Summary string `json:"summary"`
	// From and To are the median scores of its earlier and its latest runs.
	From      float64   `json:"from"`
	To        float64   `json:"to"`
	FromLayer string    `json:"from_layer"`
	ToLayer   string    `json:"to_layer"`
	Scores    []float64 `json:"scores"`
}

// Trends looks at the runs that a filter picks, of those that have a verdict.
func (s Store) Trends(ctx context.Context, f Filter) (t Trends, err error) {
	f.Ended = true
	err = s.with(ctx, func(db *sql.DB) error {
		if t.Runs, err = s.list(ctx, db, f); err != nil {
			return err
		}
		slices.Reverse(t.Runs)
		if t.Flakiest, err = flakiest(ctx, db, t.Runs); err == nil {
			t.Sinking, err = sinking(ctx, db, t.Runs)
		}
		return err
	})
	var times []int64
	var passed, total int
	for _, e := range t.Runs {
		times, passed, total = append(times, e.MS), passed+e.Passed, total+e.Total
	}
	if total > 0 {
		t.PassRate, t.MedianMS = float64(passed)/float64(total), median(times)
	}
	return t, err
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

// numbers is the argument of a query that goes through runs in their order.
func numbers(runs []Entry) []any {
	list := make([]int64, len(runs))
	for i, e := range runs {
		list[i] = e.number
	}
	text, _ := json.Marshal(list)
	return []any{string(text)}
}

func flakiest(ctx context.Context, db *sql.DB, runs []Entry) ([]Flake, error) {
	type place struct {
		Key
		environment string
	}
	all, lastTwo := map[Key]Flake{}, map[place][2]outcome.Status{}
	var (
		run    int
		key    Key
		name   string
		status outcome.Status
		flaky  bool
	)
	err := each(ctx, db, "verdicts", numbers(runs), []any{&run, &key.Path, &key.Row, &name, &status, &flaky}, func() {
		f, at := all[key], place{key, runs[run].Environment}
		if f.Key, f.Name, f.Runs = key, name, f.Runs+1; flaky {
			f.Retried++
		} else if status == outcome.Passed && lastTwo[at] == [2]outcome.Status{outcome.Passed, outcome.Failed} {
			f.Blips++
		}
		all[key], lastTwo[at] = f, [2]outcome.Status{lastTwo[at][1], status}
	})
	list := []Flake{}
	for _, f := range all {
		if f.Rate() > 0 {
			list = append(list, f)
		}
	}
	slices.SortFunc(list, func(a, b Flake) int {
		return cmp.Or(cmp.Compare(b.Rate(), a.Rate()), cmp.Compare(a.Path, b.Path), a.Row-b.Row)
	})
	return list, err
}

const (
	// sunk is a fall in score beyond what hovering and focus make of it from run to run.
	sunk = 0.02
	// latest is how many runs a fall must hold for, so that one odd frame raises no warning.
	latest = 3
)

func sinking(ctx context.Context, db *sql.DB, runs []Entry) ([]Sinking, error) {
	// A picture scores lower at another scale, which is no trend.
	type step struct {
		path, summary string
		scale         int
	}
	type track struct {
		line   int
		scores []float64
		layers []int
	}
	all := map[step]*track{}
	var (
		run, line int
		key       step
		layer     string
		score     float64
	)
	err := each(ctx, db, "scores", numbers(runs), []any{&run, &key.path, &key.summary, &line, &layer, &score}, func() {
		if key.scale = runs[run].scale; all[key] == nil {
			all[key] = &track{}
		}
		t := all[key]
		t.line, t.scores, t.layers = line, append(t.scores, score), append(t.layers, max(0, slices.Index(layers, layer)))
	})
	list := []Sinking{}
	for key, t := range all {
		n := len(t.scores)
		if n < latest+2 {
			continue
		}
		s := Sinking{Path: key.path, Line: t.line, Summary: key.summary, From: median(t.scores[:n/2]), To: median(t.scores[n-latest:]), Scores: t.scores}
		// A later layer is asked only when the one before it has missed.
		was, is := median(t.layers[:n/2]), median(t.layers[n-latest:])
		if s.FromLayer, s.ToLayer = layers[was], layers[is]; is > was || is == was && s.From-s.To >= sunk-1e-9 {
			list = append(list, s)
		}
	}
	slices.SortFunc(list, func(a, b Sinking) int {
		return cmp.Or(cmp.Compare(a.To-a.From, b.To-b.From), cmp.Compare(a.Path, b.Path), a.Line-b.Line)
	})
	return list, err
}

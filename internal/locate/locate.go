// Package locate resolves a case's targets on a screenshot, or in a page.
package locate

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"lookglass/internal/baseline"
	"lookglass/internal/flow"
	"lookglass/internal/sight"
	"lookglass/vision"
)

// Scene is a screenshot of some windows.
type Scene struct {
	Screen    *vision.Screen
	Scale     int // percent
	Baselines *baseline.Store
	// Window is what a fixed region is measured in. It is empty if that is not in this scene.
	Window image.Rectangle
	// Captions is the title bars, which often repeat the words of a button.
	Captions []image.Rectangle
}

// Found is the matches of a target, and why there are none or several.
type Found struct {
	sight.Result
	// Why says what kept a target from being looked for, as when its anchor is absent.
	Why string
	// Unsure is set if that says nothing about the target itself, as when its anchor has a twin.
	Unsure bool
	// Toggle is the state of the last match, if toggles were asked for.
	Toggle sight.Toggle
}

// px converts a length at 100% to another scale.
func px(p image.Point, scale int) image.Point {
	return image.Pt(roundDiv(p.X*scale, 100), roundDiv(p.Y*scale, 100))
}

func roundDiv(n, d int) int { return (2*n + d*max(-1, min(n, 1))) / (2 * d) }

// Find resolves a target, without its fallbacks.
func (s Scene) Find(ctx context.Context, t *flow.Target) (Found, error) { return s.find(ctx, t, false) }

// FindToggle is Find for the check box, radio button or switch that a target stands for, in either state.
func (s Scene) FindToggle(ctx context.Context, t *flow.Target) (Found, error) {
	return s.find(ctx, t, true)
}

func (s Scene) find(ctx context.Context, t *flow.Target, toggle bool) (Found, error) {
	f, label, err := s.candidates(ctx, t, toggle)
	if err != nil {
		return f, err
	}
	// The results are shared with later looks.
	f.Matches, f.Refused = slices.Clone(f.Matches), slices.Clone(f.Refused)
	titled := func(m sight.Match) bool { return slices.ContainsFunc(s.Captions, m.Point.In) }
	if slices.ContainsFunc(f.Matches, func(m sight.Match) bool { return !titled(m) }) {
		f.Matches = slices.DeleteFunc(f.Matches, titled)
	}
	if t.Label != nil {
		s.toFields(&f)
	}
	if err := narrow(ctx, t, &f, s.anchor, s.Scale); err != nil {
		return f, err
	}
	for i, m := range f.Matches {
		if t.Offset != nil {
			by := px(image.Point(*t.Offset), s.Scale)
			f.Matches[i].Point, f.Matches[i].Box, f.Matches[i].Text, label = sight.Centre(m.Box).Add(by), m.Box.Add(by), "", false
		}
	}
	if toggle {
		s.toToggles(&f, label)
	}
	return f, nil
}

// candidates finds what the target names. label is set if the matches are a toggle's label.
func (s Scene) candidates(ctx context.Context, t *flow.Target, toggle bool) (f Found, label bool, err error) {
	switch {
	case t.Text != nil:
		f.Result, err = s.Screen.Text(ctx, query(t.Text))
		label = true
	case t.Label != nil:
		f.Result, err = s.Screen.Text(ctx, query(t.Label))
	case t.Row != nil:
		f, err = s.cell(ctx, t)
	case t.Region != nil:
		f, err = region(ctx, t.Region, s.anchor, s.Scale, s.Window)
		for i, m := range f.Matches {
			f.Matches[i] = sight.At(m.Box.Intersect(s.Screen.Bounds()), m.Layer, m.Score)
		}
	default:
		return s.picture(ctx, t, toggle)
	}
	return f, label, err
}

func (s Scene) picture(ctx context.Context, t *flow.Target, toggle bool) (f Found, label bool, err error) {
	b, err := s.Baselines.Get(t.Image.Value)
	if err != nil {
		return f, false, err
	}
	if toggle {
		if b = s.Screen.Label(b); b == nil { // a picture of the box alone stands for any box
			for _, one := range s.Screen.Toggles(s.Screen.Bounds(), false) {
				f.Matches = append(f.Matches, sight.At(one.Box, sight.Layout, 1))
			}
			return f, false, nil
		}
	}
	f.Result, err = s.Screen.Picture(ctx, b, t.ByText)
	return f, true, err
}

func query(m *flow.Matcher) sight.Query {
	if m.Eq != nil && *m == (flow.Matcher{Eq: m.Eq}) {
		return sight.Label(m.Eq.Value)
	}
	q := sight.Query{Name: "a text " + m.String(), Test: func(label string) bool {
		ok, _ := m.Test(label, sight.Fold)
		return ok
	}}
	if m.Contains != nil {
		q.Wanted = m.Contains.Value
	}
	return q
}

// anchorer resolves a target that another is placed by. If it is not in exactly one place, it says so in f.
type anchorer func(ctx context.Context, role string, t *flow.Target, f *Found) (m sight.Match, ok bool, err error)

func (s Scene) anchor(ctx context.Context, role string, t *flow.Target, f *Found) (sight.Match, bool, error) {
	return anchor(ctx, s.Find, role, t, f)
}

func anchor(ctx context.Context, find func(context.Context, *flow.Target) (Found, error), role string, t *flow.Target, f *Found) (m sight.Match, ok bool, err error) {
	var a Found
	for _, one := range Alternatives(t) {
		if a, err = find(ctx, one); err != nil {
			return m, false, err
		} else if a.Decisive() || a.Unsure || a.Doubt() != "" {
			break
		}
	}
	if len(a.Matches) == 1 && a.Doubt() == "" {
		return a.Matches[0], true, nil
	}
	if a.Unsure = a.Unsure || len(a.Matches) > 0 || a.Doubt() != ""; len(a.Matches) > 1 {
		for _, m := range a.Matches {
			a.Refused = append(a.Refused, sight.Refusal{Box: m.Box})
		}
	}
	a.Why, a.Matches = fmt.Sprintf("its %s %s: %s", role, t.Summary, a.Trouble()), nil
	*f = a
	return m, false, nil
}

// Alternatives lists a target and its fallbacks, in order. A fallback lies in the same frame unless it names another.
func Alternatives(t *flow.Target) []*flow.Target {
	all := []*flow.Target{t}
	for _, fallback := range t.Or {
		fallback.Frame = cmp.Or(fallback.Frame, t.Frame)
		all = append(all, Alternatives(&fallback)...)
	}
	return all
}

// Decisive reports whether the target was seen, if only in another state, so that no fallback should stand in.
func (f Found) Decisive() bool {
	return len(f.Matches) > 0 || slices.ContainsFunc(f.Refused, func(r sight.Refusal) bool { return r.State })
}

// Trouble says why there is not exactly one certain match.
func (f Found) Trouble() string {
	const listed = 6
	switch {
	case f.Why != "":
		return f.Why
	case len(f.Matches) > 1:
		text := fmt.Sprintf("%d equal matches, at", len(f.Matches))
		for _, m := range f.Matches[:min(len(f.Matches), listed)] {
			text += " " + sight.Place(m.Box)
		}
		return text + "; choose one with nth, within, near, right_of or its kin"
	case len(f.Matches) == 1:
		return "a second place may be it too: " + f.Doubt()
	case f.Doubt() != "":
		return f.Doubt()
	case f.Decisive():
		return f.Refused[slices.IndexFunc(f.Refused, func(r sight.Refusal) bool { return r.State })].Why
	}
	return "not found"
}

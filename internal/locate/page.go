package locate

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"lookglass/internal/baseline"
	"lookglass/internal/dom"
	"lookglass/internal/flow"
	"lookglass/internal/sight"
	"lookglass/vision"
)

// Page resolves targets in a browser: by the DOM, and pictures by sight.
type Page struct {
	dom.Page
	Baselines *baseline.Store
	// See returns a screenshot of the viewport.
	See func(context.Context) (*vision.Screen, error)

	elements []dom.Element
}

// Wish says which elements count.
type Wish struct {
	// Hidden lets hidden ones count where none shows, and Usable leaves out those behind a modal dialog.
	Hidden, Usable bool
	// Except, if not nil, leaves out some.
	Except func(dom.Element) bool
}

// Element returns what a match stands for, or nil if it is only a place.
func (p *Page) Element(m sight.Match) dom.Element {
	if m.Ref == 0 {
		return nil
	}
	return p.elements[m.Ref-1]
}

// Percent is the page's scale as a screen's is given.
func (p *Page) Percent() int { return int(math.Round(100 * p.Scale)) }

// Find resolves a target, without its fallbacks.
func (p *Page) Find(ctx context.Context, t *flow.Target, wish Wish) (Found, error) {
	return search{p, p.Frame, wish}.find(ctx, t)
}

// search is a search in one frame.
type search struct {
	*Page
	frame dom.Frame
	wish  Wish
}

func (s search) anchor(ctx context.Context, role string, t *flow.Target, f *Found) (sight.Match, bool, error) {
	s.wish = Wish{Usable: s.wish.Usable}
	return anchor(ctx, s.find, role, t, f)
}

// enter returns the search in the target's frame. If there is none, it says so in f.
func (s search) enter(ctx context.Context, t *flow.Target, f *Found) (_ search, ok bool, err error) {
	if t.Frame == nil {
		return s, true, nil
	}
	m, ok, err := s.anchor(ctx, "frame", t.Frame, f)
	if s.frame = nil; ok && m.Ref != 0 {
		s.frame, err = s.Element(m).Enter(ctx)
	}
	if ok && s.frame == nil {
		f.Why, f.Unsure = fmt.Sprintf("its frame %s is not a frame", t.Frame.Summary), true
	}
	return s, s.frame != nil && err == nil, err
}

func (s search) find(ctx context.Context, t *flow.Target) (f Found, err error) {
	s, ok, err := s.enter(ctx, t, &f)
	if !ok {
		return f, err
	}
	rest := *t
	var within dom.Element
	if t.Within != nil {
		m, ok, err := s.anchor(ctx, "within", t.Within, &f)
		if !ok {
			return f, err
		}
		within = s.Element(m)
	}
	switch {
	case t.Image != nil:
		f, err = s.picture(ctx, t, within)
	case t.Region != nil:
		f, err = region(ctx, t.Region, s.anchor, s.Percent(), s.Viewport)
	case t.Row != nil:
		f, err = s.cell(ctx, t)
	default:
		q := domQuery(t)
		if q.Within = within; within != nil {
			rest.Within = nil // what lies in an element is told by the DOM, not by boxes
		}
		var all []dom.Element
		all, err = s.frame.Find(ctx, q)
		f = s.among(all, t.Label != nil)
	}
	if err == nil {
		err = narrow(ctx, &rest, &f, s.anchor, s.Percent())
	}
	for i, m := range f.Matches {
		if t.Offset != nil && m.Ref == 0 {
			by := px(image.Point(*t.Offset), s.Percent())
			f.Matches[i].Point, f.Matches[i].Box = sight.Centre(m.Box).Add(by), m.Box.Add(by)
		}
	}
	return f, err
}

// prefer keeps the elements that pass a test, if there are any.
func prefer(all []dom.Element, test func(dom.Sighting) bool) []dom.Element {
	if some := slices.DeleteFunc(slices.Clone(all), func(e dom.Element) bool { return !test(e.Sighting()) }); len(some) > 0 {
		return some
	}
	return all
}

// among makes matches of the elements that count.
func (s search) among(all []dom.Element, fields bool) (f Found) {
	if s.wish.Except != nil {
		all = slices.DeleteFunc(all, s.wish.Except)
	}
	all = prefer(all, func(e dom.Sighting) bool { return e.Shown })
	if len(all) > 0 && !all[0].Sighting().Shown && !s.wish.Hidden {
		f.Why = "it is in the page, but not visible"
		return f
	}
	all = prefer(all, func(e dom.Sighting) bool { return !e.Inert || !s.wish.Usable })
	for _, e := range prefer(all, func(e dom.Sighting) bool { return e.Field || !fields }) {
		s.elements = append(s.elements, e)
		m := sight.At(e.Sighting().Box, sight.DOM, 1)
		m.Ref = len(s.elements)
		f.Matches = append(f.Matches, m)
	}
	sight.Sort(f.Matches)
	return f
}

func (s search) picture(ctx context.Context, t *flow.Target, within dom.Element) (f Found, err error) {
	if within != nil && !sight.Centre(within.Sighting().Box).In(s.Viewport) {
		f.Why, f.Unsure = "its within "+t.Within.Summary+" is out of view", true
		_, err = within.Aim(ctx, dom.Aiming{Purpose: dom.ToSee})
		return f, err
	}
	b, err := s.Baselines.Get(t.Image.Value)
	if err != nil {
		return f, err
	}
	screen, err := s.See(ctx)
	if err != nil {
		return f, err
	}
	f.Result, err = screen.Picture(ctx, b, t.ByText)
	// The results are shared with later looks.
	f.Matches, f.Refused = slices.Clone(f.Matches), slices.Clone(f.Refused)
	return f, err
}

func (s search) cell(ctx context.Context, t *flow.Target) (f Found, err error) {
	heading, ok, err := s.anchor(ctx, "column", t.Column, &f)
	if !ok {
		return f, err
	}
	row, ok, err := s.anchor(ctx, "row", t.Row, &f)
	if !ok {
		return f, err
	}
	if sight.Centre(row.Box).Y < heading.Box.Max.Y && row.Ref == 0 {
		f.Why = "its row is not below the column's heading"
		return f, nil
	}
	if heading.Ref != 0 && row.Ref != 0 {
		if cells, table, err := s.Element(row).Cells(ctx, s.Element(heading)); err != nil || table {
			return s.among(cells, false), err
		}
	}
	f.Matches = []sight.Match{sight.At(image.Rect(heading.Box.Min.X, row.Box.Min.Y, heading.Box.Max.X, row.Box.Max.Y), sight.Layout, 1)}
	return f, nil
}

// Tidy makes each stretch of white space one space, as a page draws it.
func Tidy(text string) string { return strings.Join(strings.Fields(text), " ") }

func lower(text string) string { return strings.ToLower(Tidy(text)) }

// FoldLabel also drops a trailing ellipsis or colon, and the star of a required field.
func FoldLabel(text string) string {
	text = lower(text)
	if trimmed := strings.TrimRight(strings.TrimSuffix(strings.TrimRight(text, " :：*"), "..."), " …"); trimmed != "" {
		return trimmed
	}
	return text
}

// labelTest returns the test of a label, what every label that passes holds, and whether that is the whole of it.
func labelTest(m *flow.Matcher) (test func(string) bool, needle string, whole bool) {
	switch {
	case m == nil:
		return nil, "", false
	case m.Eq != nil && *m == (flow.Matcher{Eq: m.Eq}):
		needle = FoldLabel(m.Eq.Value)
		return func(label string) bool { return FoldLabel(label) == needle }, needle, true
	case m.Contains != nil:
		needle = m.Contains.Value
	}
	return func(label string) bool { ok, _ := m.Test(label, lower); return ok }, needle, false
}

func domQuery(t *flow.Target) (q dom.Query) {
	q.Text, _, _ = labelTest(t.Text)
	name := t.Name
	switch {
	case t.Role != nil:
		q.By, q.Selector = dom.ByRole, t.Role.Value
	case t.CSS != nil:
		q.By, q.Selector = dom.ByCSS, t.CSS.Value
	case t.XPath != nil:
		q.By, q.Selector = dom.ByXPath, t.XPath.Value
	case t.TestID != nil:
		q.By, q.Needle, q.Name = dom.ByTestID, t.TestID.Value, func(id string) bool { return id == t.TestID.Value }
		return q
	case t.Label != nil:
		q.By, name = dom.ByLabel, t.Label
	case t.Placeholder != nil:
		q.By, name = dom.ByPlaceholder, t.Placeholder
	default:
		q.By, q.Text, name = dom.ByText, nil, t.Text
	}
	q.Name, q.Needle, q.Whole = labelTest(name)
	return q
}

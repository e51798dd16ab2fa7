package locate

import (
	"context"
	"image"
	"slices"

	"lookglass/internal/flow"
	"lookglass/internal/sight"
)

func region(ctx context.Context, r *flow.Region, anchor anchorer, scale int, window image.Rectangle) (f Found, err error) {
	box := image.Rectangle{Min: px(r.Rect.Min, scale), Max: px(r.Rect.Max, scale)}.Add(window.Min)
	if r.Between != nil {
		from, ok, err := anchor(ctx, "corner", &r.Between.From, &f)
		if !ok {
			return f, err
		}
		to, ok, err := anchor(ctx, "corner", &r.Between.To, &f)
		if !ok {
			return f, err
		}
		box = from.Box.Union(to.Box)
	} else if !sight.Centre(box).In(window) {
		f.Why, f.Unsure = "the region lies outside the window", !window.Empty()
		return f, nil
	}
	f.Matches = []sight.Match{sight.At(box, sight.Layout, 1)}
	return f, nil
}

func (s Scene) cell(ctx context.Context, t *flow.Target) (f Found, err error) {
	heading, ok, err := s.anchor(ctx, "column", t.Column, &f)
	if !ok {
		return f, err
	}
	row, ok, err := s.anchor(ctx, "row", t.Row, &f)
	if !ok {
		return f, err
	}
	switch cell, content, certain := s.Screen.Cell(row.Box, heading.Box); {
	case sight.Centre(row.Box).Y < heading.Box.Max.Y:
		f.Why = "its row is not below the column's heading"
	case !certain:
		f.Why, f.Unsure = "the columns cannot be told apart in the row at "+sight.Place(row.Box), true
	default:
		m := sight.At(cell, sight.Layout, 1)
		if !content.Empty() {
			m.Point = sight.Centre(content)
		}
		f.Matches = []sight.Match{m}
	}
	return f, nil
}

// toFields replaces labels by their fields.
func (s Scene) toFields(f *Found) {
	labels := f.Matches
	f.Matches = nil
	for _, m := range labels {
		if field, ok := s.Screen.Field(m.Box); ok {
			f.Matches = append(f.Matches, sight.At(field, m.Layer, m.Score))
		}
	}
	if len(labels) > 0 && len(f.Matches) == 0 {
		f.Why, f.Unsure = "the label is at "+sight.Place(labels[0].Box)+", but no field or box was seen beside or below it", true
	}
}

// toToggles replaces matches by the toggles that they hold, or are the labels of.
func (s Scene) toToggles(f *Found, label bool) {
	places := f.Matches
	f.Matches = nil
	for _, m := range places {
		for _, toggle := range s.Screen.Toggles(m.Box, label) {
			if !slices.ContainsFunc(f.Matches, func(o sight.Match) bool { return o.Box == toggle.Box }) {
				f.Matches, f.Toggle = append(f.Matches, sight.At(toggle.Box, m.Layer, m.Score)), toggle
			}
		}
	}
	if len(places) > 0 && len(f.Matches) == 0 {
		f.Why, f.Unsure = "found at "+sight.Place(places[0].Box)+", but no check box, radio button or switch was seen there", true
	}
}

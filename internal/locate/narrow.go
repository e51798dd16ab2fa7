package locate

import (
	"context"
	"fmt"
	"image"
	"maps"
	"math"
	"slices"

	"lookglass/internal/flow"
	"lookglass/internal/sight"
)

// relation says whether a box stands so to an anchor, and how far from it.
type relation func(box, anchor image.Rectangle) (distance float64, holds bool)

func within(box, anchor image.Rectangle) (float64, bool) { return 0, sight.Centre(box).In(anchor) }

func near(box, anchor image.Rectangle) (float64, bool) {
	dx, dy := max(box.Min.X-anchor.Max.X, anchor.Min.X-box.Max.X, 0), max(box.Min.Y-anchor.Max.Y, anchor.Min.Y-box.Max.Y, 0)
	distance := math.Hypot(float64(dx), float64(dy))
	if dx > 0 && !sight.SameRow(box, anchor) { // in tight rows the next one is hardly further away
		distance += float64(box.Dy()) / 2
	}
	return distance, box != anchor
}

func rightOf(box, anchor image.Rectangle) (float64, bool) {
	return float64(box.Min.X - anchor.Max.X), sight.SameRow(box, anchor) && sight.Centre(box).X >= anchor.Max.X
}

func below(box, anchor image.Rectangle) (float64, bool) { return rightOf(turn(box), turn(anchor)) }

func turn(r image.Rectangle) image.Rectangle { return image.Rect(r.Min.Y, r.Min.X, r.Max.Y, r.Max.X) }

// opposite turns rightOf into left of, and below into above.
func opposite(r relation) relation {
	flip := func(b image.Rectangle) image.Rectangle { return image.Rect(-b.Min.X, -b.Min.Y, -b.Max.X, -b.Max.Y) }
	return func(box, anchor image.Rectangle) (float64, bool) { return r(flip(box), flip(anchor)) }
}

// narrow keeps the matches that the target's other keys choose.
func narrow(ctx context.Context, t *flow.Target, f *Found, place anchorer, scale int) error {
	distance, nearest := map[image.Rectangle]float64{}, false
	for _, r := range []struct {
		name   string
		anchor *flow.Target
		test   relation
	}{
		{"within", t.Within, within}, {"near", t.Near, near}, {"right_of", t.RightOf, rightOf},
		{"left_of", t.LeftOf, opposite(rightOf)}, {"below", t.Below, below}, {"above", t.Above, opposite(below)},
	} {
		if r.anchor == nil || len(f.Matches)+len(f.Refused) == 0 {
			continue
		}
		anchor, ok, err := place(ctx, r.name, r.anchor, f)
		if !ok {
			return err
		}
		earlier := maps.Clone(distance) // two elements may have one box
		fails := func(box image.Rectangle) bool {
			d, holds := r.test(box, anchor.Box)
			distance[box] = earlier[box] + d
			return !holds
		}
		before := len(f.Matches)
		f.Matches = slices.DeleteFunc(f.Matches, func(m sight.Match) bool { return fails(m.Box) })
		f.Refused = slices.DeleteFunc(f.Refused, func(r sight.Refusal) bool { return fails(r.Box) })
		if nearest = nearest || r.anchor != t.Within; before > 0 && len(f.Matches)+len(f.Refused) == 0 {
			f.Why = fmt.Sprintf("%s, but not %s %s", times(before), r.name, r.anchor.Summary)
		}
	}
	switch {
	case t.Nth != nil:
		nth(f, t.Nth.Value)
	case nearest:
		keepNearest(f, distance, float64(scale)/100)
	}
	return nil
}

func times(n int) string {
	if n == 1 {
		return "found once"
	}
	return fmt.Sprintf("found %d times", n)
}

func nth(f *Found, n int) {
	if n > len(f.Matches) {
		if len(f.Matches) > 0 {
			f.Why = fmt.Sprintf("%s, so there is no number %d", times(len(f.Matches)), n)
		}
		f.Matches = nil
		return
	}
	// A doubtful place further on does not change the count.
	chosen := f.Matches[n-1]
	f.Matches, f.Refused = []sight.Match{chosen}, slices.DeleteFunc(f.Refused, func(r sight.Refusal) bool {
		if sight.SameRow(r.Box, chosen.Box) {
			return r.Box.Min.X > chosen.Box.Min.X
		}
		return r.Box.Min.Y > chosen.Box.Min.Y
	})
	if i := slices.IndexFunc(f.Refused, func(r sight.Refusal) bool { return r.State }); i >= 0 {
		f.Matches, f.Unsure = nil, true
		f.Why = fmt.Sprintf("number %d depends on whether an earlier one counts (%s); choose by right_of or its kin", n, f.Refused[i].Why)
	}
}

// keepNearest keeps the nearest, and any that is as good as equally near. If the nearest is a
// disabled one, the next is not taken in its place.
func keepNearest(f *Found, distance map[image.Rectangle]float64, scale float64) {
	least := math.Inf(1)
	for _, m := range f.Matches {
		least = min(least, distance[m.Box])
	}
	for _, r := range f.Refused {
		if r.State || r.Doubt {
			least = min(least, distance[r.Box])
		}
	}
	farther := func(box image.Rectangle) bool { return distance[box] > least+2*scale }
	f.Matches = slices.DeleteFunc(f.Matches, func(m sight.Match) bool { return farther(m.Box) })
	f.Refused = slices.DeleteFunc(f.Refused, func(r sight.Refusal) bool { return farther(r.Box) })
}

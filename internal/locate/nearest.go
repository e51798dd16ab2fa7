package locate

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"lookglass/internal/dom"
	"lookglass/internal/flow"
	"lookglass/internal/sight"
)

// listed is how many candidates a miss shows.
const listed = 4

// Nearest describes what a target matches, or else what it nearly does. It is for a step that has failed.
func (p *Page) Nearest(ctx context.Context, t *flow.Target) (tried []sight.Attempt) {
	if t.Image != nil || t.Region != nil || t.Row != nil {
		return nil
	}
	s, ok, _ := search{Page: p, frame: p.Frame}.enter(ctx, t, &Found{})
	if !ok {
		return p.Nearest(ctx, t.Frame)
	}
	say := func(format string, args ...any) {
		tried = append(tried, sight.Attempt{Layer: sight.DOM, Saw: fmt.Sprintf(format, args...)})
	}
	q := domQuery(t)
	all, _ := s.frame.Find(ctx, q) // an error has been reported by the step
	verb := "matches"
	if len(all) == 0 {
		all, verb = s.alike(ctx, q), "nearest"
		frames, _ := s.frame.Find(ctx, dom.Query{By: dom.ByCSS, Selector: "iframe, frame"})
		for _, e := range frames[:min(len(frames), 2*listed)] {
			if frame, err := e.Enter(ctx); err == nil && frame != nil {
				if inside, _ := frame.Find(ctx, q); len(inside) > 0 {
					say("it is inside the %s; name that as its frame", e.Describe(ctx))
				}
			}
		}
	}
	all = prefer(all, func(e dom.Sighting) bool { return e.Shown })
	for _, e := range all[:min(len(all), listed)] {
		if seen := e.Sighting(); seen.Shown {
			say("%s: %s at %s", verb, e.Describe(ctx), sight.Place(seen.Box))
		} else {
			say("%s: %s, which is hidden", verb, e.Describe(ctx))
		}
	}
	return tried
}

var lastToken = regexp.MustCompile(`[#.'"]([\pL\pN_-]+)[^#.'"]*['"]?[^#.'"]*$`)

// alike returns the elements of a query's kind, the nearest by name first.
func (s search) alike(ctx context.Context, q dom.Query) (all []dom.Element) {
	wanted, wide := q.Needle, []dom.Query{{By: q.By}}
	switch q.By {
	case dom.ByRole:
		wide = append(wide, dom.Query{By: q.By, Selector: q.Selector})
	case dom.ByCSS, dom.ByXPath:
		token := lastToken.FindStringSubmatch(q.Selector)
		if token == nil {
			return nil
		}
		wanted, wide[0].By = token[1], dom.ByToken
	}
	distance := map[int]float64{}
	for _, one := range wide {
		found, _ := s.frame.Find(ctx, one)
		for _, e := range found {
			if _, seen := distance[e.Sighting().ID]; !seen {
				all, distance[e.Sighting().ID] = append(all, e), unlikeness(lower(wanted), e.Sighting().Names)
			}
		}
	}
	const tooUnlike = 0.6
	all = slices.DeleteFunc(all, func(e dom.Element) bool { return distance[e.Sighting().ID] > tooUnlike })
	slices.Reverse(all) // of equals, an inner one before those around it
	slices.SortStableFunc(all, func(a, b dom.Element) int { return cmp.Compare(distance[a.Sighting().ID], distance[b.Sighting().ID]) })
	var kept []dom.Element
	for _, e := range all {
		same := func(o dom.Element) bool {
			return slices.Equal(o.Sighting().Names, e.Sighting().Names) && o.Sighting().Box.In(e.Sighting().Box)
		}
		if len(kept) < 4*listed && !slices.ContainsFunc(kept, same) {
			kept = append(kept, e)
		}
	}
	return kept
}

// unlikeness is the share of the nearest name that would have to change, from 0 to 1. A name that holds the other counts half.
func unlikeness(wanted string, names []string) float64 {
	least := 1.0
	for _, name := range names {
		if name = lower(name); name == "" || wanted == "" || len(name) > 4*len(wanted)+20 {
			continue
		}
		share := float64(levenshtein.ComputeDistance(wanted, name)) / float64(max(len([]rune(wanted)), len([]rune(name))))
		if strings.Contains(name, wanted) || len(name) > 2 && strings.Contains(wanted, name) {
			share /= 2
		}
		least = min(least, share)
	}
	return least
}

package runner

import (
	"context"
	"image"

	"lookglass/internal/dom"
	"lookglass/internal/flow"
	"lookglass/internal/locate"
	"lookglass/runner/internal/evidence"
	"lookglass/vision"
)

// view is one look at the current program or page, as checks and extracts need it.
type view interface {
	// title has a verdict if there is nothing that could have one.
	title() (string, *verdict)
	// find resolves a target, and marks the step's screenshot.
	find(ctx context.Context, t *flow.Target, how seeking) (sighting, error)
	// single returns nil if there is exactly one certain match, and otherwise what to wait for.
	single(f sighting) *pending
	// concealed says why some of it cannot be seen, or returns nil.
	concealed() *verdict
	// read returns the text in a target, or pending if it is not there or not clear. fold is how such text is compared.
	read(ctx context.Context, t *flow.Target) (string, error)
	fold(text string) string
	// park moves the pointer out of the way, and reports whether it did.
	park(ctx context.Context) bool
}

func (s *stepRun) observe(ctx context.Context) (view, error) {
	if s.onPage() {
		return s.lookAtPage(ctx)
	}
	return s.look(ctx)
}

// seeking says what a target is wanted for.
type seeking struct {
	toggle bool
	// reading takes in tooltips, and what lies behind a page's modal dialog.
	reading bool
	// hidden takes in a page's hidden elements, where none shows.
	hidden bool
	// keep, if not nil, drops matches on the desktop that the step knows are not meant, and except does so on a page.
	keep   func(*locate.Found)
	except func(dom.Element) bool
}

// sighting is a target resolved in a look.
type sighting struct {
	locate.Found
	screen *vision.Screen
	// fallback is the alternative that was found, if it was not the first.
	fallback *flow.Target
}

// unseen says why there may be matches that were not seen, or returns nil.
func unseen(v view, f sighting) *verdict {
	switch {
	case f.Doubt() != "":
		return skipped("%s", f.Doubt())
	case f.Unsure:
		return failed("%s", f.Why)
	}
	return v.concealed()
}

// single is view.single for something that is there to be looked at.
func (s *stepRun) single(f sighting, title string, hidden *verdict) *pending {
	if len(f.Matches) == 1 && f.Doubt() == "" {
		return nil
	}
	p := &pending{verdict: failed("%s", f.Trouble()), where: s.quote(title)}
	switch {
	case len(f.Matches) > 1:
	case f.Doubt() != "":
		p.verdict = skipped("%s", f.Trouble())
	case hidden != nil && !f.Decisive():
		p.verdict = &verdict{status: hidden.status, text: "not found, and " + hidden.text}
	default:
		p.absent = !f.Unsure && !f.Decisive()
	}
	return p
}

// one returns a target's only match, or what to wait for.
func one(ctx context.Context, v view, t *flow.Target, how seeking) (sighting, error) {
	f, err := v.find(ctx, t, how)
	if err != nil {
		return f, err
	} else if p := v.single(f); p != nil {
		p.text = t.Summary + ": " + p.text
		return f, p
	}
	return f, nil
}

func (s *stepRun) mark(f sighting) {
	s.record.Tried, s.record.Layer, s.record.Score, s.record.Box = f.Tried, "", 0, nil
	for _, r := range f.Refused {
		s.marks = append(s.marks, evidence.Mark{Box: r.Box, Style: evidence.Refused})
	}
	for _, m := range f.Matches {
		s.marks = append(s.marks, evidence.Mark{Box: m.Box, Style: evidence.Match})
	}
	if len(f.Matches) > 0 {
		s.hit(f.Matches[0], f.Tried)
	}
}

func (s *stepRun) markPointer(at image.Point) {
	s.marks = append(s.marks, evidence.Mark{Box: image.Rectangle{Min: at, Max: at}, Style: evidence.Pointer})
}

// readBySight reads the text in a box.
func readBySight(ctx context.Context, screen *vision.Screen, box image.Rectangle) (string, error) {
	reading, err := screen.Read(ctx, box)
	if err == nil && reading.Doubt != "" {
		return "", later(skipped("%s", reading.Doubt))
	}
	return reading.Text, err
}

// rank orders sightings by how much they tell.
func rank(f locate.Found) int {
	return count(f.Decisive(), f.Decisive() || f.Unsure || f.Doubt() != "", f.Decisive() || f.Why != "")
}

func count(conditions ...bool) (n int) {
	for _, c := range conditions {
		if c {
			n++
		}
	}
	return n
}

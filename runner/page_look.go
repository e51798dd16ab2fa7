package runner

import (
	"cmp"
	"context"
	"errors"
	"image"
	"time"

	"lookglass/internal/dom"
	"lookglass/internal/flow"
	"lookglass/internal/locate"
	"lookglass/internal/sight"
	"lookglass/vision"
)

// pageLook is one look at the current tab.
type pageLook struct {
	*locate.Page
	step *stepRun
	// hidden says why finding nothing proves nothing, or is nil.
	hidden *verdict
	screen *vision.Screen
}

func (s *stepRun) lookAtPage(ctx context.Context) (*pageLook, error) {
	page, err := s.page.Look(ctx)
	if err = cmp.Or(s.hear(), err); err != nil {
		return nil, err
	}
	l := &pageLook{Page: &locate.Page{Page: page, Baselines: s.job.Baselines}, step: s}
	l.See = l.see
	s.shot, s.pageShot, s.marks = nil, nil, nil
	switch {
	case page.Failure != "":
		l.hidden = failed("the browser shows its error page: %s", page.Failure)
	case !page.Parsed && time.Until(s.deadline) > s.Wait()/2:
		// Its scripts may not be listening yet. One that never ends is worked with after all.
		return nil, &dom.Fault{Cause: dom.Changing, Text: "the page is still loading"}
	case !page.Parsed:
		l.hidden = failed("the page is still loading")
	}
	return l, nil
}

// see takes the look's screenshot for a search by sight.
func (l *pageLook) see(ctx context.Context) (*vision.Screen, error) {
	if l.screen == nil {
		pixels, err := l.step.pagePixels(ctx, false)
		if err != nil {
			return nil, err
		}
		l.screen, l.step.shot = l.step.eye.See(pixels, l.Percent()), pixels
	}
	return l.screen, nil
}

func (s *stepRun) pagePixels(ctx context.Context, wholePage bool) (*image.RGBA, error) {
	shot, err := s.page.Capture(ctx, wholePage)
	if err != nil {
		return nil, err
	}
	return shot.Pixels()
}

func (l *pageLook) title() (string, *verdict) {
	if l.Failure != "" {
		return "", l.hidden
	}
	return l.Title, nil
}

func (l *pageLook) concealed() *verdict { return l.hidden }
func (l *pageLook) single(f sighting) *pending {
	return l.step.single(f, cmp.Or(l.Title, l.URL), l.hidden)
}
func (*pageLook) fold(text string) string   { return locate.Tidy(text) }
func (*pageLook) park(context.Context) bool { return false }

func (l *pageLook) find(ctx context.Context, t *flow.Target, how seeking) (best sighting, err error) {
	l.step.sought = t
	for i, alternative := range locate.Alternatives(t) {
		if l.Failure != "" { // what the browser's own page says is not the site's
			break
		}
		found, err := l.Find(ctx, alternative, locate.Wish{Hidden: how.hidden || how.toggle && how.reading, Usable: !how.reading, Except: how.except})
		if err != nil {
			return best, err
		}
		if i == 0 || rank(found) > rank(best.Found) {
			if best = (sighting{Found: found, screen: l.screen}); i > 0 {
				best.fallback = alternative
			}
		}
		if found.Decisive() || found.Doubt() != "" {
			break
		}
	}
	if l.step.mark(best); how.toggle && len(best.Matches) == 1 {
		best.Toggle, err = l.toggle(ctx, best.Matches[0])
	}
	return best, err
}

// toggle reads the state of the check box, radio button or switch that a match stands for.
func (l *pageLook) toggle(ctx context.Context, m sight.Match) (sight.Toggle, error) {
	if e := l.Element(m); e != nil {
		state, err := e.Read(ctx)
		return sight.Toggle{Box: m.Box, On: state.Toggle == "on", Doubt: map[string]string{
			"": "it is not a check box, a radio button or a switch", "mixed": "it is neither checked nor unchecked",
		}[state.Toggle]}, err
	}
	screen, err := l.see(ctx)
	if err != nil {
		return sight.Toggle{}, err
	} else if toggles := screen.Toggles(m.Box, false); len(toggles) == 1 {
		return toggles[0], nil
	}
	return sight.Toggle{Doubt: "no single check box, radio button or switch was seen there"}, nil
}

func (l *pageLook) read(ctx context.Context, t *flow.Target) (string, error) {
	f, err := one(ctx, l, t, seeking{reading: true})
	if err != nil {
		return "", err
	}
	m := f.Matches[0]
	if e := l.Element(m); e != nil {
		state, err := l.stateOf(ctx, e)
		return state.Text, err
	}
	// A place has the text of the page that lies there, or else what is drawn there.
	if text, err := l.TextIn(ctx, m.Box); err != nil || text != "" {
		return text, err
	}
	screen, err := l.see(ctx)
	if err != nil {
		return "", err
	}
	return readBySight(ctx, screen, m.Box)
}

func (l *pageLook) stateOf(ctx context.Context, e dom.Element) (dom.State, error) {
	state, err := e.Read(ctx)
	if state.Password && state.Value != nil {
		l.step.Vault.Suspect(*state.Value)
	}
	return state, err
}

// state reads the one element of a target, which need not show.
func (l *pageLook) state(ctx context.Context, t *flow.Target) (dom.State, error) {
	f, err := one(ctx, l, t, seeking{reading: true, hidden: true})
	if err != nil {
		return dom.State{}, err
	} else if e := l.Element(f.Matches[0]); e != nil {
		return l.stateOf(ctx, e)
	}
	return dom.State{}, errors.New(t.Summary + " is a place, not an element, so it has no value, attributes or enabled state")
}

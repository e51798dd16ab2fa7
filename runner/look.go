package runner

import (
	"context"
	"errors"
	"image"
	"slices"

	"lookglass/internal/desktop"
	"lookglass/internal/flow"
	"lookglass/internal/locate"
	"lookglass/internal/sight"
	"lookglass/vision"
)

// look is one capture of the current program.
type look struct {
	*desktop.View
	step  *stepRun
	front desktop.Window
	// hidden says why some of the program cannot be seen, or is nil.
	hidden *verdict
}

// capture makes what the current program shows now the step's screenshot.
func (s *stepRun) capture() {
	if view, err := s.current().Look(); err == nil && len(view.Windows) > 0 {
		s.shot, s.marks = view.Picture(view.Windows), nil
	}
}

func (s *stepRun) screenshot(ctx context.Context) error {
	if s.onPage() {
		return s.capturePage(ctx)
	}
	l, err := s.look(ctx)
	if err == nil && len(l.Windows) == 0 {
		return s.current().gone()
	}
	return err
}

// look captures the current program. Once in a step, it brings a covered program forward first.
func (s *stepRun) look(ctx context.Context) (*look, error) {
	if len(s.programs) == 0 {
		return nil, errNoProgram
	}
	p := s.current()
	view, err := p.Look()
	if err != nil {
		return nil, err
	}
	l := &look{View: view, step: s}
	l.front, _ = desktop.Front(view.Windows)
	switch covers := slices.IndexFunc(view.Covering, func(w desktop.Window) bool { return w.Kind != desktop.Tooltip }); {
	case l.front.Minimized:
		l.hidden = blocked("%s is minimized", l.front)
	case covers >= 0:
		l.hidden = blocked("%s covers the program", view.Covering[covers])
	case view.Black():
		l.hidden = skipped("the screen comes back black, as on a locked or disconnected remote desktop")
	}
	if l.hidden != nil && !s.raised {
		s.raised = true
		p.BringForward(ctx)
		p.Quiet(ctx, s.Wait())
		return s.look(ctx)
	}
	if len(view.Windows) > 0 {
		s.shot, s.marks = view.Picture(view.Windows), nil
	} else if _, crashed := p.Exit(); crashed {
		v := p.gone()
		v.text = s.clip(v.text)
		return nil, v
	}
	return l, nil
}

// tiers groups the windows in the order that a person looks at them: menus, then the foremost
// window, then the others. Tooltips are read but never clicked.
func (l *look) tiers(tooltips bool) (tiers [][]desktop.Window) {
	tier := func(w desktop.Window) int {
		switch {
		case w.Kind == desktop.Popup:
			return 0
		case w.ID == l.front.ID:
			return 1
		case w.Kind == desktop.Tooltip:
			return 3
		}
		return 2
	}
	tiers = make([][]desktop.Window, 4)
	for _, w := range l.Windows {
		if !w.Minimized && (tooltips || w.Kind != desktop.Tooltip) {
			tiers[tier(w)] = append(tiers[tier(w)], w)
		}
	}
	return slices.DeleteFunc(tiers, func(t []desktop.Window) bool { return t == nil })
}

func (l *look) scene(windows []desktop.Window) locate.Scene {
	scene := locate.Scene{Screen: l.step.eye.See(l.Picture(windows), l.Scale), Scale: l.Scale, Baselines: l.step.job.Baselines}
	for _, w := range windows {
		if scene.Captions = append(scene.Captions, w.Caption); w.ID == l.front.ID {
			scene.Window = w.Bounds
		}
	}
	return scene
}

// find resolves a target in the first tier that has it, and marks the step's screenshot.
func (l *look) find(ctx context.Context, t *flow.Target, how seeking) (best sighting, err error) {
	var noOCR error
	tiers := l.tiers(how.reading)
search:
	for i, alternative := range locate.Alternatives(t) {
		for j, windows := range tiers {
			scene := l.scene(windows)
			find := scene.Find
			if how.toggle {
				find = scene.FindToggle
			}
			found, err := find(ctx, alternative)
			if errors.Is(err, vision.ErrNoOCR) {
				noOCR = err
				continue search
			} else if err != nil {
				return best, err
			}
			if how.keep != nil {
				how.keep(&found)
			}
			if best.screen == nil || rank(found) > rank(best.Found) || rank(found) == rank(best.Found) && i == 0 && j > 0 && !scene.Window.Empty() {
				if best = (sighting{Found: found, screen: scene.Screen}); i > 0 {
					best.fallback = alternative
				}
			}
			if found.Decisive() || found.Doubt() != "" {
				break search
			} else if found.Unsure {
				break // it may well be in this window, so the same in another is not it
			}
		}
	}
	if noOCR != nil && len(best.Matches) == 0 {
		return best, noOCR
	}
	l.step.mark(best)
	return best, nil
}

func (l *look) single(f sighting) *pending {
	if len(l.Windows) == 0 {
		return later(l.step.current().gone())
	}
	return l.step.single(f, l.front.Title, l.hidden)
}

func (l *look) title() (string, *verdict) {
	if l.front.ID == 0 {
		return "", l.step.current().gone()
	}
	return l.front.Title, nil
}

func (l *look) concealed() *verdict   { return l.hidden }
func (*look) fold(text string) string { return sight.Fold(text) }

func (l *look) read(ctx context.Context, t *flow.Target) (string, error) {
	f, err := one(ctx, l, t, seeking{reading: true})
	if err != nil {
		return "", err
	}
	m := f.Matches[0]
	if m.Text != "" && t.Text != nil {
		return m.Text, nil
	} else if v := l.obscures(m.Box); v != nil {
		return "", later(v)
	}
	return readBySight(ctx, f.screen, m.Box)
}

// park moves the pointer off the program's content, since what it hovers over looks different.
// It reports whether it did, which it does once in a step.
func (l *look) park(ctx context.Context) bool {
	s, p := l.step, l.step.current()
	pointer := s.screen.Pointer()
	under, over := l.At(pointer)
	menuOpen := slices.ContainsFunc(l.Windows, func(w desktop.Window) bool { return w.Kind == desktop.Popup })
	if s.parked || p.hovering || !over || pointer.In(under.Caption) || menuOpen && under.Kind != desktop.Popup {
		return false
	}
	s.parked = true
	spot := desktop.Spot{Point: sight.Centre(under.Caption), In: under}
	if under.Caption.Empty() {
		spot.Point = image.Pt(sight.Centre(under.Bounds).X, under.Bounds.Min.Y)
	}
	if top, _ := l.At(spot.Point); top.ID != under.ID || spot.Point == pointer || !p.InFront() || p.Hover(ctx, spot) != nil {
		return false
	}
	p.Quiet(ctx, s.Wait())
	return true
}

// hoveredOver reports whether the pointer rests on a look-alike that was refused, perhaps for that.
func (l *look) hoveredOver(f sighting) bool {
	pointer := l.step.screen.Pointer()
	return slices.ContainsFunc(f.Refused, func(r sight.Refusal) bool { return pointer.In(r.Box.Inset(-r.Box.Dy())) })
}

// obscures says why some of a box cannot be seen in the window that it was found in, or returns nil.
func (l *look) obscures(box image.Rectangle) *verdict {
	if l.hidden != nil && len(l.Covering) == 0 {
		return l.hidden
	}
	above := l.Windows[:max(0, slices.IndexFunc(l.Windows, func(w desktop.Window) bool { return box.In(w.Bounds) }))]
	for _, w := range slices.Concat(l.Covering, above) {
		if w.Bounds.Overlaps(box) && !w.Minimized {
			return blocked("%s covers what is at %s", w, sight.Place(box))
		}
	}
	return nil
}

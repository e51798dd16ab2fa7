package runner

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"lookglass/internal/desktop"
	"lookglass/internal/flow"
	"lookglass/internal/keys"
	"lookglass/internal/locate"
	"lookglass/internal/sight"
)

// selectAll selects a field's content in one line or many. Ctrl+A does nothing in Windows' classic fields.
var selectAll = []keys.Chord{{"home"}, {keys.Ctrl, "home"}, {keys.Shift, "end"}, {keys.Ctrl, keys.Shift, "end"}}

func (s *stepRun) fill(ctx context.Context, f *flow.Fill) error {
	if err := s.clickOn(ctx, &f.Target, desktop.Left, 1); err != nil {
		return err
	}
	p, chords := s.current(), selectAll
	if f.Row != nil {
		chords = nil // in a grid they would select other cells, and entering text replaces a cell anyway
	}
	if p.Quiet(ctx, s.Wait()); f.Value.Value == "" {
		chords = append(slices.Clone(chords), keys.Chord{keys.Backspace})
	}
	for _, chord := range chords {
		if err := p.Press(ctx, chord); err != nil {
			return err
		}
	}
	return s.enter(ctx, f.Entry)
}

// toggle clicks a check box at most once, and waits for it to show the wanted state.
func (s *stepRun) toggle(ctx context.Context, t *flow.Target, on bool) error {
	var clicked *aim
	err := s.act(ctx, seeking{toggle: true}, func(aims []aim) error {
		switch state := aims[0].Toggle; {
		case state.Doubt != "":
			return later(skipped("%s", state.Doubt))
		case state.On == on:
			s.note("it is %s already", checkedness(on))
			return nil
		}
		err := s.click(ctx, aims[0].Spot, desktop.Left, 1)
		if err == nil {
			clicked = &aims[0]
		}
		return err
	}, t)
	if err != nil || clicked == nil {
		return err
	}
	s.current().hovering, s.parked, s.deadline = false, false, time.Now().Add(s.Wait())
	s.current().Quiet(ctx, s.Wait())
	return s.keepingEvidence(ctx, func() error {
		l, err := s.look(ctx)
		if err != nil {
			return err
		}
		// A box in a menu goes with the menu.
		if w, _ := l.At(clicked.Point); clicked.In.Kind == desktop.Popup && w.ID != clicked.In.ID {
			return nil
		}
		for _, state := range l.scene([]desktop.Window{clicked.In}).Screen.Toggles(clicked.box, false) {
			if state.Doubt == "" && state.On == on {
				return nil
			}
		}
		// The click may have moved it.
		if f, err := l.find(ctx, t, seeking{toggle: true}); err != nil || len(f.Matches) == 1 && f.Toggle.Doubt == "" && f.Toggle.On == on {
			return err
		}
		return &pending{verdict: failed("it was clicked at %s, but is not %s", sight.Place(clicked.box), checkedness(on)), nearly: l.park(ctx)}
	})
}

// keepingEvidence is await for the effect of an input. If that comes, the step's screenshot stays the one of the input.
func (s *stepRun) keepingEvidence(ctx context.Context, try func() error) error {
	record, shot, pageShot, marks := s.record, s.shot, s.pageShot, s.marks
	err := s.await(ctx, try)
	if err == nil {
		record.Detail, record.ConsoleErrors = s.record.Detail, s.record.ConsoleErrors
		s.record, s.shot, s.pageShot, s.marks = record, shot, pageShot, marks
	}
	return err
}

func checkedness(on bool) string {
	if on {
		return "checked"
	}
	return "unchecked"
}

// choose picks an item from a drop-down list, or from a list that is open anyway.
func (s *stepRun) choose(ctx context.Context, c *flow.Select) error {
	const tallestField = 56 // at 100%; anything taller is a list
	p := s.current()
	var field aim
	err := s.act(ctx, seeking{}, func(aims []aim) error {
		if field = aims[0]; field.box.Dy()*100 > tallestField*field.scale {
			return nil
		}
		// A list that can also be typed in opens only by its arrow.
		if c.Label != nil && c.Offset == nil {
			field.X = field.box.Max.X - min(field.box.Dy(), field.box.Dx())/2
		}
		return s.click(ctx, field.Spot, desktop.Left, 1)
	}, &c.Target)
	if err != nil {
		return err
	}
	p.Quiet(ctx, s.Wait())
	item := &flow.Target{Text: &flow.Matcher{Eq: &c.Value}, Summary: "the item " + s.quote(c.Value.Value)}
	list := scroller{stepRun: s, spot: field.Spot, area: field.box}
	own, err := p.Windows()
	if i := slices.IndexFunc(own, func(w desktop.Window) bool { return w.Kind == desktop.Popup }); i >= 0 {
		list.spot, list.area = desktop.Spot{Point: sight.Centre(own[i].Bounds), In: own[i]}, own[i].Bounds
	} else if field.box.Dy()*100 <= tallestField*field.scale {
		list.area = image.Rectangle{} // it opens inside the window, who knows where
	}
	// The field itself shows an item too.
	how := seeking{keep: func(f *locate.Found) {
		f.Matches = slices.DeleteFunc(slices.Clone(f.Matches), func(m sight.Match) bool {
			return list.area.Empty() && m.Point.In(field.box) || !list.area.Empty() && !m.Point.In(list.area)
		})
	}}
	for _, direction := range []image.Point{{0, 1}, {0, -1}} {
		if err == nil && !list.area.Empty() {
			var shows bool
			if shows, err = list.until(ctx, item, how, direction, 0); shows {
				break
			}
		}
	}
	if err != nil {
		return err
	}
	s.deadline, s.Optional = time.Now().Add(s.Wait()), false // the list is there, so a missing item is a failure
	err = s.act(ctx, how, func(aims []aim) error { return s.click(ctx, aims[0].Spot, desktop.Left, 1) }, item)
	if v, ok := errors.AsType[*verdict](err); ok && v.absent && !v.placed {
		v.text = item.Summary + ": " + v.text
	}
	return err
}

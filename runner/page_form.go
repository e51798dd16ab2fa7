package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"lookglass/internal/desktop"
	"lookglass/internal/dom"
	"lookglass/internal/flow"
	"lookglass/internal/keys"
	"lookglass/internal/locate"
	"lookglass/internal/sight"
)

func (s *stepRun) fillOnPage(ctx context.Context, f *flow.Fill) error {
	task, list := taskOf(&f.Target, dom.ToFill), false
	task.done = func(a pageAim) (bool, error) { list = a.Kind == dom.Menu || a.Kind == dom.List; return list, nil }
	err := s.actOnPage(ctx, task, func(a pageAim) error {
		if a.Kind == dom.Picker {
			took, err := a.Control.Set(ctx, f.Value.Value)
			if err == nil && !took {
				return failed("it does not take %s; write a date as 2027-04-12, a time as 13:30, a colour as #ff8800", s.quote(f.Value.Value))
			}
			return err
		}
		if err := s.page.Click(ctx, a.Spot, desktop.Left, 1); err != nil {
			return err
		}
		return afterwards(s.replaceText(ctx, a, f.Entry))
	})
	if list { // other tools' recordings do not tell a list from a field
		return s.chooseOnPage(ctx, &flow.Select{Target: f.Target, Value: f.Value})
	}
	return err
}

// replaceText selects all in a field that has been clicked, and enters text over it.
func (s *stepRun) replaceText(ctx context.Context, a pageAim, e flow.Entry) error {
	var focused, empty bool
	var err error
	if a.Control != nil {
		focused, empty, err = a.Control.Focus(ctx)
	}
	// A field may be swapped for another when it is clicked, and one found by sight is not known.
	if a.Control == nil || changing(err) != nil {
		a.Kind, err = s.page.Focused(ctx)
		focused = a.Kind == dom.Text || a.Kind == dom.Password || a.Control == nil && e.ByKeys()
	}
	if err != nil {
		return err
	} else if !focused {
		return failed("it was clicked at %s, but did not take the focus", sight.Place(a.Box))
	}
	if !empty {
		err = s.page.Press(ctx, keys.Chord{keys.Ctrl, "a"})
	}
	if err == nil && !empty && e.Value.Value == "" {
		err = s.page.Press(ctx, keys.Chord{keys.Backspace})
	}
	if err != nil {
		return err
	}
	return s.enterOnPage(ctx, a.Kind, e)
}

// toggleOnPage clicks a check box at most once, and waits for it to have the wanted state.
func (s *stepRun) toggleOnPage(ctx context.Context, t *flow.Target, on bool) error {
	var clicked *pageAim
	task := taskOf(t, dom.ToToggle)
	task.toggle, task.done = true, func(a pageAim) (bool, error) {
		switch {
		case a.Toggle.Doubt != "" && a.Control == nil:
			return false, later(skipped("%s", a.Toggle.Doubt))
		case a.Toggle.Doubt == "" && a.Toggle.On == on:
			s.note("it is %s already", checkedness(on))
			return true, nil
		case a.Control != nil && !on:
			if state, err := a.Control.Read(ctx); err != nil || state.Radio {
				return false, cmp.Or(err, error(failed("a radio button cannot be unchecked; check another")))
			}
		}
		return false, nil
	}
	err := s.actOnPage(ctx, task, func(a pageAim) error {
		clicked = &a
		return s.page.Click(ctx, a.Spot, desktop.Left, 1)
	})
	if err != nil || clicked == nil {
		return err
	}
	s.deadline = time.Now().Add(s.Wait())
	absent := 0
	return s.keepingEvidence(ctx, func() error {
		l, err := s.lookAtPage(ctx)
		if err != nil {
			return err
		}
		var state sight.Toggle
		if clicked.Control == nil {
			state, err = l.toggle(ctx, sight.At(clicked.Box, sight.Layout, 1))
		} else if read, readErr := clicked.Control.Read(ctx); changing(readErr) == nil {
			state.On, err = read.Toggle == "on", readErr
			if read.Toggle == "mixed" {
				state.Doubt = read.Toggle
			}
		} else { // it was drawn anew, or went with its menu or its row
			f, err := l.find(ctx, t, seeking{toggle: true})
			if state = f.Toggle; err != nil {
				return err
			} else if p := l.single(f); p != nil && !p.absent {
				return p
			} else if absent++; p != nil && absent < 2*absenceLooks {
				return &pending{verdict: p.verdict, nearly: true}
			} else if p != nil {
				s.note("it went away when it was clicked")
				return nil //nolint:nilerr // as a box in a menu does
			}
		}
		if err != nil || state.Doubt == "" && state.On == on {
			return err
		}
		return later(failed("it was clicked at %s, but is not %s", sight.Place(clicked.Box), checkedness(on)))
	})
}

// chooseOnPage picks an option of a select element, or of a list that the page draws itself.
func (s *stepRun) chooseOnPage(ctx context.Context, c *flow.Select) error {
	text := &flow.Matcher{Eq: &c.Value}
	item := &flow.Target{
		Role: &flow.Role{Text: flow.Text{Value: "option"}}, Name: text, Frame: c.Frame, Summary: "the item " + s.quote(c.Value.Value),
		Or: []flow.Target{{Text: text}},
	}
	var option dom.Option
	open, picked := false, false
	var before []int // the items that showed before the list was opened, which are not of it
	task := taskOf(&c.Target, dom.ToSelect)
	task.done = func(a pageAim) (done bool, err error) {
		if a.Kind == dom.Menu || a.Kind == dom.List {
			option, err = s.option(ctx, a.Control, c.Value.Value)
			picked, text.Eq = option.Selected, &flow.Text{Value: option.Label}
		}
		if open = a.Role == "listbox"; a.Kind != dom.Menu && !open {
			before, err = itemsShown(ctx, a.look, item)
		}
		return picked || open, err
	}
	err := s.actOnPage(ctx, task, func(a pageAim) error {
		err := s.page.Click(ctx, a.Spot, desktop.Left, 1)
		if picked = a.Kind == dom.Menu; err != nil || !picked {
			return err
		}
		return afterwards(a.Control.Pick(ctx, option))
	})
	if err != nil || picked {
		return err
	}
	if open {
		item.Within, item.Or[0].Within = withoutFrame(c.Target), withoutFrame(c.Target)
	}
	s.deadline, s.Optional, s.fellBack = time.Now().Add(s.Wait()), false, true // the list is there, so a missing item is a failure
	task = taskOf(item, dom.ToClick)
	task.except = func(e dom.Element) bool { return slices.Contains(before, e.Sighting().ID) }
	err = s.clickOnPage(ctx, task, desktop.Left, 1)
	if v, ok := errors.AsType[*verdict](err); ok && !v.placed {
		v.text = item.Summary + ": " + v.text
	}
	return err
}

func withoutFrame(t flow.Target) *flow.Target {
	t.Frame = nil
	return &t
}

// option returns which of a select element's options has a label, or else a value.
func (s *stepRun) option(ctx context.Context, list dom.Element, wanted string) (o dom.Option, err error) {
	state, err := list.Read(ctx)
	if err != nil {
		return o, err
	}
	for _, fits := range []func(dom.Option) bool{
		func(o dom.Option) bool { return o.Label == wanted },
		func(o dom.Option) bool { return locate.FoldLabel(o.Label) == locate.FoldLabel(wanted) },
		func(o dom.Option) bool { return o.Value == wanted },
	} {
		switch i := slices.IndexFunc(state.Options, fits); {
		case i < 0:
		case slices.ContainsFunc(state.Options[i+1:], func(o dom.Option) bool { return fits(o) && o.Value != state.Options[i].Value }):
			return o, later(failed("it has more than one option %s; give the option's value", s.quote(wanted)))
		case state.Options[i].Selected:
			s.note("it is selected already")
			return state.Options[i], nil
		case !state.Options[i].Usable:
			return o, later(failed("its option %s is disabled", s.quote(wanted)))
		default:
			return state.Options[i], nil
		}
	}
	var labels []string
	for _, o := range state.Options {
		labels = append(labels, o.Label)
	}
	return o, later(failed("it has no option %s; it has %s", s.quote(wanted), s.quote(strings.Join(labels, ", "))))
}

// itemsShown lists what looks like an item now.
func itemsShown(ctx context.Context, l *pageLook, item *flow.Target) (ids []int, err error) {
	for _, alternative := range locate.Alternatives(item) {
		f, err := l.Find(ctx, alternative, locate.Wish{})
		if err != nil {
			return nil, err
		}
		for _, m := range f.Matches {
			ids = append(ids, l.Element(m).Sighting().ID)
		}
	}
	return ids, nil
}

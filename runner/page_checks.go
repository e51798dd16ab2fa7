package runner

import (
	"context"
	"errors"
	"image"
	"strings"

	"lookglass/internal/baseline"
	"lookglass/internal/dom"
	"lookglass/internal/flow"
	"lookglass/internal/textfile"
)

var errNotOnPage = skipped("this needs the browser, and a desktop program is current")

func (w *watch) pageSeen(ctx context.Context) (*pageLook, error) {
	v, err := w.seen(ctx)
	if l, ok := v.(*pageLook); ok || err != nil {
		return l, err
	}
	return nil, errNotOnPage
}

func (w *watch) url(ctx context.Context, m *flow.Matcher) (finding, error) {
	l, err := w.pageSeen(ctx)
	if err != nil {
		return finding{}, err
	} else if _, v := l.title(); v != nil {
		return doubtful(v), nil
	}
	w.maskShown(nil, "url", l.URL)
	return compare(m, "the url", l.URL, w.quote(w.traffic.Mask(l.URL)), nil), nil
}

func (w *watch) dialog(ctx context.Context, m *flow.Matcher) (finding, error) {
	l, err := w.pageSeen(ctx)
	if err != nil {
		return finding{}, err
	} else if l.Dialog == nil {
		return found(m.WantsNone(), "no dialog has come", "the dialog's message "+m.String()), nil
	}
	return w.compare(m, "the dialog's message", *l.Dialog, nil), nil
}

// element looks at the checks of an element's value, enabled state and attributes.
func (w *watch) element(ctx context.Context, c *flow.Checks) (finding, error) {
	l, err := w.pageSeen(ctx)
	if err != nil {
		return finding{}, err
	}
	state, err := l.state(ctx, c.In)
	if p, ok := errors.AsType[*pending](err); ok {
		return doubtful(p.verdict), nil
	} else if err != nil {
		return finding{}, err
	}
	var all []finding
	if c.Value != nil && state.Value == nil {
		all = append(all, doubtful(noValue(c.In)))
	} else if c.Value != nil {
		w.maskShown(c.In, "", *state.Value)
		all = append(all, w.compare(c.Value, "the value", *state.Value, textfile.Lines))
	}
	if c.Enabled != nil {
		word := map[bool]string{true: "enabled", false: "disabled"}
		all = append(all, found(state.Enabled == *c.Enabled, "it is "+word[state.Enabled], c.In.Summary+" to be "+word[*c.Enabled]))
	}
	return together(append(all, w.named(c.Attr, "the attribute", func(name string) (string, bool) {
		value, ok := attribute(state, name)
		w.maskShown(c.In, "", value)
		return value, ok
	}, func(name string) bool { return state.Password && name == "value" })...)), nil
}

func noValue(t *flow.Target) *verdict {
	return failed("%s is not a field, so it has no value", t.Summary)
}

func attribute(state dom.State, name string) (string, bool) {
	value, ok := state.Attributes[name]
	if !ok {
		value, ok = state.Attributes[strings.ToLower(name)]
	}
	return value, ok
}

// source reads what only a page has. It reports false for anything else.
func (l *pageLook) source(ctx context.Context, from flow.Source) (text string, own bool, err error) {
	if from.Read == "url" {
		return l.URL, true, nil
	} else if from.Read != "value" && from.Attr == nil {
		return "", false, nil
	}
	switch state, err := l.state(ctx, from.In); {
	case err != nil:
		return "", true, err
	case from.Attr != nil:
		if value, ok := attribute(state, from.Attr.Value); ok {
			return value, true, nil
		}
		return "", true, later(failed("%s has no attribute %s", from.In.Summary, from.Attr.Value))
	case state.Value == nil:
		return "", true, later(noValue(from.In))
	default:
		return *state.Value, true, nil
	}
}

// pageFrame captures what a snapshot is about, with animations and the caret held.
func (s *stepRun) pageFrame(ctx context.Context, a *flow.Snapshot) (*frame, error) {
	l, err := s.lookAtPage(ctx)
	if err != nil {
		return nil, err
	} else if l.hidden != nil {
		return nil, later(l.hidden)
	}
	resume, err := s.page.Still(ctx)
	defer resume()
	if err != nil {
		return nil, err
	}
	var box image.Rectangle
	if a.In != nil {
		f, err := one(ctx, l, a.In, seeking{reading: true})
		if err != nil {
			return nil, err
		}
		if box = f.Matches[0].Box; l.Element(f.Matches[0]) != nil {
			aim, err := l.Element(f.Matches[0]).Aim(ctx, dom.Aiming{Purpose: dom.ToSee})
			if box = aim.Box; err != nil {
				return nil, err
			}
		}
	}
	marks := s.marks
	masks, err := s.masks(ctx, l, a.Mask, (l.Percent()+99)/100)
	if err != nil {
		return nil, err
	}
	if s.shot, err = s.pagePixels(ctx, a.FullPage || !box.In(l.Viewport)); err != nil {
		return nil, err
	}
	if s.marks = marks; a.In == nil {
		box = s.shot.Rect
	} else {
		s.marks[len(s.marks)-1].Box = box
	}
	return newFrame(s.shot, box, masks, baseline.Sidecar{Scale: l.Percent()}), nil
}

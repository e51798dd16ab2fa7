package runner

import (
	"context"

	"lookglass/internal/desktop"
	"lookglass/internal/flow"
)

// input performs an action that sends input, and waits for the program to deal with it.
func (s *stepRun) input(ctx context.Context) (err error) {
	p := s.current()
	hover, keyboard := false, false
	switch a := s.Action.(type) {
	case *flow.Click:
		err = s.clickOn(ctx, &a.Target, desktop.Left, 1)
	case *flow.DoubleClick:
		err = s.clickOn(ctx, &a.Target, desktop.Left, 2)
	case *flow.RightClick:
		err = s.clickOn(ctx, &a.Target, desktop.Right, 1)
	case *flow.Hover:
		hover, err = true, s.act(ctx, seeking{}, func(aims []aim) error { return p.Hover(ctx, aims[0].Spot) }, &a.Target)
	case *flow.Drag:
		err = s.act(ctx, seeking{}, func(aims []aim) error { return p.Drag(ctx, aims[0].Spot, aims[1].Spot) }, &a.From, &a.To)
	case *flow.Press:
		keyboard, err = true, s.withKeys(ctx, func() error { return p.Press(ctx, a.Value) })
	case *flow.Type:
		keyboard, err = true, s.withKeys(ctx, func() error { return s.enter(ctx, a.Entry) })
	case *flow.Fill:
		err = s.fill(ctx, a)
	case *flow.Select:
		err = s.choose(ctx, a)
	case *flow.Check:
		err = s.toggle(ctx, &a.Target, true)
	case *flow.Uncheck:
		err = s.toggle(ctx, &a.Target, false)
	case *flow.Scroll:
		err = s.scroll(ctx, a)
	}
	if err != nil {
		return err
	}
	p.hovering = hover || keyboard && p.hovering
	p.Quiet(ctx, s.Wait())
	if keyboard {
		s.capture() // keys have no target to mark, so show what they did
	}
	return nil
}

// withKeys waits for the program to have a window, deals with a known pop-up that would take the keys, and sends them.
func (s *stepRun) withKeys(ctx context.Context, send func() error) error {
	return s.await(ctx, func() error {
		own, err := s.current().Windows()
		front, ok := desktop.Front(own)
		if err != nil {
			return err
		} else if !ok {
			if _, crashed := s.look(ctx); crashed != nil {
				return crashed
			}
			return later(s.current().gone())
		}
		if s.capture(); front.Kind == desktop.Dialog {
			if handled, err := s.handle(ctx); err != nil {
				return err
			} else if handled {
				return &pending{verdict: blocked("a dialog keeps coming back"), nearly: true}
			}
		}
		return send()
	})
}

func (s *stepRun) enter(ctx context.Context, e flow.Entry) error {
	switch {
	case e.Value.Value == "":
		return nil
	case e.ByKeys():
		return s.current().Type(ctx, e.Value.Value)
	}
	return s.current().Paste(ctx, e.Value.Value, s.Wait())
}

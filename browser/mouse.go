package browser

import (
	"context"
	"image"

	"github.com/go-rod/rod/lib/proto"

	"lookglass/internal/desktop"
	"lookglass/internal/dom"
)

// sent is for the error of an input. A tab that closes or leaves under it has taken it, and it must not be sent again.
func sent(err error) error {
	if changing(err) {
		return nil
	}
	return err
}

func (s *session) mouse(ctx context.Context, t *tab, event proto.InputDispatchMouseEvent) error {
	event.X, event.Y = s.pointer.at[0], s.pointer.at[1]
	if s.pointer.held != "" {
		event.Button, event.Buttons = s.pointer.held, new(map[proto.InputMouseButton]int{proto.InputMouseButtonLeft: 1, proto.InputMouseButtonRight: 2}[s.pointer.held])
	}
	return sent(event.Call(t.with(ctx)))
}

// middle returns the middle of a pixel of a screenshot, in CSS pixels.
func (s *session) middle(p image.Point) [2]float64 {
	return [2]float64{(float64(p.X) + 0.5) / s.pixelRatio(), (float64(p.Y) + 0.5) / s.pixelRatio()}
}

func (s *session) move(ctx context.Context, to [2]float64) (*tab, error) {
	t, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	s.pointer.at = to
	return t, s.mouse(ctx, t, proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMouseMoved})
}

// Hover implements dom.Input.
func (s *session) Hover(ctx context.Context, at dom.Spot) error {
	_, err := s.move(ctx, s.middle(at.Point))
	return err
}

var errMissed = &dom.Fault{Cause: dom.Changing, Text: "it moves, or is covered, when the pointer comes to it"}

// press moves to a spot and presses a button there. In the page, a guard swallows a press that
// lands on anything but the spot's element, since the page may change up to the last moment.
func (s *session) press(ctx context.Context, at dom.Spot, button proto.InputMouseButton) (*tab, error) {
	t, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	// A move waits for the page's next frame, unless a press comes behind it. Only a frame must be seen to get it first.
	on, guarded := at.On.(*element)
	hasty := guarded && on.frame.owner == nil
	if s.pointer.at = s.middle(at.Point); !hasty {
		if _, err := s.move(ctx, s.pointer.at); err != nil {
			return nil, err
		}
	}
	var point [2]float64
	if guarded {
		point = on.frame.css(float64(at.X)+0.5, float64(at.Y)+0.5)
		armed, err := ask[bool](ctx, on.frame, "arm", on.ref, point, on.frame.owner != nil)
		if err != nil {
			return nil, err
		} else if !armed || on.frame.tab != t {
			return nil, errMissed
		}
	}
	if hasty {
		t.post(proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMouseMoved, X: s.pointer.at[0], Y: s.pointer.at[1]})
	}
	s.pointer.held = button
	if err := s.mouse(ctx, t, proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMousePressed, ClickCount: 1}); err != nil || !guarded {
		return t, err
	}
	if changing(t.departing(t.frameID)) { // a call would be held
		return t, nil
	}
	result, err := ask[struct {
		Outcome string
		Moved   *[2]float64
	}](ctx, on.frame, "pressed", point)
	if err != nil {
		return t, sent(err)
	}
	switch result.Outcome {
	case "hit":
		if result.Moved != nil {
			x, y := on.frame.pixels(*result.Moved)
			s.pointer.at = [2]float64{x / s.pixelRatio(), y / s.pixelRatio()}
		}
		return t, nil
	case "missed":
		err = s.release(ctx, t, 1)
		if _, disarmErr := ask[bool](ctx, on.frame, "disarm"); err == nil && sent(disarmErr) == nil {
			err = errMissed
		}
		return nil, err
	}
	// The page's own listeners may have kept it from the guard. Then the pointer is still over the element.
	if over, err := ask[bool](ctx, on.frame, "hovered", on.ref); over || err != nil {
		return t, sent(err)
	}
	_ = s.Up(ctx, nil)
	return nil, &dom.Fault{Cause: dom.Unsafe, Text: "the press did not reach it, and was called off; another frame may have come over it"}
}

func (s *session) release(ctx context.Context, t *tab, count int) error {
	button := s.pointer.held
	s.pointer.held = ""
	return s.mouse(ctx, t, proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMouseReleased, Button: button, ClickCount: count})
}

// Click implements dom.Input.
func (s *session) Click(ctx context.Context, at dom.Spot, button desktop.Button, times int) error {
	name := proto.InputMouseButtonLeft
	if button == desktop.Right {
		name = proto.InputMouseButtonRight
	}
	t, err := s.press(ctx, at, name)
	if err != nil {
		return err
	}
	s.pointer.ripple()
	err = s.release(ctx, t, 1)
	for count := 2; count <= times && err == nil; count++ {
		s.pointer.held = name
		if err = s.mouse(ctx, t, proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMousePressed, ClickCount: count}); err == nil {
			err = s.release(ctx, t, count)
		}
	}
	return err
}

// Down implements dom.Input. It moves a little too, so that the drag has begun before anything scrolls.
func (s *session) Down(ctx context.Context, at dom.Spot) error {
	_, err := s.press(ctx, at, proto.InputMouseButtonLeft)
	for i := 0; i < 2 && err == nil; i++ {
		_, err = s.move(ctx, [2]float64{s.pointer.at[0] + 4, s.pointer.at[1] + 4})
	}
	return err
}

// Up implements dom.Input.
func (s *session) Up(ctx context.Context, at *dom.Spot) error {
	t, err := s.current(ctx)
	if err != nil {
		return err
	}
	if at == nil {
		t.post(proto.InputCancelDragging{})
		s.pointer.at = [2]float64{-1, -1} // where a release is neither a click nor a drop
		return s.release(ctx, t, 1)
	}
	// Pages follow a drag by its moves, and a drop needs one more over its place.
	const moves = 8
	from, to := s.pointer.at, s.middle(at.Point)
	for i := 1.0; i <= moves+1 && err == nil; i++ {
		share := min(1, i/moves)
		_, err = s.move(ctx, [2]float64{from[0] + (to[0]-from[0])*share, from[1] + (to[1]-from[1])*share})
	}
	if err != nil {
		return err
	}
	return s.release(ctx, t, 1)
}

// Wheel implements dom.Input.
func (s *session) Wheel(ctx context.Context, at dom.Spot, by image.Point) (string, error) {
	t, err := s.move(ctx, s.middle(at.Point))
	if err == nil {
		err = s.mouse(ctx, t, proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMouseWheel, DeltaX: float64(by.X), DeltaY: float64(by.Y)})
	}
	if err != nil {
		return "", err
	}
	f, err := s.top(ctx)
	if on, ok := at.On.(*element); ok {
		f = on.frame
	}
	if err != nil {
		return "", sent(err)
	}
	position, err := ask[string](ctx, f, "scrolled", f.css(float64(at.X), float64(at.Y)))
	return position, sent(err)
}

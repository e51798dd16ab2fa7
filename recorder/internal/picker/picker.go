// Package picker lets a person mark a region of a frozen screen.
package picker

import (
	"context"
	"image"
	"slices"
	"time"

	"lookglass/internal/desktop"
	"lookglass/internal/keys"
	"lookglass/internal/recording"
)

// Choice is a region, and the point to click if one was set.
type Choice struct {
	Box   image.Rectangle
	Click *image.Point
}

// Review is what there is to say about a region before it is taken.
type Review struct {
	Text string
	// Refused keeps it from being taken.
	Refused bool
	// Twins is the other places that it matches.
	Twins []image.Rectangle
}

// Request says what to pick.
type Request struct {
	// Screen is the whole desktop, as it was captured.
	Screen *image.RGBA
	Hint   string
	// Review, if not nil, is asked after each change, and the person confirms with Enter. Without it,
	// the first drag is the choice, and a plain click chooses an empty box at its point.
	Review func(image.Rectangle) Review
}

type picker struct {
	Request
	Choice
	scaleAt func(image.Point) (scale int, monitor image.Rectangle)
	pointer image.Point
	// pressed is where the button went down, while it is.
	pressed  *image.Point
	dragging bool
	review   *Review // nil while it is out of date
}

// Pick shows the screen until the person has chosen, or has cancelled with Esc or the right button.
func Pick(ctx context.Context, d *desktop.Desktop, l *desktop.Listener, r Request) (Choice, error) {
	window, err := desktop.OpenPanel()
	if err != nil {
		return Choice{}, err
	}
	defer window.Close()
	p := &picker{Request: r, pointer: d.Pointer(), scaleAt: func(at image.Point) (int, image.Rectangle) {
		m := d.MonitorOf(image.Rectangle{Min: at, Max: at.Add(image.Pt(1, 1))})
		return m.Scale, m.Bounds
	}}
	c := newCanvas(r.Screen)
	c.draw(p)
	if err := window.Show(c.RGBA); err != nil {
		return Choice{}, err
	}
	defer func() { _ = window.Hide() }() // it is destroyed anyway; this waits until it is gone
	release, err := l.Seize(window)
	if err != nil {
		return Choice{}, err
	}
	defer release()
	began := time.Now() // the keys that closed a menu came before
	for {
		// A search takes a moment, so it waits until the arrow keys have rested.
		var rest <-chan time.Time
		if p.Review != nil && p.review == nil && p.pressed == nil && !p.Box.Empty() {
			rest = time.After(150 * time.Millisecond)
		}
		select {
		case <-ctx.Done():
			return Choice{}, recording.ErrCancelled
		case <-rest:
			p.review = new(p.Review(p.Box))
		case in := <-l.Inputs:
			if in.Time.Before(began) {
				continue
			}
			if done, err := p.take(in); done || err != nil {
				return p.Choice, err
			}
		}
		if len(l.Inputs) == 0 {
			if err := window.Repaint(c.RGBA, c.draw(p)); err != nil {
				return Choice{}, err
			}
		}
	}
}

var arrows = map[keys.Key]image.Point{"left": {-1, 0}, "right": {1, 0}, "up": {0, -1}, "down": {0, 1}}

// take deals with one input, and reports whether the choice is made.
func (p *picker) take(in desktop.Input) (bool, error) {
	const slip = 3 // pixels that a click may move
	p.pointer = in.At
	if p.pressed != nil {
		moved := in.At.Sub(*p.pressed)
		if p.dragging = p.dragging || !moved.In(image.Rect(-slip, -slip, slip+1, slip+1)); p.dragging {
			box := image.Rectangle{Min: *p.pressed, Max: in.At}.Canon()
			p.Choice, p.review = Choice{Box: box.Intersect(p.Screen.Rect)}, nil
		}
	}
	switch by, arrow := arrows[in.Key]; {
	case in.Kind == desktop.Keyed && in.Key == "escape", in.Kind == desktop.Released && in.Button == desktop.Right:
		return false, recording.ErrCancelled
	case in.Kind == desktop.Pressed && in.Button == desktop.Left:
		p.pressed, p.dragging = &in.At, false
	case in.Kind == desktop.Released && in.Button == desktop.Left && p.pressed != nil:
		if p.pressed = nil; !p.dragging && p.Review == nil {
			p.Box = image.Rectangle{Min: in.At, Max: in.At}
		} else if !p.dragging && !p.Box.Empty() {
			p.Click = &in.At
		}
		return p.Review == nil, nil
	case in.Kind != desktop.Keyed || p.Box.Empty() || p.Review == nil:
	case arrow:
		box := p.Box.Add(by)
		if slices.Contains(in.Held, keys.Shift) {
			box.Min = p.Box.Min
		}
		if !box.Empty() && box.In(p.Screen.Rect) {
			p.Box, p.review = box, nil
		}
	case in.Key == keys.Enter && p.review == nil:
		// Enter takes it only if there turns out to be nothing to see first.
		p.review = new(p.Review(p.Box))
		return p.review.Text == "", nil
	case in.Key == keys.Enter:
		return !p.review.Refused, nil
	}
	return false, nil
}

// Package cursor draws a pointer that glides to where input is about to go, and holds that input
// back until the pointer is there.
package cursor

import (
	"context"
	"errors"
	"image"
	"math"
	"time"
)

// Canvas is the window that the pointer is drawn in.
type Canvas interface {
	// Show returns once the picture is on the screen.
	Show(*image.RGBA) error
	Hide() error
	Close()
}

const (
	frame = time.Second / 60
	// A glide takes from shortest to longest, by its length.
	shortest, longest = 120 * time.Millisecond, 450 * time.Millisecond
	rippleTime        = 300 * time.Millisecond
	// grace is how much longer than the longest glide the input waits.
	grace = time.Second
)

// ErrLate is returned when the pointer did not arrive in time.
var ErrLate = errors.New("it did not arrive in time")

type order struct {
	sequence int
	do       func(p *painter) error
}

// arrived is the painter's word that an order's last frame is on the screen.
type arrived struct {
	sequence int
	err      error
}

// Cursor is for one goroutine at a time. It paints on another, which nothing waits for without a limit.
type Cursor struct {
	orders   chan order
	acks     chan arrived
	sequence int
	patience time.Duration
}

// Start opens a canvas, and paints on it until Close.
func Start(open func() (Canvas, error)) *Cursor {
	c := &Cursor{orders: make(chan order, 4), acks: make(chan arrived, 8), patience: longest + grace}
	go func() {
		canvas, err := open()
		if err == nil {
			defer canvas.Close()
		}
		p := &painter{canvas: canvas, interrupted: func() bool { return len(c.orders) > 0 }}
		for o := range c.orders {
			if err == nil {
				err = o.do(p)
			}
			if o.sequence != 0 {
				c.acks <- arrived{o.sequence, err} // there is room for an answer to every order that fits the queue
			}
		}
	}()
	return c
}

// await gives an order, and waits for the answer to that one.
func (c *Cursor) await(ctx context.Context, do func(*painter) error) error {
	for len(c.acks) > 0 {
		<-c.acks
	}
	c.sequence++
	select {
	case c.orders <- order{c.sequence, do}:
	default:
		return ErrLate
	}
	for late := time.After(c.patience); ; {
		select {
		case ack := <-c.acks:
			if ack.sequence == c.sequence {
				return ack.err
			}
		case <-late:
			return ErrLate
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Glide returns once the pointer's tip is painted at a point of the desktop, on a monitor with that scale.
func (c *Cursor) Glide(ctx context.Context, to image.Point, scale float64) error {
	return c.await(ctx, func(p *painter) error { return p.glide(to, scale) })
}

// Hide returns once the pointer is off the screen.
func (c *Cursor) Hide(ctx context.Context) error {
	return c.await(ctx, func(p *painter) error { return p.canvas.Hide() })
}

// Ripple shows a click, and does not wait.
func (c *Cursor) Ripple() {
	select {
	case c.orders <- order{do: (*painter).ripple}:
	default:
	}
}

// Close ends the painting.
func (c *Cursor) Close() { close(c.orders) }

type painter struct {
	canvas      Canvas
	interrupted func() bool
	at          image.Point
	scale       float64 // 0 before the first glide
}

// animate calls paint with the share of the time that has passed, and last with 1.
func (p *painter) animate(length time.Duration, paint func(t float64) *image.RGBA) error {
	for start := time.Now(); ; {
		began, t := time.Now(), 1.0
		if length > 0 && !p.interrupted() {
			t = min(1, float64(time.Since(start))/float64(length))
		}
		if err := p.canvas.Show(paint(t)); err != nil || t == 1 {
			return err
		}
		time.Sleep(frame - time.Since(began))
	}
}

func (p *painter) glide(to image.Point, scale float64) error {
	from := p.at
	if p.scale == 0 {
		from = to.Add(image.Pt(int(160*scale), int(120*scale)))
	}
	p.at, p.scale = to, scale
	dx, dy := float64(to.X-from.X), float64(to.Y-from.Y)
	length := min(longest, shortest+time.Duration(math.Hypot(dx, dy)/scale/2)*time.Millisecond)
	if from == to {
		length = 0
	}
	return p.animate(length, func(t float64) *image.RGBA {
		const bow = 0.5 // sideways; a hand swings in an arc
		t = t * t * (3 - 2*t)
		aside := bow * t * (1 - t)
		return sprite(from.Add(image.Pt(int(math.Round(dx*t+dy*aside)), int(math.Round(dy*t-dx*aside)))), scale, 1)
	})
}

func (p *painter) ripple() error {
	return p.animate(rippleTime, func(t float64) *image.RGBA { return sprite(p.at, p.scale, t) })
}

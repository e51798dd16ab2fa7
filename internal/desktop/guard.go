package desktop

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"lookglass/internal/pause"
)

// Intrusion is the error for input that was withheld, because it would have gone to another program.
type Intrusion struct {
	By   Window
	What string // completes "By …"
}

func (e *Intrusion) Error() string {
	if e.By.ID == 0 && e.What != tookForeground {
		return e.What
	}
	return e.By.String() + " " + e.What
}

const tookForeground = "is in the foreground"

var (
	// ErrMoved is returned, with nothing sent, if the program's windows are no longer as they were seen.
	ErrMoved = errors.New("the window moved or changed just before the input")
	// ErrNoWindow is returned, with nothing sent, if the program has no window.
	ErrNoWindow = errors.New("the program has no window")
	// ErrElevated is returned for a window that the system would not pass our input to.
	ErrElevated = errors.New("runs with more rights than Lookglass, so Windows would drop the input; run Lookglass as administrator")
)

// Spot is a point in a window as that was seen.
type Spot struct {
	image.Point
	In Window
}

// situation is what decides whether input is safe.
type situation struct {
	foreground Window
	spot       *Spot  // nil for keys
	under      Window // at the spot
	// grabbed is set if input is diverted to some program, as it is to an open menu on X11.
	grabbed, ownPopup bool
}

// judge returns nil if input would reach the program and nothing else.
func (m membership) judge(s situation) error {
	switch {
	case !m.owns(s.foreground):
		return &Intrusion{s.foreground, tookForeground}
	case s.spot != nil && s.under.ID != 0 && !m.owns(s.under):
		return &Intrusion{s.under, fmt.Sprintf("covers the point %d,%d", s.spot.X, s.spot.Y)}
	case s.grabbed && !s.ownPopup:
		return &Intrusion{What: "another program has taken hold of the keyboard or the mouse"}
	case s.spot != nil && (s.under.ID != s.spot.In.ID || s.under.Bounds != s.spot.In.Bounds || s.under.Disabled):
		return ErrMoved
	}
	return nil
}

// attempt sends the events if that is safe. On X11 nothing can change between the two.
func (p *Program) attempt(spot *Spot, events []event) error {
	thaw := p.d.sys.freeze()
	defer thaw()
	own, err := p.Windows()
	if err != nil {
		return err
	} else if len(own) == 0 {
		return ErrNoWindow
	}
	s := situation{spot: spot, ownPopup: slices.ContainsFunc(own, func(w Window) bool { return w.Kind == Popup })}
	s.grabbed = len(p.d.held) == 0 && p.d.sys.grabbed() // a held button is a grab of our own making
	if spot != nil {
		s.under = p.d.sys.windowAt(spot.Point)
	}
	s.foreground = p.d.sys.foreground()
	if err := p.judge(s); err != nil {
		return err
	}
	if p.d.sys.outranks(s.foreground) {
		return fmt.Errorf("%s %w", s.foreground, ErrElevated)
	}
	return p.d.sendIf(events, func() error {
		// Windows cannot be frozen, so the last thing before the input is one more glance.
		if !p.d.sys.stillInFront(s.foreground) {
			return &Intrusion{p.d.sys.foreground(), tookForeground}
		}
		return nil
	})
}

const (
	// passing is how long the foreground may be nobody's, as it is while a dialog opens or closes.
	passing = 300 * time.Millisecond
	// comeBack is how long a window has to come to the front.
	comeBack = 700 * time.Millisecond
	// undisputed is how long it must then stay there. A program that takes the foreground back does
	// so at once, and would get the input.
	undisputed = 400 * time.Millisecond
	// truce is how long after that another intrusion blocks the input without a further try.
	truce = 2 * time.Second
)

// deliver sends the events to the program, bringing it back once if need be.
func (p *Program) deliver(ctx context.Context, spot *Spot, events []event) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	var err error
	var intrusion *Intrusion
	sent := func() bool {
		err = p.attempt(spot, events)
		intrusion, _ = errors.AsType[*Intrusion](err)
		return intrusion == nil
	}
	if pause.Until(ctx, passing, func() bool { return sent() || intrusion.By.ID != 0 }); intrusion == nil || ctx.Err() != nil {
		return err
	}
	if time.Since(p.raised) < truce {
		return err
	}
	p.raise(spot)
	back := pause.Until(ctx, comeBack, func() bool { return p.InFront() && (spot == nil || p.owns(p.d.sys.windowAt(spot.Point))) })
	if !back || pause.Until(ctx, undisputed, func() bool { return !p.InFront() }) || ctx.Err() != nil {
		return err
	}
	if p.raised = time.Now(); clicks(events) {
		return ErrMoved // a window may redraw when it is activated
	}
	return p.attempt(spot, events)
}

func (p *Program) raise(spot *Spot) {
	own, _ := p.Windows()
	if spot != nil && spot.In.Framed() {
		p.d.sys.activate(spot.In)
	} else if front, ok := Front(own); ok {
		p.d.sys.activate(front)
	}
}

// InFront reports whether one of the program's windows is in the foreground.
func (p *Program) InFront() bool { return p.owns(p.d.sys.foreground()) }

// BringForward tries once to put the program in the foreground.
func (p *Program) BringForward(ctx context.Context) {
	contested := !p.InFront()
	p.raise(nil)
	if pause.Until(ctx, comeBack, p.InFront) && contested {
		pause.Until(ctx, undisputed, func() bool { return !p.InFront() })
	}
}

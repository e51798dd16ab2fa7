package runner

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"lookglass/internal/desktop"
	"lookglass/internal/flow"
	"lookglass/internal/pause"
	"lookglass/internal/picture"
	"lookglass/internal/sight"
)

const (
	// stillFor is how long a target's region must stay the same: more than two frames.
	stillFor = 40 * time.Millisecond
	// settleWait bounds the wait for a target that stays in place but goes on changing, as with an animation in it.
	settleWait = 1500 * time.Millisecond
	// hoverWait is how long a target may be absent before the pointer is suspected of hiding it.
	hoverWait = time.Second
)

// aim is a target that is ready for input.
type aim struct {
	desktop.Spot
	sighting
	box   image.Rectangle
	scale int
}

// aimer follows one target over a step's looks.
type aimer struct {
	*stepRun
	target *flow.Target
	how    seeking

	start   time.Time
	lastBox image.Rectangle
	since   time.Time // when it came to lastBox
}

func (s *stepRun) aimer(t *flow.Target, how seeking) *aimer {
	return &aimer{stepRun: s, target: t, how: how, start: time.Now()}
}

// take returns the target if it is single, still, and open to input in this look.
func (a *aimer) take(ctx context.Context, l *look, taken time.Time) (aim, error) {
	f, err := l.find(ctx, a.target, a.how)
	if err != nil {
		return aim{}, err
	}
	wait := l.single(f)
	if (l.hoveredOver(f) || wait != nil && time.Since(a.start) > min(hoverWait, a.Wait()/2)) && l.park(ctx) {
		return aim{}, &pending{verdict: failed("%s", f.Trouble()), nearly: true}
	}
	if wait != nil {
		return aim{}, wait
	}
	m := f.Matches[0]
	window, ok := l.At(m.Point)
	switch {
	case !ok:
		return aim{}, later(failed("the point %d,%d lies outside the program's windows", m.Point.X, m.Point.Y))
	case window.Disabled:
		return aim{}, later(blocked("found at %s, but the dialog %s keeps input from it; deal with that in a step or a handler", sight.Place(m.Box), l.front))
	}
	if m.Box != a.lastBox {
		a.lastBox, a.since = m.Box, taken
	}
	if still, err := a.still(ctx, l, m.Box, taken); err != nil {
		return aim{}, err
	} else if !still && time.Since(a.since) < min(settleWait, a.Wait()/2) || !still && a.since.Equal(taken) {
		return aim{}, &pending{verdict: failed("found at %s, but it keeps moving", sight.Place(m.Box)), nearly: true}
	}
	a.markPointer(m.Point)
	return aim{desktop.Spot{Point: m.Point, In: window}, f, m.Box, l.Scale}, nil
}

// still reports whether a region, and the program's windows, are now as they were in the look.
func (s *stepRun) still(ctx context.Context, l *look, box image.Rectangle, taken time.Time) (bool, error) {
	if err := pause.For(ctx, stillFor-time.Since(taken)); err != nil {
		return false, err
	}
	now, err := s.current().Look()
	if err != nil {
		return false, err
	}
	was, is := l.Picture(l.Windows), now.Picture(now.Windows)
	same := slices.EqualFunc(l.Windows, now.Windows, func(a, b desktop.Window) bool { return a.ID == b.ID })
	return same && picture.Same(was, is, box.Intersect(was.Rect)), nil
}

// act waits for the targets, and then calls send once. Only if send sent nothing is it called again.
func (s *stepRun) act(ctx context.Context, how seeking, send func(aims []aim) error, targets ...*flow.Target) error {
	aimers := make([]*aimer, len(targets))
	for i, t := range targets {
		aimers[i] = s.aimer(t, how)
	}
	return s.await(ctx, func() error {
		l, err := s.look(ctx)
		if err != nil {
			return err
		}
		taken, aims := time.Now(), make([]aim, len(aimers))
		for i, a := range aimers {
			if aims[i], err = a.take(ctx, l, taken); err != nil {
				return err
			}
		}
		if err = send(aims); errors.Is(err, desktop.ErrMoved) {
			return &pending{verdict: failed("%v", err), nearly: true}
		}
		for _, a := range aims {
			if _, again := errors.AsType[*pending](err); a.fallback != nil && !again {
				s.note("found by the fallback %s", a.fallback.Summary)
			}
		}
		return err
	})
}

// click clicks a spot, unless it must first wait for the last click to be over.
func (s *stepRun) click(ctx context.Context, spot desktop.Spot, button desktop.Button, times int) error {
	if wait := s.screen.DoubleClickWait(spot.Point); wait > 0 {
		if err := pause.For(ctx, wait); err != nil {
			return err
		}
		return desktop.ErrMoved // and look again
	}
	return s.current().Click(ctx, spot, button, times)
}

// clickOn waits for a target and clicks it.
func (s *stepRun) clickOn(ctx context.Context, t *flow.Target, button desktop.Button, times int) error {
	return s.act(ctx, seeking{}, func(aims []aim) error { return s.click(ctx, aims[0].Spot, button, times) }, t)
}

package runner

import (
	"context"
	"errors"
	"time"

	"lookglass/internal/desktop"
	"lookglass/internal/dom"
	"lookglass/internal/flow"
	"lookglass/internal/pause"
	"lookglass/internal/picture"
	"lookglass/internal/sight"
	"lookglass/runner/internal/evidence"
)

// oneFrame is how long an element must keep its place: a little more than a frame.
const oneFrame = 20 * time.Millisecond

// pageAim is a target on a page that is ready for input.
type pageAim struct {
	dom.Aim
	sighting
	look *pageLook
}

// pageTask is a target, and what is to be done with it.
type pageTask struct {
	target *flow.Target
	dom.Aiming
	seeking
	// done, if not nil, may end the step's wait before the pointer moves, because there is nothing to do.
	done func(pageAim) (bool, error)
}

var errMoving = errors.New("it keeps moving")

// actOnPage waits until a target is single, visible, still, enabled and not covered, and the cursor
// has arrived at it. Then it calls send once; only if that sent nothing is it called again.
func (s *stepRun) actOnPage(ctx context.Context, task pageTask, send func(pageAim) error) error {
	start := time.Now()
	return s.await(ctx, func() error {
		l, err := s.lookAtPage(ctx)
		if err != nil {
			return err
		}
		f, err := l.find(ctx, task.target, task.seeking)
		if err != nil {
			return err
		} else if p := l.single(f); p != nil {
			return p
		}
		a := pageAim{sighting: f, look: l}
		again, err := s.hold(ctx, &a, task, time.Since(start))
		if err == nil && task.done != nil {
			if done, err := task.done(a); done || err != nil {
				return err
			}
		}
		if err == nil && a.Kind != dom.File && s.page.Glide(ctx, a.Point) {
			err = again()
		}
		if errors.Is(err, errMoving) {
			return &pending{verdict: failed("found at %s, but %v", sight.Place(a.Box), err), nearly: true}
		} else if err != nil {
			return err
		}
		if s.markPointer(a.Point); f.fallback != nil && !s.fellBack {
			s.fellBack = true
			s.note("found by the fallback %s", f.fallback.Summary)
		}
		return send(a)
	})
}

// hold aims at a match, takes the step's screenshot, and sees that it has kept still meanwhile.
// again sees that once more.
func (s *stepRun) hold(ctx context.Context, a *pageAim, task pageTask, waited time.Duration) (again func() error, err error) {
	m := a.Matches[0]
	e := a.look.Element(m)
	if e == nil {
		return s.holdPlace(ctx, a, waited)
	}
	target := task.target
	if a.fallback != nil {
		target = a.fallback
	}
	if target.Offset != nil {
		task.Offset = &[2]int{target.Offset.X, target.Offset.Y}
	}
	aim := func() (dom.Aim, error) {
		aim, err := e.Aim(ctx, task.Aiming)
		s.marks, s.record.Box = []evidence.Mark{{Box: aim.Box, Style: evidence.Match}}, new(sight.Box(aim.Box))
		// What is dragged lies over where it is dropped.
		if err == nil && aim.Trouble != "" && !(aim.Covered && s.dragging) {
			s.marks[0].Style, s.pageShot = evidence.Refused, nil
			return aim, later(failed("found at %s, but %s", sight.Place(aim.Box), aim.Trouble))
		}
		return aim, err
	}
	if a.Aim, err = aim(); err != nil {
		return nil, err
	}
	again = func() error {
		now, err := aim()
		if err == nil && now.Exact != a.Exact {
			return errMoving
		}
		return err
	}
	aimed := time.Now()
	if s.pageShot, err = s.page.Capture(ctx, false); err == nil {
		s.shot, err = nil, pause.For(ctx, oneFrame-time.Since(aimed))
	}
	if err != nil {
		return nil, err
	}
	task.Stay = true
	return again, again()
}

// holdPlace is hold for what was found by sight, or is only a place.
func (s *stepRun) holdPlace(ctx context.Context, a *pageAim, waited time.Duration) (again func() error, err error) {
	m := a.Matches[0]
	if a.Aim = (dom.Aim{Spot: dom.Spot{Point: m.Point}, Box: m.Box}); !m.Point.In(a.look.Viewport) {
		return nil, later(failed("the point %d,%d is out of view; scroll to it first", m.Point.X, m.Point.Y))
	}
	if _, err := a.look.see(ctx); err != nil {
		return nil, err
	}
	again = func() error {
		if m.Layer == sight.Layout && waited > min(settleWait, s.Wait()/2) { // a place stays, whatever goes on in it
			return nil
		}
		now, err := s.pagePixels(ctx, false)
		if err == nil && !picture.Same(s.shot, now, m.Box.Intersect(now.Rect)) {
			return errMoving
		}
		return err
	}
	return again, again()
}

func (s *stepRun) clickOnPage(ctx context.Context, task pageTask, button desktop.Button, times int) error {
	return s.actOnPage(ctx, task, func(a pageAim) error { return s.page.Click(ctx, a.Spot, button, times) })
}

func taskOf(t *flow.Target, purpose dom.Purpose) pageTask {
	return pageTask{target: t, Aiming: dom.Aiming{Purpose: purpose}}
}

// afterwards makes the error of what follows an input final, so that the input is not sent again.
func afterwards(err error) error {
	if v := changing(err); v != nil {
		return v
	}
	return err
}

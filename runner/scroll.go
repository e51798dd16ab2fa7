package runner

import (
	"cmp"
	"context"
	"image"
	"time"

	"lookglass/internal/desktop"
	"lookglass/internal/flow"
	"lookglass/internal/picture"
	"lookglass/internal/sight"
)

const (
	// notch is what one notch of the wheel counts as, in pixels at 100%: three lines of a list.
	notch = 50
	// mostTurns ends the search of content that has no end.
	mostTurns = 1000
)

var directions = map[string]image.Point{"down": {0, 1}, "up": {0, -1}, "left": {-1, 0}, "right": {1, 0}}

// scroller turns the wheel at one spot, which stays where it is while the content moves.
type scroller struct {
	*stepRun
	spot desktop.Spot
	// area is where movement is looked for.
	area image.Rectangle
}

func (s *stepRun) scroll(ctx context.Context, a *flow.Scroll) error {
	list := scroller{stepRun: s}
	var err error
	if a.In != nil {
		err = s.act(ctx, seeking{}, func(aims []aim) error { list.spot = aims[0].Spot; return nil }, a.In)
	} else {
		err = s.await(ctx, func() error {
			l, err := s.look(ctx)
			if err == nil && len(l.tiers(false)) == 0 {
				return later(s.current().gone())
			} else if err == nil {
				top := l.tiers(false)[0][0]
				list.spot = desktop.Spot{Point: sight.Centre(top.Bounds.Intersect(s.shot.Rect)), In: top}
			}
			return err
		})
	}
	if err != nil {
		return err
	}
	list.area = list.spot.In.Bounds
	direction, notches := directions[cmp.Or(a.Direction, "down")], 0
	if a.By != nil {
		notches = max(1, (a.By.Value+notch/2)/notch)
	}
	if a.Until == nil {
		return s.current().Wheel(ctx, list.spot, direction, cmp.Or(notches, 3))
	}
	shows, err := list.until(ctx, a.Until, seeking{}, direction, notches)
	if err != nil || shows {
		return err
	}
	return stoppedMoving(a.Until)
}

func stoppedMoving(t *flow.Target) *verdict {
	v := failed("the content stopped moving, and %s did not show", t.Summary)
	v.absent = true
	return v
}

// until turns the wheel until the target shows or the content stops moving. With notches 0, each
// turn is as large as is safe for the height of what moves.
func (s scroller) until(ctx context.Context, t *flow.Target, how seeking, direction image.Point, notches int) (bool, error) {
	const (
		// A program may take a moment to load more, so it gets a few turns without moving.
		patience = 3
		// A notch moves at most 120 pixels in the programs that move most.
		heightPerNotch = 200
	)
	var before *image.RGBA
	size, stalled := cmp.Or(notches, 1), 0
	for range mostTurns {
		l, err := s.look(ctx)
		if err != nil {
			return false, err
		}
		f, err := l.find(ctx, t, how)
		switch {
		case err != nil || len(f.Matches) > 0:
			return err == nil, err
		case l.hidden != nil:
			return false, l.hidden
		case s.Timeout != 0 && time.Now().After(s.deadline):
			return false, failed("%s did not show within %s", t.Summary, span(s.Timeout))
		}
		if err := s.failOn(ctx); err != nil {
			return false, err
		}
		now := picture.Crop(s.shot, s.area)
		if stalled++; before == nil || before.Rect != now.Rect {
			stalled = 0
		} else if moved := picture.Changed(before, now); s.isContent(moved, l.Scale) {
			stalled, size = 0, cmp.Or(notches, max(1, (moved.Dx()*direction.X*direction.X+moved.Dy()*direction.Y*direction.Y)*100/(heightPerNotch*l.Scale)))
		}
		if before = now; stalled == patience {
			return false, nil
		}
		if err := s.current().Wheel(ctx, s.spot, direction, size); err != nil {
			return false, err
		}
		s.current().Quiet(ctx, s.Wait())
	}
	return false, failed("%s did not show in %d turns of the wheel", t.Summary, mostTurns)
}

// isContent tells moving content from a caret, a fading scroll bar, or a clock in a corner.
func (s scroller) isContent(changed image.Rectangle, scale int) bool {
	least := 20 * scale / 100
	reach := changed.Inset(-2 * least)
	return changed.Dy() >= least && changed.Dx() >= least/4 && reach.Min.Y <= s.spot.Y && s.spot.Y < reach.Max.Y
}

package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"lookglass/internal/atomicfile"
	"lookglass/internal/desktop"
	"lookglass/internal/dom"
	"lookglass/internal/flow"
	"lookglass/internal/pause"
	"lookglass/internal/picture"
	"lookglass/internal/sight"
	"lookglass/runner/internal/evidence"
)

// pageInput performs an action that sends input to the page.
func (s *stepRun) pageInput(ctx context.Context) error {
	switch a := s.Action.(type) {
	case *flow.Click:
		return s.clickOnPage(ctx, taskOf(&a.Target, dom.ToClick), desktop.Left, 1)
	case *flow.DoubleClick:
		return s.clickOnPage(ctx, taskOf(&a.Target, dom.ToClick), desktop.Left, 2)
	case *flow.RightClick:
		return s.clickOnPage(ctx, taskOf(&a.Target, dom.ToClick), desktop.Right, 1)
	case *flow.Hover:
		return s.actOnPage(ctx, taskOf(&a.Target, dom.ToHover), func(at pageAim) error { return s.page.Hover(ctx, at.Spot) })
	case *flow.Drag:
		return s.dragOnPage(ctx, a)
	case *flow.Press:
		return s.keysToPage(ctx, false, func(dom.Kind) error { return s.page.Press(ctx, a.Value) })
	case *flow.Type:
		return s.keysToPage(ctx, !a.ByKeys(), func(focus dom.Kind) error { return s.enterOnPage(ctx, focus, a.Entry) })
	case *flow.Fill:
		return s.fillOnPage(ctx, a)
	case *flow.Select:
		return s.chooseOnPage(ctx, a)
	case *flow.Check:
		return s.toggleOnPage(ctx, &a.Target, true)
	case *flow.Uncheck:
		return s.toggleOnPage(ctx, &a.Target, false)
	case *flow.Scroll:
		return s.scrollPage(ctx, a)
	case *flow.Upload:
		return s.upload(ctx, a)
	case *flow.Download:
		return s.download(ctx, a)
	}
	return fmt.Errorf("a page has no %s", s.Spec.Name)
}

// keysToPage waits for the page, and with needsField for a field to have the focus, and calls send once.
func (s *stepRun) keysToPage(ctx context.Context, needsField bool, send func(focus dom.Kind) error) error {
	return s.await(ctx, func() error {
		if _, err := s.lookAtPage(ctx); err != nil {
			return err
		}
		focus, err := s.page.Focused(ctx)
		if err != nil {
			return err
		} else if needsField && focus != dom.Text && focus != dom.Password {
			return later(failed("no text field has the focus; click one first, or add by: keys"))
		}
		return afterwards(send(focus))
	})
}

func (s *stepRun) enterOnPage(ctx context.Context, into dom.Kind, e flow.Entry) error {
	if into == dom.Password {
		s.Vault.Suspect(e.Value.Value)
	}
	if e.Value.Value == "" {
		return nil
	}
	return s.page.Enter(ctx, e.Value.Value, e.ByKeys())
}

func (s *stepRun) dragOnPage(ctx context.Context, a *flow.Drag) error {
	// The button goes down only once there is somewhere to drop.
	from := taskOf(&a.From, dom.ToClick)
	from.done = func(at pageAim) (bool, error) {
		marks, record := s.marks, s.record
		_, err := one(ctx, at.look, &a.To, seeking{})
		s.marks, s.record = marks, record
		return false, err
	}
	if err := s.actOnPage(ctx, from, func(at pageAim) error { return s.page.Down(ctx, at.Spot) }); err != nil {
		return err
	}
	s.dragging, s.Optional, s.deadline = true, false, time.Now().Add(s.Wait())
	err := s.actOnPage(ctx, taskOf(&a.To, dom.ToHover), func(at pageAim) error { return afterwards(s.page.Up(ctx, &at.Spot)) })
	if err != nil {
		_ = s.page.Up(ctx, nil) // the step has failed already
	}
	return err
}

func (s *stepRun) scrollPage(ctx context.Context, a *flow.Scroll) error {
	var spot dom.Spot
	var area image.Rectangle
	var scale float64
	var err error
	if a.In != nil {
		err = s.actOnPage(ctx, taskOf(a.In, dom.ToHover), func(at pageAim) error {
			spot, area, scale = at.Spot, at.Box.Intersect(at.look.Viewport), at.look.Scale
			return nil
		})
	} else {
		err = s.await(ctx, func() error {
			l, err := s.lookAtPage(ctx)
			if err == nil {
				spot.Point, area, scale = sight.Centre(l.Viewport), l.Viewport, l.Scale
			}
			return err
		})
	}
	if err != nil {
		return err
	}
	direction, length := directions[cmp.Or(a.Direction, "down")], 3*notch
	if a.By != nil {
		length = a.By.Value
	} else if a.Until != nil { // most of what shows, so that nothing is passed unseen
		length = max(notch, int(float64(area.Dx()*direction.X*direction.X+area.Dy()*direction.Y*direction.Y)/scale)*2/3)
	}
	if a.Until == nil {
		_, err := s.page.Wheel(ctx, spot, direction.Mul(length))
		s.pageShot, s.marks = nil, nil // show where it has come to
		return afterwards(err)
	}
	return afterwards(s.scrollPageUntil(ctx, a.Until, spot, direction.Mul(length)))
}

func (s *stepRun) scrollPageUntil(ctx context.Context, t *flow.Target, spot dom.Spot, by image.Point) error {
	// moreWait is how long a page at its end may take to load more.
	const moreWait = 1500 * time.Millisecond
	var position string
	var before *image.RGBA
	moved := time.Now()
	for range mostTurns {
		if s.Timeout == 0 { // the search has no limit in time, but each look has
			s.deadline = time.Now().Add(s.Wait())
		}
		var shows bool
		err := s.await(ctx, func() (err error) { shows, err = s.reveal(ctx, t); return err })
		switch {
		case err != nil || shows:
			return err
		case s.Timeout != 0 && time.Now().After(s.deadline):
			return failed("%s did not show within %s", t.Summary, span(s.Timeout))
		case time.Since(moved) > moreWait:
			return stoppedMoving(t)
		}
		if err := s.failOn(ctx); err != nil {
			return err
		}
		now, err := s.page.Wheel(ctx, spot, by)
		if err != nil {
			return err
		}
		// A canvas scrolls only in its pixels.
		if redrawn := s.shot != nil && before != nil && !picture.Same(before, s.shot, s.shot.Rect); now != position || redrawn {
			moved = time.Now()
		} else if err := pause.For(ctx, slowestPace/3); err != nil {
			return err
		}
		position, before = now, s.shot
	}
	return failed("%s did not show in %d turns of the wheel", t.Summary, mostTurns)
}

// reveal reports whether a target is in the page, and brings it into view if so.
func (s *stepRun) reveal(ctx context.Context, t *flow.Target) (bool, error) {
	l, err := s.lookAtPage(ctx)
	if err != nil {
		return false, err
	}
	f, err := l.find(ctx, t, seeking{})
	if err == nil && len(f.Matches) > 0 && l.Element(f.Matches[0]) != nil {
		var aim dom.Aim
		aim, err = l.Element(f.Matches[0]).Aim(ctx, dom.Aiming{Purpose: dom.ToSee})
		s.marks = []evidence.Mark{{Box: aim.Box, Style: evidence.Match}}
	}
	return len(f.Matches) > 0, err
}

func (s *stepRun) upload(ctx context.Context, a *flow.Upload) error {
	var files []string
	for _, file := range a.Files {
		if info, err := os.Stat(file.Value); err != nil || info.IsDir() {
			return skipped("%s is not a file that can be read", flow.Shorten(file.Value))
		}
		files = append(files, file.Value)
	}
	task := taskOf(&a.Target, dom.ToUpload)
	task.hidden = true
	return s.actOnPage(ctx, task, func(at pageAim) error {
		if at.Kind == dom.File {
			return at.Control.Give(ctx, files)
		}
		return s.page.Choose(ctx, files, func() error { return s.page.Click(ctx, at.Spot, desktop.Left, 1) })
	})
}

func (s *stepRun) download(ctx context.Context, a *flow.Download) error {
	keep := func(file, name string) error {
		to := a.To.Value
		if info, err := os.Stat(to); err == nil && info.IsDir() || strings.ContainsAny(a.To.Raw[len(a.To.Raw)-1:], `/\`) {
			to = filepath.Join(to, name)
		}
		from, err := os.Open(file)
		if errors.Is(err, os.ErrNotExist) {
			return skipped("the download is not on this machine; the browser may run on another")
		} else if err != nil {
			return err
		}
		defer from.Close()
		s.note("saved %s as %s", s.quote(name), flow.Shorten(to))
		return atomicfile.Stream(to, func(w io.Writer) error { _, err := io.Copy(w, from); return err })
	}
	return s.actOnPage(ctx, taskOf(&a.Target, dom.ToClick), func(at pageAim) error {
		return s.page.Download(ctx, func() error { return s.page.Click(ctx, at.Spot, desktop.Left, 1) }, keep)
	})
}

package runner

import (
	"context"
	"errors"
	"image"
	"io/fs"
	"slices"
	"time"

	"lookglass/internal/baseline"
	"lookglass/internal/flow"
	"lookglass/internal/outcome"
	"lookglass/internal/picture"
	"lookglass/internal/sight"
	"lookglass/runner/internal/evidence"
	"lookglass/vision"
)

// frame is what a snapshot sees.
type frame struct {
	pixels *image.RGBA
	// masks count from its corner.
	masks   []image.Rectangle
	sidecar baseline.Sidecar
}

func (f *frame) plain() *image.NRGBA { return (*image.NRGBA)(f.pixels) }

func (s *stepRun) snapshot(ctx context.Context, a *flow.Snapshot) error {
	path, waiting := s.job.Baselines.Path(a.Name.Value), s.job.Baselines.PendingPath(a.Name.Value)
	base, err := baseline.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var last *frame
	var difference sight.Difference
	var since time.Time
	capture := s.frame
	if s.onPage() {
		capture = s.pageFrame
	}
	err = s.await(ctx, func() error {
		previous := last
		if last, err = capture(ctx, a); err != nil {
			return err
		}
		if base != nil {
			how := sight.Comparison{Tolerant: a.Tolerant, Masks: last.masks, Transparent: true}
			if difference = vision.Compare(base.Pixels, last.plain(), how); difference.Pixels == 0 {
				return nil
			} else if !s.UpdateBaselines {
				return s.differs(base, last, difference)
			}
		}
		// A new baseline is taken when two looks agree. The first may be slow, and does not use up the time for that.
		if previous == nil {
			since = time.Now()
		}
		if previous == nil || time.Since(since) < min(settleWait, time.Until(s.deadline)) &&
			vision.Compare(previous.plain(), last.plain(), sight.Comparison{Masks: last.masks}).Pixels > 0 {
			return &pending{verdict: failed("it keeps changing"), nearly: true}
		}
		return nil
	})
	switch {
	case err != nil && last != nil && difference.Pixels > 0 && ctx.Err() == nil:
		s.showDifference(base, last, difference)
		if v, ok := errors.AsType[*verdict](err); ok && v.status == outcome.Failed && !v.placed && s.keep(waiting, last, base) == nil {
			v.text += "; if that is meant: lookglass approve " + flow.Shorten(waiting)
		}
		return err
	case err != nil:
		return err
	case base == nil && !s.UpdateBaselines:
		v := skipped("there is no baseline yet; look at %s, then run: lookglass approve %[1]s", flow.Shorten(waiting))
		s.record.Status, s.record.Error = v.status, v.text
		if v.text, v.placed = s.Pos.String()+": "+s.Summary+": "+v.text, true; s.unjudged == nil {
			s.unjudged = v
		}
		return s.keep(waiting, last, nil)
	case base == nil || difference.Pixels > 0:
		if err := s.keep(path, last, base); err != nil {
			return err
		}
		s.note("saved as the baseline %s", flow.Shorten(path))
	default:
		s.note("%s", difference)
	}
	baseline.Discard(waiting)
	s.counted()
	return nil
}

// differs is the verdict on a difference. Another scale or theme is not the program's fault.
func (s *stepRun) differs(base *baseline.Baseline, f *frame, d sight.Difference) error {
	switch {
	case base.Scale != 0 && base.Scale != f.sidecar.Scale:
		return skipped("its baseline was made at scale %d%%, and this screen has %d%%", base.Scale, f.sidecar.Scale)
	case base.Theme != "" && base.Theme != f.sidecar.Theme:
		return skipped("its baseline was made in the %s theme, and this screen has the %s one", base.Theme, f.sidecar.Theme)
	}
	return later(failed("%s", d))
}

// keep saves a frame. Masks that a person put into the old sidecar stay, if the size does.
func (s *stepRun) keep(path string, f *frame, old *baseline.Baseline) error {
	sidecar := f.sidecar
	if old != nil && old.Pixels.Rect.Size() == f.pixels.Rect.Size() {
		sidecar.Mask = old.Mask
	}
	for _, m := range f.masks {
		if mask := []int{m.Min.X, m.Min.Y, m.Dx(), m.Dy()}; !slices.ContainsFunc(sidecar.Mask, func(o []int) bool { return slices.Equal(o, mask) }) {
			sidecar.Mask = append(sidecar.Mask, mask)
		}
	}
	return baseline.Save(path, f.pixels, sidecar)
}

func (s *stepRun) showDifference(base *baseline.Baseline, f *frame, d sight.Difference) {
	for _, r := range d.Regions[:min(len(d.Regions), 100)] {
		s.marks = append(s.marks, evidence.Mark{Box: r.Add(f.pixels.Rect.Min), Style: evidence.Refused})
	}
	s.record.Expected = "it to look as in its baseline"
	s.record.Files = []string{s.fileName("-expected"), s.fileName("-actual"), s.fileName("-diff")}
	s.evidence.Picture(s.record.Files[0], func() image.Image { return base.Pixels })
	s.evidence.Picture(s.record.Files[1], func() image.Image { return f.pixels })
	s.evidence.Picture(s.record.Files[2], func() image.Image { return vision.Paint(f.plain(), d, f.masks) })
}

// frame captures what a snapshot is about, with the pointer out of the way.
func (s *stepRun) frame(ctx context.Context, a *flow.Snapshot) (*frame, error) {
	l, err := s.look(ctx)
	switch {
	case err != nil:
		return nil, err
	case l.front.ID == 0:
		return nil, later(s.current().gone())
	case l.park(ctx):
		return s.frame(ctx, a)
	}
	box, masks := l.Content(l.front)
	asked, err := s.masks(ctx, l, a.Mask, (l.Scale+99)/100)
	if masks = append(masks, asked...); err != nil {
		return nil, err
	}
	if s.marks = nil; a.In != nil {
		f, err := l.find(ctx, a.In, seeking{reading: true})
		if err != nil {
			return nil, err
		} else if p := l.single(f); p != nil {
			return nil, p
		}
		box, masks = f.Matches[0].Box, masks[2:]
	}
	if v := l.obscures(box); v != nil && (l.hidden != nil || a.In != nil) {
		return nil, later(v)
	}
	return newFrame(s.shot, box, masks, baseline.Sidecar{Scale: l.Scale, Theme: s.machine.Theme}), nil
}

// masks returns the boxes of all that some targets match, with a margin. pixel is the width of one at 100%.
func (s *stepRun) masks(ctx context.Context, v view, targets []flow.Target, pixel int) (boxes []image.Rectangle, err error) {
	for i := range targets {
		f, err := v.find(ctx, &targets[i], seeking{reading: true})
		if err != nil {
			return nil, err
		} else if len(f.Matches) == 0 {
			return nil, later(failed("its mask %s: %s", targets[i].Summary, f.Trouble()))
		}
		for _, m := range f.Matches {
			boxes = append(boxes, m.Box.Inset(-2*pixel))
		}
	}
	s.sought = nil
	return boxes, nil
}

func newFrame(shot *image.RGBA, box image.Rectangle, masks []image.Rectangle, sidecar baseline.Sidecar) *frame {
	f := &frame{pixels: picture.Crop(shot, box), sidecar: sidecar}
	for _, m := range masks {
		if m = m.Intersect(f.pixels.Rect); !m.Empty() {
			f.masks = append(f.masks, m.Sub(f.pixels.Rect.Min))
		}
	}
	return f
}

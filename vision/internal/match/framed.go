package match

import (
	"image"
	"slices"

	"lookglass/internal/sight"
	"lookglass/vision/internal/marks"
	"lookglass/vision/internal/raster"
)

// A frame stays one pixel thick while what it holds grows, and hovering recolours it. So a symbol in
// a small frame, such as a check box, gets a second chance: frame against frame, inside against inside.

// blankRange is more than the shading of an empty box, and less than a greyed tick.
const blankRange = 48

// framed returns the frame near expected that answers to box, and the difference of their insides.
func (h *hearing) framed(box, expected image.Rectangle) (frame image.Rectangle, difference float64, ok bool) {
	own, ownStraight := isFrame(h.page, box)
	if !own {
		return frame, 0, false
	}
	for _, mark := range h.screen.page.Marks {
		wide, tall := float64(mark.Dx())/float64(expected.Dx()), float64(mark.Dy())/float64(expected.Dy())
		if closed, straight := isFrame(h.screen.page, mark); closed && raster.Abs(straight-ownStraight) < 0.25 && sight.Coincide(mark, expected) &&
			tall >= min(0.75, 0.9/h.ratio) && tall <= max(1.3, 1.1/h.ratio) && wide > 0.85*tall && wide < 1.18*tall && sight.Area(mark) > sight.Area(frame) {
			frame = mark
		}
	}
	if frame.Empty() {
		return frame, 0, false
	}
	round := ownStraight < 0.62
	inside, theirs := insideOf(box, round), insideOf(frame, round)
	a, b := raster.Count(h.page.Gray, inside), raster.Count(h.screen.page.Gray, theirs)
	blank, theirsBlank := a.Quantile(1)-a.Quantile(0) < blankRange, b.Quantile(1)-b.Quantile(0) < blankRange
	if blank || theirsBlank {
		return frame, 0, blank == theirsBlank && raster.Abs(a.Quantile(0.5)-b.Quantile(0.5)) < blankRange
	}
	// What the frame holds must stay clear of it, or part of that would go unseen.
	content := slices.DeleteFunc(slices.Clone(h.page.Marks), func(m image.Rectangle) bool { return !m.In(box.Inset(1)) })
	if held := marks.Around(content); !held.Empty() {
		inside = inside.Union(held.Inset(-1).Intersect(box.Inset(1)))
	}
	align := h.aligner(inside, 24)
	seen, _ := align.search(h.screen.page.Gray, raster.Exact(frame).Map(box, inside), h.ratio, []size{{1, 1}, {0.88, 0.88}, {1.12, 1.12}})
	seen, _ = align.refine(h.screen.page.Gray, seen, 0.12)
	// If it has slid further, it has taken the frame's own side for a stroke inside it.
	const slide = 0.13
	held := raster.Exact(frame).Map(box, inside)
	slid := max(raster.Abs(seen.X+seen.W/2-held.X-held.W/2), raster.Abs(seen.Y+seen.H/2-held.Y-held.H/2))
	return frame, h.difference(inside, h.screen.page.Gray, seen), slid <= slide*float64(frame.Dy())
}

// isFrame reports whether a mark is closed on all sides, and returns the share of its top that is
// straight: at most about half for a circle.
func isFrame(page *marks.Page, box image.Rectangle) (closed bool, straight float64) {
	if box.Dy() < 11 || 4*box.Dx() > 5*box.Dy() || 5*box.Dx() < 4*box.Dy() || !page.Closed(box) || !box.In(page.Gray.Rect) {
		return false, 0
	}
	ground, top := page.Ink(box).Ground, raster.Row(page.Gray, box, box.Min.Y)
	middle := raster.Abs(int(top[len(top)/2]) - ground)
	for _, level := range top {
		if 2*raster.Abs(int(level)-ground) > middle {
			straight++
		}
	}
	return true, straight / float64(len(top))
}

func insideOf(box image.Rectangle, round bool) image.Rectangle {
	if round {
		return box.Inset(raster.Round(0.25 * float64(box.Dy())))
	}
	return box.Inset(max(2, raster.Round(0.16*float64(box.Dy()))))
}

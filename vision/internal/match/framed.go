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
	own, ownRound := isFrame(h.page, box)
	if !own {
		return frame, 0, false
	}
	for _, mark := range h.screen.page.Marks {
		wide, tall := float64(mark.Dx())/float64(expected.Dx()), float64(mark.Dy())/float64(expected.Dy())
		if closed, round := isFrame(h.screen.page, mark); closed && round == ownRound && sight.Coincide(mark, expected) &&
			tall >= min(0.75, 0.9/h.ratio) && tall <= max(1.3, 1.1/h.ratio) && wide > 0.85*tall && wide < 1.18*tall && sight.Area(mark) > sight.Area(frame) {
			frame = mark
		}
	}
	if frame.Empty() {
		return frame, 0, false
	}
	inside, theirs := insideOf(box, ownRound), insideOf(frame, ownRound)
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
	return frame, h.difference(inside, h.screen.page.Gray, seen), true
}

// isFrame reports whether a mark is closed on all sides, and whether it is round rather than square.
func isFrame(page *marks.Page, box image.Rectangle) (closed, round bool) {
	if box.Dy() < 11 || 4*box.Dx() > 5*box.Dy() || 5*box.Dx() < 4*box.Dy() || !page.Closed(box) {
		return false, false
	}
	// The straight part of a circle's top is short.
	down, from, to := image.Pt(0, 1), box.Min.X+box.Dx()/5, box.Max.X-box.Dx()/5
	ink := page.Ink(box)
	top := raster.Count(page.Gray, image.Rect(from, box.Min.Y, to, box.Min.Y+1))
	even := 4*(top.Quantile(1)-top.Quantile(0)) <= raster.Abs(top.Quantile(0.5)-ink.Ground)
	return true, !even || page.Crossed(image.Rect(from, box.Min.Y-1, to, box.Min.Y), down) < 1
}

func insideOf(box image.Rectangle, round bool) image.Rectangle {
	if round {
		return box.Inset(raster.Round(0.25 * float64(box.Dy())))
	}
	return box.Inset(max(2, raster.Round(0.16*float64(box.Dy()))))
}

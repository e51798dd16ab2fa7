package match

import (
	"image"
	"math"
	"slices"

	"lookglass/internal/sight"
	"lookglass/vision/internal/marks"
	"lookglass/vision/internal/raster"
)

// judge applies the tests that need all the parts in place.
func (h *hearing) judge() {
	main := h.found[0]
	h.verdict.anchor = main.seen
	h.verdict.box = h.expected(h.rect).Round()
	if main.text != "" {
		left, right := h.expected(image.Rect(0, 0, 1, h.rect.Max.Y)), h.expected(image.Rect(h.rect.Max.X-1, 0, h.rect.Max.X, h.rect.Max.Y))
		left.W = right.X + right.W - left.X
		h.verdict.box = left.Round()
	}
	h.alike = true
	if h.runs == nil {
		h.wholeColours()
		return
	}
	for i, p := range h.found {
		if why := h.tone(p.box).compare(h.screen.tone(p.seen), p.zoom, i > 0 && p.text == ""); why != "" {
			h.refuse("%s", why)
		} else if p.text == "" && !wordy(p.box) {
			h.patches(p.box, raster.Exact(p.seen), true)
		}
	}
	h.nothingMore()
	h.outline()
}

// patches compares colours cell by cell, which finds a badge of another colour on the same icon.
// With tintOnly, brightness is left to the test of contrast.
func (h *hearing) patches(box image.Rectangle, seen raster.Rect, tintOnly bool) {
	side := max(h.page.Px(5), min(box.Dx(), box.Dy())/8)
	back := func(x, y int) bool {
		return h.hidden(box.Min.X+int((float64(x)+0.5-seen.X)*float64(box.Dx())/seen.W), box.Min.Y+int((float64(y)+0.5-seen.Y)*float64(box.Dy())/seen.H))
	}
	for _, cell := range marks.Tiles(box, side, 0) {
		own, ok := mean(h.rgba, cell, h.hidden)
		theirs, there := mean(h.screen.rgba, seen.Map(box, cell).Round(), back)
		if ok && there && 2*sight.Area(cell) > side*side && (own.tint().distance(theirs.tint()) > hoverTint || !tintOnly && own.distance(theirs) > hoverShift) {
			h.refuse("it has another colour at %s", sight.Place(seen.Map(box, cell).Round()))
		}
	}
}

// wholeColours is the test of colour for a picture that has no parts.
func (h *hearing) wholeColours() {
	seen := raster.Exact(h.found[0].seen)
	w, height := max(2, raster.Round(min(seen.W, float64(h.rect.Dx())))), max(2, raster.Round(min(seen.H, float64(h.rect.Dy()))))
	weight := weights(raster.Exact(h.rect), w, height, h.hidden)
	spread := func(g *image.Gray, r raster.Rect) (sum float64) {
		for _, v := range raster.NewPattern(raster.Sample(g, r, w, height, softness), weight).Pix {
			sum += float64(v * v)
		}
		return math.Sqrt(sum)
	}
	if strength := spread(h.screen.page.Gray, seen) / spread(h.page.Gray, raster.Exact(h.rect)); strength < faded {
		h.refuse("it looks disabled")
	} else if strength > sharpened {
		h.refuse("it is much stronger than the picture, which may show it disabled")
	}
	h.patches(h.rect, seen, false)
}

// nothingMore refuses a place that shows something where the picture has plain ground.
func (h *hearing) nothingMore() {
	page, box := h.screen.page, h.verdict.box
	inner := raster.Exact(box).Grow(-0.08*float64(box.Dx())-2*h.ratio, -0.1*float64(box.Dy())-h.ratio).Round()
	if h.Partial {
		return
	}
	strong := math.Abs(h.tone(h.found[0].box).peak) / 3
	for _, mark := range page.Marks {
		if !mark.In(inner) || max(mark.Dx(), mark.Dy()) <= page.Px(3) || mark.Dy() <= page.Px(1) && !sight.SameRow(mark, h.found[0].seen) || math.Abs(float64(page.Ink(mark).Peak)) < strong ||
			slices.ContainsFunc(h.found, func(p placed) bool { return sight.Coincide(mark, p.seen.Inset(-page.Px(2))) }) {
			continue
		}
		own := raster.Exact(h.rect).Map(box, mark).Round().Inset(-1)
		if levels := raster.Count(h.page.Gray, own); !h.hides(own) && float64(levels.Quantile(1)-levels.Quantile(0)) < strong {
			h.refuse("it shows something more at %s", sight.Place(mark))
		}
	}
}

// outline refuses a place that lacks the picture's frame, as a caption with a button's words does.
// It looks at the screen as it is, whatever was cleared away for the parts.
func (h *hearing) outline() {
	const strong = 40
	g, box, inner := h.page.Gray, raster.Exact(h.verdict.box), h.rect.Inset(1)
	// The frame of an icon is part of its meaning. One around text need not grow as the text does,
	// least of all in width.
	texts := h.found[0].text != "" || wordy(h.found[0].box)
	reach, needed := raster.Round(max(1.5*h.ratio, 0.06*box.H)), 0.85
	if texts {
		reach, needed = raster.Round(max(2*h.ratio, 0.2*box.H)), 0.7
	}
	var all, met float64
	for y := range h.rect.Dy() - 1 {
		for x := range h.rect.Dx() - 1 {
			at := image.Pt(x, y)
			if !h.page.Edge(x, y) || !at.In(inner) && !at.Add(image.Pt(1, 1)).In(inner) || h.hides(image.Rect(x, y, x+2, y+2)) ||
				slices.ContainsFunc(h.page.Marks, func(m image.Rectangle) bool { return at.In(m.Inset(-2)) }) {
				continue
			}
			level := int(g.GrayAt(x, y).Y)
			if raster.Abs(level-int(g.GrayAt(x, y+1).Y)) >= strong || !texts && raster.Abs(level-int(g.GrayAt(x+1, y).Y)) >= strong {
				if all++; h.plain.page.EdgeIn(box.Map(h.rect, image.Rect(x, y, x+1, y+1)).Round().Inset(-reach)) {
					met++
				}
			}
		}
	}
	if all >= float64(h.page.Px(16)) && met < needed*all {
		h.alike = false
		h.refuseAsOther(noFrame)
	}
}

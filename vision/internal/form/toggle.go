// Package form finds the parts of a form by their layout: check boxes, fields and cells.
package form

import (
	"image"
	"math"
	"slices"

	"lookglass/internal/sight"
	"lookglass/vision/internal/marks"
	"lookglass/vision/internal/raster"
)

// Toggles returns the check boxes, radio buttons and switches whose middle lies in area.
func Toggles(page *marks.Page, area image.Rectangle) (boxes []image.Rectangle) {
	near := area.Inset(-page.Px(32))
	nearby := slices.DeleteFunc(slices.Clone(page.Marks), func(m image.Rectangle) bool { return !m.Overlaps(near) })
	for _, box := range slices.Concat(nearby, page.Frames, pills(page, near)) {
		// A letter that looks like one has its neighbours close beside it.
		crowded := slices.ContainsFunc(nearby, func(m image.Rectangle) bool {
			return !m.In(box.Inset(-1)) && sight.SameRow(m, box) && m.Dy() > page.Px(4) && m.Overlaps(box.Inset(-page.Px(2)))
		})
		if sight.Centre(box).In(area) && !crowded && (isBox(page, box) || isSwitch(page, box)) {
			boxes = append(boxes, box)
		}
	}
	all := slices.Clone(boxes)
	boxes = slices.DeleteFunc(boxes, func(b image.Rectangle) bool {
		return slices.ContainsFunc(all, func(o image.Rectangle) bool { return sight.Area(o) > sight.Area(b) && sight.Coincide(o, b) })
	})
	sight.ReadingOrder(boxes, func(r image.Rectangle) image.Rectangle { return r })
	return slices.Compact(boxes)
}

// pills returns the outlines whose straight top and bottom are long enough to be rules, as a switch's are.
func pills(page *marks.Page, near image.Rectangle) (boxes []image.Rectangle) {
	for _, top := range page.Across {
		if !top.Overlaps(near) || top.Dx() > page.Px(48) {
			continue
		}
		var box image.Rectangle
		for _, foot := range page.Across {
			if h := foot.Min.Y - top.Min.Y; h >= page.Px(12) && h <= page.Px(32) && h <= top.Dx()+page.Px(6) && aligned(page, top, foot) {
				box = image.Rect(top.Min.X, top.Max.Y, top.Max.X, foot.Max.Y)
			}
		}
		// Its round ends reach beyond the rules.
		for y, reach := sight.Centre(box).Y, box.Dy()/2+1; reach > 0 && !box.Empty(); reach-- {
			if page.Edge(top.Min.X-reach, y) {
				boxes = append(boxes, image.Rect(top.Min.X-reach+1, box.Min.Y, top.Max.X+reach-1, box.Max.Y))
				break
			}
		}
	}
	return boxes
}

func isBox(page *marks.Page, box image.Rectangle) bool {
	// Some programs keep them at their size for 100% whatever the scale.
	return box.Dy() >= 11 && box.Dy() <= page.Px(28) && raster.Abs(box.Dx()-box.Dy()) <= max(1, box.Dy()/8) && page.Closed(box)
}

func isSwitch(page *marks.Page, box image.Rectangle) bool {
	if box.Dy() < 12 || box.Dy() > page.Px(32) || 2*box.Dx() < 3*box.Dy() || 2*box.Dx() > 5*box.Dy() || !page.Closed(box) {
		return false
	}
	_, ok := knobRight(page, box)
	return ok
}

// knobRight finds a switch's knob: the end whose middle stands out from the track above it, or
// failing that the end with more edges.
func knobRight(page *marks.Page, box image.Rectangle) (right, ok bool) {
	c, r := sight.Centre(box), box.Dy()/2
	at := func(x int) int { return int(page.Gray.GrayAt(x, c.Y).Y) }
	left, far := at(box.Min.X+r), at(box.Max.X-1-r)
	if raster.Abs(left-far) < markStep/2 {
		return false, false
	}
	// Along the middle, the knob ends before the centre of the switch; near the top, the track has it all.
	track := raster.Count(page.Gray, image.Rect(c.X-2, box.Min.Y+max(2, box.Dy()/7), c.X+2, box.Min.Y+max(2, box.Dy()/7)+1)).Quantile(0.5)
	return raster.Abs(far-track) > raster.Abs(left-track), min(raster.Abs(far-track), raster.Abs(left-track)) < markStep/2
}

// markStep is the least contrast of a tick, even a greyed one, and more than the shading of an empty box.
const markStep = 52

// State tells whether the toggle at box is on.
func State(page *marks.Page, box image.Rectangle) sight.Toggle {
	t := sight.Toggle{Box: box}
	if 2*box.Dx() >= 3*box.Dy() {
		t.On, _ = knobRight(page, box)
		return t
	}
	// Levels by distance from the middle, as a share of the side: within the border of a box or a circle.
	r := raster.Exact(box)
	ring := func(from, to float64, visit func(p image.Point, level int)) {
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				if d := math.Hypot(float64(x)+0.5-r.X-r.W/2, float64(y)+0.5-r.Y-r.H/2) / r.H; d >= from && d <= to {
					visit(image.Pt(x, y), int(page.Gray.GrayAt(x, y).Y))
				}
			}
		}
	}
	levels := func(from, to float64) *raster.Levels {
		var l raster.Levels
		ring(from, to, func(_ image.Point, level int) { l[level]++ })
		return &l
	}
	inner, face, border := levels(0, 0.3), levels(0.3, 0.39).Quantile(0.5), levels(0.44, 0.5).Quantile(0.5)
	spread, middle := inner.Quantile(1)-inner.Quantile(0), inner.Quantile(0.5)
	// A large dot fills the inside; the face shows between it and the border.
	dot := raster.Abs(middle-face) >= markStep && (middle-face)*(border-face) > 0 && raster.Abs(border-face) >= markStep/4
	if t.On = spread >= markStep || dot; !t.On {
		return t
	}
	var mark image.Rectangle
	inked := 0
	ring(0, 0.36, func(p image.Point, level int) {
		if raster.Abs(level-face) > max(spread, raster.Abs(middle-face))/2 {
			mark, inked = mark.Union(image.Rectangle{Min: p, Max: p.Add(image.Pt(1, 1))}), inked+1
		}
	})
	square := page.Edge(box.Min.X+box.Dx()/8, box.Min.Y-1) && page.Edge(box.Min.X-1, box.Min.Y+box.Dy()/8)
	if 5*mark.Dy() <= 2*mark.Dx() || square && 10*inked >= 9*sight.Area(mark) {
		t.On, t.Doubt = false, "the box at "+sight.Place(box)+" is neither ticked nor empty"
	}
	return t
}

// ToggleOf returns the toggle that a label belongs to: the one just before it, or else the next
// thing in its row, unless that has a label of its own.
func ToggleOf(page *marks.Page, label image.Rectangle) (image.Rectangle, bool) {
	reach := page.Px(24)
	var before, after image.Rectangle
	for _, box := range Toggles(page, image.Rect(label.Min.X-3*reach, label.Min.Y, page.Gray.Rect.Max.X, label.Max.Y)) {
		if gap := label.Min.X - box.Max.X; gap >= -1 && gap <= reach && nothingBetween(page, box, label) {
			before = box
		} else if after.Empty() && box.Min.X >= label.Max.X && nothingBetween(page, label, box) &&
			nothingBetween(page, box, box.Add(image.Pt(box.Dx()+min(reach, box.Min.X-label.Max.X), 0))) {
			after = box
		}
	}
	if !before.Empty() && (after.Empty() || label.Min.X-before.Max.X <= after.Min.X-label.Max.X) {
		return before, true
	}
	return after, !after.Empty()
}

// nothingBetween reports whether no text stands between two boxes in a row. The small icon of a list item may.
func nothingBetween(page *marks.Page, left, right image.Rectangle) bool {
	return !slices.ContainsFunc(page.Marks, func(m image.Rectangle) bool {
		return m.Min.X >= left.Max.X && m.Min.X < right.Min.X-1 && sight.SameRow(m, left) && m.Dy() >= page.Px(5) && m.Dx() > page.Px(2)
	})
}

package form

import (
	"image"
	"slices"

	"lookglass/internal/sight"
	"lookglass/vision/internal/marks"
	"lookglass/vision/internal/raster"
)

// aligned reports whether two rules could be the top and the bottom of one frame.
func aligned(page *marks.Page, a, b image.Rectangle) bool {
	return raster.Abs(a.Min.X-b.Min.X) <= page.Px(5) && raster.Abs(a.Max.X-b.Max.X) <= page.Px(5)
}

// frames returns the inside of each frame that starts in area and has a left side.
func frames(page *marks.Page, area image.Rectangle) (boxes []image.Rectangle) {
	for _, top := range page.Across {
		if !top.Min.In(area) {
			continue
		}
		// Rules come from the top down, so the first that fits is the nearest.
		i := slices.IndexFunc(page.Across, func(foot image.Rectangle) bool {
			// The button of a drop-down list may shorten one of the two.
			return foot.Min.Y > top.Min.Y && raster.Abs(top.Min.X-foot.Min.X) <= page.Px(5) && raster.Abs(top.Max.X-foot.Max.X) <= page.Px(24)
		})
		if i < 0 || page.Across[i].Min.Y-top.Min.Y < page.Px(12) {
			continue
		}
		foot := page.Across[i]
		box := image.Rect(min(top.Min.X, foot.Min.X), top.Max.Y, max(top.Max.X, foot.Max.X), foot.Max.Y)
		side := image.Rect(box.Min.X-page.Px(12), box.Min.Y+box.Dy()/3, box.Min.X+page.Px(2), box.Max.Y-box.Dy()/3)
		if page.Crossed(side, image.Pt(1, 0)) == 1 && page.Crossed(image.Rect(side.Min.X, box.Min.Y, side.Max.X, box.Max.Y), image.Pt(1, 0)) > 0.8 {
			boxes = append(boxes, box)
		}
	}
	return boxes
}

// FieldOf returns the field or the toggle that a label belongs to: to its right, or else below it.
func FieldOf(page *marks.Page, label image.Rectangle) (image.Rectangle, bool) {
	toggle, hasToggle := ToggleOf(page, label)
	if hasToggle && toggle.Min.X < label.Min.X {
		return toggle, true
	}
	line := max(label.Dy(), page.Px(12))
	var right, below image.Rectangle
	for _, box := range frames(page, image.Rect(label.Min.X-2*line, label.Min.Y-2*line, page.Gray.Rect.Max.X, label.Max.Y+3*line/2)) {
		switch y := sight.Centre(label).Y; {
		case box.Min.X >= label.Max.X-1 && box.Min.Y <= y && y < box.Max.Y && (right.Empty() || box.Min.X < right.Min.X):
			right = box
		case box.Min.Y >= label.Max.Y && raster.Abs(box.Min.X-label.Min.X) <= 2*line && (below.Empty() || box.Min.Y < below.Min.Y):
			below = box
		}
	}
	switch beside := !right.Empty() && nothingBetween(page, label, right.Add(image.Pt(-page.Px(8), 0))); {
	case hasToggle && (!beside || toggle.Min.X <= right.Min.X):
		return toggle, true
	case beside && (below.Empty() || !labelledAbove(page, right, line)):
		return right, true
	default:
		// A frame below that has text to its left is that text's.
		return below, !below.Empty() && nothingBetween(page, below.Sub(image.Pt(below.Dx()+4*line, 0)), below.Sub(image.Pt(page.Px(8), 0)))
	}
}

func labelledAbove(page *marks.Page, field image.Rectangle, line int) bool {
	above := image.Rect(field.Min.X-line, field.Min.Y-3*line/2, field.Min.X+line, field.Min.Y-1)
	return slices.ContainsFunc(page.Marks, func(m image.Rectangle) bool { return m.Overlaps(above) && m.Dy() >= page.Px(5) })
}

// Cell returns where a row and a heading's column cross, and the marks there. It returns false if
// something in the row may belong to this column as well as to the next.
func Cell(page *marks.Page, row, heading image.Rectangle) (cell, content image.Rectangle, certain bool) {
	pad := max(row.Dy(), page.Px(10)) / 3
	cell = image.Rect(heading.Min.X, row.Min.Y-pad, heading.Max.X, row.Max.Y+pad)
	runs := page.Runs()
	// The column reaches to a line between the headings, or else at most to the next heading.
	limits := image.Rect(page.Gray.Rect.Min.X, cell.Min.Y, page.Gray.Rect.Max.X, cell.Max.Y)
	var neighbours []image.Rectangle
	for _, run := range runs {
		// An arrow that shows the sorting, or a short line, is no heading.
		if !sight.SameRow(run, heading) || run.Overlaps(heading) || 2*run.Dy() < heading.Dy() || run.Dx() <= page.Px(2) {
			continue
		}
		if neighbours = append(neighbours, run); run.Min.X > heading.Min.X {
			limits.Max.X = min(limits.Max.X, run.Min.X)
		} else {
			limits.Min.X = max(limits.Min.X, run.Max.X)
		}
	}
	left, ruledLeft := divider(page, heading, heading.Min.X-2, limits.Min.X-1, -1)
	right, ruledRight := divider(page, heading, heading.Max.X, limits.Max.X-1, 1)
	if ruledLeft {
		cell.Min.X, limits.Min.X = left+1, left+1
	}
	if ruledRight {
		cell.Max.X, limits.Max.X = right+1, right+1
	}
	stray := false
	var inRow []image.Rectangle
	for _, mark := range page.Marks {
		if c := sight.Centre(mark); c.Y >= cell.Min.Y && c.Y < cell.Max.Y && (!ruledLeft || c.X > left) && (!ruledRight || c.X <= right) {
			inRow = append(inRow, mark)
		}
	}
	under := func(run, h image.Rectangle) bool { return run.Min.X < h.Max.X && h.Min.X < run.Max.X }
	for _, line := range page.Lines(page.Group(inRow)) {
		run := marks.Around(line)
		others := slices.ContainsFunc(neighbours, func(n image.Rectangle) bool { return under(run, n) })
		switch {
		case under(run, cell) || ruledLeft && ruledRight:
			content = content.Union(run)
		case !others && run.Overlaps(limits) && gap(run, heading) <= nearestGap(run, neighbours)*2:
			// Numbers stand to the right of their heading, and may not reach it.
			stray = true
		}
	}
	spills := slices.ContainsFunc(neighbours, func(n image.Rectangle) bool { return under(content, n) })
	return cell.Union(content), content, !spills && !(stray && content.Empty())
}

func gap(a, b image.Rectangle) int { return max(a.Min.X-b.Max.X, b.Min.X-a.Max.X, 0) }

func nearestGap(r image.Rectangle, others []image.Rectangle) int {
	least := 1 << 20
	for _, o := range others {
		least = min(least, gap(r, o))
	}
	return least
}

// divider walks from a heading to the first upright line that is as tall as it.
func divider(page *marks.Page, heading image.Rectangle, from, to, step int) (x int, found bool) {
	for x = from; (to-x)*step > 0; x += step {
		if page.Crossed(image.Rect(x, heading.Min.Y, x+1, heading.Max.Y), image.Pt(1, 0)) == 1 {
			return x, true
		}
	}
	return 0, false
}

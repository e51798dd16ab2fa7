package marks

import (
	"cmp"
	"image"
	"slices"

	"lookglass/internal/sight"
	"lookglass/vision/internal/raster"
)

// Gaps between marks, as shares of their height.
const (
	// runGap is wider than a space and narrower than what parts the items of a menu bar.
	runGap = 0.68
	// lineGap is wider than a space after a comma in a fixed-width font.
	lineGap = 1.5
)

// Runs groups marks that stand side by side, such as the words of a label, in reading order.
func (p *Page) Runs() []image.Rectangle { return slices.Clone(p.runs) }

// Group is Runs for some of the marks.
func (p *Page) Group(marks []image.Rectangle) []image.Rectangle {
	runs := slices.Clone(marks)
	// A run grows taller as it takes in letters, and may then reach further.
	for before := len(runs) + 1; len(runs) < before; {
		before, runs = len(runs), p.merge(runs)
	}
	sight.ReadingOrder(runs, func(r image.Rectangle) image.Rectangle { return r })
	return runs
}

func (p *Page) merge(boxes []image.Rectangle) (merged []image.Rectangle) {
	slices.SortFunc(boxes, func(a, b image.Rectangle) int { return cmp.Or(a.Min.X-b.Min.X, a.Min.Y-b.Min.Y) })
	var open []image.Rectangle
	for _, box := range boxes {
		best, most := -1, 0
		for i := 0; i < len(open); i++ {
			if box.Min.X-open[i].Max.X > 2*max(open[i].Dy(), p.Px(ruleLength)) {
				merged, open[i], open = append(merged, open[i]), open[len(open)-1], open[:len(open)-1]
				i--
			} else if level := levelWith(open[i], box) + box.Dy() + p.Px(4); level > most && p.belong(open[i], box) {
				best, most = i, level
			}
		}
		if best < 0 {
			open = append(open, box)
		} else {
			open[best] = open[best].Union(box)
		}
	}
	return append(merged, open...)
}

// levelWith is how many rows two boxes share; negative for the rows between them.
func levelWith(a, b image.Rectangle) int { return min(a.Max.Y, b.Max.Y) - max(a.Min.Y, b.Min.Y) }

// belong reports whether b, which does not start left of a, is of the same run.
func (p *Page) belong(a, b image.Rectangle) bool {
	gap, level := b.Min.X-a.Max.X, levelWith(a, b)
	short, tall := min(a.Dy(), b.Dy()), max(a.Dy(), b.Dy())
	if level < -p.Px(3) {
		return false
	}
	if 2*level < short {
		// A dot, an accent, a comma, or a stroke of a Chinese character or of an icon; not the next line.
		small := short <= p.Px(4) || max(a.Dx(), b.Dx()) <= p.Px(17) && short <= p.Px(6)
		return small && gap <= p.Px(2) && a.Union(b).Dy() <= max(tall+p.Px(5), p.Px(18)) && !p.parted(a, b)
	}
	if tall > p.Px(2*ruleLength) && 3*short < tall {
		return b.In(a) && 4*sight.Area(b) > sight.Area(a) // a picture does not swallow the text by it or on it
	}
	height := min(tall, max(2*short, p.Px(16)))
	return float64(gap) <= runGap*float64(max(height, p.Px(9))) && !p.parted(a, b)
}

// parted reports whether a rule runs between two boxes that stand side by side.
func (p *Page) parted(a, b image.Rectangle) bool {
	y := sight.Centre(b).Y
	return a.Max.X < b.Min.X && p.has(image.Rect(a.Max.X, y, b.Min.X, y+1), ruleDown)
}

// Lines groups runs, given in reading order, that may be one text with wide spaces.
func (p *Page) Lines(runs []image.Rectangle) (lines [][]image.Rectangle) {
	for _, run := range runs {
		joined := false
		for i := len(lines) - 1; i >= max(0, len(lines)-4) && !joined; i-- {
			last := lines[i][len(lines[i])-1]
			gap := run.Min.X - last.Max.X
			if joined = gap >= 0 && float64(gap) <= lineGap*float64(max(last.Dy(), run.Dy())) && sight.SameRow(last, run) && !p.parted(last, run); joined {
				lines[i] = append(lines[i], run)
			}
		}
		if !joined {
			lines = append(lines, []image.Rectangle{run})
		}
	}
	return lines
}

// Ink describes how the marks in a box stand out.
type Ink struct {
	Ground int
	// Peak is the brightness of the strongest ink less the ground's: negative for dark on light.
	Peak int

	page *Page
}

// Ink measures the marks in box.
func (p *Page) Ink(box image.Rectangle) Ink {
	// The ground is what lies just around them or, where they touch something, between their strokes.
	both, inner := raster.Count(p.Gray, box.Inset(-1)), raster.Count(p.Gray, box)
	around := *both
	for level := range around {
		around[level] -= inner[level]
	}
	ink := Ink{Ground: around.Quantile(0.5), page: p}
	// In a picture that is cut close, most of the ring is missing, and the rest may be a frame.
	ring := sight.Area(box.Inset(-1).Intersect(p.Gray.Rect)) - sight.Area(box)
	if around.Quantile(0.7)-around.Quantile(0.3) > 2*edgeStep || 5*ring < 3*(sight.Area(box.Inset(-1))-sight.Area(box)) {
		ink.Ground = both.Quantile(0.5)
	}
	dark, light := inner.Quantile(0.01)-ink.Ground, inner.Quantile(0.99)-ink.Ground
	if ink.Peak = dark; light > -dark {
		ink.Peak = light
	}
	return ink
}

// Covers reports whether a pixel is plainly ink.
func (k Ink) Covers(x, y int) bool {
	return 4*raster.Abs(int(k.page.Gray.GrayAt(x, y).Y)-k.Ground) > max(raster.Abs(k.Peak), 2*edgeStep)
}

// Clusters splits box at each gap of at least that many columns which neither ink nor a mark's
// edge reaches into, and fits each part to its marks.
func (p *Page) Clusters(box image.Rectangle, gap int) (clusters []image.Rectangle) {
	ink := p.Ink(box)
	for x := box.Min.X; x < box.Max.X; x++ {
		var column image.Rectangle
		for y := box.Min.Y; y < box.Max.Y; y++ {
			// A faint outline beside strong text is not ink by the text's measure, but it has edges.
			if ink.Covers(x, y) || p.flags.GrayAt(x, y).Y&edgeBelow != 0 && raster.Abs(int(p.Gray.GrayAt(x, y).Y)-ink.Ground) >= edgeStep {
				column = column.Union(image.Rect(x, y, x+1, y+1))
			}
		}
		if last := len(clusters) - 1; column.Empty() {
			continue
		} else if last >= 0 && x-clusters[last].Max.X < gap {
			clusters[last] = clusters[last].Union(column)
		} else {
			clusters = append(clusters, column)
		}
	}
	return clusters
}

// Around returns the box around all the boxes.
func Around(boxes []image.Rectangle) (all image.Rectangle) {
	for _, box := range boxes {
		all = all.Union(box)
	}
	return all
}

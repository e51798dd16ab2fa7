package marks

import (
	"image"

	"lookglass/vision/internal/raster"
)

// dottedLength is more pixels than letters ever alternate for.
const dottedLength = 14

// eraseFocus paints over the dotted lines with which Windows shows the focus, since they touch the
// text inside them. It returns where they were.
func (p *Page) eraseFocus() (erased []image.Rectangle) {
	g, r := p.Gray, p.Gray.Rect
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := raster.Row(g, r, y)
		eachRun(raster.Row(p.flags, r, y), edgeRight, func(from, to int) {
			for x := from + 2; x <= to+1 && to-from >= dottedLength; x++ {
				if x <= to && raster.Abs(int(row[x])-int(row[x-2])) <= ruleWobble {
					continue
				}
				if x-from >= dottedLength {
					erased = append(erased, image.Rect(r.Min.X+from, y, r.Min.X+x, y+1))
				}
				from = x - 1
			}
		})
	}
	for _, line := range erased {
		y := line.Min.Y
		// Of its two colours, the ground is the one that the rows beside it have.
		a, b := g.GrayAt(line.Min.X, y).Y, g.GrayAt(line.Min.X+1, y).Y
		ground, dot := a, b
		if around := raster.Count(g, line.Inset(-2)).Quantile(0.5); raster.Abs(int(b)-around) < raster.Abs(int(a)-around) {
			ground, dot = b, a
		}
		if raster.Abs(int(ground)-int(dot)) < edgeStep {
			continue // erased already, as the foot of another
		}
		for x := range raster.Row(g, line, y) {
			raster.Row(g, line, y)[x] = ground
		}
		line.Min.X, line.Max.X = p.eraseBeyond(line.Min.X, y, -1, ground, dot), p.eraseBeyond(line.Max.X-1, y, 1, ground, dot)+1
		erased = append(erased, line)
		for _, x := range []int{line.Min.X - 1, line.Min.X, line.Min.X + 1, line.Max.X - 2, line.Max.X - 1, line.Max.X} {
			for _, step := range []int{-1, 1} {
				erased = append(erased, p.eraseSide(x, y, step, ground, dot)...)
			}
		}
	}
	return erased
}

// eraseBeyond follows a dotted line past the letters that break it, and returns where it ends.
func (p *Page) eraseBeyond(end, y, step int, ground, dot byte) int {
	const widestBreak = 8
	at := func(x int) byte { return p.Gray.GrayAt(x, y).Y }
	for x := end + step; raster.Abs(x-end) <= widestBreak && image.Pt(x, y).In(p.Gray.Rect); x += step {
		if at(x) == dot && at(x-1) == ground && at(x+1) == ground && (at(x+2*step) == dot || raster.Abs(x-end) <= 2) {
			p.Gray.Pix[p.Gray.PixOffset(x, y)], end = ground, x
		}
	}
	return end
}

// eraseSide erases a dotted line that leaves the corner x, y upward or downward.
func (p *Page) eraseSide(x, y, step int, ground, dot byte) []image.Rectangle {
	const leastDots = 4
	g := p.Gray
	isDot := func(y int) bool {
		v := int(g.GrayAt(x, y).Y)
		return image.Pt(x, y).In(g.Rect) && raster.Abs(v-int(dot)) < raster.Abs(v-int(ground))
	}
	first := y + step
	if !isDot(first) {
		first += step
	}
	end := first
	for isDot(end) && !isDot(end+step) {
		end += 2 * step
	}
	if raster.Abs(end-first) < 2*leastDots {
		return nil
	}
	for at := first; at != end; at += 2 * step {
		g.Pix[g.PixOffset(x, at)] = g.Pix[g.PixOffset(x, at-step)]
	}
	return []image.Rectangle{image.Rect(x, first, x+1, end)}
}

// eraseCaret paints over a text cursor: a thin bar that stands out above the letters and reaches
// as low as any. Where Windows draws it by inverting, the letter under it comes back.
func (p *Page) eraseCaret(run image.Rectangle) bool {
	if run.Dy() < p.Px(12) || run.Dy() > p.Px(40) {
		return false
	}
	ink, top := p.Ink(run), run.Min.Y
	var bar image.Rectangle
	for x := run.Min.X; x < run.Max.X; x++ {
		if ink.Covers(x, top) || ink.Covers(x, top+1) {
			bar = bar.Union(image.Rect(x, top, x+1, run.Max.Y))
		}
	}
	atEnd := bar.Min.X == run.Min.X || bar.Max.X == run.Max.X
	if bar.Empty() || bar.Dx() > p.Px(1)+1 || bar == run && bar.Dx() > p.Px(1) || !atEnd && run.Dx() < 3*run.Dy()/2 {
		return false
	}
	for x := bar.Min.X; x < bar.Max.X; x++ {
		level, column := int(p.Gray.GrayAt(x, top).Y), raster.Count(p.Gray, image.Rect(x, top, x+1, bar.Max.Y))
		if raster.Abs(int(p.Gray.GrayAt(x, bar.Max.Y-1).Y)-level) > ruleWobble || int(p.Gray.GrayAt(x, top+1).Y) != level || 3*column[level] < bar.Dy() {
			return false
		}
	}
	// The stem of an l or a d also stands out above small letters, but ends on their line.
	letters := p.Clusters(image.Rect(run.Min.X, top, bar.Min.X, run.Max.Y), 1)
	letters = append(letters, p.Clusters(image.Rect(bar.Max.X, top, run.Max.X, run.Max.Y), 1)...)
	higher := 0
	for _, letter := range letters {
		if letter.Max.Y <= bar.Max.Y-2 {
			higher++
		}
	}
	if 2*higher < len(letters) {
		return false
	}
	for x := bar.Min.X; x < bar.Max.X; x++ {
		level := int(p.Gray.GrayAt(x, top).Y)
		for y := top; y < bar.Max.Y; y++ {
			at := p.Gray.PixOffset(x, y)
			p.Gray.Pix[at] = byte(min(max(level+ink.Ground-int(p.Gray.Pix[at]), 0), 255))
		}
	}
	return true
}

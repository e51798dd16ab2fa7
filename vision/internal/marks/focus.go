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
		for _, x := range []int{line.Min.X - 1, line.Min.X, line.Min.X + 1, line.Max.X - 2, line.Max.X - 1, line.Max.X} {
			for _, step := range []int{-1, 1} {
				erased = append(erased, p.eraseSide(x, y, step, ground, dot)...)
			}
		}
	}
	return erased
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

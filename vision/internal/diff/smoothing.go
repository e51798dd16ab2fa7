package diff

import (
	"image"

	"lookglass/vision/internal/raster"
)

// onWhite returns a pixel as it shows on white.
func onWhite(p *image.NRGBA, at image.Point) (c [3]int) {
	v := p.Pix[at.Y*p.Stride+4*at.X:]
	for i := range c {
		c[i] = 255 - (255-int(v[i]))*int(v[3])/255
	}
	return c
}

const (
	// unseen is a change of level that nobody sees: rounding in another renderer.
	unseen = 2
	// overshoot is how far a smoothed pixel may lie outside its neighbours, as a share of their range.
	overshoot = 0.25
	// slight is what a translucent border gains where two of its sides overlap.
	slight = 32
	// A change is weighed against its cell and the eight around it: about three letters.
	cellSide = 8
	// faint bounds the energy of the changes there, as a share of the energy of what is drawn.
	faint = 0.02
)

// smoothing reports whether a changed pixel is put down to anti-aliasing. It must lie on an edge
// in both pictures, take a colour that the edge has in the other one or change only slightly, and be a small part of what
// is drawn around it. A new dot, another colour and a moved letter each fail one of those.
func (p pair) smoothing(at image.Point, faintCells map[image.Point]bool) bool {
	a, b := onWhite(p.a, at), onWhite(p.b, at)
	step := max(raster.Abs(a[0]-b[0]), raster.Abs(a[1]-b[1]), raster.Abs(a[2]-b[2]))
	if step <= unseen {
		return true
	}
	blended := p.around(p.a, at, 1).spans(b) && p.around(p.b, at, 1).spans(a)
	overdrawn := step <= slight && min(p.around(p.a, at, 2).size(), p.around(p.b, at, 2).size()) > step
	if !blended && !overdrawn {
		return false
	}
	cell := at.Div(cellSide)
	if _, known := faintCells[cell]; !known {
		faintCells[cell] = p.changesLittle(cell)
	}
	return faintCells[cell]
}

// changesLittle weighs the changes around a cell against what is drawn there.
func (p pair) changesLittle(cell image.Point) bool {
	// At the picture's edge the surroundings move inward, and keep their size.
	corner := cell.Mul(cellSide).Sub(image.Pt(cellSide, cellSide))
	corner = image.Pt(max(0, min(corner.X, p.common.Max.X-3*cellSide)), max(0, min(corner.Y, p.common.Max.Y-3*cellSide)))
	around := image.Rect(0, 0, 3*cellSide, 3*cellSide).Add(corner).Intersect(p.common)
	var sum, squares [3]int
	change := 0
	for y := around.Min.Y; y < around.Max.Y; y++ {
		for x := around.Min.X; x < around.Max.X; x++ {
			a, b := onWhite(p.a, image.Pt(x, y)), onWhite(p.b, image.Pt(x, y))
			for i, v := range a {
				sum[i], squares[i], change = sum[i]+v, squares[i]+v*v, change+(v-b[i])*(v-b[i])
			}
		}
	}
	drawn := 0
	for i := range sum {
		drawn += squares[i] - sum[i]*sum[i]/(around.Dx()*around.Dy())
	}
	return float64(change) <= faint*float64(drawn)
}

// extent is the least and the greatest value of each channel among some pixels.
type extent struct{ low, high [3]int }

func (p pair) around(picture *image.NRGBA, at image.Point, radius int) extent {
	e := extent{low: [3]int{255, 255, 255}}
	r := image.Rectangle{Min: at, Max: at.Add(image.Pt(1, 1))}.Inset(-radius).Intersect(p.common)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			for i, v := range onWhite(picture, image.Pt(x, y)) {
				e.low[i], e.high[i] = min(e.low[i], v), max(e.high[i], v)
			}
		}
	}
	return e
}

func (e extent) size() int { return max(e.high[0]-e.low[0], e.high[1]-e.low[1], e.high[2]-e.low[2]) }

// spans reports whether the pixels differ, and about span the colour c.
func (e extent) spans(c [3]int) bool {
	for i, v := range c {
		if float64(max(e.low[i]-v, v-e.high[i])) > unseen+overshoot*float64(e.size()) {
			return false
		}
	}
	return e.size() > 0
}

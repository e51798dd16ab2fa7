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
	// reach is the radius of the surroundings that a change is weighed against: about two letters.
	reach = 12
	// faint bounds the energy of the changes there, as a share of the energy of what is drawn.
	faint = 0.02
)

// smoothing reports whether a changed pixel is put down to anti-aliasing. It must lie on an edge
// in both pictures, take a colour that the edge has in the other one, and be a small part of what
// is drawn around it. A new dot, another colour and a moved letter each fail one of those.
func (p pair) smoothing(at image.Point) bool {
	a, b := onWhite(p.a, at), onWhite(p.b, at)
	if max(raster.Abs(a[0]-b[0]), raster.Abs(a[1]-b[1]), raster.Abs(a[2]-b[2])) <= unseen {
		return true
	}
	if !p.onEdge(p.a, at, b) || !p.onEdge(p.b, at, a) {
		return false
	}
	around := image.Rectangle{Min: at, Max: at.Add(image.Pt(1, 1))}.Inset(-reach).Intersect(p.common)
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

// onEdge reports whether the pixel and its neighbours differ, and about span the colour c.
func (p pair) onEdge(picture *image.NRGBA, at image.Point, c [3]int) bool {
	low, high := [3]int{255, 255, 255}, [3]int{}
	around := image.Rectangle{Min: at, Max: at.Add(image.Pt(1, 1))}.Inset(-1).Intersect(p.common)
	for y := around.Min.Y; y < around.Max.Y; y++ {
		for x := around.Min.X; x < around.Max.X; x++ {
			for i, v := range onWhite(picture, image.Pt(x, y)) {
				low[i], high[i] = min(low[i], v), max(high[i], v)
			}
		}
	}
	span := max(high[0]-low[0], high[1]-low[1], high[2]-low[2])
	for i, v := range c {
		if float64(max(low[i]-v, v-high[i])) > unseen+overshoot*float64(span) {
			return false
		}
	}
	return span > 0
}

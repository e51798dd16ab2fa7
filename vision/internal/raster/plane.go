package raster

import (
	"image"
	"math"
)

// Rect is a rectangle that need not lie on whole pixels.
type Rect struct{ X, Y, W, H float64 }

// Exact converts a rectangle.
func Exact(r image.Rectangle) Rect {
	return Rect{float64(r.Min.X), float64(r.Min.Y), float64(r.Dx()), float64(r.Dy())}
}

// Round returns the nearest rectangle of whole pixels.
func (r Rect) Round() image.Rectangle {
	return image.Rect(Round(r.X), Round(r.Y), Round(r.X+r.W), Round(r.Y+r.H))
}

// Grow moves each side outward.
func (r Rect) Grow(x, y float64) Rect { return Rect{r.X - x, r.Y - y, r.W + 2*x, r.H + 2*y} }

// Map returns where inner lies when from is stretched onto r.
func (r Rect) Map(from, inner image.Rectangle) Rect {
	f, i := Exact(from), Exact(inner)
	return Rect{r.X + (i.X-f.X)*r.W/f.W, r.Y + (i.Y-f.Y)*r.H/f.H, i.W * r.W / f.W, i.H * r.H / f.H}
}

// Round returns the nearest whole number.
func Round(v float64) int { return int(math.Round(v)) }

// Plane is a small picture in floating point.
type Plane struct {
	W, H int
	Pix  []float32
}

// NewPlane returns a plane of zeros.
func NewPlane(w, h int) Plane { return Plane{w, h, make([]float32, w*h)} }

// Row returns row y.
func (p Plane) Row(y int) []float32 { return p.Pix[y*p.W:][:p.W] }

// Cut returns r, which must lie in g, as it is.
func Cut(g *image.Gray, r image.Rectangle) Plane {
	p := NewPlane(r.Dx(), r.Dy())
	for y := range p.H {
		to := p.Row(y)
		for x, v := range Row(g, r, r.Min.Y+y) {
			to[x] = float32(v)
		}
	}
	return p
}

// taps is the source pixels and weights of each sample along one axis, tap by tap.
type taps struct {
	each    int
	index   []int32
	weights []float32
}

func newTaps(from, length float64, samples int, radius float64, lowest, limit int) taps {
	radius = max(radius, 1)
	t := taps{each: int(math.Ceil(2 * radius))}
	t.index, t.weights = make([]int32, samples*t.each), make([]float32, samples*t.each)
	for s := range samples {
		centre := from + (float64(s)+0.5)*length/float64(samples) - 0.5
		first, sum := int(math.Floor(centre-radius))+1, float32(0)
		for i := range t.each {
			t.index[i*samples+s] = int32(min(max(first+i, lowest), limit-1) - lowest)
			if weight := float32(radius - math.Abs(float64(first+i)-centre)); weight > 0 {
				t.weights[i*samples+s], sum = weight, sum+weight
			}
		}
		for i := range t.each {
			t.weights[i*samples+s] /= sum
		}
	}
	return t
}

// levels spares converting each byte.
var levels = func() (l [256]float32) {
	for i := range l {
		l[i] = float32(i)
	}
	return l
}()

// Sample resizes r to w by h. Each sample is a tent-weighted mean over soft samples each way, so 1
// is plain resizing and more blurs. Beyond g's bounds its edge repeats.
func Sample(g *image.Gray, r Rect, w, h int, soft float64) Plane {
	p := NewPlane(w, h)
	if g.Rect.Empty() || w == 0 || h == 0 {
		return p
	}
	across := newTaps(r.X, r.W, w, soft*r.W/float64(w), g.Rect.Min.X, g.Rect.Max.X)
	down := newTaps(r.Y, r.H, h, soft*r.H/float64(h), g.Rect.Min.Y, g.Rect.Max.Y)
	top := int(down.index[0])
	rows := NewPlane(w, int(down.index[len(down.index)-1])-top+1)
	// Going through the taps in the outer loop keeps the inner one long and free of dependent sums.
	for y := range rows.H {
		from, to := g.Pix[(top+y)*g.Stride:], rows.Row(y)
		for tap := range across.each {
			index, weights := across.index[tap*w:][:len(to)], across.weights[tap*w:][:len(to)]
			for x := range to {
				to[x] += weights[x] * levels[from[index[x]]]
			}
		}
	}
	for y := range h {
		to := p.Row(y)
		for i := y; i < len(down.index); i += h {
			weight := down.weights[i]
			for x, v := range rows.Row(int(down.index[i]) - top)[:len(to)] {
				to[x] += weight * v
			}
		}
	}
	return p
}

// Gray rounds the plane to bytes.
func (p Plane) Gray() *image.Gray {
	g := image.NewGray(image.Rect(0, 0, p.W, p.H))
	for i, v := range p.Pix {
		g.Pix[i] = byte(min(max(v+0.5, 0), 255))
	}
	return g
}

// Pattern is a plane made ready to be correlated.
type Pattern struct {
	Plane              // less its mean, times its weight
	weight   []float32 // nil if all count alike
	total    float32
	variance float32
}

// NewPattern prepares p. weight, if not nil, is 1 for the pixels that count and 0 for the others.
func NewPattern(p Plane, weight []float32) Pattern {
	t := Pattern{Plane: NewPlane(p.W, p.H), weight: weight}
	counts := func(i int) bool { return weight == nil || weight[i] > 0 }
	var sum float64
	for i, v := range p.Pix {
		if counts(i) {
			sum, t.total = sum+float64(v), t.total+1
		}
	}
	for i, v := range p.Pix {
		if counts(i) {
			t.Pix[i] = v - float32(sum)/t.total
			t.variance += t.Pix[i] * t.Pix[i]
		}
	}
	return t
}

// At returns the normalized correlation with p's part whose corner is at x, y: 1 for the same
// shape whatever the brightness and contrast, and 0 where either is flat.
func (t Pattern) At(p Plane, x, y int) float64 {
	var product, sum, squares float64
	origin := p.Pix[y*p.W+x] // keeps the sums small
	for row := range t.H {
		var rowProduct, rowSum, rowSquares float32
		pattern := t.Row(row)
		values := p.Pix[(y+row)*p.W+x:][:len(pattern)]
		if t.weight == nil {
			for i, v := range values {
				v -= origin
				rowProduct, rowSum, rowSquares = rowProduct+pattern[i]*v, rowSum+v, rowSquares+v*v
			}
		} else {
			for i, weight := range t.weight[row*t.W:][:len(values)] {
				v := (values[i] - origin) * weight
				rowProduct, rowSum, rowSquares = rowProduct+pattern[i]*v, rowSum+v, rowSquares+v*v
			}
		}
		product, sum, squares = product+float64(rowProduct), sum+float64(rowSum), squares+float64(rowSquares)
	}
	variance := squares - sum*sum/float64(t.total)
	if variance < float64(t.total)/4 || t.variance == 0 {
		return 0
	}
	return min(1, product/math.Sqrt(variance*float64(t.variance)))
}

// Best returns the corner in p at which the pattern correlates best.
func (t Pattern) Best(p Plane) (at image.Point, score float64) {
	score = -1
	for y := range p.H - t.H + 1 {
		for x := range p.W - t.W + 1 {
			if s := t.At(p, x, y); s > score {
				at, score = image.Pt(x, y), s
			}
		}
	}
	return at, score
}

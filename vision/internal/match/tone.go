package match

import (
	"image"
	"math"

	"lookglass/vision/internal/raster"
)

type colour [3]float64

func (c colour) brightness() float64 { return 0.3*c[0] + 0.587*c[1] + 0.113*c[2] }

// distance is the largest difference in one channel.
func (c colour) distance(o colour) float64 {
	return max(math.Abs(c[0]-o[0]), math.Abs(c[1]-o[1]), math.Abs(c[2]-o[2]))
}

// tint is the colour less its brightness.
func (c colour) tint() colour {
	b := c.brightness()
	return colour{c[0] - b, c[1] - b, c[2] - b}
}

// tone is the colours of a part.
type tone struct {
	ground, ink colour
	// peak is the contrast of the strongest ink; negative for dark on light. Thin strokes fall short
	// of their true colour, so it grows a little with the scale.
	peak float64
	// mass is the contrast of all the ink together. Smoothing does not change it, but a bolder stroke does.
	mass float64
	// span is from its darkest to its lightest, for a symbol that has ink both darker and lighter than its ground.
	span float64
}

func (s surface) tone(box image.Rectangle) tone {
	measured := s.page.Ink(box)
	levels := raster.Count(s.page.Gray, box.Inset(-1))
	t := tone{peak: float64(measured.Peak), span: float64(levels.Quantile(0.99) - levels.Quantile(0.01))}
	var grounds float64
	var sum colour
	outer := box.Inset(-1).Intersect(s.page.Gray.Rect)
	each := func(visit func(c colour, contrast float64)) {
		for y := outer.Min.Y; y < outer.Max.Y; y++ {
			for i, level := range raster.Row(s.page.Gray, outer, y) {
				p := s.rgba.Pix[s.rgba.PixOffset(outer.Min.X+i, y):]
				// The two differ where a focus rectangle was erased.
				if c := (colour{float64(p[0]), float64(p[1]), float64(p[2])}); math.Abs(c.brightness()-float64(level)) < 4 {
					visit(c, float64(int(level)-measured.Ground))
				}
			}
		}
	}
	each(func(c colour, contrast float64) {
		if math.Abs(contrast) <= 2 {
			t.ground, grounds = colour{t.ground[0] + c[0], t.ground[1] + c[1], t.ground[2] + c[2]}, grounds+1
		}
	})
	for i := range t.ground {
		t.ground[i] /= max(grounds, 1)
	}
	// Summing over the fringes too cancels the colours of subpixel smoothing.
	each(func(c colour, contrast float64) {
		if share := contrast / t.peak; t.peak != 0 && share > 0.04 {
			t.mass += math.Abs(contrast)
			for i := range sum {
				sum[i] += c[i] - t.ground[i]
			}
		}
	})
	for i := range t.ink {
		t.ink[i] = t.ground[i] + sum[i]*math.Abs(t.peak)/max(t.mass, 1)
	}
	return t
}

// mean returns the mean colour of r, less the pixels that skip names.
func mean(p *image.RGBA, r image.Rectangle, skip func(x, y int) bool) (c colour, ok bool) {
	n := 0.0
	r = r.Intersect(p.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			if v := p.Pix[p.PixOffset(x, y):]; !skip(x, y) {
				c, n = colour{c[0] + float64(v[0]), c[1] + float64(v[1]), c[2] + float64(v[2])}, n+1
			}
		}
	}
	return colour{c[0] / n, c[1] / n, c[2] / n}, n > 0
}

const (
	// hoverShift is how far the pointer or the focus moves a control's ground, in one channel.
	hoverShift = 72
	// hoverTint is the same for the tint of its ink.
	hoverTint = 60
	// Greyed controls keep at most two thirds of their contrast; hovered ones at least four fifths.
	faded, sharpened = 0.76, 1.45
)

// compare returns why the colours of a part seen on the screen are not those of the picture, or "".
// zoom is its size over the picture's. minor is set for a symbol beside the main
// part: hovering may strengthen it, and its own frame may be as thin at any scale.
func (t tone) compare(seen tone, zoom float64, minor bool) string {
	peak, mass := math.Abs(seen.peak/t.peak), seen.mass/(zoom*zoom*t.mass)
	strength := math.Sqrt(peak * mass)
	switch {
	case minor && zoom > 0.96:
		strength = seen.span / t.span
	case minor:
		strength = seen.span / t.span / math.Sqrt(zoom)
	case math.Abs(zoom-1) < 0.04:
		strength = peak
	case zoom > 1:
		strength = min(peak, (peak+strength)/2)
	default:
		strength = max(peak, strength)
	}
	switch {
	case t.peak*seen.peak <= 0 && !minor:
		return "its colours are the other way round"
	case strength < faded && seen.ground.tint().distance(colour{}) < t.ground.tint().distance(colour{})+hoverTint/2:
		return "it looks disabled"
	case strength < faded, t.ground.distance(seen.ground) > hoverShift && !minor:
		return "it stands on another colour"
	case strength > sharpened && !minor:
		return "it is much stronger than the picture, which may show it disabled"
	case t.ink.tint().distance(seen.ink.tint()) > hoverTint && !minor:
		return "it has another colour"
	}
	return ""
}

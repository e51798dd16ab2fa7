package match

import (
	"image"
	"math"
	"slices"

	"lookglass/vision/internal/raster"
)

// size is a change of width and height, as factors.
type size struct{ w, h float64 }

// aligner finds where a piece of the picture lies on a screen, given roughly where.
type aligner struct {
	pattern raster.Pattern
}

// softness blurs both sides a little, so that the way that strokes fall on pixels matters less.
const softness = 1.25

// aligner works on a copy of the piece whose shorter side has at most that many samples.
func (m *Model) aligner(piece image.Rectangle, samples int) aligner {
	zoom := min(1, float64(samples)/float64(min(piece.Dx(), piece.Dy())), 20*float64(samples)/float64(max(piece.Dx(), piece.Dy())))
	w, h := max(2, raster.Round(float64(piece.Dx())*zoom)), max(2, raster.Round(float64(piece.Dy())*zoom))
	r := raster.Exact(piece)
	return aligner{raster.NewPattern(raster.Sample(m.page.Gray, r, w, h, softness), weights(r, w, h, m.hidden))}
}

// search tries each size, at every whole sample within slack pixels of expected.
func (a aligner) search(g *image.Gray, expected raster.Rect, slack float64, sizes []size) (best raster.Rect, score float64) {
	best, score = expected, -1
	for _, s := range sizes {
		r := expected.Grow(expected.W*(s.w-1)/2, expected.H*(s.h-1)/2)
		stepX, stepY := r.W/float64(a.pattern.W), r.H/float64(a.pattern.H)
		nx, ny := math.Ceil(slack/stepX), math.Ceil(slack/stepY)
		area := r.Grow(nx*stepX, ny*stepY)
		if at, here := a.pattern.Best(raster.Sample(g, area, a.pattern.W+2*int(nx), a.pattern.H+2*int(ny), softness)); here > score {
			best, score = raster.Rect{X: area.X + float64(at.X)*stepX, Y: area.Y + float64(at.Y)*stepY, W: r.W, H: r.H}, here
		}
	}
	return best, score
}

// refine moves r by parts of a sample while that helps, and resizes it by up to the share give.
func (a aligner) refine(g *image.Gray, r raster.Rect, give float64) (raster.Rect, float64) {
	at := func(r raster.Rect) float64 {
		return a.pattern.At(raster.Sample(g, r, a.pattern.W, a.pattern.H, softness), 0, 0)
	}
	moves := []raster.Rect{{X: 1}, {Y: 1}}
	if give > 0 {
		moves = append(moves, raster.Rect{W: 1}, raster.Rect{H: 1}, raster.Rect{X: 1, W: -1}, raster.Rect{Y: 1, H: -1})
	}
	start, score := r, at(r)
	pitch := r.H / float64(a.pattern.H)
	for _, step := range []float64{0.5, 0.25, 0.125} {
		for _, move := range moves {
			for _, d := range []float64{step * pitch, -step * pitch} {
				moved := false
				for range 6 {
					next := raster.Rect{X: r.X + d*move.X, Y: r.Y + d*move.Y, W: r.W + d*move.W, H: r.H + d*move.H}
					if math.Abs(next.W/start.W-1) > give+1e-9 || math.Abs(next.H/start.H-1) > give+1e-9 {
						break
					}
					here := at(next)
					if here <= score {
						break
					}
					r, score, moved = next, here, true
				}
				if moved {
					break
				}
			}
		}
	}
	return r, score
}

// difference returns the worst local difference between a piece of the picture and its aligned
// place on the screen, as a share of the piece's contrast. An average would drown a tick, or the
// stroke that makes a minus a plus. Edges may be off by half a pixel of the coarser side.
func (m *Model) difference(piece image.Rectangle, g *image.Gray, seen raster.Rect) float64 {
	r := raster.Exact(piece)
	fine := 2.0 // samples to a pixel
	if r.W*r.H > 1<<16 {
		fine = 1
	}
	w, h := max(4, raster.Round(fine*min(r.W, seen.W))), max(4, raster.Round(fine*min(r.H, seen.H)))
	a, b := raster.Sample(m.page.Gray, r, w, h, fine), raster.Sample(g, seen, w, h, fine)
	weight := weights(r, w, h, func(x, y int) bool { return m.hides(image.Rect(x-1, y-1, x+2, y+2)) })
	contrast := level(a, b, weight)
	if contrast == 0 {
		return 1
	}
	lowA, highA := extremes(a)
	lowB, highB := extremes(b)
	excess := raster.NewPlane(w, h)
	for i := range excess.Pix {
		if weight == nil || weight[i] > 0 {
			excess.Pix[i] = max(0, a.Pix[i]-highB.Pix[i], lowB.Pix[i]-a.Pix[i], b.Pix[i]-highA.Pix[i], lowA.Pix[i]-b.Pix[i])
		}
	}
	var worst float32
	for y := range h - 1 {
		row, below := excess.Row(y), excess.Row(y+1)
		for x := range w - 1 {
			worst = max(worst, row[x]+row[x+1]+below[x]+below[x+1])
		}
	}
	return float64(worst/4) / contrast
}

// level gives b the mean and the spread of a, and returns the range of a; 0 if either is flat.
func level(a, b raster.Plane, weight []float32) float64 {
	a0, b0 := raster.NewPattern(a, weight), raster.NewPattern(b, weight)
	var spreadA, spreadB float64
	for i, v := range a0.Pix {
		spreadA, spreadB = spreadA+float64(v*v), spreadB+float64(b0.Pix[i]*b0.Pix[i])
	}
	if spreadA == 0 || spreadB == 0 {
		return 0
	}
	copy(a.Pix, a0.Pix)
	gain := float32(math.Sqrt(spreadA / spreadB))
	for i, v := range b0.Pix {
		b.Pix[i] = gain * v
	}
	return float64(slices.Max(a.Pix) - slices.Min(a.Pix))
}

// extremes returns the least and the greatest value within one sample of each.
func extremes(p raster.Plane) (low, high raster.Plane) {
	low, high = raster.NewPlane(p.W, p.H), raster.NewPlane(p.W, p.H)
	for y := range p.H {
		above, row, below := p.Row(max(y-1, 0)), p.Row(y), p.Row(min(y+1, p.H-1))
		lows, highs := low.Row(y), high.Row(y)
		for x, v := range row {
			left, right := row[max(x-1, 0)], row[min(x+1, p.W-1)]
			lows[x], highs[x] = min(v, left, right, above[x], below[x]), max(v, left, right, above[x], below[x])
		}
	}
	return low, high
}

// lettersDifference is difference for a line of text, whose letters each fall on whole pixels and
// so drift against each other. It follows the line a few letters at a time, until the difference is enough.
func (m *Model) lettersDifference(piece image.Rectangle, g *image.Gray, seen raster.Rect, enough float64) (worst float64) {
	n := max(1, piece.Dx()/piece.Dy())
	drift := 0.0
	for i := 0; i < n && worst <= enough; i++ {
		chunk := piece
		chunk.Min.X, chunk.Max.X = piece.Min.X+piece.Dx()*i/n, min(piece.Max.X, piece.Min.X+piece.Dx()*(i+1)/n+2)
		expected := seen.Map(piece, chunk)
		expected.X += drift
		a := m.aligner(chunk, 24)
		here, _ := a.search(g, expected, seen.H/10, []size{{1, 1}})
		here, _ = a.refine(g, here, 0.1)
		drift += here.X + here.W - expected.X - expected.W
		worst = max(worst, m.difference(chunk, g, here))
	}
	return worst
}

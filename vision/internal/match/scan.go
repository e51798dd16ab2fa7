package match

import (
	"cmp"
	"image"
	"slices"
	"sync"

	"lookglass/vision/internal/raster"
)

// At the scale that a picture was made at, correlating it everywhere is waste: a few pairs of its
// pixels, one much brighter than the other, rule out nearly every place in two or three reads.

// probe is such a pair, as offsets into a screen's bytes.
type probe struct {
	bright, dark int
	least        int // a share of the step, so that a greyed control passes and can be reported
}

const (
	mostProbes = 48
	// mostPlaces bounds the matches of a picture that is all over the screen.
	mostPlaces = 1000
)

// probes picks the strongest pair in each cell of a grid over r.
func probes(p *image.RGBA, r image.Rectangle, hidden func(x, y int) bool, stride int) []probe {
	var list []probe
	side := 2
	for (r.Dx()/side)*(r.Dy()/side) > 3*mostProbes {
		side++
	}
	for top := r.Min.Y; top < r.Max.Y; top += side {
		for left := r.Min.X; left < r.Max.X; left += side {
			// Pairs go across and down in turn. Two pixels apart, they stand a shift by part of a pixel.
			reach := []image.Point{{2, 0}, {0, 2}}[((top-r.Min.Y)/side+(left-r.Min.X)/side)%2]
			if best := strongest(p, image.Rect(left, top, left+side, top+side).Intersect(image.Rectangle{r.Min, r.Max.Sub(reach)}), reach, hidden,
				func(at image.Point) int { return (at.Y-r.Min.Y)*stride + 4*(at.X-r.Min.X) }); best.least > 0 {
				list = append(list, best)
			}
		}
	}
	slices.SortStableFunc(list, func(a, b probe) int { return b.least - a.least })
	list = list[:min(len(list), mostProbes)]
	// Neighbours in the list are often neighbours in the picture, and would fail or pass together.
	mixed := make([]probe, 0, len(list))
	for first := range 7 {
		for i := first; i < len(list); i += 7 {
			if list[i].least*4 >= list[0].least {
				mixed = append(mixed, list[i])
			}
		}
	}
	return mixed
}

func strongest(p *image.RGBA, cell image.Rectangle, reach image.Point, hidden func(x, y int) bool, offset func(image.Point) int) (best probe) {
	const share, leastStep = 5, 10
	most := leastStep - 1
	for y := cell.Min.Y; y < cell.Max.Y; y++ {
		for x := cell.Min.X; x < cell.Max.X; x++ {
			a, b := image.Pt(x, y), image.Pt(x, y).Add(reach)
			if hidden(a.X, a.Y) || hidden(b.X, b.Y) {
				continue
			}
			// Green is the middle of a pixel, where text has coloured fringes.
			for channel, favour := range []int{1, 2, 1} {
				step := int(p.Pix[p.PixOffset(a.X, a.Y)+channel]) - int(p.Pix[p.PixOffset(b.X, b.Y)+channel])
				if size := raster.Abs(step); size*favour > most && size >= leastStep {
					most, best = size*favour, probe{offset(a) + channel, offset(b) + channel, size / share}
					if step < 0 {
						best.bright, best.dark = best.dark, best.bright
					}
				}
			}
		}
	}
	return best
}

// place is where a piece of a picture may lie on the screen.
type place struct {
	box   image.Rectangle
	score float64
}

// scan returns the places that look like the piece r of p, at its own size, best first.
func scan(screen *image.RGBA, p *image.RGBA, r image.Rectangle, hidden func(x, y int) bool, least float64) []place {
	list := probes(p, r, hidden, screen.Stride)
	corners := image.Rectangle{Min: screen.Rect.Min, Max: screen.Rect.Max.Sub(r.Size()).Add(image.Pt(1, 1))}
	if len(list) < 2 || corners.Empty() {
		return nil
	}
	var mu sync.Mutex
	var passed []place
	raster.Bands(corners, func(band image.Rectangle) {
		var found []place
		for y := band.Min.Y; y < band.Max.Y && len(found) < 20*mostPlaces; y++ {
			scanRow(screen.Pix[screen.PixOffset(band.Min.X, y):], band.Dx(), list, func(x, failed int) {
				found = append(found, place{r.Sub(r.Min).Add(image.Pt(band.Min.X+x, y)), -float64(failed)})
			})
		}
		mu.Lock()
		defer mu.Unlock()
		passed = append(passed, found...)
	})
	byScore := func(a, b place) int {
		return cmp.Or(cmp.Compare(b.score, a.score), a.box.Min.Y-b.box.Min.Y, a.box.Min.X-b.box.Min.X)
	}
	slices.SortFunc(passed, byScore)
	// Bound the work on a screen that is full of near misses: those that passed the most go first.
	const budget = 40_000_000 // pixels
	passed = passed[:min(len(passed), max(16, budget/(r.Dx()*r.Dy())))]
	pattern := raster.NewPattern(raster.Cut(raster.Gray(p, r), r), weights(raster.Exact(r), r.Dx(), r.Dy(), hidden))
	for i, c := range passed {
		passed[i].score = pattern.At(raster.Cut(raster.Gray(screen, c.box), c.box), 0, 0)
	}
	slices.SortFunc(passed, byScore)
	var kept []place
	for _, c := range passed {
		if c.score >= least && len(kept) < mostPlaces && !slices.ContainsFunc(kept, func(k place) bool { return overlapsMostly(k.box, c.box) }) {
			kept = append(kept, c)
		}
	}
	return kept
}

func overlapsMostly(a, b image.Rectangle) bool {
	shared := a.Intersect(b)
	return 2*shared.Dx() > a.Dx() && 2*shared.Dy() > a.Dy()
}

// scanRow calls pass for each of n places in a row at which few probes fail. The allowance grows
// as probes hold, so plain ground is left after two.
func scanRow(pix []byte, n int, list []probe, pass func(x, failed int)) {
	size := 4*n - 3
	a, b := list[0], list[1]
	brightA, darkA, brightB, darkB := pix[a.bright:][:size], pix[a.dark:][:size], pix[b.bright:][:size], pix[b.dark:][:size]
next:
	for at := 0; at < size; at += 4 {
		if int(brightA[at])-int(darkA[at]) < a.least && int(brightB[at])-int(darkB[at]) < b.least {
			continue
		}
		failed := 0
		for i, p := range list {
			if int(pix[at+p.bright])-int(pix[at+p.dark]) < p.least {
				if failed++; failed > 1+i/6 {
					continue next
				}
			}
		}
		pass(at/4, failed)
	}
}

// weights returns 1 for each sample of r, at w by h, that is clear of hidden pixels; nil if all are.
func weights(r raster.Rect, w, h int, hidden func(x, y int) bool) []float32 {
	var list []float32
	stepX, stepY := r.W/float64(w), r.H/float64(h)
	for i := range w * h {
		x, y := r.X+(float64(i%w)+0.5)*stepX, r.Y+(float64(i/w)+0.5)*stepY
		if !hidden(int(x-stepX), int(y-stepY)) && !hidden(int(x+stepX), int(y+stepY)) && !hidden(int(x), int(y)) &&
			!hidden(int(x-stepX), int(y+stepY)) && !hidden(int(x+stepX), int(y-stepY)) {
			continue
		}
		if list == nil {
			list = slices.Repeat([]float32{1}, w*h)
		}
		list[i] = 0
	}
	return list
}

func nothingHidden(_, _ int) bool { return false }

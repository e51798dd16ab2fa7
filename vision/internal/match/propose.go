package match

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"lookglass/vision/internal/cv"
	"lookglass/vision/internal/raster"
)

// candidate is a place that a layer proposes for the whole picture.
type candidate struct {
	box   raster.Rect
	score float64
	// literal is set if the picture would be there at its own size, on whole pixels.
	literal bool
}

func byScore(a, b candidate) int { return cmp.Compare(b.score, a.score) }

// core is the anchor with a little ground, or as much of a long one as keeps its shape when text
// is drawn again a little wider or narrower.
func (m *Model) core(longest int) image.Rectangle {
	r := m.anchor.Inset(-m.page.Px(2)).Intersect(m.rect)
	if m.runs != nil {
		r.Max.X = min(r.Max.X, r.Min.X+longest*r.Dy())
	}
	return r
}

// atOwnSize proposes the places where the picture may be at its own size.
func (m *Model) atOwnSize(s *Screen) (list []candidate) {
	// Twins that differ by part of a pixel, or by a focus ring, still correlate this well.
	const least = 0.7
	core := m.core(12)
	for _, p := range scan(s.Pixels, m.rgba, core, m.hidden, least) {
		list = append(list, candidate{raster.Exact(m.rect.Add(p.box.Min.Sub(core.Min))), p.score, true})
	}
	return list
}

// rescaled proposes places for the picture at another size: by correlation on a small copy of the
// screen, then by a closer look at each peak. withFrame takes in what is around the anchor, which
// tells places apart better, if that grows by the same ratio.
func (m *Model) rescaled(s *Screen, ratio float64, withFrame bool) (list []candidate) {
	const (
		leastCoarse, leastFine = 0.45, 0.5
		peaks, most, behind    = 40, 8, 0.22
		// A small copy must leave the template this many rows and pixels.
		leastRows, leastPixels = 4.5, 36
	)
	core := m.core(5)
	piece := core
	if withFrame {
		piece = core.Inset(-core.Dy()).Intersect(m.rect)
	}
	level, zoom := 0, ratio
	for w, h := float64(piece.Dx()), float64(piece.Dy()); min(w, h)*zoom/2 >= leastRows && w*h*zoom*zoom/4 >= leastPixels && (level < 2 || w*h*zoom*zoom > 4096); {
		level, zoom = level+1, zoom/2
	}
	w, h := max(2, int(float64(piece.Dx())*zoom)), max(2, int(float64(piece.Dy())*zoom))
	source := raster.Rect{X: float64(piece.Min.X), Y: float64(piece.Min.Y), W: float64(w) / zoom, H: float64(h) / zoom}
	template := raster.Sample(m.page.Gray, source, w, h, 1+0.2*float64(min(level, 2))).Gray()
	origin, factor := s.Pixels.Rect.Min, float64(int(1)<<level)
	aligner := m.aligner(core, 12)
	found := cv.Correlate(s.level(level), template, leastCoarse, peaks)
	found = slices.DeleteFunc(found, func(p cv.Peak) bool { return p.Score < found[0].Score-behind })
	sizes := []size{{1, 1}}
	if wordy(core) {
		sizes = append(sizes, size{0.92, 1}, size{1.08, 1})
	}
	list = make([]candidate, len(found))
	raster.Each(len(found), func(i int) {
		at := found[i].Sub(s.level(level).Rect.Min)
		seen := raster.Rect{
			X: float64(origin.X) + factor*(float64(at.X)-0.5) + 0.5, Y: float64(origin.Y) + factor*(float64(at.Y)-0.5) + 0.5,
			W: ratio * float64(piece.Dx()), H: ratio * float64(piece.Dy()),
		}
		if box, score := aligner.search(s.level(0), seen.Map(piece, core), factor/2+ratio, sizes); score >= leastFine {
			list[i] = candidate{box: m.around(core, box, ratio), score: (2*score + found[i].Score) / 3}
		}
	})
	list = slices.DeleteFunc(list, func(c candidate) bool { return c.score == 0 })
	slices.SortStableFunc(list, byScore)
	return list[:min(len(list), most)]
}

// around returns the whole picture's box at a ratio, given where its piece was seen.
func (m *Model) around(piece image.Rectangle, seen raster.Rect, ratio float64) raster.Rect {
	p := raster.Exact(piece)
	return raster.Rect{
		X: seen.X + seen.W/2 - ratio*(p.X+p.W/2), Y: seen.Y + seen.H/2 - ratio*(p.Y+p.H/2),
		W: ratio * float64(m.rect.Dx()), H: ratio * float64(m.rect.Dy()),
	}
}

// siftMargin is the ground put around a baseline, since SIFT finds nothing close to a picture's edge.
const siftMargin = 12

func (m *Model) findFeatures() []cv.Feature {
	padded := m.rect.Inset(-siftMargin)
	g := raster.Sample(m.page.Gray, raster.Exact(padded), padded.Dx(), padded.Dy(), 1).Gray()
	g.Rect = padded
	const most = 200
	found := slices.DeleteFunc(cv.Features(g), func(f cv.Feature) bool {
		return !image.Pt(int(f.X), int(f.Y)).In(m.rect) || m.hidden(int(f.X), int(f.Y))
	})
	slices.SortStableFunc(found, func(a, b cv.Feature) int { return cmp.Compare(b.Size, a.Size) })
	return found[:min(len(found), most)]
}

// pairing is a keypoint of the picture and one like it on the screen.
type pairing struct {
	index    int
	from, to cv.Feature
}

// leastPairings is how many keypoints must agree on a place.
const leastPairings = 6

// sift proposes places for the picture at any size between the ratios, and says what it saw.
func (m *Model) sift(ctx context.Context, s *Screen, least, most float64) (list []candidate, saw string, err error) {
	own := m.features()
	if len(own) < leastPairings {
		return nil, fmt.Sprintf("the picture has %d keypoints; %d are needed", len(own), leastPairings), nil
	}
	theirs, err := s.keypoints(ctx)
	if err != nil {
		return nil, "", err
	}
	var pairings []pairing
	for i, f := range own {
		for _, g := range nearest(f, theirs, least, most) {
			pairings = append(pairings, pairing{i, f, g})
		}
	}
	best := 0
	for _, seed := range pairings {
		box, agreeing := m.consensus(seed, pairings)
		ratio := box.W / float64(m.rect.Dx())
		if best = max(best, agreeing); agreeing >= leastPairings && ratio >= least && ratio <= most {
			list = append(list, candidate{box: box, score: float64(agreeing) / float64(len(own))})
		}
	}
	slices.SortStableFunc(list, byScore)
	return distinct(list, 4), fmt.Sprintf("%d of %d matches needed", best, leastPairings), nil
}

// nearest returns the few keypoints most like f. More than one is kept, because the usual test
// against the second best throws away everything that a screen shows twice.
func nearest(f cv.Feature, theirs []cv.Feature, least, most float64) (found []cv.Feature) {
	const keep, turn, farthest = 4, 20, 300 * 300 // descriptors have a length of 512
	var distances []float32
	for _, g := range theirs {
		if ratio, angle := g.Size/f.Size, math.Abs(g.Angle-f.Angle); ratio < 0.8*least || ratio > 1.25*most || min(angle, 360-angle) > turn {
			continue
		}
		var distance float32
		for i, v := range g.Descriptor[:len(f.Descriptor)] {
			distance += (v - f.Descriptor[i]) * (v - f.Descriptor[i])
		}
		if i, _ := slices.BinarySearch(distances, distance); i < keep && distance < farthest {
			distances, found = slices.Insert(distances, i, distance), slices.Insert(found, i, g)
			distances, found = distances[:min(len(found), keep)], found[:min(len(found), keep)]
		}
	}
	return found
}

// consensus fits a size and a place to the pairings that agree with the seed, and counts their keypoints.
func (m *Model) consensus(seed pairing, pairings []pairing) (raster.Rect, int) {
	ratio := seed.to.Size / seed.from.Size
	var n, x, y, u, v, products, squares float64
	last := -1
	for _, p := range pairings {
		dx, dy := ratio*(p.from.X-seed.from.X), ratio*(p.from.Y-seed.from.Y)
		if p.index != last && math.Hypot(seed.to.X+dx-p.to.X, seed.to.Y+dy-p.to.Y) <= 2*ratio+0.1*math.Hypot(dx, dy) {
			last, n, x, y, u, v = p.index, n+1, x+p.from.X, y+p.from.Y, u+p.to.X, v+p.to.Y
			products, squares = products+p.from.X*p.to.X+p.from.Y*p.to.Y, squares+p.from.X*p.from.X+p.from.Y*p.from.Y
		}
	}
	if spread := squares - (x*x+y*y)/n; spread > 4*n {
		ratio = (products - (x*u+y*v)/n) / spread
	}
	return raster.Rect{
		X: (u-ratio*x)/n + 0.5 - ratio/2, Y: (v-ratio*y)/n + 0.5 - ratio/2, W: ratio * float64(m.rect.Dx()), H: ratio * float64(m.rect.Dy()),
	}, int(n)
}

// distinct keeps the first of the candidates at each place, up to most.
func distinct(list []candidate, most int) (kept []candidate) {
	for _, c := range list {
		if len(kept) < most && !slices.ContainsFunc(kept, func(k candidate) bool { return overlapsMostly(k.box.Round(), c.box.Round()) }) {
			kept = append(kept, c)
		}
	}
	return kept
}

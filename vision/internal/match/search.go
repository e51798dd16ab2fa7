package match

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"time"

	"lookglass/internal/sight"
	"lookglass/vision/internal/marks"
	"lookglass/vision/internal/ocr"
	"lookglass/vision/internal/raster"
	"lookglass/vision/internal/text"
)

// search is one look for a picture.
type search struct {
	*Model
	ctx    context.Context
	screen *Screen
	reader *text.Reader
	ratio  float64 // the screen's scale over the picture's

	heard  []verdict
	result sight.Result
	err    error
}

// Find returns every place where the picture is. With byText, its text alone is enough.
func (m *Model) Find(ctx context.Context, screen *Screen, reader *text.Reader, byText bool) (sight.Result, error) {
	s := &search{Model: m, ctx: ctx, screen: screen, reader: reader, ratio: screen.Scale / m.page.Scale}
	s.layer(sight.Template, s.template)
	s.layer(sight.SIFT, s.keypoints)
	s.layer(sight.OCR, s.words)
	if byText && len(s.result.Matches) == 0 && s.err == nil {
		s.wordsAlone()
	}
	for _, v := range s.heard {
		matched := slices.ContainsFunc(s.result.Matches, func(m sight.Match) bool { return sight.Coincide(m.Box, v.anchor) })
		if v.refusal != "" && !v.alike && !v.rival && !matched {
			v.rival = s.mirrorsMatch(v)
		}
		if v.refusal != "" && (v.alike || v.rival) && !matched {
			why := fmt.Sprintf("found at %s, but %s", sight.Place(v.box), v.refusal)
			s.result.Refused = append(s.result.Refused, sight.Refusal{Box: v.box, Why: why, State: v.inOwnColours, Doubt: v.rival})
		}
	}
	sight.Sort(s.result.Matches)
	return s.result, s.err
}

// mirrorsMatch reports whether a refused place shows the same as a match does. What lies around
// twins can get them judged differently, and the one that passed must not then be taken for unique.
func (s *search) mirrorsMatch(refused verdict) bool {
	i := slices.IndexFunc(s.heard, func(v verdict) bool { return v.refusal == "" })
	// What set it apart may lie outside the part that is compared here: a frame, or the rest of a label that has no margins.
	if i < 0 || refused.refusal == noFrame || refused.other && s.isLabel() {
		return false
	}
	match, screen := s.heard[i], s.screen.Pixels
	inner := match.box.Inset(match.box.Dy() / 5).Union(match.anchor).Intersect(screen.Rect)
	there := inner.Add(sight.Centre(refused.anchor).Sub(sight.Centre(match.anchor)))
	if !there.In(screen.Rect) || sight.Coincide(inner, there) {
		return false
	}
	own, _ := mean(screen, inner, nothingHidden)
	theirs, _ := mean(screen, there, nothingHidden)
	limit := map[bool]float64{false: sameShape, true: sameLetters}[refused.other]
	return own.distance(theirs) <= hoverShift/3 && differenceOn(screen, inner, there, 3) <= limit
}

// differenceOn compares two boxes of one screen, of which the second may be off by slack pixels.
func differenceOn(screen *image.RGBA, box, other image.Rectangle, slack int) float64 {
	own := &Model{surface: surface{page: &marks.Page{Gray: raster.Gray(screen, box)}}}
	g, align, seen := raster.Gray(screen, other.Inset(-2-slack)), own.aligner(box, 24), raster.Exact(other)
	if slack > 0 {
		seen, _ = align.search(g, seen, float64(slack), []size{{1, 1}})
	}
	seen, _ = align.refine(g, seen, 0)
	return own.difference(box, g, seen)
}

// layer runs a layer unless an earlier one found the picture. propose returns what it saw if it had nothing to propose.
func (s *search) layer(name string, propose func() string) {
	if len(s.result.Matches) > 0 || s.err != nil {
		return
	}
	start, loading, first := time.Now(), s.reader.Engine.Loading(), len(s.heard)
	attempt := sight.Attempt{Layer: name, Saw: propose()}
	var best *verdict
	for i, v := range s.heard[first:] {
		if v.refusal == "" {
			s.result.Matches = append(s.result.Matches, s.match(v.box, name, v.score))
		}
		if best == nil || v.merit() > best.merit() {
			best = &s.heard[first+i]
		}
	}
	if best != nil {
		attempt.Score, attempt.Saw = best.score, fmt.Sprintf("%.2f at %s", best.score, sight.Place(best.box))
		if best.refusal != "" {
			attempt.Saw += ", but " + best.refusal
		}
	}
	attempt.MS = sight.Milliseconds(time.Since(start) - s.reader.Engine.Loading() + loading)
	s.result.Tried = append(s.result.Tried, attempt)
}

// merit ranks verdicts by how much they tell.
func (v verdict) merit() float64 {
	switch {
	case v.refusal == "":
		return v.score + 4
	case v.alike:
		return v.score + 2
	}
	return v.score
}

func (s *search) match(box image.Rectangle, layer string, score float64) sight.Match {
	m := sight.At(box, layer, score)
	if s.Click != nil {
		at := image.Pt(s.Click[0], s.Click[1])
		r := raster.Exact(box).Map(s.rect, image.Rectangle{Min: at, Max: at.Add(image.Pt(1, 1))})
		m.Point = image.Pt(int(math.Floor(r.X+r.W/2)), int(math.Floor(r.Y+r.H/2)))
	}
	return m
}

func (s *search) matched() bool {
	return slices.ContainsFunc(s.heard, func(v verdict) bool { return v.refusal == "" })
}

// hear verifies a candidate, unless the same place at the same size has been judged.
func (s *search) hear(c candidate) (verdict, bool) {
	if s.err == nil {
		s.err = context.Cause(s.ctx)
	}
	box := c.box.Round()
	if s.err != nil || slices.ContainsFunc(s.heard, func(v verdict) bool {
		alike := raster.Abs(v.box.Dy()-box.Dy()) <= box.Dy()/20 && raster.Abs(v.box.Min.Y-box.Min.Y) <= 2 && raster.Abs(v.box.Min.X-box.Min.X) <= 2+box.Dx()/20
		return alike || v.refusal == "" && sight.Coincide(v.anchor, c.box.Map(s.rect, s.anchor).Round())
	}) {
		return verdict{}, false
	}
	v, err := s.verify(s.screen, s.reader, c, slices.ContainsFunc(s.heard, func(v verdict) bool { return v.exact }))
	// A sliver at the edge of a window is no place to click.
	if v.refusal == "" && !(sight.Centre(v.box).In(s.screen.Pixels.Rect) && v.anchor.In(s.screen.Pixels.Rect.Inset(-1))) {
		v.refusal = "it is partly outside the window"
	}
	if v.refusal == "" && slices.ContainsFunc(s.heard, func(o verdict) bool { return o.refusal == "" && sight.Coincide(o.anchor, v.anchor) }) {
		return v, false // reached from another side
	}
	s.heard, s.err = append(s.heard, v), err
	return v, v.refusal == "" && err == nil
}

// hearAll judges the places where the picture may be at its own size, which include any twin.
func (s *search) hearAll(list []candidate) {
	// Beyond so many refusals, only what correlates nearly as well as a match is worth judging.
	const patience, nearly = 12, 0.9
	refused := 0
	for _, c := range list {
		if refused < patience || c.score >= nearly {
			if _, ok := s.hear(c); !ok {
				refused++
			}
		}
	}
}

// hearFirst judges candidates until one matches, and then looks for its twins. They are drawn as it
// is, so its own pixels find them better than the picture's do.
func (s *search) hearFirst(list []candidate) {
	// A twin correlates at least so well; a look-alike that does is judged like any candidate.
	const twinLeast, behind = 0.8, 0.2
	for _, c := range list {
		if c.score < list[0].score-behind {
			break
		}
		v, ok := s.hear(c)
		if !ok {
			continue
		}
		piece := v.anchor.Inset(-1).Intersect(s.screen.Pixels.Rect)
		var twins []candidate
		for _, p := range scan(s.screen.Pixels, s.screen.Pixels, piece, s.hiddenOn(v.box), twinLeast) {
			shift := p.box.Min.Sub(piece.Min)
			if shift != (image.Point{}) && (s.masked || !plainlyOther(s.screen.Pixels, v.anchor, shift)) {
				twins = append(twins, candidate{box: s.around(s.rect, raster.Exact(v.box.Add(shift)), c.box.H/float64(s.rect.Dy())), score: p.score})
			}
		}
		s.hearAll(twins)
		return
	}
}

// plainlyOther reports whether what is at a distance from a match differs from it by more than any
// twin could, which spares reading every look-alike.
func plainlyOther(screen *image.RGBA, match image.Rectangle, shift image.Point) bool {
	const beyondTwins = 1.5 * otherLetters
	return differenceOn(screen, match, match.Add(shift), 0) > beyondTwins
}

// hiddenOn maps the picture's mask onto a box of the screen.
func (s *search) hiddenOn(box image.Rectangle) func(x, y int) bool {
	if !s.masked {
		return nothingHidden
	}
	return func(x, y int) bool {
		return s.hidden((x-box.Min.X)*s.rect.Dx()/box.Dx(), (y-box.Min.Y)*s.rect.Dy()/box.Dy())
	}
}

// neighbours is how much larger or smaller than the scale says a program may draw: fonts come in whole sizes.
var neighbours = []float64{0.88, 1.13}

func (s *search) template() string {
	literal := func() { s.hearAll(s.atOwnSize(s.screen)) }
	rescaled := func(ratio float64, withFrame bool) func() {
		return func() { s.hearFirst(s.rescaled(s.screen, ratio, withFrame)) }
	}
	tries := []func(){literal, rescaled(1, true)}
	if math.Abs(s.ratio-1) > 0.01 {
		// Some programs scale their text and not their margins, and some nothing at all.
		tries = []func(){rescaled(s.ratio, true), rescaled(s.ratio, false), literal}
	}
	for _, n := range neighbours {
		tries = append(tries, rescaled(n*s.ratio, false))
	}
	for _, try := range tries {
		if try(); s.matched() || s.err != nil || s.settled() {
			break
		}
	}
	return "nothing like it"
}

// settled reports whether the picture was seen at its own size in another state. Something else
// that passes for it at another size is then not what was meant.
func (s *search) settled() bool {
	return slices.ContainsFunc(s.heard, func(v verdict) bool {
		return v.alike && v.score > 0.95 && math.Abs(float64(v.box.Dy())/float64(s.rect.Dy())/s.ratio-1) < 0.1
	})
}

// sizes returns the least and the greatest ratio at which something still counts as the picture.
func (s *search) sizes() (least, most float64) {
	if s.Scale == 0 && !s.settled() {
		return s.ratio / 2.1, s.ratio * 2.1 // without a sidecar its scale is only assumed
	}
	return 0.8 * s.ratio, 1.25 * s.ratio
}

func (s *search) keypoints() string {
	least, most := s.sizes()
	list, saw, err := s.sift(s.ctx, s.screen, least, most)
	s.err = err
	if s.hearFirst(list); len(list) > 0 {
		return "only places that were judged already"
	}
	return saw
}

func (s *search) words() string {
	parts, err := s.reading()
	main := longestText(parts)
	var found sight.Result
	if err == nil && main.text == "" {
		return "the picture holds no text"
	} else if err == nil {
		found, err = s.reader.Find(s.ctx, s.screen.Page(), sight.Label(main.text))
	}
	if errors.Is(err, ocr.ErrUnavailable) {
		return err.Error()
	} else if s.err = err; err != nil {
		return ""
	}
	least, most := s.sizes()
	for _, m := range found.Matches {
		ratio := float64(m.Box.Dx()) / float64(main.box.Dx())
		if math.Abs(ratio/s.ratio-1) < 0.2 {
			ratio = s.ratio
		}
		if ratio >= least && ratio <= most {
			s.hear(candidate{box: s.around(main.box, raster.Exact(m.Box), ratio), score: m.Score})
		}
	}
	if len(found.Matches) > 0 {
		return found.Tried[0].Saw + ", but the picture is not there"
	}
	return found.Tried[0].Saw
}

// wordsAlone takes the picture's text for the picture.
func (s *search) wordsAlone() {
	words, err := s.Words()
	if s.err = err; words == "" || err != nil {
		return
	}
	found, err := s.reader.Find(s.ctx, s.screen.Page(), sight.Label(words))
	if s.err = err; err != nil {
		return
	}
	parts, _ := s.reading()
	for _, m := range found.Matches {
		// Seen in its own colours and refused, it is the control in another state.
		if slices.ContainsFunc(s.heard, func(v verdict) bool { return v.inOwnColours && sight.Centre(m.Box).In(v.box) }) {
			continue
		}
		if main := longestText(parts); main.text != "" {
			box := s.around(main.box, raster.Exact(m.Box), s.ratio).Round()
			if m.Box = box; s.Click != nil {
				m.Point = s.match(box, m.Layer, m.Score).Point
			}
		}
		s.result.Matches = append(s.result.Matches, m)
	}
	if len(s.result.Matches) > 0 {
		found.Tried[0].Saw += ", by its text alone"
		s.result.Tried[len(s.result.Tried)-1] = found.Tried[0]
	}
	s.result.Refused = found.Refused
}

package match

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"sync"
	"unicode"

	"lookglass/internal/baseline"
	"lookglass/internal/sight"
	"lookglass/vision/internal/marks"
	"lookglass/vision/internal/ocr"
	"lookglass/vision/internal/raster"
	"lookglass/vision/internal/text"
)

// Limits on the worst local difference.
const (
	// sameLetters and sameShape allow for a shift by part of a pixel, and for another ground. Text
	// that differs by more is still read.
	sameLetters, sameShape = 0.08, 0.15
	// redrawnShape allows for strokes that fall on pixels otherwise at another scale.
	redrawnShape = 0.2
	// redrawnLetters is so close that text at another scale need not be read.
	redrawnLetters = 0.15
	// oneLetter is the limit for one character that is read alike at both.
	oneLetter = 0.3
	// closeShape is how far above its limit a refused shape may be and still rival a match.
	closeShape = 1.25
	// otherLetters is more than another smoothing makes of the same text at the same size.
	otherLetters = 0.3
)

const longerText, noFrame = "it is part of a longer text", "it lacks the picture's frame"

// verdict is the verifier's word on a candidate.
type verdict struct {
	box    image.Rectangle // the whole picture on the screen
	anchor image.Rectangle
	score  float64
	// refusal completes "found, but …". It is "" for a match.
	refusal string
	// alike is set if it is the same thing in another state, or so nearly the same that it is worth naming.
	alike bool
	// rival is set if it could not be told from a match for certain.
	rival bool
	exact bool
	// other is set if what lies around it shows that it is something else: more text, or no frame.
	other bool
	// inOwnColours is set if its main part stands on the picture's own ground.
	inOwnColours bool
}

// hearing is the judging of one candidate.
type hearing struct {
	*Model
	// plain is the screen around the candidate. So is screen, but perhaps without a focus ring.
	plain, screen surface
	reader        *text.Reader
	candidate
	ratio float64
	// rivalled is set if an exact match exists, beside which a redrawn text is another text.
	rivalled bool
	// reads is set if text can be read, should its shape leave a doubt.
	reads bool

	// otherText is set once a different text was read there for certain.
	otherText bool

	parts []part
	found []placed
	verdict
}

// placed is a part and where it is on the screen.
type placed struct {
	part
	seen image.Rectangle
	zoom float64
}

// identical reports whether the picture is at that corner of the screen, but for rounding.
func (m *Model) identical(screen *image.RGBA, corner image.Point) bool {
	const rounding = 3
	if !m.rect.Add(corner).In(screen.Rect) {
		return false
	}
	for y := range m.rect.Dy() {
		own, theirs := m.Pixels.Pix[y*m.Pixels.Stride:][:4*m.rect.Dx()], screen.Pix[screen.PixOffset(corner.X, corner.Y+y):]
		for i := 0; i < len(own); i += 4 {
			if own[i+3] != 0 && baseline.Distance(own[i:], theirs[i:]) > rounding {
				return false
			}
		}
	}
	return true
}

// verify judges a candidate, whichever layer proposed it.
func (m *Model) verify(s *Screen, reader *text.Reader, c candidate, rivalled bool) (verdict, error) {
	h := &hearing{Model: m, reader: reader, candidate: c, ratio: c.box.H / float64(m.rect.Dy()), rivalled: rivalled, reads: reader.Engine.Present() == nil}
	h.verdict = verdict{box: c.box.Round(), anchor: c.box.Map(m.rect, m.anchor).Round(), score: c.score}
	h.exact = c.literal && m.identical(s.Pixels, c.box.Round().Min)
	if h.exact && !m.isLabel() {
		h.verdict.score = 1
		return h.verdict, nil
	}
	around := c.box.Grow(0.2*c.box.W+32*s.Scale, 0.2*c.box.H+12*s.Scale).Round()
	h.plain = newSurface(s.Pixels, around, s.Scale)
	h.screen = h.plain
	again := *h
	if err := h.hear(); err != nil || h.refusal == "" || h.exact || h.otherText {
		return h.verdict, err
	}
	if cleared, ok := h.withoutRing(); ok {
		again.screen = cleared
		if err := again.hear(); err != nil || again.refusal == "" || h.rival {
			return again.verdict, err
		}
	}
	return h.verdict, nil
}

func (h *hearing) hear() error {
	if h.exact {
		h.verdict.score, h.found = 1, []placed{{part{box: h.Model.anchor}, h.verdict.anchor, 1}}
		h.wholeLabel()
		return nil
	}
	// The picture is first compared by shape alone, since reading a label takes longer than all else.
	worst := h.placeAll(h.shapes())
	mayRead := h.reads && (slices.ContainsFunc(h.runs, wordy) || !h.literal && h.runs != nil && slim(h.Model.anchor))
	if h.refusal == "" && (h.literal || !mayRead || worst <= redrawnLetters) {
		h.judge()
		return nil
	}
	if !mayRead || h.rivalled && worst > otherLetters {
		return nil
	}
	h.refusal, h.rival, h.alike, h.other = "", false, false, false
	var both sync.WaitGroup
	both.Go(h.readAhead)
	parts, err := h.reading()
	if both.Wait(); err != nil && !errors.Is(err, ocr.ErrUnavailable) {
		return err
	}
	if h.placeAll(parts); h.refusal == "" {
		h.judge()
	}
	return nil
}

// readAhead reads the label at the candidate while the picture's own is being read.
func (h *hearing) readAhead() {
	expected := h.candidate.box.Map(h.rect, h.Model.anchor).Round()
	for _, run := range h.screen.page.Runs() {
		if wordy(h.Model.anchor) && sight.Coincide(run, expected) && run.Dx() < 3*expected.Dx()/2 && text.Legible(h.screen.page, run) {
			_, _ = h.reader.Label(h.screen.page, run) // the reader remembers it
			return
		}
	}
}

// goesOn reports whether the text seen for a part is only some of a longer one.
func (h *hearing) goesOn(p part, seen image.Rectangle) bool {
	if h.Partial || !p.box.In(h.rect.Inset(1)) {
		return false
	}
	page, slack := h.screen.page, max(2, seen.Dy()/6)
	return slices.ContainsFunc(page.Runs(), func(run image.Rectangle) bool {
		tall := func(r image.Rectangle) bool {
			return !r.Empty() && 5*marks.Around(page.Clusters(r, 1)).Dy() >= 2*seen.Dy()
		}
		before := image.Rectangle{Min: run.Min, Max: image.Pt(seen.Min.X-slack, run.Max.Y)}
		after := image.Rectangle{Min: image.Pt(seen.Max.X+slack, run.Min.Y), Max: run.Max}
		return sight.Coincide(run, seen) && (tall(before) && !h.holdsMoreBeside(p.box, false) || tall(after) && !h.holdsMoreBeside(p.box, true)) ||
			h.nextWord(p.box, seen, run) && !h.holdsMoreBeside(p.box, run.Min.X > seen.Min.X)
	})
}

// nextWord is text.Label.Continues for letters that have not been read: own is in the picture, and seen on the screen.
func (h *hearing) nextWord(own, seen, run image.Rectangle) bool {
	letters, gap := len(h.page.Clusters(own, 1)), max(run.Min.X-seen.Max.X, seen.Min.X-run.Max.X)
	latin := 5*seen.Dx() < 4*seen.Dy()*letters
	return letters > 1 && latin && wordy(run) && sight.SameRow(seen, run) && gap > 0 && 10*gap*letters <= 14*seen.Dx() && gap <= seen.Dy()+1
}

func (h *hearing) refuse(format string, args ...any) {
	if h.refusal == "" {
		h.refusal = fmt.Sprintf(format, args...)
	}
}

func (h *hearing) refuseAsOther(format string, args ...any) {
	h.other = h.other || h.refusal == ""
	h.refuse(format, args...)
}

// expected returns where a box of the picture should be, going by the nearest part found so far.
func (h *hearing) expected(box image.Rectangle) raster.Rect {
	r := h.candidate.box.Map(h.rect, box)
	if len(h.found) == 0 {
		return r
	}
	apart := func(p placed) int {
		return max(p.box.Min.X-box.Max.X, box.Min.X-p.box.Max.X, 0) + 2*max(p.box.Min.Y-box.Max.Y, box.Min.Y-p.box.Max.Y, 0)
	}
	from := slices.MinFunc(h.found, func(a, b placed) int { return apart(a) - apart(b) })
	was, is := h.candidate.box.Map(h.rect, from.box), raster.Exact(from.seen)
	// Go from the side that faces the box, since a text's width is the least certain thing about it.
	along := min(max((r.X+r.W/2-was.X)/was.W, 0), 1)
	r.X += is.X + along*is.W - was.X - along*was.W
	r.Y += is.Y + is.H/2 - was.Y - was.H/2
	return r
}

// placeAll finds each part, the texts first, until one is not there. It returns the worst difference of shape.
func (h *hearing) placeAll(parts []part) (worst float64) {
	h.parts, h.found = parts, nil
	rank := func(p part) int {
		if p.text != "" {
			return sight.Area(p.box) + sight.Area(h.rect)
		}
		return sight.Area(p.box)
	}
	for _, p := range slices.SortedStableFunc(slices.Values(parts), func(a, b part) int { return rank(b) - rank(a) }) {
		if p.text != "" {
			h.placeText(p)
		} else {
			worst = max(worst, h.placeShape(p))
		}
		if h.refusal != "" {
			break
		}
		if first := h.found[0]; len(h.found) == 1 {
			h.inOwnColours = h.tone(first.box).ground.distance(h.screen.tone(first.seen).ground) <= hoverShift
		}
	}
	return worst
}

func (h *hearing) placeShape(p part) float64 {
	g := h.screen.page.Gray
	piece := p.box.Inset(-h.page.Px(2)).Intersect(h.rect)
	samples := 24
	if !h.literal && piece.Dx() > 2*piece.Dy() && h.runs != nil {
		samples = 10 // each few letters are aligned again
	}
	a, seen := h.aligner(piece, samples), h.expected(piece)
	limit, give := sameShape, 0.0
	letters := h.runs != nil && wordy(p.box) && len(h.page.Clusters(p.box, 1)) > 1
	if letters && h.reads {
		limit = sameLetters
	}
	if h.literal && len(h.found) > 0 {
		seen, _ = a.search(g, seen, 1, []size{{1, 1}})
	} else if !h.literal {
		limit, give = redrawnShape, 0.12
		sizes := []size{{1, 1}, {0.9, 0.9}, {1.1, 1.1}}
		if letters && len(h.found) == 0 {
			sizes = []size{{1, 1}, {0.96, 1}, {1.04, 1}}
		}
		if len(h.found) > 0 { // beside text that has grown, an icon may have stayed as it was
			sizes = append(sizes, size{0.8, 0.8}, size{1 / h.ratio, 1 / h.ratio})
		}
		slack := 2 * h.ratio // the main part has been aligned once already
		if len(h.found) > 0 {
			slack = max(slack, min(seen.H, 32*h.ratio)*0.3)
		}
		seen, _ = a.search(g, seen, slack, sizes)
	}
	seen, score := a.refine(g, seen, give)
	var worst float64
	if h.runs != nil && piece.Dx() > 2*piece.Dy() && !h.literal {
		worst = h.lettersDifference(piece, g, seen, closeShape*limit)
	} else {
		worst = h.difference(piece, g, seen)
	}
	box := seen.Map(piece, p.box).Round()
	if worst > limit && h.runs != nil {
		if frame, inside, ok := h.framed(p.box, h.expected(p.box).Round()); ok && inside < worst {
			box, worst, seen = frame, inside, raster.Exact(frame).Map(p.box, piece)
		}
	}
	if len(h.found) == 0 {
		h.verdict.score = score
	}
	if p.letter != "" && !h.literal && worst <= oneLetter {
		if l, err := h.reader.Label(h.screen.page, box); err == nil && l.Confidence >= text.Reliable && sight.Fold(l.Text) != sight.Fold(p.letter) {
			h.refuse("it reads %q, not %q", l.Text, p.letter)
		} else if err == nil && l.Confidence >= text.Reliable && unicode.IsDigit(rune(p.letter[0])) {
			limit = oneLetter // hinting changes a small digit more than an icon
		}
	}
	// One character with room on both sides is a label too, and not the same one inside a word.
	lone := slices.Contains(h.runs, p.box) && slim(p.box) && p.box.Dy() >= h.page.Px(6) && 2*min(p.box.Min.X, h.rect.Max.X-p.box.Max.X) >= p.box.Dy()
	if worst <= limit && (letters || lone) && h.goesOn(p, box) {
		h.refuseAsOther(longerText)
	}
	if worst > limit {
		h.rival, h.alike = worst <= closeShape*limit, len(h.found) > 0 || score > 0.85
		if len(h.found) > 0 && !wordy(p.box) {
			h.refuse("the symbol at %s differs: it may be checked the other way", sight.Place(box))
		}
		h.refuse("its shape differs at %s", sight.Place(box))
	}
	h.found = append(h.found, placed{p, box, math.Sqrt(seen.W * seen.H / float64(sight.Area(piece)))})
	return worst
}

// placeText compares text as text, since at another scale its width and its hinting change.
func (h *hearing) placeText(p part) {
	page, expected := h.screen.page, h.expected(p.box).Round()
	var labels []text.Label
	runs := page.Runs()
	for _, run := range runs {
		shared := run.Intersect(expected)
		if !sight.SameRow(run, expected) || 2*shared.Dx() < min(run.Dx(), expected.Dx()) || !text.Legible(page, run) {
			continue
		}
		if run.Dx() > 3*expected.Dx()/2+4*expected.Dy() && !h.Partial {
			h.refuseAsOther(longerText)
			return
		}
		l, err := h.reader.Label(page, run)
		if err != nil {
			h.refuse("%v", err)
			return
		}
		labels = append(labels, l)
	}
	// Whatever the model makes of the picture's symbols, they are compared by shape.
	var symbols []image.Rectangle
	for _, other := range h.parts {
		if other.text == "" {
			symbols = append(symbols, h.expected(other.box).Grow(float64(expected.Dy())/3, 0).Round())
		}
	}
	l := text.Joined(labels).Without(symbols)
	if h.Partial {
		l = l.Only(func(word image.Rectangle) bool { return sight.Coincide(word, expected) })
	}
	wide, tall := float64(l.Box.Dx())/float64(expected.Dx()), float64(l.Box.Dy())/float64(expected.Dy())
	same := sight.SameText(l.Text, p.text) || h.Text != "" && sight.SameText(l.Text, h.Text)
	switch {
	case l.Text == "":
		h.refuse("%q is not there", p.text)
	case !same:
		h.rival = l.Confidence < text.Reliable && h.candidate.score > 0.85
		h.otherText = l.Confidence >= text.Reliable && l.Box.Dy() <= expected.Dy()+2 && h.Model.anchor.Dy() <= p.box.Dy()
		h.refuseAsOther("it reads %q, not %q", l.Text, p.text)
	case l.Confidence < text.Reliable:
		h.rival, h.alike = true, true
		h.refuse("%q was read there with a confidence of only %.2f", l.Text, l.Confidence)
	case wide < 0.75 || wide > 1.3 || tall < 0.65 || tall > 1.45:
		h.refuse("its text has another size")
	case !h.Partial && slices.ContainsFunc(runs, func(run image.Rectangle) bool {
		return !run.Overlaps(l.Box) && wordy(run) && l.Continues(run) && !h.holdsMoreBeside(p.box, run.Min.X > l.Box.Min.X)
	}):
		h.refuseAsOther(longerText)
	}
	if len(h.found) == 0 {
		h.verdict.score = l.Confidence
	}
	h.found = append(h.found, placed{p, l.Box, wide * h.ratio})
}

// holdsMoreBeside reports whether the picture itself has a part to that side of box.
func (h *hearing) holdsMoreBeside(box image.Rectangle, right bool) bool {
	return slices.ContainsFunc(h.parts, func(p part) bool {
		return sight.SameRow(p.box, box) && (right && p.box.Min.X >= box.Max.X || !right && p.box.Max.X <= box.Min.X)
	})
}

// isLabel reports whether the picture is one whole line of text with open sides, which the start
// of a longer label would match pixel for pixel.
func (m *Model) isLabel() bool {
	return !m.Partial && len(m.runs) == 1 && wordy(m.anchor) && m.anchor.In(m.rect.Inset(1)) && !m.masked &&
		min(m.anchor.Min.X, m.rect.Max.X-m.anchor.Max.X) < m.anchor.Dy() && len(m.page.Clusters(m.anchor, 1)) > 1
}

// wholeLabel refuses "Save" where it is the start of "Save as".
func (h *hearing) wholeLabel() {
	if !h.isLabel() || h.refusal != "" {
		return
	}
	page, seen := h.screen.page, h.found[0].seen
	for _, run := range page.Runs() {
		for _, more := range []image.Rectangle{
			{Min: run.Min, Max: image.Pt(seen.Min.X-1, run.Max.Y)}, {Min: image.Pt(seen.Max.X+1, run.Min.Y), Max: run.Max},
		} {
			// One cluster beside it is an icon, a colon or a caret.
			var letters []image.Rectangle
			if sight.Coincide(run, seen) && !more.Empty() {
				letters = slices.DeleteFunc(page.Clusters(more, 1), func(c image.Rectangle) bool { return 5*c.Dy() < 2*seen.Dy() })
			}
			if h.nextWord(h.Model.anchor, seen, run) || len(letters) > 1 || 2*marks.Around(letters).Dx() > 5*seen.Dy() {
				h.exact = false
				h.refuseAsOther(longerText + `; if that is meant, set "partial": true in the picture's sidecar`)
			}
		}
	}
}

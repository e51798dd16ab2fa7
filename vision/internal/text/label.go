package text

import (
	"image"
	"slices"
	"strings"

	"lookglass/internal/sight"
	"lookglass/vision/internal/marks"
	"lookglass/vision/internal/ocr"
)

// Label is a run of marks, read.
type Label struct {
	// Box is around the text, without icons.
	Box        image.Rectangle
	Text       string
	Confidence float64
	Words      []sight.Word
	// Symbols is what stands apart at either end and is no letter or digit for certain: icons,
	// which are left out of Text, and signs such as + or an arrow, which reading may get wrong.
	Symbols []image.Rectangle
}

// boxLike is what the model makes of check boxes, radio buttons and magnifying glasses.
const boxLike = "口□Oo0Q回区日曰〇○●◎"

// Label reads a run.
func (r *Reader) Label(page *marks.Page, run image.Rectangle) (l Label, err error) {
	clusters := page.Clusters(run, 1)
	if len(clusters) == 0 {
		return l, nil
	}
	// An icon stands at least so far from its text.
	apart := max(page.Px(2.5), marks.Around(clusters).Dy()/5)
	cut := func(front bool) (end image.Rectangle, rest []image.Rectangle) {
		return splitEnd(clusters, apart, front)
	}
	// Letters have gaps between them, and a short word can be as square as an icon.
	isIcon := func(end image.Rectangle, rest []image.Rectangle) bool {
		return len(clusters)-len(rest) == 1 && iconSized(end, rest)
	}
	for _, front := range []bool{true, false} {
		if end, rest := cut(front); isIcon(end, rest) && offTheLine(end, rest) {
			l.Symbols, clusters = append(l.Symbols, end), rest
		}
	}
	chars, err := r.chars(page, marks.Around(clusters))
	for _, front := range []bool{true, false} {
		end, rest := cut(front)
		if err != nil || rest == nil {
			break
		}
		own := slices.DeleteFunc(slices.Clone(chars), func(c ocr.Char) bool {
			return front && c.X > float64(end.Max.X+rest[0].Min.X)/2 || !front && c.X < float64(end.Min.X+rest[len(rest)-1].Max.X)/2
		})
		if end.Dx() > 2*marks.Around(clusters).Dy() || len(own) > 1 && confidence(own) >= Reliable {
			continue // a word
		}
		letter := len(own) == 1 && own[0].Confidence >= sure && !(iconSized(end, rest) && strings.ContainsRune(boxLike, own[0].Rune))
		if !letter || !isPlain(own[0].Rune) {
			l.Symbols = append(l.Symbols, end)
		}
		chinese := func(c ocr.Char) bool { return isHan(c.Rune) && !slices.Contains(own, c) }
		if isIcon(end, rest) && !(letter && (isPlain(own[0].Rune) || slices.ContainsFunc(chars, chinese))) {
			clusters = rest
			chars, err = r.chars(page, marks.Around(clusters))
		}
	}
	l.Box, l.Confidence = marks.Around(clusters), confidence(chars)
	l.Words = words(chars, clusters, max(l.Box.Dy(), page.Px(9)))
	l.Text = join(l.Words)
	return l, err
}

// splitEnd parts the clusters at the first or last gap of the given width. rest is nil if there is none.
func splitEnd(clusters []image.Rectangle, apart int, front bool) (end image.Rectangle, rest []image.Rectangle) {
	for n := 1; n < len(clusters); n++ {
		if i := len(clusters) - n; front && clusters[n].Min.X-clusters[n-1].Max.X >= apart {
			return marks.Around(clusters[:n]), clusters[n:]
		} else if !front && clusters[i].Min.X-clusters[i-1].Max.X >= apart {
			return marks.Around(clusters[i:]), clusters[:i]
		}
	}
	return end, nil
}

// iconSized reports whether end is about square, or as wide as a switch, and as tall as the text.
func iconSized(end image.Rectangle, rest []image.Rectangle) bool {
	text := marks.Around(rest)
	aspect := float64(end.Dx()) / float64(max(1, end.Dy()))
	return rest != nil && aspect >= 0.72 && (aspect <= 1.35 && 5*end.Dy() >= 4*text.Dy() || aspect <= 2.4 && end.Dy() > text.Dy()+2 && end.Min.Y < text.Min.Y)
}

// offTheLine reports whether end reaches both above the text and below the line that the text stands on.
func offTheLine(end image.Rectangle, rest []image.Rectangle) bool {
	feet := make([]int, len(rest))
	for i, c := range rest {
		feet[i] = c.Max.Y
	}
	slices.Sort(feet)
	text := marks.Around(rest)
	return end.Min.Y < text.Min.Y && end.Max.Y > feet[len(feet)/2] && end.Dy() > text.Dy() && 10*end.Dx() < 14*end.Dy()
}

// Joined returns several labels of one line as one.
func Joined(labels []Label) Label {
	all := Label{Confidence: 1}
	for _, l := range labels {
		if l.Text != "" {
			all.Box, all.Confidence, all.Words = all.Box.Union(l.Box), min(all.Confidence, l.Confidence), append(all.Words, l.Words...)
		}
		all.Symbols = append(all.Symbols, l.Symbols...)
	}
	if all.Text = join(all.Words); all.Text == "" {
		all.Confidence = 0
	}
	return all
}

// Continues reports whether the gap from l to a run beside it is only a space. Runs end at gaps
// wider than most spaces, but not than those of a fixed-width font.
func (l Label) Continues(beside image.Rectangle) bool {
	letters := []rune(l.Text)
	gap := max(beside.Min.X-l.Box.Max.X, l.Box.Min.X-beside.Max.X)
	return len(letters) > 0 && !slices.ContainsFunc(letters, isHan) && sight.SameRow(l.Box, beside) &&
		10*gap*len(letters) <= 14*l.Box.Dx() && gap <= l.Box.Dy()+1
}

// Within returns the label's words whose middle lies in r.
func (l Label) Within(r image.Rectangle) Label {
	part := Label{Confidence: l.Confidence}
	for _, w := range l.Words {
		if box := image.Rectangle(w.Box); sight.Centre(box).In(r) {
			part.Box, part.Words = part.Box.Union(box), append(part.Words, w)
		}
	}
	part.Text = join(part.Words)
	return part
}

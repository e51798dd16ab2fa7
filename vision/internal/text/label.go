package text

import (
	"image"
	"slices"
	"strings"

	"lookglass/internal/sight"
	"lookglass/vision/internal/marks"
	"lookglass/vision/internal/raster"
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

// Label reads a run.
func (r *Reader) Label(page *marks.Page, run image.Rectangle) (l Label, err error) {
	clusters := page.Clusters(run, 1)
	if len(clusters) == 0 {
		return l, nil
	}
	// A check box is known by its outline, which spares reading the label twice.
	for _, front := range []bool{true, false} {
		if e, ok := endOf(page, clusters, front); ok && e.isBox(page) {
			l.Symbols, clusters = append(l.Symbols, e.box), e.rest
		}
	}
	chars, err := r.chars(page, marks.Around(clusters))
	for _, front := range []bool{true, false} {
		e, ok := endOf(page, clusters, front)
		if !ok || err != nil {
			continue
		}
		symbol, icon := e.judge(chars)
		if symbol {
			l.Symbols = append(l.Symbols, e.box)
		}
		if icon {
			clusters = e.rest
			chars, err = r.chars(page, marks.Around(clusters))
		}
	}
	l.Box, l.Confidence = marks.Around(clusters), confidence(chars)
	l.Words = words(chars, clusters, max(l.Box.Dy(), page.Px(9)))
	l.Text = join(l.Words)
	return l, err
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
	letters := []rune(strings.ReplaceAll(l.Text, " ", "")) // a wide font is often read with spaces that are not there
	gap := max(beside.Min.X-l.Box.Max.X, l.Box.Min.X-beside.Max.X)
	checkBox := beside.Dy() > l.Box.Dy()+1 && 8*raster.Abs(beside.Dx()-beside.Dy()) <= beside.Dy()
	return len(letters) > 0 && !checkBox && !slices.ContainsFunc(letters, isHan) && sight.SameRow(l.Box, beside) &&
		10*gap*len(letters) <= 14*l.Box.Dx() && gap <= l.Box.Dy()+1
}

// Only returns the label with the words whose boxes keep accepts.
func (l Label) Only(keep func(image.Rectangle) bool) Label {
	part := Label{Symbols: l.Symbols}
	for _, w := range l.Words {
		if box := image.Rectangle(w.Box); keep(box) {
			if part.Words == nil || w.Confidence < part.Confidence {
				part.Confidence = w.Confidence
			}
			part.Box, part.Words = part.Box.Union(box), append(part.Words, w)
		}
	}
	part.Text = join(part.Words)
	return part
}

// Without returns the label without the words that lie mostly in one of the boxes.
func (l Label) Without(boxes []image.Rectangle) Label {
	return l.Only(func(word image.Rectangle) bool {
		return !slices.ContainsFunc(boxes, func(box image.Rectangle) bool { return 2*word.Intersect(box).Dx() > word.Dx() })
	})
}

package text

import (
	"image"
	"slices"
	"strings"

	"lookglass/vision/internal/marks"
	"lookglass/vision/internal/ocr"
)

// end is what stands apart at the start or the end of a run: an icon, a sign, or a short word.
// Taking a word for an icon would let "Line 10" pass for "Line 1", so doubt counts for the word.
type end struct {
	box   image.Rectangle
	rest  []image.Rectangle
	front bool
	// text is around the rest, and foot is the line that it stands on.
	text image.Rectangle
	foot int
}

// endOf parts the clusters at the widest gap within an icon's width of one end.
func endOf(page *marks.Page, clusters []image.Rectangle, front bool) (e end, ok bool) {
	height := marks.Around(clusters).Dy()
	widest := max(page.Px(2.5), height/5) - 1
	for n := 1; n < len(clusters); n++ {
		at, own, rest := n, clusters[:n], clusters[n:]
		if !front {
			at = len(clusters) - n
			own, rest = clusters[at:], clusters[:at]
		}
		if n > 1 && 2*marks.Around(own).Dx() > 3*height {
			break
		}
		if gap := clusters[at].Min.X - clusters[at-1].Max.X; gap > widest {
			e, ok, widest = end{box: marks.Around(own), rest: rest, front: front, text: marks.Around(rest)}, true, gap
		}
	}
	if ok {
		feet := make([]int, len(e.rest))
		for i, c := range e.rest {
			feet[i] = c.Max.Y
		}
		slices.Sort(feet)
		e.foot = feet[(len(feet)-1)/2]
	}
	return e, ok
}

func (e end) aspect() float64 { return float64(e.box.Dx()) / float64(e.box.Dy()) }

// offTheLine reports whether it reaches as high as the text and below its foot, as what is centred on a line does.
func (e end) offTheLine() bool {
	return e.box.Min.Y <= e.text.Min.Y && e.box.Max.Y > e.foot && e.box.Dy() >= e.foot-e.text.Min.Y+2
}

// isBox knows a check box, a radio button and a switch.
func (e end) isBox(page *marks.Page) bool {
	return e.aspect() >= 0.88 && e.aspect() <= 2.6 && e.box.Dy() >= 11 && e.offTheLine() && page.Closed(e.box)
}

// boxLike is what the model makes of check boxes, radio buttons and magnifying glasses.
const boxLike = "口□OoQ回区日曰〇○●◎"

// judge tells from what was read whether the end is a symbol, and whether it is an icon, which is no part of the text.
func (e end) judge(chars []ocr.Char) (symbol, icon bool) {
	var own []ocr.Char
	chinese := false
	for _, c := range chars {
		if e.front && c.X <= float64(e.box.Max.X+e.text.Min.X)/2 || !e.front && c.X >= float64(e.box.Min.X+e.text.Max.X)/2 {
			own = append(own, c)
		} else if isHan(c.Rune) {
			chinese = true
		}
	}
	plain := len(own) > 0 && !slices.ContainsFunc(own, func(c ocr.Char) bool { return !isPlain(c.Rune) })
	certain := confidence(own) >= sure
	large := e.aspect() >= 0.6 && e.aspect() <= 2.6 && 2*e.box.Dy() >= e.text.Dy()
	switch {
	case e.aspect() > 2.6 && len(own) > 1, len(own) > 1 && confidence(own) >= Reliable:
		return e.offTheLine() && e.box.Dy() > e.text.Dy() && e.aspect() < 1.3, false // a word, most likely
	case len(own) == 1 && e.front && strings.ContainsRune(boxLike, own[0].Rune) && e.aspect() >= 0.88 && e.box.Dy() > e.foot-e.text.Min.Y:
		return true, true
	case len(own) == 1 && isHan(own[0].Rune) && chinese && certain:
		return true, e.box.Dy() > e.text.Dy()+2
	case plain && !e.offTheLine():
		return !certain, false
	case len(own) == 1 && certain && strings.ContainsRune("+-<>*#%&$€£¥￥@=×/()[]?!", own[0].Rune):
		return true, large && e.offTheLine() && e.box.Dy() > e.text.Dy()
	}
	return true, large && (e.offTheLine() || len(own) == 0 || e.front && !plain)
}

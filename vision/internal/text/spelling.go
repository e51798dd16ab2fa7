package text

import (
	"image"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"lookglass/internal/sight"
	"lookglass/vision/internal/ocr"
)

func isHan(r rune) bool { return unicode.Is(unicode.Han, r) }

func isPlain(r rune) bool { return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) }

// tidy settles what pixels cannot: the width of signs, and how many dots an ellipsis has.
func tidy(chars []ocr.Char) []ocr.Char {
	chinese := slices.ContainsFunc(chars, func(c ocr.Char) bool { return isHan(c.Rune) })
	for i, c := range chars {
		if narrow := width.LookupRune(c.Rune).Narrow(); narrow != 0 && narrow < unicode.MaxASCII && (!chinese || strings.ContainsRune("()", narrow)) {
			chars[i].Rune = narrow
		}
	}
	dots := len(chars)
	for dots > 0 && strings.ContainsRune(".…·。", chars[dots-1].Rune) {
		dots--
	}
	if len(chars)-dots >= 2 || dots < len(chars) && chars[dots].Rune == '…' {
		dot := ocr.Char{Rune: '.', X: chars[dots].X, Confidence: 1}
		chars = append(chars[:dots], dot, dot, dot)
	}
	return chars
}

// spell tells I from l, which most screen fonts draw alike, by the rest of the word.
func spell(word []rune) string {
	for i, r := range word {
		if r != 'l' && r != 'I' {
			continue
		}
		from, to := i, i+1
		for from > 0 && unicode.IsLetter(word[from-1]) {
			from--
		}
		for to < len(word) && unicode.IsLetter(word[to]) {
			to++
		}
		others := strings.NewReplacer("l", "", "I", "").Replace(string(word[from:to]))
		switch {
		case r == 'l' && len(others) >= 2 && others == strings.ToUpper(others) && !isHan(word[from]),
			r == 'l' && i == from && i+1 < to && strings.ContainsRune("cdfgmnprstDP", word[i+1]):
			word[i] = 'I'
		case r == 'I' && i > from && unicode.IsLower(word[i-1]) && (i+1 == to || strings.ContainsRune("aeiouylI", word[i+1])),
			r == 'I' && i == from+1 && i+1 < to && unicode.IsLower(word[i+1]):
			word[i] = 'l'
		}
	}
	return string(word)
}

// words splits a line's characters at its spaces. The model leaves out many spaces and invents a
// few, so the gaps between the clusters of ink decide with it.
func words(chars []ocr.Char, clusters []image.Rectangle, height int) (list []sight.Word) {
	var word []rune
	least := 1.0
	first := 0 // the word's first cluster
	end := func(next int) {
		box := image.Rectangle{}
		for _, c := range clusters[first:next] {
			box = box.Union(c)
		}
		list = append(list, sight.Word{Text: spell(word), Box: sight.Box(box), Confidence: math.Round(least*1000) / 1000})
		word, first, least = nil, next, 1
	}
	for i, c := range chars {
		if i > 0 {
			if next, gap := widestGap(clusters[first:], chars[i-1].X, c.X); next > 0 && isSpace(chars[i-1], c, float64(gap)/float64(height)) {
				end(first + next)
			}
		}
		word, least = append(word, c.Rune), min(least, c.Confidence)
	}
	if word != nil {
		end(len(clusters))
	}
	return list
}

// widestGap returns the widest gap whose middle lies between from and to, and the cluster after it.
func widestGap(clusters []image.Rectangle, from, to float64) (next, gap int) {
	for i := 1; i < len(clusters); i++ {
		left, right := clusters[i-1].Max.X, clusters[i].Min.X
		if middle := float64(left+right) / 2; middle > from && middle <= to && right-left > gap {
			next, gap = i, right-left
		}
	}
	return next, gap
}

// isSpace judges a gap, given as a share of the line's height.
func isSpace(before, c ocr.Char, gap float64) bool {
	const narrow = `1ilIj.,:;'|!()[]-/` // these leave wide gaps by themselves, most of all in fixed-width fonts
	wideSign := func(r rune) bool { return r > unicode.MaxLatin1 && unicode.IsPunct(r) }
	switch {
	case wideSign(before.Rune) || wideSign(c.Rune):
		return false
	case isHan(before.Rune) && isHan(c.Rune):
		return gap >= 0.45
	case c.Space >= 0.5:
		return gap >= 0.15
	case strings.ContainsRune(narrow, before.Rune) || strings.ContainsRune(narrow, c.Rune):
		return gap >= 0.75 || gap >= 0.28 && c.Space >= 0.02 && !(unicode.IsDigit(before.Rune) && unicode.IsDigit(c.Rune))
	default:
		return gap >= 0.32 || gap >= 0.22 && c.Space >= 0.02
	}
}

func join(words []sight.Word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.Text
	}
	return strings.Join(texts, " ")
}

package sight

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Query is a text to look for.
type Query struct {
	// Name tells queries apart, and shows in messages.
	Name string
	// Test is given each label as it was read.
	Test func(label string) bool
	// Wanted is the whole label if Whole is set, or else a part of it, or "" if that is not known.
	Wanted string
	Whole  bool
}

// Label returns the query for a whole label.
func Label(text string) Query {
	folded := FoldLabel(text)
	return Query{Name: `"` + text + `"`, Wanted: text, Whole: true, Test: func(label string) bool { return FoldLabel(label) == folded }}
}

var lookAlikes = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "–", "-", "—", "-", "−", "-", "。", ".", "·", ".")

// Fold removes what sight cannot tell for certain: letter case, spaces, and the width of signs.
func Fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, lookAlikes.Replace(norm.NFKC.String(text)))
}

// Chinese programs show the access key after the label, as in 文件(F). An ellipsis is read as any number of dots.
var trimmings = regexp.MustCompile(`^(.*?\p{Han}\pP?)\(.\)[.:]*$|^(.*?[^.:])[.:]+$`)

// FoldLabel is Fold without a trailing ellipsis, colon or access key.
func FoldLabel(text string) string { return trimmings.ReplaceAllString(Fold(text), "$1$2") }

// SameText compares two readings. The letter of an access key is left out: its underline makes it the likeliest to be misread.
func SameText(a, b string) bool {
	return accessKey.ReplaceAllString(Fold(a), "$1()") == accessKey.ReplaceAllString(Fold(b), "$1()")
}

var accessKey = regexp.MustCompile(`(\p{Han})\([a-z]\)`)

package secret

import (
	"encoding/base64"
	"encoding/hex"
	"html"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// shortestForm keeps a fragment of an encoding from masking innocent text.
const shortestForm = 6

// forms lists a value and its encodings, apart from those that only escape some characters.
func forms(value string) []string {
	inHex := hex.EncodeToString([]byte(value))
	derived := []string{inHex, strings.ToUpper(inHex)}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		derived = append(derived, encoding.EncodeToString([]byte(value)))
		// Inside longer base64 a value falls at one of three alignments. Keep the characters that
		// depend on the value alone.
		for lead := range 3 {
			whole := encoding.EncodeToString(append(make([]byte, lead), value...))
			if from, to := (lead*8+5)/6, (lead+len(value))*8/6; from < to {
				derived = append(derived, whole[from:to])
			}
		}
	}
	plain := []string{value, strings.TrimSpace(value), strings.ReplaceAll(value, "\r\n", "\n"), strings.Join(strings.Fields(value), " ")}
	return append(plain, slices.DeleteFunc(derived, func(s string) bool { return len(s) < shortestForm })...)
}

// reading is a text with some layers of escapes undone. No two programs escape the same
// characters, so texts are decoded, where values could never be encoded in every way.
type reading struct {
	text string
	// from has, for each byte and for the end, its place in the first text. It is nil for that itself.
	from []int
}

func (r reading) origin(i int) int {
	if r.from == nil {
		return i
	}
	return r.from[i]
}

// escape matches one escape of a URL, of HTML, or of JSON and the languages like it.
var escape = regexp.MustCompile(`^(?:%[[:xdigit:]]{2}|&#?\w{1,8};|\\u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}|\\u[[:xdigit:]]{4}|\\U[[:xdigit:]]{8}|\\x[[:xdigit:]]{2}|\\[[:punct:]abfnrtv])`)

// readings yields a text, and then each further layer undone. A plus reads as a space, as in a form.
func readings(text string) iter.Seq[reading] {
	const deepest = 3 // JSON in a URL in a URL
	return func(yield func(reading) bool) {
		r := reading{text: text}
		for depth := 0; yield(reading{strings.ReplaceAll(r.text, "+", " "), r.from}) && depth < deepest && strings.ContainsAny(r.text, `%&\`); depth++ {
			next := r.undone()
			if next.text == r.text {
				return
			}
			r = next
		}
	}
}

func (r reading) undone() reading {
	out, from := make([]byte, 0, len(r.text)), make([]int, 0, len(r.text)+1)
	for i := 0; i < len(r.text); {
		source, plain := r.text[i:i+1], r.text[i:i+1]
		if strings.ContainsAny(source, `%&\`) {
			if match := escape.FindString(r.text[i:min(i+12, len(r.text))]); match != "" {
				source, plain = match, unescape(match)
			}
		}
		for range len(plain) {
			from = append(from, r.origin(i))
		}
		out, i = append(out, plain...), i+len(source)
	}
	return reading{string(out), append(from, r.origin(len(r.text)))}
}

func unescape(sequence string) string {
	number := func(digits string) rune {
		n, _ := strconv.ParseUint(digits, 16, 31)
		return rune(n)
	}
	switch {
	case sequence[0] == '%':
		return string([]byte{byte(number(sequence[1:]))})
	case sequence[0] == '&':
		return html.UnescapeString(sequence)
	case len(sequence) == 12:
		return string(utf16.DecodeRune(number(sequence[2:6]), number(sequence[8:])))
	}
	if plain, err := strconv.Unquote(`"` + sequence + `"`); err == nil {
		return plain
	}
	return sequence[1:]
}

package report

import (
	"bytes"
	"encoding/json"
	"io"
	"regexp"
	"strings"
	"unicode"
)

// Any output may end up in a terminal, or in the log of a CI server, which looks there for commands.

// visible replaces what would steer a terminal, or turn the text after it around.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// command matches the start of one of GitHub's, Azure's or TeamCity's.
var command = regexp.MustCompile(`(?m)(^\s*:)(:)|(##)((?:vso|teamcity)?\[)`)

// Inert returns a text that is only shown, wherever it is printed.
func Inert(text string) string { return command.ReplaceAllString(visible(text), "$1$3 $2$4") }

// WriteJSON writes a value on one line, or indented. It spells two hashes otherwise, which a reader of JSON does not notice.
func WriteJSON(to io.Writer, value any, indent string) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", indent)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	if err == nil {
		_, err = to.Write(bytes.ReplaceAll(out.Bytes(), []byte("##"), []byte(`#\u0023`)))
	}
	return err
}

// Package textfile reads text and tables as Windows editors and Excel save them.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

// Error is a fault in a file, at Line if that is known.
type Error struct {
	Line          int
	Message, Hint string
}

func (e *Error) Error() string {
	text := e.Message
	if e.Line > 0 {
		text = fmt.Sprintf("line %d: %s", e.Line, text)
	}
	if e.Hint != "" {
		text += "; " + e.Hint
	}
	return text
}

// ReadBytes reads a regular file of at most limit bytes. Its errors do not repeat the path.
func ReadBytes(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, withoutPath(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > limit:
		return nil, fmt.Errorf("it has %d bytes; the limit is %d MiB", info.Size(), limit>>20)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer f.Close()
	var data bytes.Buffer
	data.Grow(int(info.Size()) + bytes.MinRead)
	_, err = data.ReadFrom(io.LimitReader(f, limit))
	return data.Bytes(), withoutPath(err)
}

func withoutPath(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fs.ErrNotExist
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// Read returns a file's text, as Decode does.
func Read(path string, limit int64) (string, error) {
	data, err := ReadBytes(path, limit)
	if err != nil {
		return "", err
	}
	return Decode(data)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Lines gives text "\n" as its only line end.
func Lines(text string) string { return lineEnds.Replace(text) }

// Decode reads UTF-8 or UTF-16, with or without a byte order mark, and ends lines with "\n".
// Other encodings cannot be told apart for certain, so they are named and refused.
func Decode(data []byte) (string, error) {
	if order, ok := utf16Order(data); ok {
		decoded, err := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data)
		if err != nil || len(data)%2 != 0 {
			return "", &Error{Message: "it is UTF-16, but cut short or damaged", Hint: "save it again as UTF-8"}
		}
		data = decoded
	}
	text := Lines(strings.TrimPrefix(string(data), "\ufeff"))
	if strings.ContainsRune(text, 0) {
		return "", &Error{Message: "it is not a text file in UTF-8 or UTF-16", Hint: `save it as UTF-8; in Excel, as "CSV UTF-8"`}
	}
	if !utf8.ValidString(text) {
		return "", legacyError(text)
	}
	return strings.TrimSuffix(text, "\x1a"), nil // the end-of-file mark that "copy" appends
}

func utf16Order(data []byte) (unicode.Endianness, bool) {
	switch {
	case len(data) < 2:
		return unicode.LittleEndian, false
	case data[0] == 0xff && data[1] == 0xfe:
		return unicode.LittleEndian, true
	case data[0] == 0xfe && data[1] == 0xff:
		return unicode.BigEndian, true
	}
	// Without a mark, the zero halves of ASCII letters give it away.
	var zeros [2]int
	head := data[:min(len(data), 512)]
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	most, fewest := max(zeros[0], zeros[1]), min(zeros[0], zeros[1])
	if zeros[0] > zeros[1] {
		return unicode.BigEndian, most*8 > len(head) && fewest*8 < most
	}
	return unicode.LittleEndian, most*8 > len(head) && fewest*8 < most
}

func legacyError(text string) error {
	lines := strings.Split(text, "\n")
	bad := 0
	for utf8.ValidString(lines[bad]) {
		bad++
	}
	likely := "a legacy encoding such as GBK or Windows-1252"
	if decodes(simplifiedchinese.GBK, text) && mostlyPairs(text) {
		likely = "GBK (ANSI on Chinese Windows)"
	} else if decodes(charmap.Windows1252, text) {
		likely = "Windows-1252 (ANSI) or another legacy encoding"
	}
	return &Error{
		Line:    bad + 1,
		Message: "the file is not UTF-8; it looks like " + likely,
		Hint:    `save it as UTF-8; in Excel, as "CSV UTF-8"`,
	}
}

func decodes(e encoding.Encoding, text string) bool {
	decoded, err := e.NewDecoder().String(text)
	return err == nil && !strings.ContainsRune(decoded, utf8.RuneError)
}

// mostlyPairs tells Chinese, whose high bytes come in pairs, from the lone accents of Western text.
func mostlyPairs(text string) bool {
	high, paired := 0, 0
	for i := 0; i < len(text); i++ {
		if text[i] >= 0x80 {
			high++
			if i++; i < len(text) && text[i] >= 0x80 {
				paired++
			}
		}
	}
	return paired*2 > high
}

package shape

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"

	"go.yaml.in/yaml/v3"
)

// brokenTag marks a value that was taken out so that parsing could go on past it.
const brokenTag = "!lookglass-broken"

// recoveryBudget bounds the bytes parsed again in the search for further syntax errors.
const recoveryBudget = 8 << 20

// Parse reads one YAML or JSON document. After a syntax error it sets that line aside and goes on,
// so that one pass shows all of a file's mistakes. It returns nil if nothing could be made out.
func (d *Decoder) Parse(text string) *Node {
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		text = joinSurrogates(text)
	}
	text = pastedSpace.ReplaceAllString(text, "$1 ")
	lines := strings.SplitAfter(text, "\n")
	for spent, last := 0, -1; ; {
		docs, err := parseAll(strings.Join(lines, ""))
		if err == nil {
			return d.single(docs)
		}
		if strings.Contains(err.Error(), "exceeded max depth") {
			d.Report(1, fmt.Sprintf("nesting is deeper than %d levels, which is the limit", MaxDepth), "")
			return nil
		}
		// The library names the line where the enclosing block began. The line at fault is the
		// first that, with those before it, gives the same error.
		at := sort.Search(len(lines)-1, func(i int) bool {
			head := strings.Join(lines[:i+1], "")
			spent += len(head)
			_, headErr := parseAll(head)
			return headErr != nil && headErr.Error() == err.Error()
		})
		if at <= last {
			return nil
		}
		message := syntaxPrefix.ReplaceAllString(err.Error(), "")
		d.Report(at+1, "not valid YAML: "+message, syntaxHint(lines[at], message))
		key := keyPart.FindString(lines[at])
		if key == "" || spent > recoveryBudget || strings.HasPrefix(strings.TrimSpace(text), "{") {
			return nil
		}
		lines[at], last = key+brokenTag+" x\n", at
	}
}

var (
	syntaxPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)
	keyPart      = regexp.MustCompile(`^ *(- +)*[\w.-]+: +`)
	// Text from a web page or a word processor has a non-breaking space after a key.
	pastedSpace   = regexp.MustCompile(`(?m)^( *(?:- +)*[\w.-]+:)\x{a0}`)
	surrogatePair = regexp.MustCompile(`\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)
)

// joinSurrogates rewrites JSON's escape for an emoji, which YAML lacks.
func joinSurrogates(text string) string {
	return surrogatePair.ReplaceAllStringFunc(text, func(s string) string {
		if len(s) == 2 {
			return s
		}
		high, _ := strconv.ParseInt(s[2:6], 16, 32)
		low, _ := strconv.ParseInt(s[8:], 16, 32)
		return string(utf16.DecodeRune(rune(high), rune(low)))
	})
}

func parseAll(text string) ([]*yaml.Node, error) {
	var docs []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, err
		}
		if root := doc.Content[0]; root.Kind != yaml.ScalarNode || root.Value != "" {
			docs = append(docs, root)
		}
	}
}

func (d *Decoder) single(docs []*yaml.Node) *Node {
	if len(docs) == 0 {
		return &Node{Kind: Mapping, Line: 1}
	}
	if len(docs) > 1 {
		d.Report(docs[1].Line, "a second YAML document starts here", "keep one in a file")
	}
	b := builder{d: d}
	if n := b.build(docs[0], 1, false); !b.overLimit {
		return n
	}
	return nil
}

func syntaxHint(line, message string) string {
	value := strings.TrimSpace(strings.TrimPrefix(line, keyPart.FindString(line)))
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t\u00a0\u3000"))]
	switch {
	case strings.HasPrefix(line, "```"):
		return "remove the Markdown fence around the text"
	case strings.HasPrefix(strings.TrimSpace(line), "//"):
		return "JSON has no comments, and those of YAML start with #"
	case strings.Contains(indent, "\t") || strings.Contains(message, "tab character"):
		return "indent with spaces, not tabs"
	case strings.Trim(indent, " ") != "":
		return "indent with plain spaces; this line has a non-breaking or full-width one"
	case strings.Contains(message, "escape") || strings.Contains(message, "hexdecimal"):
		return `quote this with single quotes, as in 'C:\folder': in double quotes a backslash is an escape`
	case strings.Contains(strings.ReplaceAll(value, `"{{`, ""), "{{") && strings.Count(value, `"`) < 2:
		return `quote this value: text with a {{variable}} needs quotes`
	case strings.Count(value, "{") != strings.Count(value, "}") || strings.Count(value, "[") != strings.Count(value, "]"):
		return "close each brace and bracket, or quote this value if one is part of the text"
	case strings.Contains(message, "end of stream"):
		return "close the quotation mark"
	case strings.HasPrefix(value, "{") || strings.HasPrefix(value, "["):
		return "quote this value: inside braces, text with a comma, bracket, colon or question mark needs quotes"
	case strings.Contains(line, "："):
		return "the colon after a key must be the plain one, with a space after it"
	case strings.Contains(value, ": ") || strings.HasSuffix(value, ":") || strings.IndexAny(value, "*&@`%|>\"'") == 0:
		return "quote this value: it holds a character that means something to YAML"
	default:
		return "check this line's indentation, and that a colon and a space follow each key"
	}
}

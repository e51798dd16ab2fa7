// Package script writes a case as a person would: a step on each line, and quotes only where they are needed.
package script

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"lookglass/internal/flow"
)

// Value is what stands after a key.
type Value interface{ String() string }

// The kinds of Value.
type (
	// Text is data: braces in it stay braces.
	Text string
	// Template is text in which {{name}} is a variable.
	Template string
	// Number is a whole number.
	Number int
	// List is values in brackets.
	List []Value
	// Map is keys with values, in order.
	Map []Pair
)

// Pair is one entry of a Map.
type Pair struct {
	Key   string
	Value Value
}

// Of returns a Map with one entry.
func Of(key string, value Value) Map { return Map{{key, value}} }

// With returns a copy with one more entry.
func (m Map) With(key string, value Value) Map { return append(slices.Clone(m), Pair{key, value}) }

// Get returns the value of a key, or nil.
func (m Map) Get(key string) Value {
	if i := slices.IndexFunc(m, func(p Pair) bool { return p.Key == key }); i >= 0 {
		return m[i].Value
	}
	return nil
}

// Escape keeps a text's braces from being read as a variable.
func Escape(text string) string { return strings.ReplaceAll(text, "{{", "{{{{") }

var plain = regexp.MustCompile(`^[\pL\pN./_$(][^\x00-\x1f\x7f-\x{a0}\x{2028}\x{2029}\x{feff},\[\]{}#"?\\]*$`)

func (t Text) String() string { return Template(Escape(string(t))).String() }

func (t Template) String() string {
	switch s := string(t); {
	case plain.MatchString(s) && !strings.Contains(s, ": ") && !strings.HasSuffix(s, ":") && !strings.HasSuffix(s, " "):
		return s
	case strings.ContainsAny(s, `\"`) && !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) }):
		return "'" + strings.ReplaceAll(s, "'", "''") + "'"
	default:
		return unprintable.ReplaceAllStringFunc(flow.QuoteJSON(s), func(c string) string { return fmt.Sprintf(`\u%04x`, []rune(c)[0]) })
	}
}

// unprintable is what JSON lets stand in a string, and YAML does not.
var unprintable = regexp.MustCompile(`[\x7f-\x{9f}\x{feff}\x{fffe}\x{ffff}]`)

func (n Number) String() string { return fmt.Sprint(int(n)) }

func (l List) String() string {
	parts := make([]string, len(l))
	for i, item := range l {
		parts[i] = item.String()
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func (m Map) String() string {
	parts := make([]string, len(m))
	for i, p := range m {
		parts[i] = Template(p.Key).String() + ": " + p.Value.String()
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// Step is one action. Without an Action it is only its Comment.
type Step struct {
	Action  string
	Value   Value
	Options Map
	Comment string
	// Blocks is the lists of steps in a repeat or an if, which follow the keys of its Value.
	Blocks []Block
}

// Block is a list of steps under a key.
type Block struct {
	Key   string
	Steps []Step
}

// Expect returns a step with one check.
func Expect(key string, value Value) Step { return Step{Action: "expect", Value: Of(key, value)} }

// Todo returns a step that keeps the case from running until a person has replaced it.
func Todo(format string, args ...any) Step {
	return Step{Action: "todo", Value: Template(fmt.Sprintf(format, args...))}
}

// Case is a case to write.
type Case struct {
	Comment string
	// Head is the keys before the steps.
	Head  Map
	Steps []Step
}

func (c Case) String() string {
	var out strings.Builder
	comment(&out, "", c.Comment)
	for _, p := range c.Head {
		fmt.Fprintf(&out, "%s: %s\n", p.Key, p.Value)
	}
	writeBlock(&out, "", Block{"steps", c.Steps})
	return out.String()
}

func comment(out *strings.Builder, indent, text string) {
	if text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' }), " "); text != "" {
		fmt.Fprintf(out, "%s# %s\n", indent, text)
	}
}

func writeBlock(out *strings.Builder, indent string, b Block) {
	fmt.Fprintf(out, "%s%s:\n", indent, b.Key)
	indent += "  "
	for _, s := range b.Steps {
		switch comment(out, indent, s.Comment); {
		case s.Action == "":
		case s.Blocks != nil:
			fmt.Fprintf(out, "%s- %s:\n", indent, s.Action)
			for _, p := range s.Value.(Map) {
				fmt.Fprintf(out, "%s    %s: %s\n", indent, p.Key, p.Value)
			}
			for _, inner := range s.Blocks {
				writeBlock(out, indent+"    ", inner)
			}
		case s.Value == nil:
			fmt.Fprintf(out, "%s- %s\n", indent, s.Action)
		default:
			fmt.Fprintf(out, "%s- %s: %s\n", indent, s.Action, s.Value)
		}
		for _, p := range s.Options {
			fmt.Fprintf(out, "%s  %s: %s\n", indent, p.Key, p.Value)
		}
	}
}

// Target reads a target back, as a run will.
func Target(m Map) (*flow.Target, error) {
	c, problems := flow.Parse("", Case{Head: Of("name", Text("a")), Steps: []Step{{Action: "click", Value: m}}}.String())
	if problems.Fatal() {
		return nil, problems
	}
	noSecrets := flow.Inputs{Secret: func(string) (string, error) { return "", errors.New("a target holds a secret") }}
	step, problems := flow.NewScope(c, noSecrets, nil).Bind(c.Steps[0])
	if problems.Fatal() {
		return nil, problems
	}
	return &step.Action.(*flow.Click).Target, nil
}

// variable matches one, or the escape of a brace.
var variable = regexp.MustCompile(`\{\{\{\{|\{\{[\w.]+\}\}`)

// Replace returns a value with text replaced by a template, other than in variables and selectors.
func Replace(v Value, text, template string) Value {
	switch v := v.(type) {
	case Text:
		if strings.Contains(string(v), text) {
			return Template(strings.ReplaceAll(Escape(string(v)), Escape(text), template))
		}
	case Template:
		var out strings.Builder
		from := 0
		for _, at := range variable.FindAllStringIndex(string(v), -1) {
			if !strings.HasSuffix(string(v[:at[1]]), "{") {
				out.WriteString(strings.ReplaceAll(string(v[from:at[0]]), Escape(text), template) + string(v[at[0]:at[1]]))
				from = at[1]
			}
		}
		return Template(out.String() + strings.ReplaceAll(string(v[from:]), Escape(text), template))
	case List:
		items := slices.Clone(v)
		for i := range items {
			items[i] = Replace(items[i], text, template)
		}
		return items
	case Map:
		pairs := slices.Clone(v)
		for i := range pairs {
			if !slices.Contains([]string{"css", "xpath", "role", "test_id", "image"}, pairs[i].Key) {
				pairs[i].Value = Replace(pairs[i].Value, text, template)
			}
		}
		return pairs
	}
	return v
}

var signs = map[string]string{
	"+": "plus", "-": "minus", "−": "minus", "*": "times", "×": "times", "/": "divide", "÷": "divide", "=": "equals", ".": "point", "%": "percent",
}

// Slug makes a short file name of a label, or returns "".
func Slug(label string) string {
	const longest = 40
	if name, ok := signs[strings.TrimSpace(label)]; ok {
		return name
	}
	words := strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(label, "+", " plus ")), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	slug := []rune(strings.Join(words, "-"))
	name := strings.TrimSuffix(string(slug[:min(len(slug), longest)]), "-")
	if device.MatchString(name) {
		return name + "_"
	}
	return name
}

// device matches the names that Windows allows no file.
var device = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)$`)

// Title makes a case's name of its file's.
func Title(file string) string {
	name := []rune(strings.Join(strings.FieldsFunc(file, func(r rune) bool { return r == '-' || r == '_' }), " "))
	if len(name) == 0 {
		return "Recorded case"
	}
	return string(unicode.ToUpper(name[0])) + string(name[1:])
}

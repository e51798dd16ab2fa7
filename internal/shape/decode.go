package shape

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"lookglass/internal/suggest"
)

// Decoder reads one file and gathers its problems.
type Decoder struct {
	File     string
	Problems Problems
}

// Custom is a type that reads and describes itself. name is the key that its value stands under.
type Custom interface {
	DecodeNode(d *Decoder, n *Node, name string)
	Schema(g *Generator) *Schema
}

// Validator is a struct with rules that span its fields. It is asked only if those were sound.
type Validator interface {
	Validate(d *Decoder, n *Node, name string)
}

// Exemplar is a struct that shows how it is written, for someone who gave a bare value instead.
type Exemplar interface {
	Example(given string) string
}

// Report records a mistake.
func (d *Decoder) Report(line int, message, hint string) {
	d.Problems = append(d.Problems, Problem{Pos: Pos{d.File, line}, Message: message, Hint: hint})
}

// Warn records something that is allowed but likely unmeant.
func (d *Decoder) Warn(line int, message, hint string) {
	d.Problems = append(d.Problems, Problem{Pos: Pos{d.File, line}, Message: message, Hint: hint, Warning: true})
}

// Versioned reports whether a document's version is one that this program reads.
func (d *Decoder) Versioned(n *Node, format string, newest int) bool {
	given := n.Get("version")
	if given == nil {
		return true
	}
	if version, err := strconv.Atoi(given.Text); err == nil && version > newest {
		d.Report(given.Line, fmt.Sprintf("this is version %d of the %s format, and this Lookglass reads up to version %d",
			version, format, newest), "update Lookglass")
		return false
	}
	return true
}

// Decode fills what into points at, as far as n is sound.
func (d *Decoder) Decode(n *Node, into any, name string) {
	d.value(n, reflect.ValueOf(into).Elem(), Field{Name: name})
}

var durationType = reflect.TypeFor[time.Duration]()

func (d *Decoder) value(n *Node, v reflect.Value, f Field) {
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	if n.Kind == Broken {
		return
	}
	if custom, ok := v.Addr().Interface().(Custom); ok {
		custom.DecodeNode(d, n, f.Name)
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		d.structure(n, v, f.Name)
	case reflect.Slice:
		if d.Want(n, List, f.Name, "a list") {
			v.Set(reflect.MakeSlice(v.Type(), len(n.Items), len(n.Items)))
			for i, item := range n.Items {
				d.value(item, v.Index(i), f)
			}
		}
	case reflect.Map:
		if d.Want(n, Mapping, f.Name, "names with values, as in {name: value}") {
			v.Set(reflect.MakeMap(v.Type()))
			for _, p := range n.Pairs {
				item := reflect.New(v.Type().Elem()).Elem()
				d.value(p.Value, item, Field{Name: p.Key})
				v.SetMapIndex(reflect.ValueOf(p.Key), item)
			}
		}
	default:
		if text, ok := d.Text(n, f.Name); ok {
			if err := setScalar(v, text, f); err != nil {
				d.Report(n.Line, fmt.Sprintf("%s: %v", f.Name, err), "")
			}
		}
	}
}

func setScalar(v reflect.Value, text string, f Field) error {
	word := strings.ToLower(strings.TrimSpace(text))
	switch {
	case v.Type() == durationType:
		duration, err := ParseDuration(text)
		v.SetInt(int64(duration))
		return err
	case v.Kind() == reflect.Bool:
		i := slices.Index([]string{"true", "yes", "on", "false", "no", "off"}, word)
		if i < 0 {
			return fmt.Errorf("%q is neither true nor false", text)
		}
		v.SetBool(i < 3)
	case v.Kind() == reflect.Int:
		number, err := ParseInt(strings.TrimSuffix(word, f.Unit), f.Min, f.Max)
		v.SetInt(int64(number))
		return err
	case f.Enum != nil:
		if !slices.Contains(f.Enum, word) {
			return fmt.Errorf("%q is not allowed here; %s", text, suggest.Hint(word, f.Enum))
		}
		v.SetString(word)
	default:
		v.SetString(text)
	}
	return nil
}

// ParseInt reads a whole number from least to most.
func ParseInt(text string, least, most int) (int, error) {
	number, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || number < least || number > most {
		return 0, fmt.Errorf("%q is not a whole number from %d to %d", text, least, most)
	}
	return number, nil
}

// ParseDuration reads a length of time above zero, such as 300ms or 1h.
func ParseDuration(text string) (time.Duration, error) {
	plain := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if days, err := strconv.Atoi(strings.TrimSuffix(plain, "d")); err == nil && strings.HasSuffix(plain, "d") && days < 100_000 {
		plain = fmt.Sprint(24*days, "h")
	}
	duration, err := time.ParseDuration(plain)
	if err != nil || duration <= 0 {
		return 0, fmt.Errorf("%q is not a length of time; give a number above zero with its unit, as in 300ms, 5s, 6m, 1h or 30d", text)
	}
	return duration, nil
}

// Want reports whether n is of the given kind, and says what was wanted if not.
func (d *Decoder) Want(n *Node, kind Kind, name, wanted string) bool {
	switch {
	case n.Kind == kind:
		return true
	case n.Kind == Broken:
	case n.Kind == Empty && hashTrap.MatchString(n.comment):
		d.Report(n.Line, fmt.Sprintf("%s has no value, because YAML reads %s as a comment", name, n.comment), "quote this value")
	case n.Kind == Empty && kind == Scalar:
		d.Report(n.Line, name+" has no value", `give one, or "" for none; if a comma came before it inside braces, quote this value`)
	case n.Kind == Empty:
		d.Report(n.Line, name+" has no value", "give "+wanted)
	case kind == Scalar && n.style&yaml.FlowStyle != 0:
		d.Report(n.Line, fmt.Sprintf("%s takes %s, not %s", name, wanted, n), "quote this value if it is meant as text")
	default:
		d.Report(n.Line, fmt.Sprintf("%s takes %s", name, wanted), "")
	}
	return false
}

var (
	hashTrap = regexp.MustCompile(`^#[^\s#]`)
	// What "C:\temp" becomes in double quotes.
	driveTrap = regexp.MustCompile(`^[A-Za-z]:[\x00-\x1f\x{85}\x{a0}\x{2028}\x{2029}]`)
)

// Text returns a scalar's text, unless YAML has plainly read it otherwise than it was meant.
func (d *Decoder) Text(n *Node, name string) (string, bool) {
	switch {
	case !d.Want(n, Scalar, name, "a single value"):
		return "", false
	case n.style == 0 && hashTrap.MatchString(n.comment):
		d.Report(n.Line, fmt.Sprintf("%s: YAML reads %s as a comment", name, n.comment),
			"quote this value, or put a space after # if it is a comment")
		return "", false
	case n.style == yaml.DoubleQuotedStyle && driveTrap.MatchString(n.Text):
		d.Report(n.Line, name+": in double quotes a backslash is an escape", `quote this with single quotes, as in 'C:\folder'`)
		return "", false
	}
	return n.Text, true
}

func (d *Decoder) structure(n *Node, v reflect.Value, name string) {
	fields := Fields(v.Type())
	before := len(d.Problems)
	short := slices.IndexFunc(fields, func(f Field) bool { return f.Short })
	exemplar, hasExample := v.Addr().Interface().(Exemplar)
	switch {
	case n.Kind != Mapping && short >= 0:
		f := fields[short]
		f.Name = name
		d.value(n, v.FieldByIndex(f.index), f)
	case n.Kind == Empty && len(fields) == 0:
	case n.Kind == Scalar && hasExample:
		d.Report(n.Line, fmt.Sprintf("%s cannot take a bare value", name), "write "+exemplar.Example(n.String()))
	case len(fields) == 0:
		d.Report(n.Line, name+" takes no value", "")
	case d.Want(n, Mapping, name, "keys with values: "+strings.Join(Names(fields), ", ")):
		d.pairs(n, v, fields, name)
	}
	if validator, ok := v.Addr().Interface().(Validator); ok && !d.Problems[before:].Fatal() && !n.HoldsBroken() {
		validator.Validate(d, n, name)
	}
}

func (d *Decoder) pairs(n *Node, v reflect.Value, fields []Field, name string) {
	given := map[string]bool{}
	for _, p := range n.Pairs {
		i := slices.IndexFunc(fields, func(f Field) bool { return strings.EqualFold(f.Name, p.Key) })
		switch {
		case i < 0:
			d.Unknown(n, p, "key", name, Names(fields))
			given[suggest.Nearest(p.Key, Names(fields))] = true // do not also call it missing
		case given[fields[i].Name] && !v.FieldByIndex(fields[i].index).IsZero():
			d.Report(p.Line, fmt.Sprintf("%q is given twice", fields[i].Name), "remove one")
		default:
			given[fields[i].Name] = true
			d.value(p.Value, v.FieldByIndex(fields[i].index), fields[i])
		}
	}
	for _, f := range fields {
		if f.Required && !given[f.Name] {
			d.Report(n.Line, fmt.Sprintf("%s needs %q", name, f.Name), strings.TrimSuffix("add it: "+f.Doc, ": "))
		}
	}
}

// Unknown reports an entry of the mapping in whose key is not among the choices.
func (d *Decoder) Unknown(in *Node, p Pair, what, place string, choices []string) {
	message := fmt.Sprintf("unknown %s %q in %s", what, p.Key, place)
	switch {
	case in.style&yaml.FlowStyle != 0 && p.Value.Kind == Empty && strings.Contains(p.Key, ":"):
		d.Report(p.Line, message, "put a space after the colon")
	case in.style&yaml.FlowStyle != 0 && p.Value.Kind == Empty:
		d.Report(p.Line, message, "quote this value: inside braces a comma ends it")
	default:
		d.Report(p.Line, message, suggest.Hint(p.Key, choices))
	}
}

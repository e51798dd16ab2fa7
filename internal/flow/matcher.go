package flow

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"lookglass/internal/shape"
)

// Matcher tests a value. All the keys that it has must hold.
type Matcher struct {
	Eq       *Text    `key:"eq,short" doc:"is this text"`
	Neq      *Text    `key:"neq" doc:"is not this text"`
	Contains *Text    `key:"contains" doc:"holds this text"`
	Matches  *Pattern `key:"matches" doc:"an RE2 pattern is found in it"`
	Exists   *bool    `key:"exists" doc:"there is a value at all"`
	NotEmpty *bool    `key:"not_empty" doc:"holds more than white space"`
	Lt       *Decimal `key:"lt" doc:"is a plain decimal number below this"`
	Gt       *Decimal `key:"gt" doc:"is a plain decimal number above this"`
}

// Validate implements shape.Validator.
func (m *Matcher) Validate(d *shape.Decoder, n *shape.Node, name string) {
	if *m == (Matcher{}) {
		d.Report(n.Line, name+" has nothing to compare with", "give a value, or eq, neq, contains, matches, not_empty, lt or gt")
	}
}

// Test reports whether value matches. Texts are compared after fold, if it is given. The error is
// for a value that lt or gt cannot compare; such a value does not match.
func (m *Matcher) Test(value string, fold func(string) string) (bool, error) {
	if fold == nil {
		fold = func(s string) string { return s }
	}
	folded := fold(value)
	ok := (m.Eq == nil || folded == fold(m.Eq.Value)) &&
		(m.Neq == nil || folded != fold(m.Neq.Value)) &&
		(m.Contains == nil || strings.Contains(folded, fold(m.Contains.Value))) &&
		(m.Matches == nil || m.Matches.Value.MatchString(value)) &&
		(m.Exists == nil || *m.Exists) &&
		(m.NotEmpty == nil || *m.NotEmpty == (strings.TrimSpace(value) != ""))
	if m.Lt == nil && m.Gt == nil {
		return ok, nil
	}
	number, err := parseDecimal(value)
	if err != nil {
		return false, err
	}
	return ok && (m.Lt == nil || number.Cmp(m.Lt.Value) < 0) && (m.Gt == nil || number.Cmp(m.Gt.Value) > 0), nil
}

// Holds is Test where a value that cannot be compared simply does not match.
func (m *Matcher) Holds(value string) bool {
	ok, _ := m.Test(value, nil)
	return ok
}

// String completes "expected the title …".
func (m *Matcher) String() string {
	var parts []string
	add := func(format string, args ...any) { parts = append(parts, fmt.Sprintf(format, args...)) }
	if m.Eq != nil {
		add("to be %q", m.Eq.Value)
	}
	if m.Neq != nil {
		add("not to be %q", m.Neq.Value)
	}
	if m.Contains != nil {
		add("to contain %q", m.Contains.Value)
	}
	if m.Matches != nil {
		add("to match '%s'", m.Matches.Value)
	}
	if m.Exists != nil {
		add("%sto exist", not(!*m.Exists))
	}
	if m.NotEmpty != nil {
		add("%sto be empty", not(*m.NotEmpty))
	}
	if m.Gt != nil {
		add("to be above %s", m.Gt.text)
	}
	if m.Lt != nil {
		add("to be below %s", m.Lt.text)
	}
	return strings.Join(parts, " and ")
}

func not(negated bool) string {
	if negated {
		return "not "
	}
	return ""
}

// always reports whether every value matches, as far as variables are known.
func (m *Matcher) always() bool {
	return m.Eq == nil && m.Neq == nil && m.NotEmpty == nil && m.Lt == nil && m.Gt == nil &&
		(m.Exists == nil || *m.Exists) &&
		(m.Contains == nil || m.Contains.bound && m.Contains.Value == "") &&
		(m.Matches == nil || m.Matches.bound && matchesAnything(m.Matches.Value))
}

// WantsNone reports whether it asks that there be no value. Any other matcher needs one.
func (m *Matcher) WantsNone() bool { return m.Exists != nil && !*m.Exists }

// matchesAnything knows that a pattern which accepts the empty text finds it in every text, unless
// it is tied to both ends.
func matchesAnything(re *regexp.Regexp) bool {
	source := re.String()
	start := strings.Contains(source, "^") || strings.Contains(source, `\A`)
	end := strings.Contains(source, "$") || strings.Contains(source, `\z`)
	return source == "^.*$" || re.MatchString("") && (!start || !end) && !strings.Contains(source, `\B`)
}

var decimalForm = regexp.MustCompile(`^[+-]?(\d+(\.\d+)?|\.\d+)$`)

func parseDecimal(text string) (*big.Rat, error) {
	if trimmed := strings.TrimSpace(text); len(trimmed) <= 200 && decimalForm.MatchString(trimmed) {
		if number, ok := new(big.Rat).SetString(trimmed); ok {
			return number, nil
		}
	}
	return nil, errNotDecimal
}

var errNotDecimal = errors.New("lt and gt compare only plain decimal numbers, such as -12.5")

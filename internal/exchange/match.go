package exchange

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"lookglass/internal/flow"
)

// Selection is what a JSONPath selected. Several values count as a list of them.
type Selection struct {
	nodes []any
	// list is set for a path that can select several.
	list bool
}

// Exists reports whether anything was selected.
func (s Selection) Exists() bool { return len(s.nodes) > 0 }

func (s Selection) value() any {
	if len(s.nodes) == 1 {
		return s.nodes[0]
	}
	return append([]any{}, s.nodes...)
}

// JSON writes the value, with numbers as they came.
func (s Selection) JSON() string { return encoded(s.value()) }

// Text is JSON, but a string is without its quotes.
func (s Selection) Text() string { return plain(s.value()) }

func encoded(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from JSON
	return strings.TrimSuffix(out.String(), "\n")
}

func plain(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return encoded(value)
}

// Test reports whether the selection matches. The error is for a value that lt or gt cannot compare.
func (s Selection) Test(m *flow.JSONMatcher) (bool, error) {
	if m.Exists != nil && !*m.Exists {
		return !s.Exists(), nil
	}
	value := s.value()
	// Where a list is asked of a path that can select several, one value or none is a list too.
	same := func(want *flow.JSON) bool {
		return s.Exists() && equal(value, want) || s.list && want.Items != nil && equal(append([]any{}, s.nodes...), want)
	}
	if !s.Exists() {
		return m.Eq != nil && *m == flow.JSONMatcher{Eq: m.Eq} && same(m.Eq), nil
	}
	holder := value
	if s.list { // how many it happens to select must not change what contains means
		holder = s.nodes
	}
	ok := (m.Eq == nil || same(m.Eq)) && (m.Neq == nil || !same(m.Neq)) && (m.Contains == nil || contains(holder, m.Contains))
	// These are about single values, so each that was selected must hold.
	for _, node := range s.nodes {
		ok = ok && (m.Neq == nil || !equal(node, m.Neq)) && (m.NotEmpty == nil || *m.NotEmpty != empty(node))
		text := plain(node)
		if number, isNumber := node.(json.Number); isNumber && m.Matches == nil {
			if n, fits := exact(string(number)); fits {
				digits, _ := n.FloatPrec()
				text = n.FloatString(digits)
			}
		}
		holds, err := (&flow.Matcher{Matches: m.Matches, Lt: m.Lt, Gt: m.Gt}).Test(text, nil)
		if ok = ok && holds; err != nil {
			return false, err
		}
	}
	return ok, nil
}

func equal(value any, want *flow.JSON) bool {
	switch v := value.(type) {
	case string:
		return want.Text != nil && v == want.Text.Value
	case []any:
		return want.Items != nil && slices.EqualFunc(v, want.Items, func(item any, w flow.JSON) bool { return equal(item, &w) }) ||
			want.Untyped() && encoded(v) == want.Text.Value
	case map[string]any:
		return want.Members != nil && len(v) == len(want.Members) && contains(v, want) || want.Untyped() && encoded(v) == want.Text.Value
	}
	literal := want.Literal
	if want.Untyped() {
		literal = want.Text.Value
	}
	a, isNumber := exact(encoded(value))
	b, wantsNumber := exact(literal)
	return isNumber && wantsNumber && a.Cmp(b) == 0 || encoded(value) == literal
}

func contains(value any, want *flow.JSON) bool {
	switch v := value.(type) {
	case string:
		return want.Text != nil && strings.Contains(v, want.Text.Value) || want.Literal != "" && strings.Contains(v, want.Literal)
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return equal(item, want) || want.Members != nil && contains(item, want) })
	case map[string]any:
		return want.Members != nil && !slices.ContainsFunc(want.Members, func(m flow.Member) bool {
			member, ok := v[m.Name.Value]
			return !ok || !equal(member, &m.Value)
		})
	}
	return false
}

func empty(value any) bool {
	return value == nil || slices.Contains([]string{"[]", "{}"}, encoded(value)) || strings.TrimSpace(plain(value)) == ""
}

// Expectation completes "expected $.id …".
func Expectation(m *flow.JSONMatcher) string {
	var parts []string
	for _, typed := range []struct {
		verb  string
		value *flow.JSON
	}{{"to be", m.Eq}, {"not to be", m.Neq}, {"to contain", m.Contains}} {
		if typed.value != nil {
			parts = append(parts, fmt.Sprint(typed.verb, " ", typed.value))
		}
	}
	if rest := (&flow.Matcher{Matches: m.Matches, Exists: m.Exists, NotEmpty: m.NotEmpty, Lt: m.Lt, Gt: m.Gt}).String(); rest != "" {
		parts = append(parts, rest)
	}
	return strings.Join(parts, " and ")
}

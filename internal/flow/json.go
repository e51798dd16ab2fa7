package flow

import (
	"reflect"
	"slices"
	"strings"

	"lookglass/internal/shape"
)

// JSON is a value with JSON's types. Exactly one field is set. A number stays the text that was typed.
type JSON struct {
	// Literal is a number, true, false or null.
	Literal string
	Text    *Text
	Items   []JSON
	Members []Member
}

// Member is one entry of a JSON object.
type Member struct {
	Name  Text
	Value JSON
}

// DecodeNode implements shape.Custom.
func (j *JSON) DecodeNode(d *shape.Decoder, n *shape.Node, name string) {
	switch n.Kind {
	case shape.List:
		j.Items = make([]JSON, len(n.Items))
		for i, item := range n.Items {
			d.Decode(item, &j.Items[i], name)
		}
	case shape.Mapping:
		j.Members = make([]Member, len(n.Pairs))
		for i, p := range n.Pairs {
			d.Decode(p.Name(), &j.Members[i].Name, name)
			d.Decode(p.Value, &j.Members[i].Value, p.Key)
		}
	default:
		j.Text = &Text{}
		d.Decode(n, j.Text, name)
		if n.Plain() && (jsonNumber.MatchString(n.Text) || slices.Contains([]string{"true", "false", "null"}, n.Text)) {
			*j = JSON{Literal: n.Text}
		}
	}
}

// Schema implements shape.Custom.
func (*JSON) Schema(*shape.Generator) *shape.Schema { return &shape.Schema{} }

// String encodes it.
func (j JSON) String() string {
	var parts []string
	switch {
	case j.Text != nil:
		return QuoteJSON(j.Text.Value)
	case j.Items != nil:
		for _, item := range j.Items {
			parts = append(parts, item.String())
		}
		return "[" + strings.Join(parts, ",") + "]"
	case j.Members != nil:
		for _, m := range j.Members {
			parts = append(parts, QuoteJSON(m.Name.Value)+":"+m.Value.String())
		}
		return "{" + strings.Join(parts, ",") + "}"
	}
	return j.Literal
}

// Untyped reports whether it is one variable alone, which is text and may stand for a number too.
func (j JSON) Untyped() bool { return j.Text != nil && j.Text.whole() }

// JSONMatcher is a Matcher whose eq, neq and contains have JSON's types.
type JSONMatcher struct {
	Eq       *JSON    `key:"eq,short" doc:"is this value; numbers compare exactly, so 12.00 is 12"`
	Neq      *JSON    `key:"neq" doc:"is not this value"`
	Contains *JSON    `key:"contains" doc:"a text holds this text, a list this item, or an object these members"`
	Matches  *Pattern `key:"matches" doc:"an RE2 pattern is found in it"`
	Exists   *bool    `key:"exists" doc:"the path selects something"`
	NotEmpty *bool    `key:"not_empty" doc:"is not null, blank, [] or {}"`
	Lt       *Decimal `key:"lt" doc:"is a number below this"`
	Gt       *Decimal `key:"gt" doc:"is a number above this"`
}

// Validate implements shape.Validator.
func (m *JSONMatcher) Validate(d *shape.Decoder, n *shape.Node, name string) {
	if *m == (JSONMatcher{}) {
		d.Report(n.Line, name+" has nothing to compare with", "give a value, or a matcher; for an empty object write {eq: {}}")
	}
}

// JSONCheck is a condition on what a path selects.
type JSONCheck struct {
	Path JSONPath
	Want JSONMatcher
}

// JSONChecks is written as a mapping, since a path may hold variables.
type JSONChecks []JSONCheck

// DecodeNode implements shape.Custom.
func (c *JSONChecks) DecodeNode(d *shape.Decoder, n *shape.Node, name string) {
	if d.Want(n, shape.Mapping, name, `paths with values, as in {"$.id": 7}`) {
		*c = make(JSONChecks, len(n.Pairs))
		for i, p := range n.Pairs {
			d.Decode(p.Name(), &(*c)[i].Path, name)
			d.Decode(p.Value, &(*c)[i].Want, p.Key)
		}
	}
}

// Schema implements shape.Custom.
func (*JSONChecks) Schema(g *shape.Generator) *shape.Schema {
	return g.Of(shape.Field{Type: reflect.TypeFor[map[string]JSONMatcher]()})
}

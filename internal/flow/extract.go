package flow

import (
	"reflect"
	"strings"

	"lookglass/internal/secret"
	"lookglass/internal/shape"
)

// Extract maps variables to where their values are read.
type Extract map[string]Source

// DecodeNode implements shape.Custom.
func (e *Extract) DecodeNode(d *shape.Decoder, n *shape.Node, name string) {
	d.Decode(n, (*map[string]Source)(e), name)
	if n.Kind == shape.Mapping && len(n.Pairs) == 0 {
		d.Report(n.Line, name+" names no variable", "write {NAME: {read: title}}")
	}
	for _, p := range n.Pairs {
		checkName(d, p.Line, p.Key)
	}
}

// Schema implements shape.Custom.
func (*Extract) Schema(g *shape.Generator) *shape.Schema {
	return g.Of(shape.Field{Type: reflect.TypeFor[map[string]Source]()})
}

// Source is where an extracted value comes from.
type Source struct {
	Read    string    `key:"read" enum:"title|url|clipboard|body|output|text|value|count" doc:"what to read; text, value and count go with in, and by sight a value is its text"`
	In      *Target   `key:"in" doc:"the target to read; its text when read and attr are absent"`
	Attr    *Text     `key:"attr" only:"browser" doc:"with in: the name of an attribute"`
	JSON    *JSONPath `key:"json" doc:"a path in the last response's JSON"`
	Header  *Text     `key:"header" doc:"the name of a header of the last response"`
	Cookie  *Text     `key:"cookie" doc:"the name of a cookie that the last response set, or that is held for its address"`
	Matches *Pattern  `key:"matches" doc:"keep what this RE2 pattern's first group, or else the whole of it, matches"`
	Secret  *bool     `key:"secret" doc:"keep the value out of everything written; taken from the name when absent"`
}

// Example implements shape.Exemplar.
func (*Source) Example(given string) string {
	if strings.HasPrefix(strings.Trim(given, `"`), "$") {
		return "{json: " + given + "}"
	}
	return "{read: " + given + "}"
}

// Validate implements shape.Validator.
func (s *Source) Validate(d *shape.Decoder, n *shape.Node, name string) {
	sources := count(s.Read != "", s.Attr != nil, s.JSON != nil, s.Header != nil, s.Cookie != nil)
	if sources == 0 && s.In != nil {
		s.Read, sources = "text", 1
	}
	switch ofTarget := s.Read == "text" || s.Read == "value" || s.Read == "count" || s.Attr != nil; {
	case sources == 0:
		d.Report(n.Line, name+" has nothing to read", "add read, in, json, header or cookie")
	case sources > 1:
		d.Report(n.Line, name+" reads more than one thing", "keep one of read, attr, json, header and cookie")
	case ofTarget && s.In == nil:
		d.Report(n.Line, name+" reads in a target, and there is none", "add in: TARGET")
	case !ofTarget && s.In != nil:
		d.Report(n.Line, name+" is not read in a target", "remove in")
	}
}

// OnResponse reports whether it reads the last response.
func (s Source) OnResponse() bool {
	return s.Read == "body" || s.JSON != nil || s.Header != nil || s.Cookie != nil
}

// OnCommand reports whether it reads the last command's result.
func (s Source) OnCommand() bool { return s.Read == "output" }

// OnProgram reports whether it reads the current program or page.
func (s Source) OnProgram() bool { return s.In != nil || s.Read == "title" || s.Read == "url" }

// IsSecret reports whether the value of the variable with this name is to be masked.
func (s Source) IsSecret(name string) bool {
	if s.Secret != nil {
		return *s.Secret
	}
	return secret.Name.MatchString(name) || s.Cookie != nil
}

// Pick returns the part of text that the source keeps.
func (s Source) Pick(text string) (string, bool) {
	if s.Matches == nil {
		return text, true
	}
	groups := s.Matches.Value.FindStringSubmatch(text)
	if groups == nil {
		return "", false
	}
	return groups[min(1, len(groups)-1)], true
}

package shape

import (
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema is a JSON Schema.
type Schema = jsonschema.Schema

// Generator describes types, each struct once under $defs.
type Generator struct {
	defs map[string]*Schema
}

// SchemaOf describes the files that decode into T.
func SchemaOf[T any](title string) *Schema {
	g := &Generator{defs: map[string]*Schema{}}
	root := g.Object(reflect.TypeFor[T]())
	root.Schema, root.Title, root.Defs = "https://json-schema.org/draft/2020-12/schema", title, g.defs
	return root
}

// AnyScalar describes text, which YAML editors may take for a number or a boolean.
func AnyScalar() *Schema { return &Schema{Types: []string{"string", "number", "boolean"}} }

// Define returns a reference to the schema that describe gives, which may refer to itself.
func (g *Generator) Define(name string, describe func() *Schema) *Schema {
	if _, ok := g.defs[name]; !ok {
		g.defs[name] = nil
		g.defs[name] = describe()
	}
	return &Schema{Ref: "#/$defs/" + name}
}

// Of describes a field's value.
func (g *Generator) Of(f Field) *Schema {
	s := g.typed(f.Type, f)
	s.Description = f.Doc
	return s
}

func (g *Generator) typed(t reflect.Type, f Field) *Schema {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if custom, ok := reflect.New(t).Interface().(Custom); ok {
		return custom.Schema(g)
	}
	switch {
	case t == durationType:
		return &Schema{Type: "string", Pattern: `^([0-9.]+ ?(ms|s|m|h) ?)+$`}
	case t.Kind() == reflect.Struct:
		return g.Define(t.Name(), func() *Schema { return g.structure(t) })
	case t.Kind() == reflect.Slice:
		s := &Schema{Type: "array", Items: g.typed(t.Elem(), f)}
		if f.Required {
			s.MinItems = new(1)
		}
		return s
	case t.Kind() == reflect.Map:
		return &Schema{Type: "object", AdditionalProperties: g.typed(t.Elem(), f)}
	case t.Kind() == reflect.Bool:
		return &Schema{Type: "boolean"}
	case t.Kind() == reflect.Int:
		s := &Schema{Type: "integer", Minimum: new(float64(f.Min)), Maximum: new(float64(f.Max))}
		if f.Unit != "" {
			return &Schema{AnyOf: []*Schema{s, {Type: "string", Pattern: "^[0-9]+" + f.Unit + "$"}}}
		}
		return s
	case f.Enum != nil:
		s := &Schema{}
		for _, word := range f.Enum {
			s.Enum = append(s.Enum, word)
		}
		return s
	default:
		return AnyScalar()
	}
}

func (g *Generator) structure(t reflect.Type) *Schema {
	fields := Fields(t)
	if len(fields) == 0 {
		return &Schema{Type: "null"}
	}
	for _, f := range fields {
		if f.Short {
			return &Schema{AnyOf: []*Schema{g.Of(f), g.Object(t)}}
		}
	}
	return g.Object(t)
}

// Object describes a struct written as a mapping.
func (g *Generator) Object(t reflect.Type) *Schema {
	s := &Schema{Type: "object", Properties: map[string]*Schema{}, AdditionalProperties: &Schema{Not: &Schema{}}, MinProperties: new(1)}
	for _, f := range Fields(t) {
		s.Properties[f.Name] = g.Of(f)
		s.PropertyOrder = append(s.PropertyOrder, f.Name)
		if f.Required {
			s.Required = append(s.Required, f.Name)
		}
	}
	return s
}

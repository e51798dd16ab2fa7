package flow

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"lookglass/internal/shape"
)

// Request is one HTTP request.
type Request struct {
	URL       Address   `key:"url,required,short" doc:"the address"`
	Method    *Text     `key:"method" doc:"GET when absent, or POST if there is a body"`
	Query     Pairs     `key:"query" doc:"names and values to add to the address; a list repeats the name"`
	Headers   Pairs     `key:"headers" doc:"names and values"`
	JSON      *JSONBody `key:"json" doc:"a JSON body: a value with JSON's types, or JSON written out in quotes"`
	Form      Pairs     `key:"form" doc:"a URL-encoded body"`
	Multipart Parts     `key:"multipart" doc:"a multipart body: names with a text, or with {file, name, type}"`
	Body      *Body     `key:"body" doc:"a body as it is: a text, or {file, type}"`
	Retries   int       `key:"retries" max:"10" doc:"how often to try again, with backoff, after no answer or 429, 502, 503 or 504"`
	Redirects *int      `key:"redirects" max:"50" doc:"how many to follow; 10 when absent, and with 0 the redirect is the response"`
	Insecure  bool      `key:"insecure" doc:"accept any TLS certificate"`
	MaxSize   Size      `key:"max_size" doc:"the largest body to take, as in 100MB; the setting max_size when absent"`
}

// Validate implements shape.Validator.
func (r *Request) Validate(d *shape.Decoder, n *shape.Node, _ string) {
	if count(r.JSON != nil, r.Form != nil, r.Multipart != nil, r.Body != nil) > 1 {
		d.Report(n.Line, "a request has one body", "keep one of json, form, multipart and body")
	}
	for _, h := range r.Headers {
		if !httpguts.ValidHeaderFieldName(h.Name) {
			d.Report(h.Value.Pos.Line, fmt.Sprintf("%q cannot be the name of a header", h.Name), "use letters, digits and -")
		} else if strings.EqualFold(h.Name, "Content-Type") && r.Body != nil && r.Body.Raw != nil {
			r.Body.Raw.contentType = strings.ToLower(h.Value.Raw)
		}
	}
}

// Verb is the method in capitals.
func (r *Request) Verb() string {
	switch {
	case r.Method != nil:
		return strings.ToUpper(strings.TrimSpace(r.Method.Value))
	case r.JSON != nil || r.Form != nil || r.Multipart != nil || r.Body != nil:
		return "POST"
	}
	return "GET"
}

func (r *Request) verify() error {
	var errs []error
	if r.Method != nil && r.Method.bound && !httpguts.ValidHeaderFieldName(r.Verb()) {
		errs = append(errs, fmt.Errorf("%q is not an HTTP method; write one such as GET or POST", r.Method.Value))
	}
	for _, h := range r.Headers {
		if !httpguts.ValidHeaderFieldValue(h.Value.Value) {
			errs = append(errs, fmt.Errorf("the value of the header %s holds a line end or another control character", h.Name))
		}
	}
	if r.JSON != nil && r.JSON.Raw != nil && r.JSON.Raw.bound {
		if err := json.Unmarshal([]byte(r.JSON.Raw.Value), new(json.RawMessage)); err != nil {
			errs = append(errs, fmt.Errorf("json is not valid JSON (%w); to send it all the same, use body", err))
		}
	}
	return errors.Join(errs...)
}

// Pair is a name and one of its values.
type Pair struct {
	Name  string
	Value Text
}

// Pairs is a mapping whose order is kept, and in which a list repeats its name.
type Pairs []Pair

// eachValue calls decode for each value of a mapping, and for each item where a value is a list.
func eachValue(d *shape.Decoder, n *shape.Node, name string, decode func(key string, value *shape.Node)) {
	if !d.Want(n, shape.Mapping, name, "names with values, as in {name: value}") {
		return
	}
	for _, p := range n.Pairs {
		for _, value := range p.Value.OneOrMore() {
			decode(p.Key, value)
		}
	}
}

// DecodeNode implements shape.Custom.
func (ps *Pairs) DecodeNode(d *shape.Decoder, n *shape.Node, name string) {
	*ps = Pairs{}
	eachValue(d, n, name, func(key string, value *shape.Node) {
		pair := Pair{Name: key}
		d.Decode(value, &pair.Value, key)
		*ps = append(*ps, pair)
	})
}

func oneOrMore(one func() *shape.Schema) *shape.Schema {
	return &shape.Schema{AnyOf: []*shape.Schema{one(), {Type: "array", Items: one()}}}
}

// Schema implements shape.Custom.
func (*Pairs) Schema(*shape.Generator) *shape.Schema {
	return &shape.Schema{Type: "object", AdditionalProperties: oneOrMore(shape.AnyScalar)}
}

// JSONBody is a JSON value, or JSON that is written out.
type JSONBody struct {
	Value *JSON
	Raw   *Raw
}

// DecodeNode implements shape.Custom.
func (b *JSONBody) DecodeNode(d *shape.Decoder, n *shape.Node, name string) {
	if n.Kind == shape.Scalar {
		b.Raw = &Raw{contentType: "json"}
		d.Decode(n, b.Raw, name)
	} else {
		d.Decode(n, &b.Value, name)
	}
}

// Schema implements shape.Custom.
func (*JSONBody) Schema(*shape.Generator) *shape.Schema { return &shape.Schema{} }

func (b *JSONBody) String() string {
	if b.Raw != nil {
		return b.Raw.Value
	}
	return b.Value.String()
}

// Attachment is a file to send.
type Attachment struct {
	File Path  `key:"file,required" doc:"the file"`
	Name *Text `key:"name" doc:"the name to send it by; its own when absent"`
	Type *Text `key:"type" doc:"its content type; by its ending when absent"`
}

// Body is a text or a file.
type Body struct {
	Raw        *Raw
	Attachment *Attachment
}

// DecodeNode implements shape.Custom.
func (b *Body) DecodeNode(d *shape.Decoder, n *shape.Node, name string) {
	switch {
	case n.Kind != shape.Mapping:
		d.Decode(n, &b.Raw, name)
	case n.Get("file") == nil:
		d.Report(n.Line, name+" takes a text or {file: PATH}", "to send these keys as JSON, put them under json")
	default:
		d.Decode(n, &b.Attachment, name)
	}
}

// Schema implements shape.Custom.
func (*Body) Schema(g *shape.Generator) *shape.Schema {
	return &shape.Schema{AnyOf: []*shape.Schema{shape.AnyScalar(), g.Of(shape.Field{Type: reflect.TypeFor[Attachment]()})}}
}

// Part is one field of a multipart body.
type Part struct {
	Name string
	Body
}

// Parts is a multipart body.
type Parts []Part

// DecodeNode implements shape.Custom.
func (ps *Parts) DecodeNode(d *shape.Decoder, n *shape.Node, name string) {
	*ps = Parts{}
	eachValue(d, n, name, func(key string, value *shape.Node) {
		part := Part{Name: key}
		d.Decode(value, &part.Body, key)
		*ps = append(*ps, part)
	})
}

// Schema implements shape.Custom.
func (*Parts) Schema(g *shape.Generator) *shape.Schema {
	return &shape.Schema{Type: "object", AdditionalProperties: oneOrMore(func() *shape.Schema { return new(Body).Schema(g) })}
}

// Size is a number of bytes.
type Size int64

// maxSize is the most that a limit on a size may be, since a body is held in memory.
const maxSize = 1 << 30

// DecodeNode implements shape.Custom.
func (s *Size) DecodeNode(d *shape.Decoder, n *shape.Node, name string) {
	text, ok := d.Text(n, name)
	unit := strings.TrimLeft(text, "0123456789 ")
	factor := map[string]int{"": 1, "b": 1, "kb": 1 << 10, "kib": 1 << 10, "mb": 1 << 20, "mib": 1 << 20, "gb": 1 << 30, "gib": 1 << 30}[strings.ToLower(unit)]
	number, err := shape.ParseInt(strings.TrimSuffix(text, unit), 1, maxSize/cmp.Or(factor, maxSize+1))
	if *s = Size(number * factor); ok && err != nil {
		d.Report(n.Line, fmt.Sprintf("%s: %q is not a size up to 1GB", name, text), "write it as 500KB or 16MB")
	}
}

// Schema implements shape.Custom.
func (*Size) Schema(*shape.Generator) *shape.Schema {
	return &shape.Schema{Types: []string{"string", "integer"}}
}

func (s Size) String() string {
	switch {
	case s%(1<<20) == 0:
		return fmt.Sprintf("%dMB", s>>20)
	case s%(1<<10) == 0:
		return fmt.Sprintf("%dKB", s>>10)
	}
	return fmt.Sprintf("%d bytes", s)
}

// Bounds is a condition on a length of time.
type Bounds struct {
	Lt *Lapse `key:"lt,short" doc:"is shorter than this, as in 500ms; a plain number is milliseconds"`
	Gt *Lapse `key:"gt" doc:"is longer than this"`
}

// Validate implements shape.Validator.
func (b *Bounds) Validate(d *shape.Decoder, n *shape.Node, name string) {
	if *b == (Bounds{}) {
		d.Report(n.Line, name+" has nothing to compare with", "write {lt: 500ms}")
	}
}

// Holds reports whether a time is within the bounds.
func (b *Bounds) Holds(d time.Duration) bool {
	return (b.Lt == nil || d < b.Lt.Value) && (b.Gt == nil || d > b.Gt.Value)
}

// String completes "expected the duration …".
func (b *Bounds) String() string {
	var parts []string
	if b.Gt != nil {
		parts = append(parts, "to be above "+b.Gt.Value.String())
	}
	if b.Lt != nil {
		parts = append(parts, "to be below "+b.Lt.Value.String())
	}
	return strings.Join(parts, " and ")
}

// Lapse is a Span in which a plain number is milliseconds.
type Lapse struct{ Span }

func (l *Lapse) set(text string, s *Scope) error {
	if decimalForm.MatchString(strings.TrimSpace(text)) {
		text += "ms"
	}
	return l.Span.set(text, s)
}

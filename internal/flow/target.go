package flow

import (
	"errors"
	"image"
	"reflect"
	"strings"

	"lookglass/internal/shape"
)

// Target says what to find on the screen. Lengths are pixels at 100% scale.
type Target struct {
	Image  *Picture `key:"image" doc:"the name of a baseline"`
	Text   *Matcher `key:"text" doc:"a whole label, ignoring case, spaces and a trailing ellipsis or colon; or a matcher"`
	Label  *Matcher `key:"label" doc:"the field or box that this label belongs to"`
	Row    *Target  `key:"row" doc:"with column: something in the row of a table's cell"`
	Column *Target  `key:"column" doc:"with row: the heading of the cell's column"`
	Region *Region  `key:"region" doc:"[x, y, width, height] in the foremost window or the viewport, or {from, to}: the box around two targets"`

	Role        *Role     `key:"role" only:"browser" doc:"an ARIA role, such as button, link, textbox or heading"`
	Name        *Matcher  `key:"name" only:"browser" doc:"with role: the accessible name, compared as text is"`
	Placeholder *Matcher  `key:"placeholder" only:"browser" doc:"the field with this placeholder"`
	TestID      *Text     `key:"test_id" only:"browser" doc:"the value of data-testid, data-test-id, data-test, data-cy or data-qa"`
	CSS         *Selector `key:"css" only:"browser" doc:"a CSS selector"`
	XPath       *XPath    `key:"xpath" only:"browser" doc:"an XPath 1.0 expression"`
	Frame       *Target   `key:"frame" only:"browser" doc:"look inside this frame"`

	Nth     *Count  `key:"nth" doc:"which of several matches, from 1, in reading order"`
	Within  *Target `key:"within" doc:"only inside this target"`
	Near    *Target `key:"near" doc:"the match nearest to this target"`
	RightOf *Target `key:"right_of" doc:"the nearest match to the right of this target, in its row"`
	LeftOf  *Target `key:"left_of" doc:"the nearest match to the left of this target, in its row"`
	Above   *Target `key:"above" doc:"the nearest match above this target, in its column"`
	Below   *Target `key:"below" doc:"the nearest match below this target, in its column"`

	Offset *Offset  `key:"offset" doc:"[x, y] from the centre"`
	Or     []Target `key:"or" doc:"targets to fall back on, in order; their use is reported"`
	ByText bool     `key:"by_text" doc:"let the picture be found by its text alone, as in another theme"`

	// Summary is the target as it was written.
	Summary string
}

// Example implements shape.Exemplar.
func (*Target) Example(given string) string {
	if strings.ContainsAny(given, `/\`) || strings.HasSuffix(given, ".png") {
		return "{image: " + given + "}"
	}
	return "{text: " + given + "}"
}

// Validate implements shape.Validator.
func (t *Target) Validate(d *shape.Decoder, n *shape.Node, name string) {
	t.Summary = n.String()
	narrowed := count(t.Nth != nil, t.Within != nil, t.Near != nil, t.RightOf != nil, t.LeftOf != nil, t.Above != nil, t.Below != nil)
	selectors := count(t.Role != nil, t.TestID != nil, t.CSS != nil, t.XPath != nil) // text narrows these
	switch kinds := selectors + count(t.Image != nil, t.Text != nil && selectors == 0, t.Label != nil, t.Placeholder != nil, t.Row != nil, t.Region != nil); {
	case t.Name != nil && t.Role == nil:
		d.Report(n.Line, "name goes with a role", "add one, as in role: button; or use text or label")
	case (t.Row == nil) != (t.Column == nil):
		d.Report(n.Line, "a cell needs both a row and a column", "write {row: TARGET, column: TARGET}")
	case kinds == 0 && len(t.Or) > 0 && narrowed == 0 && t.Offset == nil && t.Frame == nil:
		first := t.Or[0] // {or: [A, B]} is A, with B to fall back on
		first.Or = append(first.Or, t.Or[1:]...)
		*t = first
	case kinds == 0:
		d.Report(n.Line, name+" does not say what to find", "add image, text, label, row with column, or region; in a browser also role, placeholder, test_id, css or xpath")
	case kinds > 1:
		d.Report(n.Line, name+" names more than one thing to find", "keep one, and put the others under or")
	case t.ByText && t.Image == nil:
		d.Report(n.Line, "by_text is for an image", "remove it")
	case t.Row != nil && narrowed > 0:
		d.Report(n.Line, "a cell is one place, and cannot be narrowed", "narrow its row and column instead")
	case t.Region != nil && narrowed > 0:
		d.Report(n.Line, "a region is one place, and cannot be narrowed", "narrow its from and to instead")
	}
}

func (t *Target) verify() error {
	if t.Nth != nil && t.Nth.bound && t.Nth.Value == 0 {
		return errors.New("nth counts from 1")
	}
	for _, m := range []*Matcher{t.Text, t.Label, t.Placeholder} {
		if m != nil && m.Eq != nil && m.Eq.bound && strings.TrimSpace(m.Eq.Value) == "" {
			return errors.New("the text to find is empty")
		}
	}
	return nil
}

// fixed reports whether the target is found without looking.
func (t *Target) fixed() bool {
	for i := range t.Or {
		if t.Or[i].fixed() {
			return true
		}
	}
	return t.Region != nil && t.Region.Between == nil
}

// maxLength bounds a length in pixels: more than any desktop has.
const maxLength = 100_000

// Offset is a displacement.
type Offset image.Point

// DecodeNode implements shape.Custom.
func (o *Offset) DecodeNode(d *shape.Decoder, n *shape.Node, name string) {
	if v, ok := numbers(d, n, name, "[x, y]", 2); ok {
		*o = Offset{v[0], v[1]}
	}
}

// Schema implements shape.Custom.
func (*Offset) Schema(*shape.Generator) *shape.Schema { return numbersSchema(2) }

// Region is a fixed rectangle in the window, or the box around two targets.
type Region struct {
	Rect    image.Rectangle
	Between *Between
}

// Between is the two corners of a region.
type Between struct {
	From Target `key:"from,required" doc:"the target at one corner"`
	To   Target `key:"to,required" doc:"the target at the opposite corner"`
}

// DecodeNode implements shape.Custom.
func (r *Region) DecodeNode(d *shape.Decoder, n *shape.Node, name string) {
	if n.Kind == shape.Mapping {
		d.Decode(n, &r.Between, name)
	} else if v, ok := numbers(d, n, name, "[x, y, width, height]", 4); ok {
		if v[0] < 0 || v[1] < 0 || v[2] <= 0 || v[3] <= 0 {
			d.Report(n.Line, name+" is empty or starts outside the window", "give x and y from 0, and a width and height from 1")
		}
		r.Rect = image.Rect(v[0], v[1], v[0]+v[2], v[1]+v[3])
	}
}

// Schema implements shape.Custom.
func (*Region) Schema(g *shape.Generator) *shape.Schema {
	return &shape.Schema{AnyOf: []*shape.Schema{numbersSchema(4), g.Of(shape.Field{Type: reflect.TypeFor[Between]()})}}
}

func numbers(d *shape.Decoder, n *shape.Node, name, form string, length int) ([]int, bool) {
	if !d.Want(n, shape.List, name, form) {
		return nil, false
	}
	var values []int
	for _, item := range n.Items {
		if v, err := shape.ParseInt(item.Text, -maxLength, maxLength); err == nil {
			values = append(values, v)
		}
	}
	if len(values) != length || len(n.Items) != length {
		d.Report(n.Line, name+" takes "+form+", not "+n.String(), "give whole numbers of pixels")
		return nil, false
	}
	return values, true
}

func numbersSchema(length int) *shape.Schema {
	return &shape.Schema{Type: "array", Items: &shape.Schema{Type: "integer"}, MinItems: &length, MaxItems: &length}
}

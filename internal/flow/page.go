package flow

import (
	"errors"
	"fmt"
	"image"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"lookglass/internal/shape"
	"lookglass/internal/suggest"
)

// Browser is the name by which switch finds the browser.
const Browser = "browser"

// Goto opens an address.
type Goto struct {
	URL PageAddress `key:"url,required,short" doc:"the address, or a file's path"`
}

// Viewport is the size of the page, in CSS pixels.
type Viewport struct {
	template
	Value image.Point
}

func (v *Viewport) set(text string, _ *Scope) error {
	const least, most = 100, 8192
	if m := resolutionForm.FindStringSubmatch(text); m != nil {
		width, widthErr := shape.ParseInt(m[1], least, most)
		height, heightErr := shape.ParseInt(m[2], least, most)
		if v.Value = image.Pt(width, height); widthErr == nil && heightErr == nil {
			return nil
		}
	}
	return fmt.Errorf("%q is not a size from %d to %d pixels a side; write it as 1280x800", text, least, most)
}

// Tab picks one of the browser's tabs and pop-ups.
type Tab struct {
	Title *Matcher `key:"title" doc:"its title"`
	URL   *Matcher `key:"url" doc:"its address"`
	Nth   int      `key:"nth" min:"1" doc:"its number in the order that the case's tabs opened, closed ones counted"`
}

// Example implements shape.Exemplar.
func (*Tab) Example(given string) string { return "{title: " + given + "}" }

// Validate implements shape.Validator.
func (t *Tab) Validate(d *shape.Decoder, n *shape.Node, name string) {
	if *t == (Tab{}) {
		d.Report(n.Line, name+" needs a title, a url or nth", "add one")
	}
}

// Upload gives files to a file field.
type Upload struct {
	Target
	Files Paths `key:"file,required" doc:"a file, or a list of them"`
}

// Example implements shape.Exemplar.
func (*Upload) Example(given string) string { return "{label: FIELD, file: " + given + "}" }

// Paths is one Path or a list of them.
type Paths []Path

// DecodeNode implements shape.Custom.
func (ps *Paths) DecodeNode(d *shape.Decoder, n *shape.Node, name string) {
	items := n.OneOrMore()
	if *ps = make(Paths, len(items)); len(items) == 0 {
		d.Report(n.Line, name+" names no file", "add one")
	}
	for i, item := range items {
		d.Decode(item, &(*ps)[i], name)
	}
}

// Schema implements shape.Custom.
func (*Paths) Schema(*shape.Generator) *shape.Schema { return oneOrMore(shape.AnyScalar) }

// Download clicks a target and keeps the file that comes.
type Download struct {
	Target
	To Path `key:"to,required" doc:"the file to save it as; in a folder, or after a final slash, it keeps its own name"`
}

// Example implements shape.Exemplar.
func (*Download) Example(given string) string { return "{text: " + given + ", to: FILE}" }

// Dialog is the answer to the page's next alert, confirm or prompt.
type Dialog struct {
	Choice string `key:"choice,short" enum:"accept|dismiss" doc:"which button to take"`
	Answer *Text  `key:"answer" doc:"the text for a prompt, which is then accepted"`
}

// Validate implements shape.Validator.
func (a *Dialog) Validate(d *shape.Decoder, n *shape.Node, name string) {
	if a.Choice == "" && a.Answer == nil || a.Choice == "dismiss" && a.Answer != nil {
		d.Report(n.Line, name+" needs one answer", "write accept, dismiss or {answer: TEXT}")
	}
}

// Eval runs a script in the page.
type Eval struct {
	Script string `key:"script,required,short" doc:"JavaScript: an expression, a function, or statements with a return; a promise is awaited"`
	Args   *Args  `key:"args" doc:"texts that it gets as args: a list, or names with values"`
	Into   string `key:"into" doc:"the variable that takes its result; anything but a text is written as JSON"`
}

var variableInScript = regexp.MustCompile(`\{\{\s*[\pL_][\pL\pN_.-]*\s*\}\}`)

// Validate implements shape.Validator.
func (e *Eval) Validate(d *shape.Decoder, n *shape.Node, _ string) {
	if variable := variableInScript.FindString(e.Script); variable != "" {
		d.Report(n.Line, "a variable never goes into a script", fmt.Sprintf("pass it as args: {name: %q}, and read args.name", variable))
	}
	if n.Get("into") != nil {
		checkName(d, n.Get("into").Line, e.Into)
	}
}

// IsSecret reports whether the result is to be masked.
func (e *Eval) IsSecret() bool { return Source{}.IsSecret(e.Into) }

// Args is a list of texts, or names with texts.
type Args struct {
	List  []Text
	Named map[string]Text
}

// DecodeNode implements shape.Custom.
func (a *Args) DecodeNode(d *shape.Decoder, n *shape.Node, name string) {
	if n.Kind == shape.Mapping {
		d.Decode(n, &a.Named, name)
	} else {
		d.Decode(n, &a.List, name)
	}
}

// Schema implements shape.Custom.
func (*Args) Schema(g *shape.Generator) *shape.Schema {
	return &shape.Schema{AnyOf: []*shape.Schema{
		g.Of(shape.Field{Type: reflect.TypeFor[[]Text]()}), g.Of(shape.Field{Type: reflect.TypeFor[map[string]Text]()}),
	}}
}

// Role is an ARIA role.
type Role struct{ Text }

var roles = strings.Fields(`alert alertdialog application article banner blockquote button caption cell checkbox code
	columnheader combobox complementary contentinfo definition deletion dialog document emphasis feed figure form generic grid
	gridcell group heading img insertion link list listbox listitem log main mark marquee math menu menubar menuitem
	menuitemcheckbox menuitemradio meter navigation note option paragraph progressbar radio radiogroup region row rowgroup
	rowheader scrollbar search searchbox separator slider spinbutton status strong subscript superscript switch tab table
	tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem`)

func (r *Role) set(text string, _ *Scope) error {
	if r.Value = strings.ToLower(strings.TrimSpace(text)); r.Value == "image" {
		r.Value = "img"
	} else if !slices.Contains(roles, r.Value) {
		hint := suggest.Hint(text, roles)
		if hint == "" {
			hint = "the common ones are button, link, textbox, checkbox, combobox and heading"
		}
		return errors.New(QuoteJSON(text) + " is not an ARIA role; " + hint)
	}
	return nil
}

// PageKey returns the first key in a step's action, or in checks, that only a browser has; or "".
func PageKey(part any) string { return pageKey(reflect.ValueOf(part)) }

func pageKey(v reflect.Value) (key string) {
	switch v.Kind() {
	case reflect.Pointer:
		return pageKey(v.Elem())
	case reflect.Slice:
		for i := 0; i < v.Len() && key == "" && v.Type() != stepsType; i++ {
			key = pageKey(v.Index(i))
		}
	case reflect.Map:
		for items := v.MapRange(); key == "" && items.Next(); {
			key = pageKey(items.Value())
		}
	case reflect.Struct:
		switch own := v.Interface().(type) {
		case Region:
			return PageKey(own.Between)
		case Source:
			if own.Read == "url" {
				return "read: url"
			}
		}
		for _, f := range shape.Fields(v.Type()) {
			if value := f.In(v); f.Only == Browser && !value.IsZero() {
				return f.Name
			} else if key = pageKey(value); key != "" {
				break
			}
		}
	}
	return key
}

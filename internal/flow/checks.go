package flow

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"lookglass/internal/shape"
)

// Checks is conditions that must all hold.
type Checks struct {
	Visible   *Target  `key:"visible" doc:"the target is on the screen"`
	Gone      *Target  `key:"gone" doc:"the target is absent over several looks"`
	Title     *Matcher `key:"title" doc:"the title of the page, or of the program's foremost window or dialog"`
	URL       *Matcher `key:"url" only:"browser" doc:"the page's address"`
	Clipboard *Matcher `key:"clipboard" doc:"the text on the clipboard"`

	In      *Target            `key:"in" doc:"the target that text, count, checked, value, enabled and attr are about"`
	Text    *Matcher           `key:"text" doc:"the text read in it"`
	Count   *Matcher           `key:"count" doc:"how many matches it has"`
	Checked *bool              `key:"checked" doc:"whether its check box, radio button or switch is on"`
	Value   *Matcher           `key:"value" only:"browser" doc:"the value of its field"`
	Enabled *bool              `key:"enabled" only:"browser" doc:"whether it can be used"`
	Attr    map[string]Matcher `key:"attr" only:"browser" doc:"its attributes, by name"`

	Status   *Matcher           `key:"status" doc:"the last response's status code"`
	Header   map[string]Matcher `key:"header" doc:"its headers, by name; a repeated one is joined by commas"`
	Cookie   map[string]Matcher `key:"cookie" doc:"the cookies that it set or that are held for its address, by name"`
	Body     *Matcher           `key:"body" doc:"its body as text, less the final line end"`
	JSON     JSONChecks         `key:"json" doc:"RFC 9535 paths in its JSON, each with a value or a matcher"`
	Duration *Bounds            `key:"duration" doc:"how long it took, as in {lt: 500ms}"`

	ExitCode *Matcher   `key:"exit_code" doc:"the last command's exit code"`
	Output   *Matcher   `key:"output" doc:"what the last command printed on both streams, less the final line end"`
	File     *FileCheck `key:"file" doc:"a file on this machine"`

	Dialog *Matcher           `key:"dialog" only:"browser" doc:"the message of the page's last alert, confirm or prompt"`
	Var    map[string]Matcher `key:"var" doc:"variables, by name"`

	Any []Checks      `key:"any" doc:"at least one of these holds"`
	Not *Checks       `key:"not" doc:"these do not all hold"`
	For time.Duration `key:"for" doc:"the checks must hold this long"`
}

// FileCheck is conditions on a file. Unless exists is false, the file must be there.
type FileCheck struct {
	Path   Path     `key:"path,required,short" doc:"the file"`
	Exists *bool    `key:"exists" doc:"whether it is there; true when absent"`
	Text   *Matcher `key:"text" doc:"its text, less the final line end"`
	Fresh  *bool    `key:"fresh" doc:"whether it was written since the case began"`
}

// Validate implements shape.Validator.
func (f *FileCheck) Validate(d *shape.Decoder, n *shape.Node, _ string) {
	if f.Exists != nil && !*f.Exists && (f.Text != nil || f.Fresh != nil) {
		d.Report(n.Line, "a file that does not exist has no text and is not fresh", "remove exists, or the other keys")
	}
}

// Example implements shape.Exemplar.
func (*Checks) Example(given string) string { return "{visible: {text: " + given + "}}" }

// Validate implements shape.Validator.
func (c *Checks) Validate(d *shape.Decoder, n *shape.Node, name string) {
	switch ofTarget := c.Text != nil || c.Count != nil || c.Checked != nil || c.Value != nil || c.Enabled != nil || c.Attr != nil; {
	case c.In == nil && ofTarget:
		d.Report(n.Line, "this check is about a target, and there is none",
			"add in: TARGET, or write visible: {text: …} to look anywhere")
	case c.In != nil && !ofTarget:
		d.Report(n.Line, "in has nothing to check", "add text, count or checked, or use visible")
	case c.Any != nil && len(c.Any) == 0:
		d.Report(n.Line, "any has no checks", "list at least one")
	case c.JSON != nil && len(c.JSON) == 0, slices.ContainsFunc([]map[string]Matcher{c.Attr, c.Header, c.Cookie, c.Var}, func(m map[string]Matcher) bool { return m != nil && len(m) == 0 }):
		d.Report(n.Line, name+" has empty braces, which cannot fail", "name what to check in them")
	case !c.OnProgram() && !c.OnCommand() && !c.OnResponse() && !c.onMachine() && !c.Has(func(c *Checks) bool { return c.Var != nil }):
		d.Report(n.Line, name+" has nothing to check", "add a check such as visible or title")
	}
}

// Has reports whether test holds for these checks or any inside them.
func (c *Checks) Has(test func(*Checks) bool) bool {
	return test(c) || c.Not != nil && c.Not.Has(test) || slices.ContainsFunc(c.Any, func(a Checks) bool { return a.Has(test) })
}

// OnProgram reports whether a check looks at the current program or page.
func (c *Checks) OnProgram() bool {
	return c.Has(func(c *Checks) bool {
		return c.Visible != nil || c.Gone != nil || c.Title != nil || c.URL != nil || c.Dialog != nil || c.In != nil
	})
}

// OnCommand reports whether a check reads the last command's result.
func (c *Checks) OnCommand() bool {
	return c.Has(func(c *Checks) bool { return c.ExitCode != nil || c.Output != nil })
}

// OnResponse reports whether a check reads the last response.
func (c *Checks) OnResponse() bool { return c.Has((*Checks).AboutResponse) }

// AboutResponse is OnResponse without the checks inside any and not.
func (c *Checks) AboutResponse() bool {
	return c.Status != nil || c.Header != nil || c.Cookie != nil || c.Body != nil || c.JSON != nil || c.Duration != nil
}

func (c *Checks) onMachine() bool {
	return c.Has(func(c *Checks) bool { return c.File != nil || c.Clipboard != nil })
}

// Waits reports whether the outcome can change with time.
func (c *Checks) Waits() bool { return c.OnProgram() || c.onMachine() }

func (c *Checks) verify() error {
	type subject struct {
		name    string
		matcher *Matcher
		whole   bool
	}
	subjects := []subject{
		{"title", c.Title, false}, {"clipboard", c.Clipboard, false}, {"text", c.Text, false},
		{"output", c.Output, false}, {"count", c.Count, true}, {"exit_code", c.ExitCode, true},
		{"url", c.URL, false}, {"value", c.Value, false}, {"status", c.Status, true}, {"body", c.Body, false},
	}
	if c.File != nil {
		subjects = append(subjects, subject{"the file's text", c.File.Text, false})
	}
	var errs []error
	for _, s := range subjects {
		switch m := s.matcher; {
		case m == nil:
		case m.always() || s.whole && *m == (Matcher{NotEmpty: m.NotEmpty}),
			m == c.Count && *m == (Matcher{Gt: m.Gt}) && m.Gt.bound && m.Gt.Value.Sign() < 0:
			errs = append(errs, fmt.Errorf("this check of %s cannot fail; say what it must be or contain", s.name))
		case m.WantsNone():
			errs = append(errs, fmt.Errorf("%s always exists; to check that it is empty, use not_empty: false", s.name))
		case s.whole && (!wholeNumber(m.Eq) || !wholeNumber(m.Neq)):
			errs = append(errs, fmt.Errorf("%s is a whole number; compare it with one, written plainly", s.name))
		}
	}
	if c.Visible != nil && c.Visible.fixed() || c.Gone != nil && c.Gone.fixed() || c.Count != nil && c.In != nil && c.In.fixed() {
		errs = append(errs, errors.New("a fixed region is always there, so this check cannot fail; check an image or a text within it"))
	}
	return errors.Join(errs...)
}

func wholeNumber(t *Text) bool {
	if t == nil || !t.bound {
		return true
	}
	number, err := strconv.Atoi(t.Value)
	return err == nil && strconv.Itoa(number) == t.Value
}

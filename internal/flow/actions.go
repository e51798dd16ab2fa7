package flow

import (
	"errors"
	"fmt"
	"reflect"

	"lookglass/internal/shape"
)

// Command is a program to start.
type Command struct {
	Run  Executable      `key:"run,required,short" doc:"the program: a name on the PATH, or a path"`
	Args []Text          `key:"args" doc:"its arguments, each passed as it is"`
	Cwd  *Path           `key:"cwd" doc:"its working folder; the case's own when absent"`
	Env  map[string]Text `key:"env" doc:"environment variables to add"`
}

// Launch starts a program.
type Launch struct {
	Command
	Window *Matcher `key:"window" doc:"the title to wait for: past a splash screen, or when another process shows the window"`
	As     string   `key:"as" doc:"a name for switch and close"`
	Keep   bool     `key:"keep" doc:"leave it open at the end"`
}

// Exec runs a command to its end.
type Exec struct{ Command }

// Attach takes a window that is open already.
type Attach struct {
	Title   *Matcher `key:"title" doc:"the window's title; a bare value in place of these keys is a part of the title"`
	Process *Text    `key:"process" doc:"the name of its program's file, with or without .exe"`
	As      string   `key:"as" doc:"a name for switch and close"`
}

type attachKeys Attach

// DecodeNode implements shape.Custom.
func (a *Attach) DecodeNode(d *shape.Decoder, n *shape.Node, name string) {
	if n.Kind != shape.Mapping {
		a.Title = &Matcher{}
		d.Decode(n, &a.Title.Contains, name)
		return
	}
	before := len(d.Problems)
	if d.Decode(n, (*attachKeys)(a), name); a.Title == nil && a.Process == nil && len(d.Problems) == before {
		d.Report(n.Line, "attach needs a title or a process", "add one")
	}
}

// Schema implements shape.Custom.
func (*Attach) Schema(g *shape.Generator) *shape.Schema {
	return &shape.Schema{AnyOf: []*shape.Schema{shape.AnyScalar(), g.Object(reflect.TypeFor[Attach]())}}
}

func (a *Attach) verify() error {
	if a.Process == nil && a.Title != nil && a.Title.always() {
		return errors.New("attach would match every window; give a part of the title")
	}
	return nil
}

// Switch makes a named program current.
type Switch struct {
	Name string `key:"name,required,short" doc:"the name given with as, or browser"`
}

// Close closes a program.
type Close struct {
	Name string `key:"name" doc:"the name given with as; the current program when absent"`
}

// DecodeNode implements shape.Custom.
func (c *Close) DecodeNode(d *shape.Decoder, n *shape.Node, name string) {
	if n.Kind != shape.Empty && n.String() != "true" && n.String() != "{}" && n.String() != "null" {
		d.Decode(n, &c.Name, name)
	}
}

// Schema implements shape.Custom.
func (*Close) Schema(*shape.Generator) *shape.Schema {
	return &shape.Schema{Types: []string{"string", "null", "boolean"}}
}

// The pointer's actions on one target.
type (
	Click       struct{ Target }
	DoubleClick struct{ Target }
	RightClick  struct{ Target }
	Hover       struct{ Target }
	Check       struct{ Target }
	Uncheck     struct{ Target }
)

// Drag moves with the left button held.
type Drag struct {
	From Target `key:"from,required" doc:"where the button goes down"`
	To   Target `key:"to,required" doc:"where it comes up"`
}

// Press presses a chord.
type Press struct{ Keys }

// Entry is text to enter, and the way to.
type Entry struct {
	Value Text   `key:"value,required" doc:"the text"`
	By    string `key:"by" enum:"paste|keys" doc:"all at once, which on the desktop borrows the clipboard, or as key events; paste when absent"`
}

// ByKeys reports whether the text goes in as key events.
func (e Entry) ByKeys() bool { return e.By == "keys" }

// Type enters text at the focus.
type Type struct{ Entry }

// DecodeNode implements shape.Custom.
func (t *Type) DecodeNode(d *shape.Decoder, n *shape.Node, name string) {
	if n.Kind == shape.Mapping {
		d.Decode(n, &t.Entry, name)
	} else {
		d.Decode(n, &t.Value, name)
	}
}

// Schema implements shape.Custom.
func (*Type) Schema(g *shape.Generator) *shape.Schema {
	return &shape.Schema{AnyOf: []*shape.Schema{shape.AnyScalar(), g.Object(reflect.TypeFor[Entry]())}}
}

// Fill replaces a field's content.
type Fill struct {
	Target
	Entry
}

// Example implements shape.Exemplar.
func (*Fill) Example(given string) string { return "{image: FIELD, value: " + given + "}" }

// Select chooses from a drop-down list.
type Select struct {
	Target
	Value Text `key:"value,required" doc:"the item's text"`
}

// Example implements shape.Exemplar.
func (*Select) Example(given string) string { return "{image: LIST, value: " + given + "}" }

// Scroll turns the wheel.
type Scroll struct {
	In        *Target `key:"in" doc:"where the pointer rests; the middle of the foremost window or the page when absent"`
	Direction string  `key:"direction,short" enum:"down|up|left|right" doc:"down when absent"`
	By        *Count  `key:"by" doc:"how far, in pixels; a notch of the wheel counts as 50"`
	Until     *Target `key:"until" doc:"go on until this shows; fails when the content stops moving"`
}

// Screenshot saves a picture with the evidence.
type Screenshot struct {
	Name Text `key:"name,required,short" doc:"the file's name, without .png"`
}

// Snapshot compares what shows with a baseline.
type Snapshot struct {
	Name     BaselineName `key:"name,required,short" doc:"the baseline's name"`
	In       *Target      `key:"in" doc:"what to compare; the foremost window below its title bar, or the viewport, when absent"`
	FullPage bool         `key:"full_page" only:"browser" doc:"compare the whole page, not the viewport"`
	Mask     []Target     `key:"mask" doc:"parts to leave out"`
	Tolerant bool         `key:"tolerant" doc:"ignore differences in anti-aliasing; otherwise no pixel may differ"`
}

// Todo stands for a step that a recording or an import could not make.
type Todo struct {
	What string `key:"what,required,short" doc:"what is missing"`
}

// Wait pauses.
type Wait struct{ Span }

// Use runs another case's steps.
type Use struct {
	File Path            `key:"case,required,short" doc:"the other case's file"`
	Vars map[string]Text `key:"vars" doc:"variables for it"`
}

// MaxRepeats bounds a loop.
const MaxRepeats = 100_000

// Repeat is a loop. Inside it, {{index}} counts from 1.
type Repeat struct {
	Times *Count  `key:"times" doc:"how many times"`
	Each  []Text  `key:"each" doc:"values, each in turn as {{item}}"`
	As    string  `key:"as" doc:"another name for {{item}}"`
	Until *Checks `key:"until" doc:"checks that end the loop, looked at before each round"`
	Max   int     `key:"max" min:"1" max:"100000" doc:"the step fails rather than go beyond so many rounds; 100 for until when absent"`
	Steps []Step  `key:"steps,required" doc:"the steps to repeat"`
}

// Validate implements shape.Validator.
func (r *Repeat) Validate(d *shape.Decoder, n *shape.Node, name string) {
	switch {
	case count(r.Times != nil, r.Each != nil, r.Until != nil) != 1:
		d.Report(n.Line, name+" needs exactly one of times, each and until", "keep one")
	case len(r.Steps) == 0:
		d.Report(n.Line, name+" has no steps", "add at least one")
	case r.As != "" && r.Each == nil:
		d.Report(n.Line, "as names the values of each, and there is no each", "remove it")
	case r.As != "":
		checkName(d, n.Get("as").Line, r.As)
	}
}

// Item is the variable that holds each value in turn.
func (r *Repeat) Item() string {
	if r.As == "" {
		return "item"
	}
	return r.As
}

// Limit is the most rounds that may run.
func (r *Repeat) Limit() int {
	switch {
	case r.Max > 0:
		return r.Max
	case r.Until != nil:
		return 100
	default:
		return MaxRepeats
	}
}

// Rounds is how many rounds a loop without until has.
func (r *Repeat) Rounds() int {
	if r.Times != nil {
		return r.Times.Value
	}
	return len(r.Each)
}

func (r *Repeat) verify() error {
	if r.Rounds() > r.Limit() {
		return fmt.Errorf("repeat has %d rounds, and the most it may have is %d", r.Rounds(), r.Limit())
	}
	return nil
}

// If is a branch.
type If struct {
	When Checks `key:"when,required" doc:"the checks to look at"`
	Then []Step `key:"then" doc:"the steps to run if they hold"`
	Else []Step `key:"else" doc:"the steps to run if not"`
}

// Validate implements shape.Validator.
func (i *If) Validate(d *shape.Decoder, n *shape.Node, name string) {
	if len(i.Then)+len(i.Else) == 0 {
		d.Report(n.Line, name+" has no steps", "add then, else or both")
	}
}

func count(conditions ...bool) int {
	n := 0
	for _, c := range conditions {
		if c {
			n++
		}
	}
	return n
}

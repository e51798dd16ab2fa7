package flow

import (
	"reflect"
	"strings"

	"lookglass/internal/shape"
)

// Action points at the arguments of one action: one of the types in Actions.
type Action any

// Spec is one row of the action table.
type Spec struct {
	Name, Doc string
	// NeedsProgram is set for an action on the current program or page, and NeedsPage for one on a page alone.
	NeedsProgram, NeedsPage bool
	// Seeks is set for an action that waits for a target, and so may be optional.
	Seeks bool

	args  reflect.Type
	nests bool // holds steps of its own
}

type trait int

const (
	onProgram trait = 1 << iota
	onPage
	seeks
	nests
)

func action[T any](name string, traits trait, doc string) *Spec {
	return &Spec{
		Name: name, Doc: doc, args: reflect.TypeFor[T](),
		NeedsProgram: traits&(onProgram|onPage) != 0, NeedsPage: traits&onPage != 0, Seeks: traits&seeks != 0, nests: traits&nests != 0,
	}
}

// Actions is the table that parsing, validation, the schema and the reference page are made from.
var Actions = []*Spec{
	action[Launch]("launch", 0, "Start a program, wait for its window and make it current. At the end it is asked to close, then killed."),
	action[Attach]("attach", seeks, "Wait for exactly one window that is open already, and make it current."),
	action[Switch]("switch", 0, "Make a named program, or the browser, current again."),
	action[Close]("close", 0, "Close a program, and go back to the one before it. In the browser, close the current tab."),
	action[Click]("click", onProgram|seeks, "Click a target."),
	action[DoubleClick]("double_click", onProgram|seeks, "Double-click a target."),
	action[RightClick]("right_click", onProgram|seeks, "Click a target with the right button."),
	action[Hover]("hover", onProgram|seeks, "Move the pointer onto a target."),
	action[Drag]("drag", onProgram|seeks, "Drag from one target to another."),
	action[Press]("press", onProgram, "Press a key or a chord, such as ctrl+s."),
	action[Type]("type", onProgram, "Enter text where the focus is."),
	action[Fill]("fill", onProgram|seeks, "Replace the content of a field."),
	action[Select]("select", onProgram|seeks, "Open a drop-down list and choose an item by its text."),
	action[Check]("check", onProgram|seeks, "Tick a check box, choose a radio button or turn on a switch, unless it is so already."),
	action[Uncheck]("uncheck", onProgram|seeks, "Clear a check box or turn off a switch, unless it is so already."),
	action[Scroll]("scroll", onProgram|seeks, "Turn the mouse wheel, once or until a target shows."),
	action[Screenshot]("screenshot", onProgram, "Save a named picture of the program or page with the evidence."),
	action[Snapshot]("snapshot", onProgram, "Check that a window or page, or a part of it, looks as its baseline does."),
	action[Goto]("goto", 0, "Open an address in the browser, and make the browser current."),
	action[Viewport]("viewport", 0, "Set the size of the page, as in 1280x800. It may come before the first goto."),
	action[Tab]("tab", onPage|seeks, "Wait for exactly one tab or pop-up, and make it current."),
	action[Upload]("upload", onPage|seeks, "Give files to a file field, or to the chooser that a click on the target opens."),
	action[Download]("download", onPage|seeks, "Click a target, and save the file that comes."),
	action[Dialog]("dialog", 0, "Set the answer to the page's next alert, confirm or prompt. It comes before the step that opens it."),
	action[Eval]("eval", onPage, "Run a script in the page."),
	action[Request]("request", 0, "Send an HTTP request. Any status is a response; check it with expect."),
	action[Exec]("exec", 0, "Run a command with no shell. A non-zero exit fails it, unless the next step checks exit_code."),
	action[Checks]("expect", 0, "Wait until all the checks hold."),
	action[Extract]("extract", 0, "Read values into variables."),
	action[Wait]("wait", 0, "Pause. Steps wait for their targets by themselves, so this is for time that matters as such."),
	action[Todo]("todo", 0, "Stands for a step that a recording or an import could not make. The case is refused until it is replaced."),
	action[Use]("use", 0, "Run another case's steps here. Its programs and extracts remain."),
	action[Repeat]("repeat", nests, "Run steps a number of times, for each of some values, or until checks hold."),
	action[If]("if", nests, "Look once, and run one list of steps or the other."),
}

// Fields lists the keys that the action takes.
func (s *Spec) Fields() []shape.Field {
	if s.args.Kind() != reflect.Struct {
		return nil
	}
	return shape.Fields(s.args)
}

func (s *Spec) newAction() Action { return reflect.New(s.args).Interface() }

func specNamed(name string) *Spec {
	for _, spec := range Actions {
		if strings.EqualFold(spec.Name, name) {
			return spec
		}
	}
	return nil
}

func actionNames() []string {
	names := make([]string, len(Actions))
	for i, spec := range Actions {
		names[i] = spec.Name
	}
	return names
}

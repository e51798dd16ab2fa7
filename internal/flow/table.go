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
	// NeedsProgram is set for an action on the current program.
	NeedsProgram bool
	// Seeks is set for an action that waits for a target, and so may be optional.
	Seeks bool

	args  reflect.Type
	nests bool // holds steps of its own
}

type trait int

const (
	onProgram trait = 1 << iota
	seeks
	nests
)

func action[T any](name string, traits trait, doc string) *Spec {
	return &Spec{
		Name: name, Doc: doc, args: reflect.TypeFor[T](),
		NeedsProgram: traits&onProgram != 0, Seeks: traits&seeks != 0, nests: traits&nests != 0,
	}
}

// Actions is the table that parsing, validation, the schema and the reference page are made from.
var Actions = []*Spec{
	action[Launch]("launch", 0, "Start a program, wait for its window and make it current. At the end it is asked to close, then killed."),
	action[Attach]("attach", seeks, "Wait for exactly one window that is open already, and make it current."),
	action[Switch]("switch", 0, "Make a named program current again."),
	action[Close]("close", 0, "Close a program, and go back to the one before it."),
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
	action[Screenshot]("screenshot", onProgram, "Save a named picture of the program with the evidence."),
	action[Snapshot]("snapshot", onProgram, "Check that a window, or a part of it, looks as its baseline does."),
	action[Exec]("exec", 0, "Run a command with no shell. A non-zero exit fails it, unless the next step checks exit_code."),
	action[Checks]("expect", 0, "Wait until all the checks hold."),
	action[Extract]("extract", 0, "Read values into variables."),
	action[Wait]("wait", 0, "Pause. Steps wait for their targets by themselves, so this is for time that matters as such."),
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

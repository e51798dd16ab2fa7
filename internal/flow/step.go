package flow

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"lookglass/internal/shape"
	"lookglass/internal/suggest"
)

// Step is one action and its options.
type Step struct {
	Options
	Pos shape.Pos
	// Spec is the action's row in the table, and Action points at its arguments: *Launch, *Click
	// and so on. Both are nil only in a case that has problems.
	Spec   *Spec
	Action Action
	// Summary is the step as it was written, on one line, with variables left as their names.
	Summary string

	unsound bool // its mistakes have been reported
}

// Options may stand beside any action.
type Options struct {
	Note     string        `key:"note" doc:"a remark, shown with the step"`
	Timeout  time.Duration `key:"timeout" doc:"how long the step may wait; 10s when absent"`
	Optional bool          `key:"optional" doc:"go on if the action's target does not appear"`
	FailOn   *Checks       `key:"fail_on" doc:"checks that end the wait at once, as on an error dialog"`
}

// Wait is how long the step may wait.
func (o Options) Wait() time.Duration {
	if o.Timeout == 0 {
		return DefaultTimeout
	}
	return o.Timeout
}

var optionNames = shape.Names(shape.Fields(reflect.TypeFor[Options]()))

// DecodeNode implements shape.Custom.
func (s *Step) DecodeNode(d *shape.Decoder, n *shape.Node, _ string) {
	s.Pos = shape.Pos{File: d.File, Line: n.Line}
	before := len(d.Problems)
	defer func() { s.unsound = d.Problems[before:].Fatal() || n.HoldsBroken() }()
	if n.Kind == shape.Scalar && specNamed(n.Text) != nil { // "- close"
		n = &shape.Node{Kind: shape.Mapping, Line: n.Line, Pairs: []shape.Pair{{Key: n.Text, Line: n.Line, Value: &shape.Node{Line: n.Line}}}}
	}
	if !d.Want(n, shape.Mapping, "a step", `an action, a colon, a space and its value, as in "press: enter"`) {
		return
	}
	options := &shape.Node{Kind: shape.Mapping, Line: n.Line}
	var strays []shape.Pair
	for _, p := range n.Pairs {
		switch spec := specNamed(p.Key); {
		case slices.Contains(optionNames, strings.ToLower(p.Key)):
			options.Pairs = append(options.Pairs, p)
		case spec == nil:
			strays = append(strays, p)
		case s.Spec != nil:
			d.Report(p.Line, fmt.Sprintf("a step has one action, and this has %s and %s", s.Spec.Name, spec.Name),
				fmt.Sprintf(`put "- " before %s`, spec.Name))
		default:
			s.Spec, s.Action, s.Summary = spec, spec.newAction(), summarize(spec, p.Value)
			d.Decode(p.Value, s.Action, spec.Name)
		}
	}
	d.Decode(options, &s.Options, "the step")
	s.reportStrays(d, n, strays)
	if s.Optional && s.Spec != nil && !s.Spec.Seeks {
		d.Report(options.Get("optional").Line, "optional forgives an absent target, and cannot stand beside "+s.Spec.Name,
			"remove it, or put the step inside an if")
	}
}

func (s *Step) reportStrays(d *shape.Decoder, n *shape.Node, strays []shape.Pair) {
	if s.Spec == nil && len(strays) == 0 {
		d.Report(n.Line, "this step has no action", suggest.Hint("", actionNames()))
	}
	for _, p := range strays {
		switch {
		case s.Spec == nil:
			d.Unknown(n, p, "action", "this step", actionNames())
		case slices.Contains(shape.Names(s.Spec.Fields()), strings.ToLower(p.Key)):
			d.Report(p.Line, fmt.Sprintf("%q belongs inside %s", p.Key, s.Spec.Name),
				fmt.Sprintf("indent it further, or write %s: {…, %s: …}", s.Spec.Name, p.Key))
		default:
			d.Unknown(n, p, "key", "this step", optionNames)
		}
	}
}

func summarize(spec *Spec, n *shape.Node) string {
	if spec.nests {
		head := *n
		head.Pairs = slices.DeleteFunc(slices.Clone(n.Pairs), func(p shape.Pair) bool {
			return slices.Contains([]string{"steps", "then", "else"}, strings.ToLower(p.Key))
		})
		n = &head
	}
	return strings.TrimSpace(spec.Name + " " + n.String())
}

// Schema implements shape.Custom.
func (*Step) Schema(g *shape.Generator) *shape.Schema {
	return g.Define("Step", func() *shape.Schema {
		step := g.Object(reflect.TypeFor[Options]())
		bare := &shape.Schema{}
		for _, spec := range Actions {
			step.Properties[spec.Name] = g.Of(shape.Field{Type: spec.args, Doc: spec.Doc})
			step.OneOf = append(step.OneOf, &shape.Schema{Required: []string{spec.Name}})
			if spec.args == reflect.TypeFor[Close]() {
				bare.Enum = append(bare.Enum, spec.Name)
			}
		}
		return &shape.Schema{AnyOf: []*shape.Schema{step, bare}}
	})
}

// Package flow is the case format: its model, the table of actions, variables, and the checks
// that refuse a mistake before anything runs.
package flow

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"

	"lookglass/internal/shape"
)

// Version is the newest version of the case format.
const Version = 1

// DefaultTimeout is how long a step waits unless it says otherwise.
const DefaultTimeout = 10 * time.Second

// Case is one case file.
type Case struct {
	Name       string            `key:"name,required" doc:"what the case shows, in a few words"`
	Version    int               `key:"version" min:"1" max:"1" doc:"the version of the format; 1 when absent"`
	Requires   Requires          `key:"requires" doc:"what the machine must be; only what is named is checked"`
	Vars       map[string]string `key:"vars" doc:"variables and their default values"`
	Data       *Path             `key:"data" doc:"a CSV file: the case runs once for each row"`
	Steps      []Step            `key:"steps,required" doc:"a list of steps, each with one action"`
	Cleanup    []Step            `key:"cleanup" doc:"steps that run whatever happened, before launched programs are closed"`
	Handlers   []Handler         `key:"handlers" doc:"what to do about known pop-ups when a step is held up"`
	Timeout    time.Duration     `key:"timeout" doc:"a limit for the whole case"`
	Tags       []string          `key:"tags" doc:"words to pick cases by"`
	Profile    string            `key:"profile" doc:"a named browser profile, which stays signed in between runs; a fresh one when absent"`
	Draft      bool              `key:"draft" doc:"not run until a person removes this mark"`
	Sensitive  bool              `key:"sensitive" doc:"its content may be shown to a local model only"`
	Repeatable bool              `key:"repeatable" doc:"safe to run again after an interruption"`

	// File is the path that the case was read from, and Source is its text.
	File, Source string
}

// Requires is what a case asks of the machine. A zero field asks nothing.
type Requires struct {
	Scale      int    `key:"scale" min:"50" max:"500" unit:"%" doc:"the primary monitor's display scale, in percent"`
	Resolution string `key:"resolution" doc:"the primary monitor's size in physical pixels, as in 1920x1080"`
	Theme      string `key:"theme" enum:"light|dark" doc:"the theme that programs are told to use"`
	ColorDepth int    `key:"color_depth" min:"1" max:"64" doc:"bits a pixel; 24 and 32 count as the same"`
	OS         string `key:"os" enum:"windows|linux" doc:"the operating system"`
	Locale     string `key:"locale" doc:"the display language, as in zh or zh-CN"`
	Elevated   *bool  `key:"elevated" doc:"whether Lookglass runs as administrator or root"`
}

var resolutionForm = regexp.MustCompile(`^\s*(\d+)\s*[xX×*]\s*(\d+)\s*$`)

// Validate implements shape.Validator.
func (r *Requires) Validate(d *shape.Decoder, n *shape.Node, _ string) {
	if m := resolutionForm.FindStringSubmatch(r.Resolution); m != nil {
		r.Resolution = m[1] + "x" + m[2]
	} else if r.Resolution != "" {
		d.Report(n.Get("resolution").Line, fmt.Sprintf("resolution: %q is not a size", r.Resolution), "write it as 1920x1080")
	}
}

// Handler deals with a known pop-up.
type Handler struct {
	When  Checks `key:"when,required" doc:"checks that show the pop-up is there"`
	Steps []Step `key:"steps,required" doc:"the steps that get rid of it"`
	Max   int    `key:"max" min:"1" max:"100" doc:"how often it may run in one case; 3 when absent"`

	Pos     shape.Pos
	Summary string // the condition as it was written
}

// Validate implements shape.Validator.
func (h *Handler) Validate(d *shape.Decoder, n *shape.Node, _ string) {
	h.Pos, h.Summary = shape.Pos{File: d.File, Line: n.Line}, "when "+n.Get("when").String()
	if len(h.Steps) == 0 {
		d.Report(n.Line, "the handler has no steps", "add at least one")
	}
}

// Limit is how often the handler may run in one case.
func (h Handler) Limit() int {
	if h.Max == 0 {
		return 3
	}
	return h.Max
}

// Schema returns the JSON Schema of a case file.
func Schema() *shape.Schema { return shape.SchemaOf[Case]("Lookglass case") }

var profileForm = regexp.MustCompile(`^[\pL\pN_-]+$`)

// CheckProfile returns an error unless name is "" or can be a browser profile's.
func CheckProfile(name string) error {
	if name != "" && (!profileForm.MatchString(name) || len([]rune(name)) > 60) {
		return fmt.Errorf("%q cannot be the name of a profile; use up to 60 letters, digits, _ and -", name)
	}
	return nil
}

// Parse reads a case from its text. The case is nil if nothing could be made out; otherwise it is
// filled as far as it is sound, so that later checks can add their findings.
func Parse(file, text string) (*Case, shape.Problems) {
	d := &shape.Decoder{File: file}
	root := d.Parse(text)
	if root == nil || !d.Versioned(root, "case", Version) {
		return nil, d.Problems
	}
	c := &Case{File: file, Source: text}
	d.Decode(root, c, "the case")
	if steps := root.Get("steps"); steps != nil && steps.Kind == shape.List && len(steps.Items) == 0 {
		d.Report(steps.Line, "the case has no steps", "add at least one")
	}
	if name := root.Get("name"); name != nil && name.Kind == shape.Scalar && strings.TrimSpace(name.Text) == "" {
		d.Report(name.Line, "the name is empty", "say in a few words what the case shows")
	}
	if err := CheckProfile(c.Profile); err != nil {
		d.Report(root.Get("profile").Line, err.Error(), "")
	}
	if vars := root.Get("vars"); vars != nil {
		for _, p := range vars.Pairs {
			checkName(d, p.Line, p.Key)
			if strings.Contains(p.Value.Text, "{{") {
				d.Warn(p.Line, fmt.Sprintf("the value of %s is data, so the braces in it stay as they are", p.Key),
					"to join variables or use a secret, do so in the step")
			}
		}
	}
	return c, d.Problems
}

// AllSteps yields each step that is written in the case, nested ones too.
func (c *Case) AllSteps() iter.Seq[Step] {
	return func(yield func(Step) bool) {
		queue := slices.Concat(c.Steps, c.Cleanup)
		for _, h := range c.Handlers {
			queue = append(queue, h.Steps...)
		}
		for ; len(queue) > 0 && yield(queue[0]); queue = queue[1:] {
			switch a := queue[0].Action.(type) {
			case *Repeat:
				queue = append(queue, a.Steps...)
			case *If:
				queue = slices.Concat(queue, a.Then, a.Else)
			}
		}
	}
}

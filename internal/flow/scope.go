package flow

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"lookglass/internal/shape"
	"lookglass/internal/suggest"
)

// Vars maps variables to their values.
type Vars map[string]string

// The variables that Lookglass sets.
const (
	CaseDir   = "case.dir" // the folder of the file that the step is in
	RunDir    = "run.dir"  // the case's evidence folder
	RunTemp   = "run.temp" // a folder that is removed when the case ends
	LoopIndex = "index"

	secretPrefix = "secret."
)

// Inputs is the variables that come from outside a case, highest first.
type Inputs struct {
	Row, Flags, Environment Vars
	// Secret returns the value of {{secret.NAME}}.
	Secret func(name string) (string, error)
}

// unknown stands, before a run, for a value that only the run will have.
const unknown = "\x00unknown"

// Scope is the variables that a step sees. A Scope that is made from another shares its extracts.
type Scope struct {
	loops, given, defaults []Vars // each highest first
	extracts               Vars
	secret                 func(string) (string, error)
	checkPicture           func(name string) error
}

// NewScope returns the scope of a case's first step. own holds RunDir and RunTemp.
func NewScope(c *Case, in Inputs, own Vars) *Scope {
	return &Scope{
		extracts: Vars{}, secret: in.Secret,
		given: []Vars{own, in.Row, in.Flags, in.Environment}, defaults: []Vars{c.Vars},
	}
}

// Set records an extracted value.
func (s *Scope) Set(name, value string) { s.extracts[name] = value }

// Get returns the value of a variable.
func (s *Scope) Get(name string) (string, error) { return s.lookup(name, shape.Pos{}) }

// InRound returns the scope inside round i, from 0, of a bound loop.
func (s *Scope) InRound(r *Repeat, i int) *Scope {
	vars := Vars{LoopIndex: fmt.Sprint(i + 1)}
	if i < len(r.Each) {
		vars[r.Item()] = r.Each[i].known()
	}
	inner := *s
	inner.loops = append([]Vars{vars}, s.loops...)
	return &inner
}

// InUse returns the scope inside the case that a bound use runs.
func (s *Scope) InUse(u *Use, used *Case) *Scope {
	vars := Vars{}
	for name, text := range u.Vars {
		vars[name] = text.known()
	}
	inner := *s
	inner.loops, inner.given = nil, slices.Concat([]Vars{vars}, s.loops, s.given)
	inner.defaults = append(slices.Clone(s.defaults), used.Vars)
	return &inner
}

func (t Text) known() string {
	if !t.bound {
		return unknown
	}
	return t.Value
}

func (s *Scope) layers() []Vars {
	return slices.Concat(s.loops, []Vars{s.extracts}, s.given, s.defaults)
}

func (s *Scope) lookup(name string, at shape.Pos) (string, error) {
	if secret, ok := strings.CutPrefix(name, secretPrefix); ok {
		if !secretForm.MatchString(secret) {
			return "", fmt.Errorf("%q is not the name of a secret; use letters, digits and _", secret)
		}
		if strings.HasPrefix(strings.ToUpper(secret), "LOOKGLASS_") {
			return "", fmt.Errorf("%s is one of Lookglass's own settings, which no case may read; use another name", secret)
		}
		return s.secret(secret)
	}
	if name == CaseDir {
		dir := Path{template: template{Pos: at}}
		err := dir.set(".", s)
		return dir.Value, err
	}
	names := []string{}
	for _, layer := range s.layers() {
		if value, ok := layer[name]; ok {
			return value, nil
		}
	}
	for _, layer := range s.layers() {
		names = slices.AppendSeq(names, maps.Keys(layer))
	}
	slices.Sort(names)
	hint := fmt.Sprintf("set it under vars, pass --var %s=VALUE, or extract it first", name)
	if nearest := suggest.Nearest(name, append(names, CaseDir)); nearest != "" {
		hint = fmt.Sprintf("did you mean {{%s}}?", nearest)
	}
	return "", fmt.Errorf("unknown variable {{%s}}; %s", name, hint)
}

var (
	nameForm   = regexp.MustCompile(`^[\pL\pN_][\pL\pN_ -]*$`)
	secretForm = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	reference  = regexp.MustCompile(`(?s)\{\{\{\{|\{\{([^{}]*)\}\}|\{\{\{[^{}]*\}\}|\{\{`)
)

// CheckName returns an error if name cannot be a variable's.
func CheckName(name string) error {
	if !nameForm.MatchString(name) {
		return fmt.Errorf("%q cannot be the name of a variable; use letters, digits, _ and -", name)
	}
	return nil
}

func checkName(d *shape.Decoder, line int, name string) {
	if err := CheckName(name); err != nil {
		d.Report(line, err.Error(), "")
	}
}

// expand fills in a template's variables. known is false if one is not known yet.
func (s *Scope) expand(t *template, escape func(before, value string) (string, error)) (text string, known bool, errs []error) {
	known = true
	end := 0
	for _, at := range reference.FindAllStringIndex(t.Raw, -1) {
		match := t.Raw[at[0]:at[1]]
		text, end = text+t.Raw[end:at[0]], at[1]
		switch match {
		case "{{{{":
			text += "{{"
			continue
		case "{{":
			errs = append(errs, errors.New("{{ is not closed; close it with }}, or write {{{{ for two plain braces"))
			continue
		}
		braces := len(match) - len(strings.TrimLeft(match, "{")) // in "{{{x}}}" the first is plain
		text += match[:braces-2]
		value, err := s.lookup(strings.TrimSpace(match[braces:len(match)-2]), t.Pos)
		if known = known && value != unknown && err == nil; known {
			value, err = escape(text, value)
		}
		if text += value; err != nil {
			errs = append(errs, err)
		}
	}
	return text + t.Raw[end:], known && errs == nil, errs
}

// mentioned lists the variables that a case's text refers to.
func mentioned(source string) []string {
	var names []string
	for _, m := range regexp.MustCompile(`\{\{([^{}\n]+)\}\}`).FindAllStringSubmatch(source, -1) {
		names = append(names, strings.TrimSpace(m[1]))
	}
	return names
}

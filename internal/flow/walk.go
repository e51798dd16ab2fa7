package flow

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"lookglass/internal/shape"
	"lookglass/internal/suggest"
)

// walker goes through a case in the order of a run, without running it.
type walker struct {
	plan     *Plan
	context  Context
	problems shape.Problems
	// fileProblems holds those of used cases, which are parsed only once.
	fileProblems shape.Problems

	at     shape.Pos // the step being checked
	suffix string    // names the data row
	state
	ever  []string // every program opened so far
	using []string // the files being walked, outermost first
	steps int
}

// state is what earlier steps may have left behind.
type state struct {
	programs []string // open ones by name, "" for unnamed
	// current is the kinds that the current one may be of; after an if it can be both.
	current           surface
	command, response bool
}

type surface int

const (
	desktopSurface surface = 1 << iota
	pageSurface
	anySurface = desktopSurface | pageSurface
)

func surfaceOf(programs ...string) (all surface) {
	for _, name := range programs {
		if name == Browser {
			all |= pageSurface
		} else {
			all |= desktopSurface
		}
	}
	return all
}

// assumeAnything spares the steps after one whose effect is not known.
func (w *walker) assumeAnything() {
	w.state = state{append(slices.Clone(w.programs), ""), anySurface, true, true}
}

func (w *walker) report(at shape.Pos, message, hint string) {
	w.problems = append(w.problems, shape.Problem{Pos: at, Message: message + w.suffix, Hint: hint})
}

func (w *walker) newScope(row Vars) *Scope {
	in := w.context.Inputs
	in.Row = row
	in.Secret = func(name string) (string, error) {
		_, err := w.context.Secret(name)
		if err != nil && w.context.Lenient {
			w.problems, err = append(w.problems, shape.Problem{Pos: w.at, Message: err.Error(), Warning: true}), nil
		}
		return unknown, err // no message about a value can then quote it
	}
	s := NewScope(w.plan.Case, in, Vars{RunDir: unknown, RunTemp: unknown})
	s.checkPicture = w.context.Picture
	return s
}

func (w *walker) walkCase(row Vars, suffix string) {
	file, _ := filepath.Abs(w.plan.File)
	w.state, w.ever, w.using, w.steps, w.suffix = state{}, nil, []string{file}, 0, suffix
	s := w.newScope(row)
	w.walk(w.plan.Steps, s)
	// Handlers and cleanup may come at any point, so any program may be open.
	for _, h := range w.plan.Handlers {
		w.programs, w.current = slices.Clone(w.ever), surfaceOf(w.ever...)
		w.at = h.Pos
		when, problems := s.BindWhen(h)
		w.add(problems)
		w.checks(when, s)
		w.walk(h.Steps, s)
	}
	w.programs, w.current = slices.Clone(w.ever), surfaceOf(w.ever...)
	w.walk(w.plan.Cleanup, s)
}

func (w *walker) add(problems shape.Problems) {
	for _, p := range problems {
		w.report(p.Pos, p.Message, p.Hint)
	}
}

func (w *walker) walk(steps []Step, s *Scope) {
	for _, step := range steps {
		if w.steps++; w.steps > MaxSteps {
			if w.steps == MaxSteps+1 {
				w.report(step.Pos, fmt.Sprintf("the case has more than %d steps, which is the limit", MaxSteps), "split it")
			}
			return
		}
		if step.Spec == nil {
			w.assumeAnything()
			continue
		}
		w.at = step.Pos
		bound, problems := s.Bind(step)
		w.add(problems)
		w.step(bound, s)
	}
}

func (w *walker) step(step Step, s *Scope) {
	if step.Spec.NeedsPage {
		w.needPage(step.Spec.Name)
	} else if step.Spec.NeedsProgram {
		w.needPage(PageKey(step.Action))
		w.needProgram(step.Spec.Name)
	}
	switch a := step.Action.(type) {
	case *Launch:
		w.open(a.As)
	case *Attach:
		w.open(a.As)
	case *Switch:
		if i := w.program(a.Name); i >= 0 {
			w.turnTo(a.Name)
		}
	case *Close:
		if i := w.program(a.Name); i >= 0 && w.programs[i] != Browser { // the browser stays, with its other tabs
			w.programs = slices.Delete(slices.Clone(w.programs), i, i+1)
			w.current = surfaceOf(w.programs[max(0, len(w.programs)-1):]...)
		}
	case *Goto:
		w.turnTo(Browser)
		w.ever, w.plan.Browser = append(w.ever, Browser), true
	case *Viewport, *Dialog:
		if w.current == desktopSurface {
			w.needPage(step.Spec.Name)
		}
	case *Eval:
		if a.Into != "" {
			s.Set(a.Into, unknown)
		}
	case *Todo:
		w.report(w.at, "this step is not finished: "+a.What, "replace it, or remove it")
	case *Request:
		w.response, w.plan.Requests = true, true
	case *Exec:
		w.command = true
	case *Checks:
		w.checks(a, s)
		if a.For >= step.Wait() && step.Timeout != 0 {
			w.report(w.at, "for is as long as the step's timeout", "give a longer timeout")
		}
	case *Extract:
		w.extract(*a, s)
	case *Use:
		w.use(a, s)
	case *Repeat:
		w.repeat(a, s)
		return
	case *If:
		w.branch(a, s)
		return
	}
	if step.FailOn != nil {
		w.at = step.Pos
		w.checks(step.FailOn, s)
	}
}

func (w *walker) needProgram(what string) {
	if len(w.programs) == 0 {
		w.report(w.at, what+" needs a program, and none is open here", "put a launch, an attach or a goto before it")
		w.programs, w.current = []string{""}, anySurface // say so once
	}
}

// needPage reports a key that only a browser has, if there is one and the browser is not current.
func (w *walker) needPage(key string) {
	switch {
	case key == "" || w.current&pageSurface != 0:
	case len(w.programs) == 0:
		w.report(w.at, key+" needs a page, and none is open here", "put a goto before it")
		w.programs, w.current = []string{Browser}, pageSurface // say so once
	case slices.Contains(w.programs, Browser):
		w.report(w.at, key+" needs the browser, and a desktop program is current here", "put switch: browser before it")
	default:
		w.report(w.at, key+" needs the browser, and a desktop program is current here", "a desktop program is worked by sight: by image, text, label, row or region")
	}
}

// turnTo makes a named program the current one.
func (w *walker) turnTo(name string) {
	w.programs = append(slices.DeleteFunc(slices.Clone(w.programs), func(p string) bool { return p == name }), name)
	w.current = surfaceOf(name)
}

func (w *walker) needResponse() {
	if !w.response {
		w.report(w.at, "there is no response to read", "put a request before it")
	}
}

func (w *walker) needCommand() {
	if !w.command {
		w.report(w.at, "there is no command to read", "put an exec before it")
	}
}

func (w *walker) open(name string) {
	if name == Browser {
		w.report(w.at, `the name "browser" is kept for the browser`, "choose another")
	} else if name != "" && slices.Contains(w.programs, name) {
		w.report(w.at, fmt.Sprintf("a program named %q is open already", name), "close it first, or choose another name")
	}
	w.programs, w.ever = append(slices.Clone(w.programs), name), append(w.ever, name)
	w.current, w.plan.Desktop = desktopSurface, true
}

// program returns the index of the named program, or of the current one for "".
func (w *walker) program(name string) int {
	if name == "" {
		w.needProgram("this step")
		return len(w.programs) - 1
	}
	i := slices.Index(w.programs, name)
	if i < 0 {
		hint := suggest.Hint(name, slices.DeleteFunc(slices.Clone(w.programs), func(p string) bool { return p == "" }))
		if name == Browser {
			hint = "put a goto before it"
		} else if hint == "" {
			hint = "name one with as in its launch or attach"
		}
		w.report(w.at, fmt.Sprintf("no open program is named %q", name), hint)
	}
	return i
}

func (w *walker) checks(c *Checks, s *Scope) {
	c.Has(func(c *Checks) bool {
		for name := range c.Var {
			if _, err := s.Get(name); err != nil {
				w.report(w.at, err.Error(), "")
			}
		}
		return false
	})
	if c.OnProgram() {
		w.needPage(PageKey(c))
		w.needProgram("this check")
	}
	if c.OnResponse() {
		w.needResponse()
	}
	if c.OnCommand() {
		w.needCommand()
	}
	w.plan.Desktop = w.plan.Desktop || w.current != pageSurface && c.Has(func(c *Checks) bool { return c.Clipboard != nil })
}

func (w *walker) extract(e Extract, s *Scope) {
	for _, name := range slices.Sorted(maps.Keys(e)) {
		switch from := e[name]; {
		case from.OnCommand():
			w.needCommand()
		case from.OnResponse():
			w.needResponse()
		case from.OnProgram():
			w.needPage(PageKey(from))
			w.needProgram("extract")
		case from.Read == "clipboard" && w.current != pageSurface:
			w.plan.Desktop = true
		}
		s.Set(name, unknown)
	}
}

func (w *walker) repeat(r *Repeat, s *Scope) {
	at := w.at
	// One round with values unknown, and then each value that is known.
	generic := *r
	if r.Each != nil {
		generic.Each = []Text{{}}
	}
	inner := s.InRound(&generic, 0)
	inner.loops[0][LoopIndex] = unknown
	entry := w.state
	w.walk(r.Steps, inner)
	exit, steps := w.state, w.steps
	for i := range r.Each {
		if !w.problems.Fatal() && i*(steps+1) < 10*MaxSteps {
			w.state, w.steps = entry, 0
			w.walk(r.Steps, s.InRound(r, i))
		}
	}
	w.state, w.steps, w.at = exit, steps, at
	if r.Until != nil {
		w.checks(r.Until, inner) // it may be about a command or a request of the loop
	}
}

func (w *walker) branch(b *If, s *Scope) {
	w.checks(&b.When, s)
	entry := w.state
	w.walk(b.Then, s)
	then := w.state
	w.state = entry
	w.walk(b.Else, s)
	w.command, w.response, w.current = w.command || then.command, w.response || then.response, w.current|then.current
	for _, name := range then.programs {
		if !slices.Contains(w.programs, name) {
			w.programs = append(slices.Clone(w.programs), name)
		}
	}
}

func (w *walker) use(u *Use, s *Scope) {
	path, at := u.File.Value, w.at
	switch {
	case u.File.Pos.Line == 0:
	case !u.File.bound:
		if strings.Contains(u.File.Raw, "{{") {
			w.report(at, "the case to use must be known before the run", "use only vars and --var in its name")
		}
	case slices.Contains(w.using, path):
		var chain []string
		for _, file := range append(w.using[slices.Index(w.using, path):], path) {
			chain = append(chain, filepath.Base(file))
		}
		w.report(at, "use goes round in a cycle: "+strings.Join(chain, " -> "), "remove one of these uses")
	case len(w.using) > MaxUseDepth:
		w.report(at, fmt.Sprintf("use is nested deeper than %d cases, which is the limit", MaxUseDepth), "")
	case !w.reportAbsent(at, "case", path):
		if used := w.used(path); used != nil {
			w.using = append(w.using, path)
			w.walk(used.Steps, s.InUse(u, used))
			w.using = w.using[:len(w.using)-1]
			return
		}
	}
	w.assumeAnything()
}

func (w *walker) used(path string) *Case {
	used, ok := w.plan.Used[path]
	if ok {
		return used
	}
	used, problems := read(Shorten(path))
	if used != nil && used.Draft {
		problems = append(problems, shape.Problem{Pos: w.at, Message: used.File + " is a draft", Hint: "read it, then remove its draft: true"})
	}
	if used != nil && (used.Data != nil || len(used.Cleanup)+len(used.Handlers) > 0) {
		problems = append(problems, shape.Problem{
			Pos: w.at, Warning: true, Hint: "put them in this case if it needs them",
			Message: "use takes only the steps and vars of " + used.File + ", not its data, handlers or cleanup",
		})
	}
	w.plan.Used[path] = used
	w.problems, w.fileProblems = append(w.problems, problems...), append(w.fileProblems, problems...)
	return used
}

// Package outcome is what a run gives back: its result, and the events on the way to it.
package outcome

import (
	"slices"
	"time"

	"lookglass/internal/sight"
)

// SchemaVersion is that of every JSON document that Lookglass prints or stores.
const SchemaVersion = 1

// Status is a verdict.
type Status string

// The verdicts.
const (
	Passed Status = "passed"
	// Failed blames the program under test.
	Failed Status = "failed"
	// Skipped says that this machine cannot judge.
	Skipped Status = "skipped"
	// Blocked says that going on would have been unsafe.
	Blocked Status = "blocked"
)

var bySeverity = []Status{Passed, Skipped, Blocked, Failed}

// Worse returns the verdict that stands for both.
func Worse(a, b Status) Status {
	return bySeverity[max(slices.Index(bySeverity, a), slices.Index(bySeverity, b), 0)]
}

// Run is the result of running some cases.
type Run struct {
	SchemaVersion int    `json:"schema_version"`
	Status        Status `json:"status"`
	ID            string `json:"id"`
	// Dir is the evidence folder, as an absolute path. Other paths to evidence start there.
	Dir     string    `json:"dir"`
	Started time.Time `json:"started"`
	MS      int64     `json:"ms"`
	// Finished is false in the result file of a run that is going on or was killed.
	Finished bool    `json:"finished"`
	Machine  Machine `json:"machine"`
	Cases    []Case  `json:"cases"`
}

// Machine is what a case's requires is compared with. The screen's part is empty if no case used it.
type Machine struct {
	OS         string `json:"os"`
	Locale     string `json:"locale"`
	Elevated   bool   `json:"elevated"`
	Resolution string `json:"resolution,omitempty"`
	Scale      int    `json:"scale,omitempty"`
	Theme      string `json:"theme,omitempty"`
	ColorDepth int    `json:"color_depth,omitempty"`
}

// Case is the result of one case, or of one row of its data.
type Case struct {
	Name   string `json:"name"`
	File   string `json:"file"`
	Row    int    `json:"row,omitempty"` // from 1
	Status Status `json:"status"`
	Reason string `json:"reason"`
	MS     int64  `json:"ms"`
	Steps  []Step `json:"steps"`
	// Files is the evidence of the whole case: its traffic and console errors.
	Files []string `json:"files,omitempty"`
}

// Phase tells why a step that is not among the case's own steps ran.
type Phase string

// The phases.
const (
	Cleanup Phase = "cleanup"
	Handler Phase = "handler"
)

// Step is the result of one step.
type Step struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Action  string `json:"action"`
	Summary string `json:"summary"`
	Note    string `json:"note,omitempty"`
	Phase   Phase  `json:"phase,omitempty"`
	// Depth counts the uses, loops, branches and handlers around it.
	Depth  int    `json:"depth,omitempty"`
	Status Status `json:"status"`
	MS     int64  `json:"ms"`

	Layer  string          `json:"layer,omitempty"`
	Score  float64         `json:"score,omitempty"`
	FindMS float64         `json:"find_ms,omitempty"`
	Box    *sight.Box      `json:"box,omitempty"` // on the desktop, or on a page's screenshot
	Tried  []sight.Attempt `json:"tried,omitempty"`

	Screenshot string `json:"screenshot,omitempty"`
	// Area is the part of the desktop that the screenshot shows.
	Area *sight.Box `json:"area,omitempty"`
	// Files is further evidence, such as a snapshot's difference.
	Files []string `json:"files,omitempty"`
	// ConsoleErrors counts what a page wrote to its console as errors during the step.
	ConsoleErrors int `json:"console_errors,omitempty"`
	// Detail is what else there is to know: a fallback that was used, a value that was read.
	Detail string `json:"detail,omitempty"`
	Output string `json:"output,omitempty"`
	Error  string `json:"error,omitempty"`
}

// Masked returns a copy with mask applied to all that a case or a program supplied.
func (s Step) Masked(mask func(string) string) Step {
	s.Tried = slices.Clone(s.Tried)
	for i := range s.Tried {
		s.Tried[i].Saw = mask(s.Tried[i].Saw)
	}
	s.Summary, s.Note, s.Detail, s.Output, s.Error = mask(s.Summary), mask(s.Note), mask(s.Detail), mask(s.Output), mask(s.Error)
	return s
}

// Masked is Step.Masked for a case.
func (c Case) Masked(mask func(string) string) Case {
	c.Name, c.Reason, c.Steps = mask(c.Name), mask(c.Reason), append([]Step{}, c.Steps...)
	for i, s := range c.Steps {
		c.Steps[i] = s.Masked(mask)
	}
	return c
}

// Masked is Step.Masked for a run.
func (r Run) Masked(mask func(string) string) Run {
	r.Cases = slices.Clone(r.Cases)
	for i, c := range r.Cases {
		r.Cases[i] = c.Masked(mask)
	}
	return r
}

// Event is one of the types below. Secrets in it are masked.
type Event interface{ event() }

// The events of a run.
type (
	// Notice is something for the person watching, such as the stop key.
	Notice struct{ Text string }
	// CaseStarted has the case without a verdict or steps.
	CaseStarted struct{ Case }
	// StepStarted has the step without a verdict.
	StepStarted struct{ Step }
	// StepEnded comes after those of any steps inside it.
	StepEnded struct{ Step }
	// CaseEnded has the evidence folder too.
	CaseEnded struct {
		Case
		Dir string
	}
)

func (Notice) event()      {}
func (CaseStarted) event() {}
func (StepStarted) event() {}
func (StepEnded) event()   {}
func (CaseEnded) event()   {}

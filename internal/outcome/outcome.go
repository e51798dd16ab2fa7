// Package outcome is what a run gives back: its result, and the events on the way to it.
package outcome

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"lookglass/internal/sight"
)

// ResultFile holds a Run, in its folder.
const ResultFile = "result.json"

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
	Finished bool `json:"finished"`
	Subject
	// Version is Lookglass's.
	Version string  `json:"version"`
	Machine Machine `json:"machine"`
	Cases   []Case  `json:"cases"`
}

// Subject is what a run was of.
type Subject struct {
	Suite       string `json:"suite,omitempty"`
	Environment string `json:"environment,omitempty"`
	// RerunOf is the run whose failures it ran again.
	RerunOf string `json:"rerun_of,omitempty"`
	// Partial is set if other cases were picked than the suite's own, or only those that had failed.
	Partial bool `json:"partial,omitempty"`
	// Vars names the variables that were given by --var. Their values may be secret.
	Vars []string `json:"vars,omitempty"`
}

// Label names the suite, and says if the run was not of all of it.
func (s Subject) Label() string {
	switch {
	case s.RerunOf != "":
		return strings.TrimSpace(s.Suite + " (rerun of failures)")
	case s.Partial:
		return s.Suite + " (in part)"
	}
	return s.Suite
}

// Tally counts cases by their verdicts. The flaky ones are among those that passed.
type Tally struct {
	Total   int `json:"total"`
	Passed  int `json:"passed"`
	Flaky   int `json:"flaky"`
	Failed  int `json:"failed"`
	Blocked int `json:"blocked"`
	Skipped int `json:"skipped"`
}

// Tally counts its cases.
func (r Run) Tally() (t Tally) {
	counts := map[Status]*int{Passed: &t.Passed, Failed: &t.Failed, Blocked: &t.Blocked, Skipped: &t.Skipped}
	for _, c := range r.Cases {
		if t.Total++; c.Flaky {
			t.Flaky++
		}
		*cmp.Or(counts[c.Status], &t.Blocked)++
	}
	return t
}

// String is as in "3 of 5 passed (1 flaky), 2 failed".
func (t Tally) String() string {
	text := fmt.Sprintf("%d of %d passed", t.Passed, t.Total)
	for i, n := range []int{t.Flaky, t.Failed, t.Blocked, t.Skipped} {
		if n > 0 {
			text += fmt.Sprintf([]string{" (%d flaky)", ", %d failed", ", %d blocked", ", %d skipped"}[i], n)
		}
	}
	return text
}

// Machine is what a case's requires is compared with. The screen's part is empty if no case used it.
type Machine struct {
	OS         string `json:"os"`
	System     string `json:"system,omitempty"`
	Host       string `json:"host,omitempty"`
	Browser    string `json:"browser,omitempty"`
	Locale     string `json:"locale"`
	Elevated   bool   `json:"elevated"`
	Resolution string `json:"resolution,omitempty"`
	Scale      int    `json:"scale,omitempty"`
	Theme      string `json:"theme,omitempty"`
	ColorDepth int    `json:"color_depth,omitempty"`
}

// Case is the result of one case, or of one row of its data.
type Case struct {
	Name string `json:"name"`
	File string `json:"file"`
	// Path is File from the workspace's folder, with slashes. With Row, it tells a case in one run from the next.
	Path   string   `json:"path"`
	Row    int      `json:"row,omitempty"` // from 1
	Tags   []string `json:"tags,omitempty"`
	Status Status   `json:"status"`
	Reason string   `json:"reason"`
	MS     int64    `json:"ms"`
	Steps  []Step   `json:"steps"`
	// Files is the evidence of the whole case: its traffic and console errors.
	Files []string `json:"files,omitempty"`
	Video string   `json:"video,omitempty"`
	// Sources is the text that it ran: its own, and then that of the cases it uses.
	Sources []string `json:"sources,omitempty"`
	// Flaky is set if it passed only on a later try. Tries is its other ones.
	Flaky bool  `json:"flaky,omitempty"`
	Tries []Try `json:"tries,omitempty"`
}

// Try is one go at a case that was tried more than once.
type Try struct {
	Status Status   `json:"status"`
	Reason string   `json:"reason"`
	MS     int64    `json:"ms"`
	Steps  []Step   `json:"steps"`
	Files  []string `json:"files,omitempty"`
	Video  string   `json:"video,omitempty"`
}

// Try returns the go that its verdict is of.
func (c Case) Try() Try { return Try{c.Status, c.Reason, c.MS, c.Steps, c.Files, c.Video} }

// Culprit returns the index of the step that the reason is about, or -1.
func (t Try) Culprit() int {
	return slices.IndexFunc(t.Steps, func(s Step) bool {
		return s.Error != "" && (strings.HasSuffix(t.Reason, s.Error) || s.Error == Unfinished)
	})
}

// Unfinished is the error of a step that has not ended.
const Unfinished = "the run ended during this step"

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
	// Expected and Actual are the two sides of a check's Error.
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`
}

// Sides returns what a step that went wrong was to do, and what came of it.
func (s Step) Sides() (expected, actual string) {
	return cmp.Or(s.Expected, s.Summary), cmp.Or(s.Actual, s.Error)
}

// Masked returns a copy with mask applied to all that a case or a program supplied.
func (s Step) Masked(mask func(string) string) Step {
	s.Tried = slices.Clone(s.Tried)
	for i := range s.Tried {
		s.Tried[i].Saw = mask(s.Tried[i].Saw)
	}
	s.Summary, s.Note, s.Detail, s.Output, s.Error = mask(s.Summary), mask(s.Note), mask(s.Detail), mask(s.Output), mask(s.Error)
	s.Expected, s.Actual = mask(s.Expected), mask(s.Actual)
	return s
}

// Masked is Step.Masked for a case.
func (c Case) Masked(mask func(string) string) Case {
	c.Name, c.Reason, c.Steps, c.Tries = mask(c.Name), mask(c.Reason), masked(c.Steps, mask), slices.Clone(c.Tries)
	for i, try := range c.Tries {
		c.Tries[i].Reason, c.Tries[i].Steps = mask(try.Reason), masked(try.Steps, mask)
	}
	return c
}

func masked(steps []Step, mask func(string) string) []Step {
	all := make([]Step, len(steps))
	for i, s := range steps {
		all[i] = s.Masked(mask)
	}
	return all
}

// Masked is Step.Masked for a run.
func (r Run) Masked(mask func(string) string) Run {
	r.Cases = slices.Clone(r.Cases)
	for i, c := range r.Cases {
		r.Cases[i] = c.Masked(mask)
	}
	return r
}

// Package runner runs cases: it owns the step loop, all waiting, the verdicts and the evidence.
package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lookglass/internal/flow"
	"lookglass/internal/outcome"
	"lookglass/internal/plan"
	"lookglass/runner/internal/evidence"
	"lookglass/vision"
)

// run is the state of one call to Run.
type run struct {
	plan.Run
	result   outcome.Run
	evidence *evidence.Folder
	eye      *vision.Eye
	screen   screen
	browser  sharedBrowser
	stop     context.CancelCauseFunc
	folders  []string
	saved    time.Time
}

// Run runs the cases in order. Ending the context stops it within a second, with the evidence so far.
// The error is for evidence that could not be written.
func Run(ctx context.Context, p plan.Run) (outcome.Run, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r := &run{Run: p, evidence: evidence.Open(p.Dir), eye: vision.NewEye(p.OCRDir), stop: stop}
	r.result = outcome.Run{
		SchemaVersion: outcome.SchemaVersion, Status: outcome.Blocked, ID: p.ID, Dir: p.Dir, Started: time.Now(), Machine: Describe(nil),
	}
	// Until its turn is over each case stands as blocked, which is the truth if this process is killed.
	var cases []*caseRun
	for _, job := range p.Jobs {
		for i, row := range job.Rows {
			result := outcome.Case{Name: job.Name, File: job.File, Status: outcome.Blocked, Reason: "the run ended before this case did"}
			if job.Data != nil {
				result.Row = i + 1
			}
			r.result.Cases = append(r.result.Cases, result)
			cases = append(cases, &caseRun{run: r, job: job, row: row, folder: r.folderFor(result)})
		}
	}
	if r.save(); r.evidence.Flush() != nil {
		r.save()
		return r.result, r.evidence.Close()
	}
	status := outcome.Passed
	for i, c := range cases {
		c.result = &r.result.Cases[i]
		c.execute(ctx)
		status = outcome.Worse(status, c.result.Status)
	}
	r.browser.close(ctx)
	r.screen.close()
	r.result.Status, r.result.Finished = status, true
	r.save()
	return r.result.Masked(r.Vault.Mask), r.evidence.Close()
}

// folderFor names a case's evidence folder after its file.
func (r *run) folderFor(c outcome.Case) string {
	base := evidence.SafeName(strings.TrimSuffix(filepath.Base(c.File), filepath.Ext(c.File)))
	if c.Row > 0 {
		base = fmt.Sprintf("%s-row%d", base, c.Row)
	}
	name := base
	for n := 2; slices.Contains(r.folders, strings.ToLower(name)); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	r.folders = append(r.folders, strings.ToLower(name))
	return name
}

// save writes the result so far.
func (r *run) save() {
	r.saved, r.result.MS = time.Now(), time.Since(r.result.Started).Milliseconds()
	masked := r.result.Masked(r.Vault.Mask)
	r.evidence.File("result.json", func() ([]byte, error) { return json.MarshalIndent(masked, "", "  ") })
}

// saveSoon is save, held to a pace at which a long loop does not spend its time on it.
func (r *run) saveSoon(steps int) {
	if time.Since(r.saved) > time.Duration(steps)*time.Millisecond/2 {
		r.save()
	}
}

// verdict ends a step other than by passing.
type verdict struct {
	status outcome.Status
	text   string
	// absent is set if the step's target is not there, which optional forgives.
	absent bool
	// placed is set once text starts with the step that it is about.
	placed bool
}

func (v *verdict) Error() string { return v.text }

func failed(format string, args ...any) *verdict {
	return &verdict{status: outcome.Failed, text: fmt.Sprintf(format, args...)}
}

func skipped(format string, args ...any) *verdict {
	return &verdict{status: outcome.Skipped, text: fmt.Sprintf(format, args...)}
}

func blocked(format string, args ...any) *verdict {
	return &verdict{status: outcome.Blocked, text: fmt.Sprintf(format, args...)}
}

// stopped is the verdict on work whose context has ended.
func stopped(ctx context.Context) *verdict {
	if v, ok := errors.AsType[*verdict](context.Cause(ctx)); ok {
		return &verdict{status: v.status, text: v.text}
	}
	return blocked("stopped by the user")
}

// afterStop reports whether a cleanup step runs after the user has stopped the run: only if it
// neither uses the screen nor waits.
func afterStop(step flow.Step) bool {
	switch a := step.Action.(type) {
	case *flow.Exec, *flow.Request, *flow.Use, *flow.Close:
		return true
	case *flow.If:
		return !a.When.OnProgram()
	case *flow.Repeat:
		return a.Until == nil
	case *flow.Extract:
		return !slices.ContainsFunc(slices.Collect(maps.Values(*a)), func(from flow.Source) bool { return !from.OnCommand() && !from.OnResponse() })
	}
	return false
}

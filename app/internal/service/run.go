package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"lookglass/internal/outcome"
	"lookglass/internal/plan"
	"lookglass/internal/shape"
	"lookglass/runner"
)

// RunRequest is what to run, and how.
type RunRequest struct {
	Selection
	// Out is the folder in which the run's own is made; "" for the workspace's.
	Out             string
	LockWait        time.Duration
	UpdateBaselines bool
	// Browser names one to use, in place of the settings.
	Browser            string
	Headless, NoCursor bool
}

// Run checks all the cases, and runs them if none has a mistake. An error other than
// shape.Problems comes with a result, and says that evidence was lost.
func (s *Service) Run(ctx context.Context, request RunRequest, emit func(outcome.Event)) (outcome.Run, error) {
	l := s.load(request.Selection, false)
	run := plan.Run{
		ID: time.Now().Format("20060102-150405-") + strings.ToLower(rand.Text()[:4]), OCRDir: s.ocrDir(), Vault: l.vault,
		LockWait: request.LockWait, UpdateBaselines: request.UpdateBaselines, Headless: request.Headless, Emit: emit,
	}
	for _, c := range l.cases {
		switch draft := c.job.Plan != nil && c.job.Draft; {
		case draft:
			l.problems = append(l.problems, shape.Problem{
				Pos: shape.Pos{File: c.path}, Message: "it is a draft, and is not run", Hint: "read it, then run: lookglass approve " + c.path, Warning: c.listed,
			})
		default:
			settings := &c.job.Settings
			settings.Use, settings.Cursor = cmp.Or(request.Browser, settings.Use), settings.Cursor && !request.NoCursor
			run.Jobs = append(run.Jobs, c.job)
		}
	}
	if len(run.Jobs) == 0 && !l.problems.Fatal() {
		l.problems = append(l.problems, invalid("there is no case to run", "")...)
	}
	if l.problems.Fatal() {
		return outcome.Run{}, l.problems.Tidy()
	}
	for _, warning := range l.problems.Tidy() {
		emit(outcome.Notice{Text: warning.Error()})
	}
	parent, err := filepath.Abs(request.Out)
	if request.Out == "" {
		parent, err = filepath.Join(l.workspace.StateDir(), "runs"), l.workspace.PrepareState()
	}
	run.StopKey, run.Dir = l.workspace.StopKey(), filepath.Join(parent, run.ID)
	if err == nil {
		err = os.MkdirAll(run.Dir, 0o777)
	}
	if err != nil {
		return outcome.Run{}, invalid(fmt.Sprintf("the evidence folder cannot be made: %v", err), "name another place with --out")
	}
	return runner.Run(ctx, run)
}

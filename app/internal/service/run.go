package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"lookglass/app/internal/history"
	"lookglass/app/internal/notify"
	"lookglass/app/internal/report"
	"lookglass/app/internal/workspace"
	"lookglass/internal/outcome"
	"lookglass/internal/plan"
	"lookglass/internal/shape"
	"lookglass/runner"
)

// RunRequest is what to run, and how.
type RunRequest struct {
	Selection
	// Failed runs what did not pass in the last run, of the suite if one is named.
	Failed bool
	// Confirm must name the environment if that is protected, or if a live payment key is in use.
	Confirm string
	// Parallel and Retries go before the suite's.
	Parallel, Retries *int
	// Out is the folder in which the run's own is made; "" for the workspace's.
	Out             string
	LockWait        time.Duration
	UpdateBaselines bool
	// Browser names one to use, in place of the settings.
	Browser                   string
	Headless, NoCursor, Video bool
	// Reports names formats to write into the run's folder, in Locale.
	Reports []string
	Locale  string
	// NoNotify leaves out the workspace's notifications.
	NoNotify bool
}

// Ran is a run, and what followed it.
type Ran struct {
	outcome.Run
	// Reports maps formats to their files.
	Reports       map[string]string `json:"reports,omitempty"`
	Notifications []notify.Delivery `json:"notifications,omitempty"`
}

// Run checks all the cases, and runs them if none has a mistake. An error other than
// shape.Problems comes with a result, and says that evidence or a report was lost.
func (s *Service) Run(ctx context.Context, request RunRequest, emit func(outcome.Event)) (ran Ran, err error) {
	var formats []report.Format
	words, err := report.WordsFor(request.Locale)
	for _, name := range request.Reports {
		format, unknown := report.FormatNamed(strings.TrimSpace(name))
		formats, err = append(formats, format), cmp.Or(err, unknown)
	}
	var rerunOf string
	if err == nil && request.Failed {
		rerunOf, err = s.selectFailures(ctx, &request.Selection)
	}
	if err != nil {
		return ran, problemsOf(err)
	}
	l := s.load(request.Selection, false)
	run := s.plan(&l, request)
	if l.problems.Fatal() {
		return ran, l.problems.Tidy()
	}
	for _, warning := range l.problems.Tidy() {
		emit(outcome.Notice{Text: warning.Error()})
	}
	w, store := l.workspace, s.history(l.workspace)
	run.Subject.RerunOf, run.Emit, run.StopKey = rerunOf, emit, w.StopKey()
	var end func()
	if err = w.PrepareState(); err == nil || request.Out != "" {
		run.Dir, end, err = store.Begin(run.ID, request.Out)
	}
	if err != nil {
		return ran, invalid(fmt.Sprintf("the evidence folder cannot be made: %v", err), "name another place with --out")
	}
	defer end() // it is not pruned while its reports are written
	if ran.Run, err = runner.Run(ctx, run); !ran.Finished {
		return ran, err
	}
	ran.Reports = map[string]string{}
	for _, format := range formats {
		// After a stop, a second interrupt ends the process.
		file, lost := s.writeReport(context.WithoutCancel(ctx), w, history.Run{Run: ran.Run, State: ran.Status}, format, words, "")
		if err = errors.Join(err, lost); lost == nil {
			ran.Reports[format.Name] = file
		}
	}
	if !request.NoNotify {
		ran.Notifications = s.notify(ctx, w, ran.Run, l.vault)
	}
	if ctx.Err() == nil {
		s.tidyUp(ctx, w, ran.ID)
	}
	return ran, err
}

// plan adds to the problems what keeps the cases from running.
func (s *Service) plan(l *loaded, request RunRequest) plan.Run {
	run := plan.Run{
		ID: time.Now().Format("20060102-150405-") + strings.ToLower(rand.Text()[:4]), OCRDir: s.ocrDir(), Vault: l.vault,
		LockWait: request.LockWait, UpdateBaselines: request.UpdateBaselines, Headless: request.Headless, Video: request.Video,
		Subject:  outcome.Subject{Suite: request.Suite, Environment: l.suite.Environment, Vars: slices.Sorted(maps.Keys(request.Vars))},
		Parallel: *cmp.Or(request.Parallel, new(max(1, l.suite.Parallel))), Retries: *cmp.Or(request.Retries, &l.suite.Retries),
	}
	run.Subject.Partial = request.Failed || request.Suite != "" && (request.Paths != nil || request.Tags != nil)
	refuse := func(message, hint string) { l.problems = append(l.problems, invalid(message, hint)...) }
	for _, c := range l.cases {
		switch {
		case c.job.Plan == nil:
		case c.job.Draft:
			l.problems = append(l.problems, shape.Problem{
				Pos: shape.Pos{File: c.path}, Message: "it is a draft, and is not run", Hint: "read it, then run: lookglass approve " + c.path, Warning: c.listed,
			})
		case c.job.OnlyRows != nil && (c.job.Data == nil || slices.Max(c.job.OnlyRows) > len(c.job.Rows)):
			refuse(c.path+" no longer has the rows that failed", "run it whole")
		default:
			settings := &c.job.Settings
			settings.Use, settings.Cursor = cmp.Or(request.Browser, settings.Use), settings.Cursor && !request.NoCursor
			run.Jobs = append(run.Jobs, c.job)
		}
	}
	if len(run.Jobs) == 0 && !l.problems.Fatal() {
		refuse("there is no case to run", "")
	}
	if run.Parallel < 1 || run.Parallel > workspace.MostParallel || run.Retries < 0 || run.Retries > workspace.MostRetries {
		refuse(fmt.Sprintf("--parallel takes 1 to %d, and --retries 0 to %d", workspace.MostParallel, workspace.MostRetries), "")
	}
	if name := cmp.Or(l.suite.Environment, "live"); l.guarded != "" && request.Confirm != name {
		refuse(l.guarded+", so nothing was run", "if you mean it, add --confirm "+name)
	}
	return run
}

// selectFailures makes a selection that of the last run's failures, and returns that run's id.
func (s *Service) selectFailures(ctx context.Context, selection *Selection) (string, error) {
	w, problems := s.open()
	if problems.Fatal() {
		return "", problems
	} else if selection.Paths != nil {
		return "", errors.New("--failed takes its cases from the last run, so give no path with it")
	}
	entries, err := s.history(w).List(ctx, history.Filter{Suite: selection.Suite, Environment: selection.Environment, Most: 100})
	last := slices.IndexFunc(entries, func(e history.Entry) bool { return e.Status != history.Running })
	if err != nil || last < 0 {
		return "", cmp.Or(err, errors.New("--failed needs an earlier run, and the history has none that fits"))
	}
	r, err := s.history(w).Find(ctx, entries[last].ID)
	selection.Suite, selection.Environment, selection.rows = r.Suite, r.Environment, map[string][]int{}
	for _, c := range r.Cases {
		if c.Status != outcome.Passed { // or a rerun would be green though some were never judged
			if selection.Paths = append(selection.Paths, w.File(c.Path)); c.Row > 0 {
				selection.rows[c.Path] = append(selection.rows[c.Path], c.Row)
			}
		}
	}
	if selection.Tags == nil {
		selection.Tags = []string{} // the suite's have been applied
	}
	for _, name := range r.Vars {
		if _, given := selection.Vars[name]; !given {
			err = fmt.Errorf("the last run had --var %s, whose value is not kept; give it again", name)
		}
	}
	if selection.Paths == nil && r.ID != "" {
		err = fmt.Errorf("nothing failed in the last run, %s: %s", r.ID, r.Tally())
	}
	return r.ID, err
}

// problemsOf makes any error one that says that the request was invalid.
func problemsOf(err error) error {
	if _, ok := errors.AsType[shape.Problems](err); ok || err == nil {
		return err
	}
	return invalid(err.Error(), "")
}

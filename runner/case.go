package runner

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"lookglass/internal/desktop"
	"lookglass/internal/dom"
	"lookglass/internal/exchange"
	"lookglass/internal/flow"
	"lookglass/internal/har"
	"lookglass/internal/outcome"
	"lookglass/runner/internal/video"
)

// caseRun is the state of one case, or of one row of its data.
type caseRun struct {
	*run
	turn
	result *outcome.Case
	// failure is the result of the try before, or nil.
	failure *outcome.Case
	saved   time.Time
	video   *video.Recorder

	root     *flow.Scope
	programs []*program // the current one last
	command  *command
	began    time.Time
	checks   int

	page dom.Session
	// answering is the number of the last dialog step, and spareAnswer is set until its dialog has come.
	answering   int
	spareAnswer bool
	client      *exchange.Client
	response    *exchange.Response
	// answered has the hosts that have answered in this case.
	answered map[string]bool
	traffic  *har.Log
	console  []string
	// texts is evidence by file name, which is written when the case ends.
	texts map[string]string
	// sources is what keepSources has written.
	sources map[string]string
	// unjudged is set by a step that lets the case go on, but not pass.
	unjudged *verdict

	phase   outcome.Phase
	depth   int
	outer   []*stepRun  // the steps around the one that runs
	handled map[int]int // how often each handler ran
	// halted is set for the cleanup after a stop, when the user wants the screen back.
	halted bool
}

func (c *caseRun) execute(ctx context.Context) {
	start := time.Now()
	c.Emit(outcome.CaseStarted{Case: outcome.Case{Name: c.Vault.Mask(c.job.Name), File: c.result.File, Row: c.result.Row}})
	err := context.Cause(ctx)
	if c.sources = map[string]string{}; err == nil {
		c.keepSources()
		err = c.prepare(ctx)
	}
	if err == nil {
		err = c.play(ctx)
	}
	if evidenceErr := c.evidence.Flush(); err == nil && evidenceErr != nil {
		err = skipped("the steps passed, but their evidence is lost: %v", evidenceErr)
	}
	c.result.Status, c.result.Reason, c.result.MS = outcome.Passed, "", time.Since(start).Milliseconds()
	if err != nil {
		v := c.judge(ctx, err)
		c.result.Status, c.result.Reason = v.status, v.text
	}
	c.result.Flaky = err == nil && c.result.Tries != nil
	c.save()
	c.Emit(outcome.CaseEnded{Case: c.result.Masked(c.Vault.Mask), Dir: c.Dir})
}

func (c *caseRun) play(ctx context.Context) error {
	temp, err := os.MkdirTemp("", "lookglass-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	dir := filepath.Join(c.Dir, c.folder)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	// Files get their times from a coarser clock than this process has, so freshness goes by a file.
	if info, err := os.Stat(temp); err == nil {
		c.began = info.ModTime()
	}
	in := c.job.Inputs
	in.Row = c.row
	c.root, c.handled = flow.NewScope(c.job.Case, in, flow.Vars{flow.RunDir: dir, flow.RunTemp: temp}), map[int]int{}

	limited := ctx
	if limit := c.job.Timeout; limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeoutCause(ctx, limit, failed("the case took longer than its timeout of %s", span(limit)))
		defer cancel()
	}
	c.answered, c.traffic, c.texts = map[string]bool{}, &har.Log{Vault: c.Vault}, map[string]string{}
	err = c.steps(limited, c.job.Steps, c.root)
	cleanupErr := c.cleanUp(ctx)
	if err == nil {
		c.noteSpareAnswer()
	}
	c.endVideo()
	c.closeAll(ctx)
	c.writeTexts()
	c.keepSources()
	switch {
	case err != nil:
		return err
	case cleanupErr != nil:
		return cleanupErr
	case c.unjudged != nil:
		return c.unjudged
	case c.checks == 0:
		return skipped("the steps ran, but nothing was checked; add an expect")
	}
	return nil
}

// cleanUp tries every step, whatever becomes of those before it, and returns the first error.
func (c *caseRun) cleanUp(ctx context.Context) (first error) {
	c.phase = outcome.Cleanup
	for i := range c.job.Cleanup {
		own := ctx
		if c.halted = ctx.Err() != nil; c.halted {
			own = context.WithoutCancel(ctx)
		}
		if err := c.step(own, c.job.Cleanup[i:], c.root); first == nil {
			first = err
		}
	}
	if first == nil && c.halted {
		return stopped(ctx)
	}
	return first
}

// judge gives any error its verdict. Only what a step itself found wrong blames the program under test.
func (c *caseRun) judge(ctx context.Context, err error) *verdict {
	v, ok := errors.AsType[*verdict](err)
	if fault, ofPage := errors.AsType[*dom.Fault](err); ofPage {
		v, ok = faultVerdict(fault), true
	}
	switch _, intruded := errors.AsType[*desktop.Intrusion](err); {
	case ok && v.placed:
		return v
	case ctx.Err() != nil:
		return stopped(ctx)
	case ok:
	case intruded, errors.Is(err, desktop.ErrClipboardBusy):
		v = blocked("%v", err)
	case errors.Is(err, desktop.ErrNoWindow):
		v = c.current().gone()
	case errors.Is(err, desktop.ErrNotPasted):
		v = failed("%v; if the field refuses paste, add by: keys", err)
	default:
		v = skipped("%v", err)
	}
	if c.screen.claimed && v.status != outcome.Skipped && len(c.programs) > 0 && !c.onPage() {
		if why := c.screen.Unavailable(); why != "" {
			return skipped("%s", why)
		}
	}
	return v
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

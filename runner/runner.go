// Package runner runs cases: it owns the step loop, all waiting, the verdicts and the evidence.
package runner

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"lookglass/internal/flow"
	"lookglass/internal/outcome"
	"lookglass/internal/plan"
	"lookglass/runner/internal/evidence"
	"lookglass/vision"
)

// run is a lane in which cases run one after another.
type run struct {
	plan.Run
	ledger   *ledger
	evidence *evidence.Folder
	eye      *vision.Eye
	screen   screen
	machine  outcome.Machine
	browser  sharedBrowser
	stop     context.CancelCauseFunc
}

// turn is a case, or a row of its data, that is to run.
type turn struct {
	job plan.Job
	row flow.Vars
	// index is its place among the results, and planned stands there until it has run.
	index   int
	planned outcome.Case
	folder  string
}

// Run runs the cases. Ending the context stops it within a second, with the evidence so far.
// The error is for evidence that could not be written.
func Run(ctx context.Context, p plan.Run) (outcome.Run, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	l, turns := openLedger(p)
	if err := l.write(); err != nil {
		return l.snapshot(), err
	}
	lane := func(p plan.Run, turns <-chan turn, ended func()) {
		r := &run{Run: p, ledger: l, evidence: evidence.Open(p.Dir), eye: vision.NewEye(p.OCRDir), stop: stop}
		for t := range turns {
			r.take(ctx, t)
			ended()
		}
		r.browser.close(ctx)
		r.screen.close()
		_ = r.evidence.Close() // each case has waited for its own, and the result is written once more
	}
	together, alone := make(chan turn, len(turns)), make(chan turn, len(turns))
	for _, t := range turns {
		map[bool]chan turn{true: together, false: alone}[p.Parallel > 1 && sociable(t.job)] <- t
	}
	close(together)
	close(alone)
	var lanes sync.WaitGroup
	var telling sync.Mutex
	for range min(p.Parallel, len(together)) {
		var events []outcome.Event
		own := p
		own.Headless, own.Emit = true, func(e outcome.Event) { events = append(events, e) }
		lanes.Go(func() {
			lane(own, together, func() {
				telling.Lock()
				defer telling.Unlock()
				for ; len(events) > 0; events = events[1:] {
					p.Emit(events[0])
				}
			})
		})
	}
	lanes.Wait()
	lane(p, alone, func() {})
	return l.finish()
}

// sociable reports whether a case can run beside others: it has no use for the screen, and no browser profile to share.
func sociable(job plan.Job) bool {
	return !needsScreen(job) && !(job.Browser && (job.Profile != "" || job.Settings.Launch("", true).Attaches()))
}

// take runs a case, and again while it fails and has tries left.
func (r *run) take(ctx context.Context, t turn) {
	var failure outcome.Case
	for try := 1; ; try++ {
		c := &caseRun{run: r, turn: t, result: new(t.planned)}
		if try > 1 {
			c.failure, c.folder, c.result.Tries = &failure, fmt.Sprintf("%s.try%d", t.folder, try), append(slices.Clone(failure.Tries), failure.Try())
			r.Emit(outcome.Notice{Text: fmt.Sprintf("try %d of %d", try, r.Retries+1)})
		}
		if c.execute(ctx); c.result.Status != outcome.Failed || try > r.Retries || ctx.Err() != nil {
			return
		}
		failure = *c.result
	}
}

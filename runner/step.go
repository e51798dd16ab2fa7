package runner

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"path"
	"slices"
	"strings"
	"time"

	"lookglass/internal/dom"
	"lookglass/internal/flow"
	"lookglass/internal/outcome"
	"lookglass/internal/pause"
	"lookglass/internal/sight"
	"lookglass/runner/internal/evidence"
)

// stepRun is the state of one step.
type stepRun struct {
	*caseRun
	flow.Step
	scope *flow.Scope
	// rest is the steps after it in its list.
	rest     []flow.Step
	round    int // of a loop, from 0
	number   int // among the case's results, from 1
	record   outcome.Step
	deadline time.Time

	// shot and marks become its screenshot.
	shot     *image.RGBA
	pageShot *dom.Shot // in place of shot, until it must be decoded
	marks    []evidence.Mark
	// raised and parked are set once it has brought the program forward, and moved the pointer aside.
	raised, parked bool
	// passing is set for a look aside, which leaves the page's news to the step itself.
	passing bool
	// sought is the last target that it looked for on a page.
	sought *flow.Target
	// dragging is set while a page's button is held, and fellBack once a fallback has been reported.
	dragging, fellBack bool
}

func (c *caseRun) steps(ctx context.Context, list []flow.Step, scope *flow.Scope) error {
	for i := range list {
		if err := c.step(ctx, list[i:], scope); err != nil {
			return err
		}
	}
	return nil
}

// step runs the first step of a list.
func (c *caseRun) step(ctx context.Context, list []flow.Step, scope *flow.Scope) error {
	step, problems := scope.Bind(list[0])
	s := &stepRun{caseRun: c, Step: step, scope: scope, rest: list[1:], deadline: time.Now().Add(step.Wait())}
	s.suspect()
	start := s.begin(step.Spec.Name)
	var err error
	switch {
	case ctx.Err() != nil:
		err = stopped(ctx)
	case c.halted && !afterStop(step):
		s.record.Status, s.record.Detail = outcome.Skipped, "left out after the stop"
	case problems.Fatal():
		// A value that an earlier step was to supply is absent or unfit.
		err = skipped("%s", problems[0].Message)
	case step.Spec.NeedsProgram && len(c.programs) == 0:
		err = errNoProgram
	case step.Spec.NeedsPage && !c.onPage(), s.needsPage() && !c.onPage():
		err = errNotOnPage // after an if, or in a cleanup, the surface is not known before the run
	default:
		if c.film(); c.page != nil {
			c.page.Patience(step.Wait())
		}
		err = s.perform(ctx)
		err = cmp.Or(s.hear(), err)
		c.film()
	}
	return s.end(ctx, start, err)
}

// saveSoon is save, held to a pace at which a long loop does not spend its time on copying its steps.
func (s *stepRun) saveSoon() {
	if time.Since(s.saved) > time.Duration(s.number)*20*time.Microsecond || s.number < 1000 {
		s.saved = time.Now()
		s.save()
	}
}

// needsPage reports whether the step's targets or sources have a key that only a browser has.
func (s *stepRun) needsPage() bool {
	_, extract := s.Action.(*flow.Extract)
	checks, expect := s.Action.(*flow.Checks)
	return (s.Spec.NeedsProgram || extract || expect && checks.OnProgram()) && flow.PageKey(s.Action) != ""
}

var errNoProgram = skipped("no program is open")

// begin takes the step's place among the results, before any steps inside it do.
func (s *stepRun) begin(action string) time.Time {
	s.record = outcome.Step{File: s.Pos.File, Line: s.Pos.Line, Action: action, Summary: s.Summary, Note: s.Note, Phase: s.phase, Depth: s.depth}
	s.Emit(outcome.StepStarted{Step: s.record.Masked(s.Vault.Mask)})
	unfinished := s.record
	unfinished.Status, unfinished.Error = outcome.Blocked, outcome.Unfinished
	s.result.Steps = append(s.result.Steps, unfinished)
	s.number = len(s.result.Steps)
	s.saveSoon()
	return time.Now()
}

func (s *stepRun) end(ctx context.Context, start time.Time, err error) error {
	if s.record.Status == "" {
		s.record.Status = outcome.Passed
	}
	if err != nil {
		v := *s.judge(ctx, err)
		switch {
		case v.absent && s.Optional && !v.placed:
			s.record.Status, s.record.Detail, err = outcome.Skipped, "optional, and "+v.text, nil
		case v.placed: // by a step inside this one
			s.record.Status = v.status
		default:
			s.record.Status, s.record.Error = v.status, v.text
			if actual, ok := strings.CutPrefix(v.text, "expected "+v.expected+", but "); ok {
				s.record.Expected, s.record.Actual = v.expected, actual
			}
			v.text, v.placed = fmt.Sprintf("%s: %s: %s", s.Pos, s.Summary, v.text), true
			err = &v
		}
	}
	if s.record.Layer != "" && s.record.Error == "" {
		s.record.Tried = nil
	}
	s.record.MS = time.Since(start).Milliseconds()
	if s.keepScreenshot(ctx); s.record.Error != "" && s.onPage() && s.aboutPage() {
		s.explain(ctx)
	}
	s.result.Steps[s.number-1] = s.record
	s.Emit(outcome.StepEnded{Step: s.record.Masked(s.Vault.Mask)})
	return err
}

// aboutPage reports whether an outline could help to explain the step.
func (s *stepRun) aboutPage() bool {
	switch a := s.Action.(type) {
	case *flow.Request, *flow.Exec:
		return false
	case *flow.Checks:
		return a.OnProgram()
	}
	return true
}

func (s *stepRun) keepScreenshot(ctx context.Context) {
	switch hasSteps := len(s.result.Steps) > s.number; {
	case s.shot != nil || s.pageShot != nil || len(s.programs) == 0 || hasSteps || s.halted:
	case !s.onPage():
		s.capture()
	default:
		if err := s.capturePage(ctx); err != nil {
			s.note("there is no screenshot")
		}
	}
	name := cmp.Or(s.record.Screenshot, s.fileName(""))
	if s.record.Screenshot = ""; s.pageShot != nil {
		s.record.Screenshot = name
		s.evidence.Shot(name, s.pageShot, s.marks)
	} else if shot, marks := s.shot, s.marks; shot != nil && !shot.Rect.Empty() {
		s.record.Screenshot = name
		s.record.Area = new(sight.Box(shot.Rect))
		s.evidence.Picture(s.record.Screenshot, func() image.Image { return evidence.Marked(shot, marks) })
	}
}

// fileName names a picture of this step, from the run's folder.
func (s *stepRun) fileName(suffix string) string {
	return path.Join(s.folder, fmt.Sprintf("%02d%s.png", s.number, suffix))
}

// note adds to the step's detail.
func (s *stepRun) note(format string, args ...any) {
	s.record.Detail = strings.TrimPrefix(s.record.Detail+"; "+fmt.Sprintf(format, args...), "; ")
}

func (r *run) quote(text string) string { return r.Vault.Quote(text) }

// span writes a length of time as a case would.
func span(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

// hit records what a target matched.
func (s *stepRun) hit(m sight.Match, tried []sight.Attempt) {
	s.record.Layer, s.record.Score, s.record.Box, s.record.FindMS = m.Layer, float64(int(m.Score*1000))/1000, new(sight.Box(m.Box)), 0
	for _, a := range tried {
		s.record.FindMS += a.MS
	}
	s.record.FindMS = sight.Milliseconds(time.Duration(s.record.FindMS * float64(time.Millisecond)))
}

func (s *stepRun) perform(ctx context.Context) error {
	switch s.Action.(type) {
	case *flow.Use, *flow.Repeat, *flow.If:
		// These wait for nothing themselves, so a timeout bounds all their steps together.
		if s.Timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, s.Timeout, failed("the %s on line %d took longer than its timeout of %s", s.Spec.Name, s.Pos.Line, span(s.Timeout)))
			defer cancel()
		}
	}
	switch a := s.Action.(type) {
	case *flow.Launch:
		return s.launch(ctx, a)
	case *flow.Attach:
		return s.attach(ctx, a)
	case *flow.Switch:
		return s.switchTo(ctx, a.Name)
	case *flow.Close:
		return s.close(ctx, a.Name)
	case *flow.Screenshot:
		s.record.Screenshot = path.Join(s.folder, evidence.SafeName(s.Vault.Mask(strings.TrimSuffix(a.Name.Value, ".png")))+".png")
		return s.screenshot(ctx)
	case *flow.Snapshot:
		return s.snapshot(ctx, a)
	case *flow.Goto:
		return s.goTo(ctx, a)
	case *flow.Viewport:
		return s.setViewport(ctx, a.Value)
	case *flow.Tab:
		return s.switchTab(ctx, a)
	case *flow.Dialog:
		return s.answerDialog(ctx, a)
	case *flow.Eval:
		return s.eval(ctx, a)
	case *flow.Request:
		return s.request(ctx, a)
	case *flow.Exec:
		return s.exec(ctx, a)
	case *flow.Checks:
		return s.expect(ctx, a)
	case *flow.Extract:
		return s.extract(ctx, *a)
	case *flow.Wait:
		return s.wait(ctx, a.Value)
	case *flow.Use:
		used := s.job.Used[a.File.Value]
		return s.inside(ctx, used.Steps, s.scope.InUse(a, used))
	case *flow.Repeat:
		return s.repeat(ctx, a)
	case *flow.If:
		return s.branch(ctx, a)
	}
	if s.onPage() {
		return s.pageInput(ctx)
	}
	return s.input(ctx)
}

// wait pauses, watching fail_on.
func (s *stepRun) wait(ctx context.Context, d time.Duration) error {
	for end := time.Now().Add(d); time.Now().Before(end); {
		if err := s.failOn(ctx); err != nil {
			return err
		}
		if err := pause.For(ctx, min(time.Until(end), slowestPace)); err != nil {
			return err
		}
	}
	return nil
}

// inside runs steps that this one holds.
func (s *stepRun) inside(ctx context.Context, steps []flow.Step, scope *flow.Scope) error {
	s.depth, s.outer = s.depth+1, append(s.outer, s)
	defer func() { s.depth, s.outer = s.depth-1, s.outer[:len(s.outer)-1] }()
	return s.steps(ctx, steps, scope)
}

// following lists the steps that come next, on past the end of the lists around this one. A loop
// comes again if it has a condition or rounds left.
func (s *stepRun) following() []flow.Step {
	next := slices.Clone(s.rest)
	for _, outer := range slices.Backward(s.outer) {
		if r, ok := outer.Action.(*flow.Repeat); ok && r.Until != nil {
			next = append(next, outer.Step)
		} else if ok && outer.round+1 < r.Rounds() {
			next = append(next, r.Steps...)
		}
		next = append(next, outer.rest...)
	}
	return next
}

func (s *stepRun) repeat(ctx context.Context, r *flow.Repeat) error {
	for round := 0; ; round++ {
		if s.round = round; ctx.Err() != nil {
			return stopped(ctx)
		}
		if err := s.failOn(ctx); err != nil {
			return err
		}
		done := round == r.Rounds() && r.Until == nil
		if r.Until != nil {
			f, err := s.until(ctx)
			if err != nil {
				return err
			}
			if done = f.truth == holds; done {
				s.counted()
			} else if round == r.Limit() {
				return failed("still not so after %d rounds: %s", round, f.text)
			}
		}
		if done {
			s.note("%d rounds", round)
			return nil
		}
		if err := s.inside(ctx, r.Steps, s.scope.InRound(r, round)); err != nil {
			return err
		}
	}
}

// until looks at a loop's condition. That is bound anew each time, since a round may extract what it compares.
func (s *stepRun) until(ctx context.Context) (finding, error) {
	fresh, problems := s.scope.Bind(s.Step)
	if problems.Fatal() {
		return finding{}, skipped("%s", problems[0].Message)
	}
	until := fresh.Action.(*flow.Repeat).Until
	if !s.hasResultsFor(until) {
		return finding{truth: fails, text: "there is no result to check yet"}, nil
	}
	return s.decide(ctx, until)
}

func (s *stepRun) branch(ctx context.Context, b *flow.If) error {
	f, err := s.decide(ctx, &b.When)
	if err != nil {
		return err
	}
	if f.truth == holds {
		s.note("it holds")
		return s.inside(ctx, b.Then, s.scope)
	}
	s.note("it does not hold: %s", f.text)
	return s.inside(ctx, b.Else, s.scope)
}

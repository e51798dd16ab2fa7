package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"lookglass/internal/flow"
	"lookglass/internal/outcome"
	"lookglass/internal/pause"
)

// pending is the error of a try that may succeed later. Its verdict stands if the time runs out.
type pending struct {
	*verdict
	// nearly is set if the step is not held up, and only wants another look to be sure.
	nearly bool
	// where names the window, for the message.
	where string
}

func later(v *verdict) *pending { return &pending{verdict: v} }

const (
	fastestPace = 30 * time.Millisecond
	// slowestPace keeps a long wait under a twentieth of a core.
	slowestPace = 400 * time.Millisecond
	// heldUp is how long a step waits before handlers are tried.
	heldUp = 250 * time.Millisecond
	// lastLooks is how many looks a step that is nearly sure may take beyond its time.
	lastLooks = 4
)

// await calls try until it returns something other than pending, or the step's time is up.
// Only finding and reading are tried again, never an input.
func (s *stepRun) await(ctx context.Context, try func() error) error {
	start, pace, extra := time.Now(), fastestPace, 0
	for {
		err := try()
		p, ok := errors.AsType[*pending](err)
		if v := changing(err); v != nil {
			p = later(v)
		} else if !ok {
			return err
		}
		late := time.Now().After(s.deadline)
		if err := s.failOn(ctx); err != nil {
			return err
		}
		if !p.nearly && (late || time.Since(start) > heldUp) {
			if handled, err := s.handle(ctx); err != nil {
				return err
			} else if handled {
				pace = fastestPace
				continue
			}
		}
		if late {
			if extra++; !p.nearly || extra > lastLooks {
				return s.expired(p)
			}
		}
		wait := min(pace, max(time.Until(s.deadline), fastestPace))
		if pace = min(pace*3/2, slowestPace); p.nearly {
			wait = min(wait, 3*fastestPace)
		}
		if err := pause.For(ctx, wait); err != nil {
			return err
		}
	}
}

func (s *stepRun) expired(p *pending) *verdict {
	v, when := *p.verdict, "after "+span(s.Wait())
	if p.where != "" {
		when += " in " + p.where
	}
	if v.text == notFound {
		v.text += " " + when
	} else {
		v.text += " (" + when + ")"
	}
	return &v
}

const notFound = "not found"

// aside returns a step that can look at the screen without changing this one's evidence.
func (s *stepRun) aside() *stepRun {
	other := *s
	other.raised, other.parked, other.passing = true, true, true
	return &other
}

// failOn returns the verdict of a wait that is ended by its own fail_on, or by that of a step around it.
func (s *stepRun) failOn(ctx context.Context) error {
	for _, around := range append(slices.Clone(s.outer), s) {
		if around.FailOn == nil || !s.canLookAt(around.FailOn) || s.phase == outcome.Handler && around != s {
			continue
		}
		other := s.aside()
		if f, err := other.glance(ctx, around.FailOn); err != nil {
			return err
		} else if f.truth == holds {
			s.shot, s.pageShot, s.marks, s.record.Tried, s.sought = other.shot, nil, other.marks, nil, nil
			return failed("the fail_on of line %d holds: %s", around.Pos.Line, f.text)
		}
	}
	return nil
}

// canLookAt reports whether what the checks are about exists yet.
func (c *caseRun) canLookAt(checks *flow.Checks) bool {
	return (len(c.programs) > 0 || !checks.OnProgram()) && (c.onPage() || flow.PageKey(checks) == "") && c.hasResultsFor(checks)
}

// hasResultsFor reports whether the command and the response that the checks read have come.
func (c *caseRun) hasResultsFor(checks *flow.Checks) bool {
	return (c.command != nil || !checks.OnCommand()) && (c.response != nil || !checks.OnResponse())
}

// handle runs the first handler whose condition holds, and gives the step its time back.
func (s *stepRun) handle(ctx context.Context) (bool, error) {
	if s.phase == outcome.Handler || s.halted || s.dragging {
		return false, nil
	}
	for i, h := range s.job.Handlers {
		when, problems := s.root.BindWhen(h)
		if problems.Fatal() || s.handled[i] >= h.Limit() || !s.canLookAt(when) {
			continue
		}
		handler := s.aside()
		if f, err := handler.glance(ctx, when); err != nil {
			return false, err
		} else if f.truth != holds {
			continue
		}
		s.handled[i]++
		// An empty step stands between the handler's steps and the case's, which know nothing of them.
		handler.Step, handler.rest = flow.Step{Pos: h.Pos, Summary: "handler " + h.Summary}, []flow.Step{{}}
		err := handler.runHandler(ctx, h, s.handled[i])
		if s.deadline, s.raised, s.parked = time.Now().Add(s.Wait()), false, false; s.page != nil {
			s.page.Patience(s.Wait())
		}
		return true, err
	}
	return false, nil
}

func (s *stepRun) runHandler(ctx context.Context, h flow.Handler, turn int) error {
	phase := s.phase
	s.phase, s.depth = outcome.Handler, s.depth+1
	defer func() { s.phase, s.depth = phase, s.depth-1 }()
	start := s.begin("handler")
	s.record.Detail = fmt.Sprintf("turn %d of at most %d", turn, h.Limit())
	before, command, response := slices.Clone(s.programs), s.command, s.response
	err := s.inside(ctx, h.Steps, s.root)
	// The step that was held up goes on with its own program, command and response, whatever the handler turned to.
	if s.command, s.response = command, response; err == nil && len(before) > 0 {
		held := before[len(before)-1]
		if i := slices.Index(s.programs, held); i < 0 {
			err = blocked("it closed the program that the case was working with")
		} else if i < len(s.programs)-1 {
			s.programs = append(slices.Delete(s.programs, i, i+1), held)
			s.arrive(ctx)
		}
	}
	return s.end(ctx, start, err)
}

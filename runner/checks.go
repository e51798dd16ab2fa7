package runner

import (
	"context"
	"strings"
	"time"

	"lookglass/internal/flow"
	"lookglass/internal/outcome"
	"lookglass/internal/pause"
)

// truth is ordered so that "and" is the least and "or" the greatest.
type truth int

const (
	fails truth = iota
	// unsure is for what could not be seen for certain. Neither a check nor its opposite holds on it.
	unsure
	holds
)

// finding is the outcome of looking at checks once.
type finding struct {
	truth truth
	// text says what was expected and seen if it does not hold, and what was seen if it does.
	text string
	// expected is the first part of text, if it fails.
	expected string
	// status is the verdict on an unsure finding.
	status outcome.Status
	// absence is set if it rests on not seeing something, which one look cannot prove.
	absence bool
	// ripening is set if it holds, but not yet for long enough.
	ripening bool
}

func found(ok bool, seen, expected string) finding {
	if ok {
		return finding{truth: holds, text: seen}
	}
	return finding{truth: fails, text: "expected " + expected + ", but " + seen, expected: expected}
}

func doubtful(v *verdict) finding { return finding{truth: unsure, text: v.text, status: v.status} }

// verdict is that on a finding which does not hold.
func (f finding) verdict() *verdict {
	if f.truth == unsure {
		return &verdict{status: f.status, text: f.text}
	}
	return &verdict{status: outcome.Failed, text: f.text, expected: f.expected}
}

// absenceLooks is how many looks in a row it takes to say that something is not there.
const absenceLooks = 3

// watch follows checks over several looks.
type watch struct {
	*stepRun
	checks *flow.Checks
	since  map[*flow.Checks]time.Time
	absent int
	view   view // of the current look, taken when first needed
}

func (s *stepRun) watch(c *flow.Checks) *watch {
	return &watch{stepRun: s, checks: c, since: map[*flow.Checks]time.Time{}}
}

// next takes one look. A finding that needs more looks to count comes back unsure and ripening.
func (w *watch) next(ctx context.Context) (finding, error) {
	w.view = nil
	f, err := w.all(ctx, w.checks)
	if v := changing(err); v != nil {
		clear(w.since)
		f, w.absent = doubtful(v), 0
		f.ripening = time.Now().Before(w.deadline)
		return f, nil
	} else if err != nil {
		return f, err
	}
	if w.view != nil && (f.absence || f.truth != holds && !f.ripening) && w.view.park(ctx) {
		w.absent = 0
		return finding{truth: unsure, text: f.text, status: outcome.Failed, ripening: true}, nil
	}
	if f.truth != holds || !f.absence {
		w.absent = 0
	} else if w.absent++; w.absent < absenceLooks {
		return finding{truth: unsure, text: "it comes and goes", status: outcome.Failed, ripening: true}, nil
	}
	return f, nil
}

func (s *stepRun) expect(ctx context.Context, c *flow.Checks) error {
	w := s.watch(c)
	if s.Timeout == 0 {
		s.deadline = s.deadline.Add(c.For)
	}
	return s.await(ctx, func() error {
		switch f, err := w.next(ctx); {
		case err != nil:
			return err
		case f.truth == holds:
			s.counted()
			s.note("%s", f.text)
			return nil
		case !c.Waits() && !f.ripening:
			return f.verdict()
		default:
			return &pending{verdict: f.verdict(), nearly: f.ripening}
		}
	})
}

// counted records that a check held. One inside a handler says nothing about the case.
func (c *caseRun) counted() {
	if c.phase != outcome.Handler {
		c.checks++
	}
}

// glance looks at checks without waiting for them to change.
func (s *stepRun) glance(ctx context.Context, c *flow.Checks) (finding, error) {
	for w := s.watch(c); ; {
		if f, err := w.next(ctx); err != nil || !f.ripening {
			return f, err
		}
		if err := pause.For(ctx, 2*fastestPace); err != nil {
			return finding{}, err
		}
	}
}

// decide is glance for a choice, which cannot be made on a doubt.
func (s *stepRun) decide(ctx context.Context, c *flow.Checks) (finding, error) {
	f, err := s.glance(ctx, c)
	if err == nil && f.truth == unsure {
		return f, f.verdict()
	}
	return f, err
}

// all looks at each of the checks, the cheap ones first, until one fails.
func (w *watch) all(ctx context.Context, c *flow.Checks) (finding, error) {
	var all []finding
	for _, check := range []struct {
		given bool
		look  func() (finding, error)
	}{
		{c.Var != nil, func() (finding, error) { return w.variables(c.Var), nil }},
		{c.ExitCode != nil, func() (finding, error) { return w.exitCode(c.ExitCode) }},
		{c.Output != nil, func() (finding, error) { return w.output(c.Output) }},
		{c.AboutResponse(), func() (finding, error) { return w.responseChecks(c) }},
		{c.File != nil, func() (finding, error) { return w.file(c.File), nil }},
		{c.Clipboard != nil, func() (finding, error) { return w.clipboard(ctx, c.Clipboard) }},
		{c.Title != nil, func() (finding, error) { return w.title(ctx, c.Title) }},
		{c.URL != nil, func() (finding, error) { return w.url(ctx, c.URL) }},
		{c.Dialog != nil, func() (finding, error) { return w.dialog(ctx, c.Dialog) }},
		{c.Visible != nil, func() (finding, error) { return w.visible(ctx, c.Visible, true) }},
		{c.Gone != nil, func() (finding, error) { return w.visible(ctx, c.Gone, false) }},
		{c.Count != nil, func() (finding, error) { return w.count(ctx, c.In, c.Count) }},
		{c.Text != nil, func() (finding, error) { return w.text(ctx, c.In, c.Text) }},
		{c.Checked != nil, func() (finding, error) { return w.checked(ctx, c.In, *c.Checked) }},
		{c.Value != nil || c.Enabled != nil || c.Attr != nil, func() (finding, error) { return w.element(ctx, c) }},
		{c.Any != nil, func() (finding, error) { return w.any(ctx, c.Any) }},
		{c.Not != nil, func() (finding, error) { return w.not(ctx, c.Not) }},
	} {
		if !check.given || together(all).truth == fails {
			continue
		}
		f, err := check.look()
		if err != nil {
			return f, err
		}
		all = append(all, f)
	}
	return w.lasting(c, together(all)), nil
}

// together is the finding on checks that must all hold: the first of the worst, or else all that was seen.
func together(all []finding) finding {
	sum := finding{truth: holds}
	for _, f := range all {
		if f.truth < sum.truth {
			sum = f
		} else if sum.truth == holds {
			sum.absence, sum.text = sum.absence || f.absence, strings.TrimPrefix(sum.text+"; "+f.text, "; ")
		}
	}
	return sum
}

// lasting applies "for".
func (w *watch) lasting(c *flow.Checks, f finding) finding {
	if f.truth != holds || c.For == 0 {
		delete(w.since, c)
		return f
	}
	if w.since[c].IsZero() {
		w.since[c] = time.Now()
	}
	if time.Since(w.since[c]) < c.For {
		return finding{truth: unsure, text: "it did not hold for " + span(c.For), status: outcome.Failed, ripening: true}
	}
	return f
}

func (w *watch) any(ctx context.Context, list []flow.Checks) (best finding, err error) {
	var texts []string
	for i := range list {
		f, err := w.all(ctx, &list[i])
		if err != nil || f.truth == holds {
			return f, err
		}
		if texts = append(texts, f.text); f.truth > best.truth {
			best = f
		} else {
			best.absence = best.absence || f.absence
		}
	}
	best.text = "none holds: " + strings.Join(texts, "; ")
	return best, nil
}

func (w *watch) not(ctx context.Context, c *flow.Checks) (finding, error) {
	f, err := w.all(ctx, c)
	switch f.truth {
	case holds:
		f.truth, f.text = fails, "expected this not to hold, but "+f.text
	case fails:
		_, seen, _ := strings.Cut(f.text, ", but ")
		f.truth, f.text = holds, seen
	}
	return f, err
}

func (w *watch) compare(m *flow.Matcher, what, value string, fold func(string) string) finding {
	return compare(m, what, value, w.quote(value), fold)
}

// compare tests a value, which messages give as shown. One that lt or gt cannot compare fails, and so does the opposite.
func compare(m *flow.Matcher, what, value, shown string, fold func(string) string) finding {
	ok, err := m.Test(value, fold)
	if err != nil {
		return doubtful(failed("%s is %s, and %v", what, shown, err))
	}
	if ok {
		return finding{truth: holds, text: what + " is " + shown}
	}
	return found(false, "it is "+shown, what+" "+m.String())
}

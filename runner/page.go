package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"net/http"
	"slices"
	"strings"
	"time"

	"lookglass/browser"
	"lookglass/internal/desktop"
	"lookglass/internal/dom"
	"lookglass/internal/flow"
	"lookglass/internal/outcome"
)

// sharedBrowser serves a run's cases, each in a session of its own, for as long as they ask for the same.
type sharedBrowser struct {
	dom.Browser
	asked string
}

func (b *sharedBrowser) close(ctx context.Context) {
	if b.Browser != nil {
		b.Close(ctx)
		b.Browser = nil
	}
}

// onPage reports whether the browser is current.
func (c *caseRun) onPage() bool { return len(c.programs) > 0 && c.current().Program == nil }

// openPage starts the case's session, and a browser if need be.
func (s *stepRun) openPage(ctx context.Context) (err error) {
	if s.page != nil {
		return nil
	}
	settings := s.job.Settings
	launch := settings.Launch(s.job.Profile, s.Headless)
	if asked := settings.Profiles + "\n" + launch.Profile; s.browser.Browser == nil || s.browser.asked != asked || !s.browser.Alive() {
		s.browser.close(ctx)
		if s.browser.Browser, err = browser.Start(ctx, launch); err != nil {
			return err
		}
		s.browser.asked = asked
		s.ledger.describe(outcome.Machine{Browser: s.browser.Product()})
	}
	var screen *desktop.Desktop
	if settings.Cursor && !s.Headless {
		screen = s.screen.Desktop
	}
	if s.page, err = s.browser.Open(ctx, s.traffic, screen); err == nil {
		s.film()
		s.page.Patience(s.Wait())
		s.deadline = time.Now().Add(s.Wait()) // starting the browser is not the page's time
	}
	return err
}

const (
	// firstAnswer is how long a site that has not answered yet may take, unless the step has a timeout.
	firstAnswer = 5 * time.Second
	// loadWait is how long a page's pictures and frames are waited for, once its document is there.
	loadWait = 2 * time.Second
)

func (s *stepRun) goTo(ctx context.Context, a *flow.Goto) error {
	if err := s.openPage(ctx); err != nil {
		return err
	}
	if !s.onPage() {
		p, _ := s.take(flow.Browser) // nil the first time
		s.programs = append(s.programs, cmp.Or(p, &program{name: flow.Browser}))
		s.arrive(ctx)
	}
	address, wait := a.URL.Value, s.Wait()
	if !s.answered[address.Host] {
		wait = cmp.Or(s.Timeout, firstAnswer)
	}
	err := s.page.Go(ctx, address.String(), wait)
	if fault, ok := errors.AsType[*dom.Fault](err); ok && fault.Cause == dom.Unreachable {
		return s.unreachable(address.Host, cmp.Or(address.Host, "the file")+": "+fault.Text)
	} else if err != nil {
		return err
	}
	s.answered[address.Host] = true
	var parsed time.Time
	return s.await(ctx, func() error {
		page, err := s.page.Look(ctx)
		if err != nil {
			return err
		} else if !page.Parsed {
			return later(failed("the page is still loading"))
		}
		if parsed = cmp.Or(parsed, time.Now()); !page.Loaded && time.Since(parsed) < loadWait && time.Now().Before(s.deadline) {
			return &pending{verdict: failed("the page is still loading"), nearly: true}
		}
		if page.Status >= http.StatusBadRequest {
			s.note("the server answered %d", page.Status)
		}
		return nil
	})
}

// unreachable is the verdict on a service that does not answer. One that never did may not be there at all.
func (c *caseRun) unreachable(host, text string) *verdict {
	if c.answered[host] {
		return failed("%s", text)
	}
	return skipped("%s", text)
}

func (s *stepRun) setViewport(ctx context.Context, size image.Point) error {
	if err := s.openPage(ctx); err != nil {
		return err
	}
	return s.page.Resize(ctx, size)
}

func (s *stepRun) answerDialog(ctx context.Context, a *flow.Dialog) error {
	if err := s.openPage(ctx); err != nil {
		return err
	}
	var text *string
	if a.Answer != nil {
		text = &a.Answer.Value
	}
	s.noteSpareAnswer()
	s.answering = s.number
	s.page.Answer(a.Choice != "dismiss", text)
	return nil
}

// noteSpareAnswer adds to the last dialog step that its dialog never came.
func (c *caseRun) noteSpareAnswer() {
	if c.spareAnswer {
		c.result.Steps[c.answering-1].Detail = "no dialog came"
		c.Emit(outcome.Notice{Text: fmt.Sprintf("the dialog step on line %d had no dialog to answer", c.result.Steps[c.answering-1].Line)})
	}
}

func (s *stepRun) switchTab(ctx context.Context, a *flow.Tab) error {
	names := func(tabs []dom.Tab) string {
		var list []string
		for _, t := range tabs {
			list = append(list, s.quote(t.Title)+" at "+s.quote(t.URL))
		}
		return strings.Join(list, ", ")
	}
	return s.await(ctx, func() error {
		all, err := s.page.Tabs(ctx)
		fitting := slices.DeleteFunc(slices.Clone(all), func(t dom.Tab) bool {
			return a.Title != nil && !a.Title.Holds(t.Title) || a.URL != nil && !a.URL.Holds(t.URL) || a.Nth != 0 && a.Nth != t.Number
		})
		switch {
		case err != nil:
			return err
		case len(fitting) == 1:
			s.page.Switch(fitting[0].ID)
			return nil
		case len(fitting) > 1:
			return later(failed("%d tabs fit: %s; give more of the title or the url", len(fitting), names(fitting)))
		}
		v := failed("no such tab; open tabs: %s", names(all))
		v.absent = true
		return later(v)
	})
}

func (s *stepRun) eval(ctx context.Context, a *flow.Eval) error {
	// A script may change things, so only the wait for its page is repeated.
	if err := s.await(ctx, func() error { _, err := s.lookAtPage(ctx); return err }); err != nil {
		return err
	}
	result, err := s.page.Eval(ctx, a)
	switch {
	case err != nil || a.Into == "":
		return err
	case result == nil:
		return failed("the script gave no value for %s; end it with a return", a.Into)
	}
	s.assign(a.Into, *result, a.IsSecret())
	return nil
}

// hear takes in what the page did by itself. The error is for a dialog that had no answer.
func (s *stepRun) hear() error {
	if s.page == nil || s.passing {
		return nil
	}
	news := s.page.News()
	s.spareAnswer = news.Spare
	for _, note := range news.Notes {
		s.note("%s", note)
	}
	for _, text := range news.Errors {
		s.console = append(s.console, fmt.Sprintf("step %d, %s: %s", s.number, s.Pos, text))
	}
	if s.record.ConsoleErrors += len(news.Errors); news.Stray != nil {
		return news.Stray
	}
	return nil
}

// faultVerdict gives a page's fault its verdict.
func faultVerdict(f *dom.Fault) *verdict {
	if f.Cause == dom.Unsafe {
		return blocked("%s", f.Text)
	}
	return failed("%s", f.Text)
}

// changing returns the verdict on a page that changed under a look, should it never stop; or nil.
func changing(err error) *verdict {
	if fault, ok := errors.AsType[*dom.Fault](err); ok && fault.Cause == dom.Changing {
		return faultVerdict(fault)
	}
	return nil
}

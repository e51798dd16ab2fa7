package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"lookglass/internal/exchange"
	"lookglass/internal/flow"
	"lookglass/internal/secret"
)

const (
	firstBackoff = 250 * time.Millisecond
	// longestBackoff also bounds what a Retry-After may ask.
	longestBackoff = 30 * time.Second
)

var errNoResponse = skipped("no request has been answered")

// suspect masks the credentials that a request spells out, before the step is shown.
func (s *stepRun) suspect() {
	if r, ok := s.Action.(*flow.Request); ok {
		headers := http.Header{}
		for _, h := range r.Headers {
			headers.Add(h.Name, h.Value.Value)
		}
		s.Vault.SuspectHeaders(headers)
	}
}

func (s *stepRun) request(ctx context.Context, r *flow.Request) (err error) {
	if s.response = nil; s.client == nil {
		if s.client, err = exchange.NewClient(s.job.Settings.Network, s.traffic); err != nil {
			return err
		}
	}
	host, wait := r.URL.Value.Host, s.Wait()
	if s.halted { // the user wants it over
		wait, r.Retries = min(wait, closeWait), 0
	}
	for try := 0; ; try++ {
		s.response, err = s.client.Do(ctx, r, wait)
		failure, _ := errors.AsType[*exchange.Failure](err)
		again, after := failure != nil && failure.Kind <= exchange.Broken, time.Duration(0)
		if err == nil {
			again, after = s.response.Transient()
			s.answered[host] = true
			s.maskAhead(func(from flow.Source) (value string) {
				if from.OnResponse() && (from.JSON == nil || from.JSON.Value != nil) {
					value, _ = s.fromResponse(from) // the extract will say what is wrong
				}
				return value
			})
		}
		if again && try < r.Retries {
			if err := s.wait(ctx, min(max(firstBackoff<<try, after), longestBackoff)); err != nil {
				return err
			}
			continue
		}
		if try > 0 {
			s.note("tried %d times", try+1)
		}
		switch {
		case err == nil:
			s.note("%s", describe(s.response))
			return nil
		case failure == nil, failure.Kind == exchange.Unreadable:
			return err
		case failure.Kind == exchange.Unreachable:
			return s.unreachable(host, failure.Error())
		}
		return failed("%v", failure)
	}
}

func describe(r *exchange.Response) string {
	text := fmt.Sprintf("%d %s, %d bytes", r.Status, http.StatusText(r.Status), len(r.Body))
	if r.Redirects > 0 {
		text += fmt.Sprintf(", redirects: %d", r.Redirects)
	}
	return text
}

// responseChecks looks at those of the last response.
func (w *watch) responseChecks(c *flow.Checks) (finding, error) {
	r := w.response
	if r == nil {
		return finding{}, errNoResponse
	}
	var all []finding
	if c.Status != nil {
		f := w.compare(c.Status, "the status", strconv.Itoa(r.Status), nil)
		if f.truth != holds && len(r.Body) > 0 {
			f.text += ", with the body " + w.quote(w.traffic.Mask(r.Text()))
		}
		all = append(all, f)
	}
	all = slices.Concat(all,
		w.named(c.Header, "the header", r.HeaderValue, secret.Header), w.named(c.Cookie, "the cookie", r.Cookie, func(string) bool { return true }))
	if c.Body != nil {
		text := withoutLastLineEnd(r.Text())
		all = append(all, compare(c.Body, "the body", text, w.quote(w.traffic.Mask(text)), withoutLastLineEnd))
	}
	for i := range c.JSON {
		all = append(all, w.json(&c.JSON[i]))
	}
	if c.Duration != nil {
		all = append(all, found(c.Duration.Holds(r.Took), "it took "+r.Took.Round(10*time.Microsecond).String(), "the duration "+c.Duration.String()))
	}
	return together(all), nil
}

// named compares values that may be absent, and shows those that are not hidden by their name.
func (w *watch) named(checks map[string]flow.Matcher, kind string, get func(name string) (string, bool), hidden func(name string) bool) (all []finding) {
	for _, name := range slices.Sorted(maps.Keys(checks)) {
		m, what := checks[name], kind+" "+name
		switch value, ok := get(name); {
		case ok && hidden(name):
			all = append(all, compare(&m, what, value, secret.Mask, nil))
		case ok:
			all = append(all, w.compare(&m, what, value, nil))
		case m.WantsNone():
			all = append(all, found(true, what+" does not exist", ""))
		default:
			all = append(all, found(false, "there is none", what+" "+m.String()))
		}
	}
	return all
}

func (s *stepRun) notJSON(err error) *verdict {
	return failed("the body is not JSON (%v); it is %s", err, s.quote(s.traffic.Mask(s.response.Text())))
}

func (w *watch) json(c *flow.JSONCheck) finding {
	selection, err := w.response.Select(&c.Path)
	if err != nil {
		return doubtful(w.notJSON(err))
	}
	seen := "selects nothing"
	if selection.Exists() {
		if last := c.Path.Source[strings.LastIndexAny(c.Path.Source, ".[")+1:]; secret.Name.MatchString(last) {
			w.Vault.Suspect(selection.Text())
		}
		seen = "is " + w.Vault.Clip(w.traffic.Mask(selection.JSON()), 200)
	}
	ok, err := selection.Test(&c.Want)
	if err != nil {
		return doubtful(failed("%s %s, and %v", c.Path.Source, seen, err))
	} else if ok {
		return found(true, c.Path.Source+" "+seen, "")
	}
	return found(false, "it "+seen, c.Path.Source+" "+exchange.Expectation(&c.Want))
}

// fromResponse reads a source of the last response.
func (s *stepRun) fromResponse(from flow.Source) (string, error) {
	r := s.response
	switch {
	case r == nil:
		return "", errNoResponse
	case from.Header != nil:
		if value, ok := r.HeaderValue(from.Header.Value); ok {
			return value, nil
		}
		return "", failed("the response has no header %s", from.Header.Value)
	case from.Cookie != nil:
		if value, ok := r.Cookie(from.Cookie.Value); ok {
			return value, nil
		}
		return "", failed("the response has no cookie %s", from.Cookie.Value)
	case from.JSON == nil:
		return withoutLastLineEnd(r.Text()), nil
	}
	switch selection, err := r.Select(from.JSON); {
	case err != nil:
		return "", s.notJSON(err)
	case !selection.Exists():
		return "", failed("%s selects nothing in %s", from.JSON.Source, s.Vault.Clip(s.traffic.Mask(r.Text()), 200))
	case selection.JSON() == "null":
		return "", failed("%s is null", from.JSON.Source)
	default:
		return selection.Text(), nil
	}
}

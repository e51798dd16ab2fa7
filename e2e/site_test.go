//go:build linux

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"lookglass/internal/outcome"
)

// site is a workspace with a web server. Its pages say what happened to them by calling tell.
type site struct {
	*desk
	*http.ServeMux
	server *httptest.Server
	flags  []string

	mu     sync.Mutex
	told   []string
	onTell func(text string) // runs while the page waits
}

// The request is synchronous, so that the server hears of things in their order.
const pageStart = `<!doctype html><meta charset="utf-8"><style>body{font:16px "DejaVu Sans"}</style><script>
function tell(...words) { const x = new XMLHttpRequest; x.open('POST', '/tell', false); x.send(words.join(' ')) }
const $ = selector => document.querySelector(selector)
</script>`

// headless returns a site whose browser has no window, so its test can run beside others.
func headless(t *testing.T, home string) *site {
	s := serve(offScreen(t), home)
	s.flags = []string{"--headless"}
	return s
}

func serve(d *desk, home string) *site {
	s := &site{desk: d, ServeMux: http.NewServeMux()}
	s.server = httptest.NewServer(s)
	d.Cleanup(func() { s.server.CloseClientConnections(); s.server.Close() })
	s.HandleFunc("/tell", func(_ http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		s.tell("%s", text)
	})
	s.page("/{$}", home)
	return s
}

func (s *site) tell(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	s.mu.Lock()
	s.told = append(s.told, text)
	hook := s.onTell
	s.mu.Unlock()
	if hook != nil {
		hook(text)
	}
}

func (s *site) heard() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.told)
}

// wantTold checks what has been told since the last such check.
func (s *site) wantTold(lines ...string) {
	s.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.told, lines) {
		s.Errorf("the server was told\n%q, want\n%q", s.told, lines)
	}
	s.told = nil
}

// otherSite is the same server by a name that Chromium keeps in another process.
func (s *site) otherSite() string { return strings.Replace(s.server.URL, "127.0.0.1", "localhost", 1) }

func (s *site) page(pattern, html string) {
	s.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, pageStart+strings.ReplaceAll(html, "OTHER", s.otherSite()))
	})
}

const goHome = "\n  - goto: '{{base_url}}/'"

func (s *site) begin(steps string, flags ...string) *running {
	s.Helper()
	return s.desk.begin(steps, slices.Concat([]string{"--var", "base_url=" + s.server.URL}, s.flags, flags)...)
}

// run opens the home page, and goes on with the steps.
func (s *site) run(steps string, want outcome.Status, reason ...string) outcome.Run {
	s.Helper()
	return s.begin(goHome+steps).result(want, reason...)
}

// verdict is some steps, and how they are to end.
type verdict struct {
	steps  string
	status outcome.Status
	// says is in the reason, or in what the step tried.
	says []string
}

// each runs every verdict's steps as a case of its own, after start, in one run.
func (s *site) each(start string, verdicts ...verdict) outcome.Run {
	s.Helper()
	worst := outcome.Passed
	for i, v := range verdicts {
		s.write(fmt.Sprintf("each/%02d.yaml", i), "name: One\nsteps:"+start+"\n  - "+v.steps+"\n")
		worst = outcome.Worse(worst, v.status)
	}
	r := s.lookglass(append([]string{"run", "--json", "each", "--var", "base_url=" + s.server.URL}, s.flags...)...).result(worst)
	for i, v := range verdicts {
		c := r.Cases[i]
		said := c.Reason
		for _, step := range c.Steps {
			said += "\n" + step.Detail
			for _, a := range step.Tried {
				said += "\n" + a.Saw
			}
		}
		if c.Status != v.status || slices.ContainsFunc(v.says, func(part string) bool { return !strings.Contains(said, part) }) {
			s.Errorf("%s\ngot %s, want %s with %q:\n%s", v.steps, c.Status, v.status, v.says, said)
		}
	}
	return r
}

func fails(steps string, says ...string) verdict {
	return verdict{steps + "\n    timeout: 600ms", outcome.Failed, says}
}

func ends(status outcome.Status, steps string, says ...string) verdict {
	return verdict{steps, status, says}
}

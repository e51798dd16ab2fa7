package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"lookglass/internal/desktop"
	"lookglass/internal/flow"
	"lookglass/internal/outcome"
	"lookglass/internal/plan"
)

// Describe returns what a case's requires is compared with. Without a desktop it leaves out the screen.
func Describe(d *desktop.Desktop) outcome.Machine {
	m := outcome.Machine{OS: runtime.GOOS, System: desktop.SystemName(), Locale: desktop.Locale(), Elevated: desktop.Elevated()}
	if m.Host, _ = os.Hostname(); d != nil {
		primary := d.Primary()
		m.Resolution = fmt.Sprintf("%dx%d", primary.Bounds.Dx(), primary.Bounds.Dy())
		m.Scale, m.Theme, m.ColorDepth = primary.Scale, d.Theme(), d.ColorDepth()
	}
	return m
}

// mismatches lists what the machine is not, of what is required.
func mismatches(r flow.Requires, m outcome.Machine) (list []string) {
	differ := func(asked, met bool, what string, wanted, is any) {
		if asked && !met {
			list = append(list, fmt.Sprintf("the case requires %s %v, and this machine has %v", what, wanted, is))
		}
	}
	differ(r.OS != "", r.OS == m.OS, "os", r.OS, m.OS)
	locale := strings.ToLower(strings.ReplaceAll(r.Locale, "_", "-"))
	differ(r.Locale != "", strings.HasPrefix(strings.ToLower(m.Locale)+"-", locale+"-"), "locale", r.Locale, m.Locale)
	if r.Elevated != nil {
		differ(true, *r.Elevated == m.Elevated, "elevated", *r.Elevated, m.Elevated)
	}
	if m.Scale == 0 {
		return list
	}
	differ(r.Scale != 0, r.Scale == m.Scale, "scale", fmt.Sprint(r.Scale, "%"), fmt.Sprint(m.Scale, "%"))
	differ(r.Resolution != "", r.Resolution == m.Resolution, "resolution", r.Resolution, m.Resolution)
	differ(r.Theme != "", r.Theme == m.Theme, "theme", r.Theme, m.Theme)
	differ(r.ColorDepth != 0, min(r.ColorDepth, 24) == min(m.ColorDepth, 24), "color_depth", r.ColorDepth, m.ColorDepth)
	return list
}

// screen is the run's hold on the desktop, taken when a case first needs it.
type screen struct {
	*desktop.Desktop
	claimed bool
}

func (s *screen) close() {
	if s.Desktop != nil {
		s.Close()
	}
}

func needsScreen(job plan.Job) bool {
	r := job.Requires
	return job.Desktop || r.Scale != 0 || r.Resolution != "" || r.Theme != "" || r.ColorDepth != 0
}

// prepare checks that this machine can judge the case, and claims the desktop if the case uses it.
func (c *caseRun) prepare(ctx context.Context) error {
	needs := c.job.Requires
	var noScreen error
	needed := needsScreen(c.job)
	if c.screen.Desktop == nil && (needed || c.job.Browser && !c.Headless) {
		c.screen.Desktop, noScreen = desktop.Open()
	}
	if noScreen != nil && !needed {
		c.Emit(outcome.Notice{Text: "there is no display, so the browser runs without a window"})
		noScreen, c.Headless = nil, true
	}
	c.machine = Describe(c.screen.Desktop)
	c.ledger.describe(c.machine)
	if list := mismatches(needs, c.machine); list != nil {
		return skipped("%s", strings.Join(list, "; "))
	}
	// A browser's window takes the focus, which another run must not lose.
	if noScreen != nil || !c.job.Desktop && (!c.job.Browser || c.Headless) {
		return noScreen
	}
	if err := c.claim(ctx); err != nil {
		return err
	}
	if why := c.screen.Unavailable(); why != "" && c.job.Desktop {
		return skipped("%s", why)
	}
	return nil
}

func (r *run) claim(ctx context.Context) error {
	if r.screen.claimed {
		return nil
	}
	err := r.screen.Claim(ctx, r.LockWait, func() {
		r.Emit(outcome.Notice{Text: fmt.Sprintf("%v; waiting up to %s for it", desktop.ErrClaimed, span(r.LockWait))})
	})
	if errors.Is(err, desktop.ErrClaimed) {
		r.LockWait = 0 // the cases after this one have waited too
		return blocked("%v; run again when it has finished, or give a longer --lock-wait", err)
	} else if err != nil {
		return err
	}
	r.screen.claimed = true
	notice := fmt.Sprintf("press %s to stop", r.StopKey)
	if err := r.screen.OnKey(r.StopKey, func() { r.stop(blocked("stopped by the user with %s", r.StopKey)) }); err != nil {
		notice = fmt.Sprintf("the stop key %s may not work: %v; set another as stop_key in lookglass.yaml", r.StopKey, err)
	}
	r.Emit(outcome.Notice{Text: notice})
	return nil
}

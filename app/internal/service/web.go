package service

import (
	"cmp"
	"path/filepath"

	"lookglass/app/internal/workspace"
	"lookglass/internal/exchange"
	"lookglass/internal/flow"
	"lookglass/internal/plan"
	"lookglass/internal/shape"
)

// browserName is the browser that LOOKGLASS_BROWSER or the settings name; "" for the installed one.
func (s *Service) browserName(w *workspace.Workspace) string {
	named, _ := s.LookupEnv("LOOKGLASS_BROWSER")
	return cmp.Or(named, w.Settings.Browser.Use)
}

// webSettings reads those of a case that opens pages or sends requests. With lenient, what this machine lacks is a warning.
func (s *Service) webSettings(w *workspace.Workspace, job plan.Job, lenient bool) (plan.Settings, shape.Problems) {
	network, problems := flow.BindSettings(w.Settings.Network, job.Inputs)
	if problems == nil {
		if _, err := exchange.TLS(network); err != nil {
			problems = invalid(err.Error(), "")
		}
	}
	for i := range problems {
		problems[i].Warning = lenient
	}
	if job.Browser && job.Profile != "" && !lenient { // a profile holds sign-ins, so its folder must be private
		if err := w.PrepareState(); err != nil {
			problems = append(problems, invalid("the profile's folder cannot be made: "+err.Error(), "")...)
		}
	}
	return plan.Settings{
		Use: s.browserName(w), Args: w.Settings.Browser.Args, Profiles: filepath.Join(w.StateDir(), "profiles"),
		Cursor: *cmp.Or(w.Settings.Browser.Cursor, new(true)), Network: network,
	}, problems
}

// Package plan is what the runner is handed: checked cases, and the settings of one run.
package plan

import (
	"path/filepath"
	"strings"
	"time"

	"lookglass/internal/baseline"
	"lookglass/internal/dom"
	"lookglass/internal/flow"
	"lookglass/internal/keys"
	"lookglass/internal/outcome"
	"lookglass/internal/secret"
)

// Job is a case and what it draws on.
type Job struct {
	*flow.Plan
	Inputs    flow.Inputs
	Baselines *baseline.Store
	Settings  Settings
	// Path is its file from the workspace's folder.
	Path string
	// OnlyRows, if not nil, has the rows of its data to run, from 1.
	OnlyRows []int
}

// Settings is how a workspace's cases reach pages and services.
type Settings struct {
	// Use names a browser; "" for the installed one. Args are added to its command line.
	Use  string
	Args []string
	// Profiles is the folder of the named profiles.
	Profiles string
	Cursor   bool
	Network  flow.Network
}

// Launch returns how to start the browser, with a named profile or "".
func (s Settings) Launch(profile string, headless bool) dom.Launch {
	launch := dom.Launch{Use: s.Use, Args: s.Args, Network: s.Network, Headless: headless}
	if profile != "" {
		launch.Profile = filepath.Join(s.Profiles, strings.ToLower(profile))
	}
	return launch
}

// Run is some jobs and how to run them.
type Run struct {
	Jobs []Job
	// ID names the run, and Dir is its evidence folder.
	ID, Dir string
	OCRDir  string
	Vault   *secret.Vault
	StopKey keys.Chord
	// LockWait is how long to wait for another run to leave the desktop.
	LockWait time.Duration
	// UpdateBaselines makes each snapshot's picture its baseline.
	UpdateBaselines bool
	// Headless runs the browser without a window.
	Headless bool
	Subject  outcome.Subject
	// Parallel is how many cases may run at once, of those that need no screen. Retries is how often a failed one is tried again.
	Parallel, Retries int
	Video             bool
	// Emit is given the events one at a time, with those of a case together.
	Emit func(outcome.Event)
}

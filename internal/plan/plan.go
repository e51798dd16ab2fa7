// Package plan is what the runner is handed: checked cases, and the settings of one run.
package plan

import (
	"time"

	"lookglass/internal/baseline"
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
	// Emit is given the events in order, on the runner's goroutine.
	Emit func(outcome.Event)
}

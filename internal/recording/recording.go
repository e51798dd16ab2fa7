// Package recording is what the recorder is handed, and what it gives back.
package recording

import (
	"errors"
	"time"

	"lookglass/internal/baseline"
	"lookglass/internal/keys"
	"lookglass/internal/plan"
)

// Studio is the workspace and the machine that something is made in.
type Studio struct {
	Baselines *baseline.Store
	OCRDir    string
	StopKey   keys.Chord
	// Say tells the person what is going on, a line at a time.
	Say func(line string)
}

// Request is a case to record. Exactly one of Launch, Attach and URL is set.
type Request struct {
	Studio
	File string
	// Launch is a program and its arguments.
	Launch      []string
	Attach, URL string
	Browser     plan.Settings
	Profile     string
}

// Result is a case that was recorded.
type Result struct {
	File      string   `json:"file"`
	Steps     int      `json:"steps"`
	Baselines []string `json:"baselines"`
	// Secrets names those that must be set before it runs, and Todo counts the steps that a person must finish.
	Secrets []string `json:"secrets"`
	Todo    int      `json:"todo"`
}

// Cut is a baseline to pick from the screen.
type Cut struct {
	Studio
	Name  string
	Delay time.Duration
}

// Picked is a baseline that was saved.
type Picked struct {
	File string `json:"file"`
	Size [2]int `json:"size"`
	// Matches counts the places in its window that it matches.
	Matches int `json:"matches"`
}

// ErrCancelled is returned when the person saved nothing.
var ErrCancelled = errors.New("cancelled; nothing was saved")

// Imported is a case that was converted from another tool's recording.
type Imported struct {
	Name, Text string
	// Gaps is what could not be converted, and Notes what needed no step or means a little else. Each starts with its place.
	Gaps, Notes []string
}

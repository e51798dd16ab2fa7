package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"lookglass/app/internal/workspace"
	"lookglass/browser"
	"lookglass/internal/desktop"
	"lookglass/internal/mockup"
	"lookglass/internal/outcome"
	"lookglass/internal/sight"
	"lookglass/internal/version"
	"lookglass/runner"
	"lookglass/vision"
)

// Diagnosis is what works on this machine.
type Diagnosis struct {
	OK      bool            `json:"ok"`
	Machine outcome.Machine `json:"machine"`
	Checks  []Probe         `json:"checks"`
}

// Probe is one thing that was tried.
type Probe struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

func (d *Diagnosis) add(name, detail string, err error) {
	if err != nil {
		detail, d.OK = err.Error(), false
	}
	d.Checks = append(d.Checks, Probe{name, err == nil, detail})
}

// Doctor tries what a run needs. With fix, it first restores the workspace's state folder.
func (s *Service) Doctor(ctx context.Context, fix bool) Diagnosis {
	d := Diagnosis{OK: true, Machine: runner.Describe(nil)}
	d.add("program", fmt.Sprintf("Lookglass %s on %s, OpenCV %s, locale %s, elevated %t",
		version.Number, d.Machine.OS, vision.OpenCV(), d.Machine.Locale, d.Machine.Elevated), nil)
	if screen, err := desktop.Open(); err != nil {
		d.add("screen", "", err)
	} else {
		d.screen(ctx, screen)
		screen.Close()
	}
	d.add("ocr", "read a test picture with the files in "+s.ocrDir(), s.tryOCR(ctx))
	w, _ := s.open()
	program, err := browser.Installed(s.browserName(w))
	if err != nil && s.browserName(w) == "" { // only cases with a goto need one
		program, err = err.Error(), nil
	}
	d.add("browser", program, err)
	detail, err := s.tryWorkspace(fix)
	d.add("workspace", detail, err)
	return d
}

func (d *Diagnosis) screen(ctx context.Context, screen *desktop.Desktop) {
	d.Machine = runner.Describe(screen)
	var monitors []string
	for _, m := range screen.Monitors() {
		monitors = append(monitors, fmt.Sprintf("%dx%d at %d%%", m.Bounds.Dx(), m.Bounds.Dy(), m.Scale))
	}
	_, err := screen.Capture(screen.Bounds())
	if why := screen.Unavailable(); why != "" {
		err = errors.New(why)
	}
	d.add("screen", fmt.Sprintf("%s; %s theme; %d bits", strings.Join(monitors, ", "), d.Machine.Theme, d.Machine.ColorDepth), err)
	_, err = screen.Clipboard(ctx)
	d.add("clipboard", "it can be read", err)
}

// tryOCR draws some words and looks for them.
func (s *Service) tryOCR(ctx context.Context) error {
	const words = "Save a note"
	page := mockup.New(160, 48, 100, mockup.Light)
	page.Text(20, 16, words)
	result, err := vision.NewEye(s.ocrDir()).See(page.RGBA, 100).Text(ctx, sight.Label(words))
	if err == nil && len(result.Matches) != 1 {
		return fmt.Errorf("the models in %s load, but misread a test picture: %s", s.ocrDir(), result.Tried[0].Saw)
	}
	return err
}

func (s *Service) tryWorkspace(fix bool) (string, error) {
	w, problems := s.open()
	if problems.Fatal() {
		return "", problems
	}
	if _, err := os.Stat(filepath.Join(w.Dir, workspace.SettingsFile)); err != nil {
		return "none here; lookglass init makes one", nil //nolint:nilerr // having none is no fault
	}
	if fix {
		if err := w.RepairState(); err != nil {
			return "", err
		}
	}
	dir := w.StateDir()
	if _, err := os.Stat(dir); err != nil {
		dir = w.Dir
	}
	probe, err := os.MkdirTemp(dir, ".probe")
	if err != nil {
		return "", fmt.Errorf("evidence cannot be written: %w; try doctor --fix", err)
	}
	return w.Dir, os.Remove(probe)
}

// Package workspace is the folder that holds cases, baselines, settings and results.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"lookglass/internal/atomicfile"
	"lookglass/internal/baseline"
	"lookglass/internal/flow"
	"lookglass/internal/keys"
	"lookglass/internal/shape"
	"lookglass/internal/suggest"
	"lookglass/internal/textfile"
)

// SettingsFile marks a workspace.
const SettingsFile = "lookglass.yaml"

const (
	settingsVersion = 1
	defaultStopKey  = "ctrl+alt+shift+q"
)

// Settings is lookglass.yaml.
type Settings struct {
	Version      int                    `key:"version" min:"1" max:"1"`
	StopKey      string                 `key:"stop_key"`
	Environments map[string]Environment `key:"environments"`
	Browser      Browser                `key:"browser"`
	Network      flow.Network           `key:"network"`
}

// Browser says which browser to use, and how.
type Browser struct {
	Use    string   `key:"use"`
	Args   []string `key:"args"`
	Cursor *bool    `key:"cursor"`
}

// Environment is a set of variables that --env chooses.
type Environment struct {
	BaseURL string            `key:"base_url"`
	Vars    map[string]string `key:"vars"`
}

// Validate implements shape.Validator.
func (s *Settings) Validate(d *shape.Decoder, n *shape.Node, _ string) {
	if n.Get("stop_key") == nil {
		return
	}
	if chord, err := keys.Parse(s.StopKey); err != nil {
		d.Report(n.Get("stop_key").Line, "stop_key: "+err.Error(), "")
	} else if chord[len(chord)-1].Modifier() {
		d.Report(n.Get("stop_key").Line, "stop_key has only modifiers", "end it with another key, as in "+defaultStopKey)
	}
}

// Workspace is an opened workspace.
type Workspace struct {
	Dir       string // absolute
	Settings  Settings
	Baselines *baseline.Store
}

// Find returns the nearest folder at or above start that holds the settings file, or else the current folder.
func Find(start string) string {
	for dir, _ := filepath.Abs(start); ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, SettingsFile)); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			here, _ := os.Getwd()
			return here
		}
	}
}

// Open reads the workspace in dir. It is usable even if there are problems, with settings left out.
func Open(dir string) (*Workspace, shape.Problems) {
	dir, _ = filepath.Abs(dir)
	w := &Workspace{Dir: dir, Baselines: &baseline.Store{Dir: flow.Shorten(filepath.Join(dir, "baselines"))}}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return w, shape.Problems{{Message: "the workspace " + dir + " is not a folder", Hint: "make one with lookglass init"}}
	}
	d := shape.Decoder{File: flow.Shorten(filepath.Join(dir, SettingsFile))}
	text, err := textfile.Read(d.File, shape.MaxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return w, nil
	} else if err != nil {
		return w, shape.Problems{shape.FileProblem(d.File, err)}
	}
	if root := d.Parse(text); root != nil && d.Versioned(root, "settings", settingsVersion) {
		d.Decode(root, &w.Settings, "the settings")
	}
	return w, d.Problems
}

// StopKey is the chord that stops a run.
func (w *Workspace) StopKey() keys.Chord {
	chord, err := keys.Parse(w.Settings.StopKey)
	if err != nil {
		chord, _ = keys.Parse(defaultStopKey)
	}
	return chord
}

// Variables returns those of the named environment; none for "".
func (w *Workspace) Variables(environment string) (flow.Vars, error) {
	chosen, ok := w.Settings.Environments[environment]
	if !ok && environment != "" {
		hint := suggest.Hint(environment, slices.Sorted(maps.Keys(w.Settings.Environments)))
		if hint == "" {
			hint = "add it under environments"
		}
		return nil, fmt.Errorf("%s has no environment %q; %s", flow.Shorten(filepath.Join(w.Dir, SettingsFile)), environment, hint)
	}
	vars := flow.Vars{}
	if maps.Copy(vars, chosen.Vars); chosen.BaseURL != "" {
		vars["base_url"] = chosen.BaseURL
	}
	return vars, nil
}

// StateDir is where results are kept.
func (w *Workspace) StateDir() string { return filepath.Join(w.Dir, ".lookglass") }

// PrepareState makes the state folder: for its owner alone, and ignored by git.
func (w *Workspace) PrepareState() error {
	ignore := filepath.Join(w.StateDir(), ".gitignore")
	if _, err := os.Stat(ignore); err == nil {
		return nil
	}
	return w.RepairState()
}

// RepairState is PrepareState for a folder that may have been changed.
func (w *Workspace) RepairState() error {
	if err := os.MkdirAll(w.StateDir(), 0o700); err != nil {
		return err
	}
	_ = restrict(w.StateDir()) // some file systems know no owners
	return atomicfile.Write(filepath.Join(w.StateDir(), ".gitignore"), []byte("*\n"))
}

// Package workspace is the folder that holds cases, baselines, settings and results.
package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	chosen, err := named(w, w.Settings.Environments, "environment", environment)
	if err != nil {
		return nil, err
	}
	vars := flow.Vars{}
	if maps.Copy(vars, chosen.Vars); chosen.BaseURL != "" {
		vars["base_url"] = chosen.BaseURL
	}
	return vars, nil
}

// Suite returns the named one; an empty one for "".
func (w *Workspace) Suite(name string) (Suite, error) {
	return named(w, w.Settings.Suites, "suite", name)
}

func named[T any](w *Workspace, all map[string]T, kind, name string) (T, error) {
	chosen, ok := all[name]
	if !ok && name != "" {
		hint := cmp.Or(suggest.Hint(name, slices.Sorted(maps.Keys(all))), "add it under "+kind+"s")
		return chosen, fmt.Errorf("%s has no %s %q; %s", flow.Shorten(filepath.Join(w.Dir, SettingsFile)), kind, name, hint)
	}
	return chosen, nil
}

// Path returns a file's path from the workspace's folder, with slashes.
func (w *Workspace) Path(file string) string {
	file, _ = filepath.Abs(file)
	if relative, err := filepath.Rel(w.Dir, file); err == nil {
		file = relative
	}
	return filepath.ToSlash(file)
}

// File is the reverse of Path. It takes either slash.
func (w *Workspace) File(path string) string {
	if path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/")); !filepath.IsAbs(path) {
		path = filepath.Join(w.Dir, path)
	}
	return flow.Shorten(path)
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

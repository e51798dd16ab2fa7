package service

import (
	"embed"
	"os"
	"path/filepath"
	"runtime"

	"lookglass/app/internal/workspace"
	"lookglass/internal/atomicfile"
)

//go:embed templates
var templates embed.FS

// ExampleCase is the case that Init makes, from the workspace's folder.
var ExampleCase = filepath.Join("cases", "example.yaml")

// Init makes a workspace in dir, and returns the files that it made. It overwrites none.
func (s *Service) Init(dir string) (made []string, err error) {
	err = os.MkdirAll(filepath.Join(dir, "baselines"), 0o777)
	for _, file := range [][2]string{{workspace.SettingsFile, "settings"}, {ExampleCase, "example-" + runtime.GOOS}} {
		path := filepath.Join(dir, file[0])
		if _, absent := os.Lstat(path); err == nil && absent != nil {
			content, _ := templates.ReadFile("templates/" + file[1] + ".yaml")
			made, err = append(made, path), atomicfile.Write(path, content)
		}
	}
	if err == nil {
		w, _ := workspace.Open(dir)
		err = w.PrepareState()
	}
	if err != nil {
		return nil, invalid("the workspace cannot be made: "+err.Error(), "")
	}
	return made, nil
}

// Package service holds every use case once. Front ends only translate to it and from it.
package service

import (
	"os"
	"path/filepath"

	"lookglass/app/internal/workspace"
	"lookglass/internal/shape"
)

// Service does what the front ends ask. An error of type shape.Problems means that the request was
// invalid, and that nothing was done.
type Service struct {
	LookupEnv func(string) (string, bool)
	// Workspace names a workspace; with "", each file's is looked for.
	Workspace string
	// Warn is told what a person should know, though the request goes on.
	Warn func(string)
}

// open opens the workspace around the current folder.
func (s *Service) open() (*workspace.Workspace, shape.Problems) {
	return workspace.Open(s.workspaceDir("."))
}

func (s *Service) workspaceDir(near string) string {
	if s.Workspace != "" {
		return s.Workspace
	}
	return workspace.Find(near)
}

// ocrDir is the folder that LOOKGLASS_OCR names, or the one beside the program.
func (s *Service) ocrDir() string {
	if dir, _ := s.LookupEnv("LOOKGLASS_OCR"); dir != "" {
		return dir
	}
	self, _ := os.Executable()
	return filepath.Join(filepath.Dir(self), "ocr")
}

func invalid(message, hint string) shape.Problems {
	return shape.Problems{{Message: message, Hint: hint}}
}

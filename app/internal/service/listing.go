package service

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"lookglass/app/internal/workspace"
	"lookglass/internal/flow"
	"lookglass/internal/shape"
)

// listCases expands folders and patterns, which Windows' shells leave to the program.
func listCases(paths []string) (cases []caseFile, problems shape.Problems) {
	seen := map[string]bool{}
	add := func(path string, listed bool) {
		if abs, _ := filepath.Abs(path); !seen[abs] {
			seen[abs], cases = true, append(cases, caseFile{path: path, listed: listed})
		}
	}
	for _, given := range paths {
		matches := []string{given}
		if _, err := os.Stat(given); err != nil {
			matches = []string{filepath.FromSlash(strings.ReplaceAll(given, `\`, "/"))}
			if _, err := os.Stat(matches[0]); err != nil {
				matches, _ = filepath.Glob(matches[0])
			}
		}
		if matches == nil {
			problems = append(problems, shape.Problem{Pos: shape.Pos{File: given}, Message: "there is no such file or folder", Hint: flow.NearestFile(given)})
		}
		for _, path := range matches {
			if info, err := os.Stat(path); err != nil || !info.IsDir() {
				add(filepath.Clean(path), false)
				continue
			}
			files, err := casesIn(path)
			if err == nil && files == nil {
				err = errors.New("it holds no case: no .yaml, .yml or .json file")
			}
			if err != nil {
				problems = append(problems, shape.Problem{Pos: shape.Pos{File: path}, Message: err.Error()})
			}
			for _, file := range files {
				add(file, true)
			}
		}
	}
	return cases, problems
}

// casesIn lists a folder's cases. A workspace stands for its cases folder. Names that start with
// "_" or "." are passed over, and so is JSON without steps, which is some case's data.
func casesIn(dir string) (files []string, err error) {
	if _, err := os.Stat(filepath.Join(dir, workspace.SettingsFile)); err == nil {
		if info, err := os.Stat(filepath.Join(dir, "cases")); err == nil && info.IsDir() {
			dir = filepath.Join(dir, "cases")
		}
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden, path := strings.ContainsAny(entry.Name()[:1], "_.~"), filepath.Join(dir, name)
		switch ext := strings.ToLower(filepath.Ext(name)); {
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case entry.IsDir() || hidden || entry.Name() == workspace.SettingsFile:
		case ext == ".yaml" || ext == ".yml" || ext == ".json" && flow.MayBeCase(path):
			files = append(files, path)
		}
		return nil
	})
	return files, err
}

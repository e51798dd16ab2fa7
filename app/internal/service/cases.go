package service

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lookglass/app/internal/workspace"
	"lookglass/internal/flow"
	"lookglass/internal/plan"
	"lookglass/internal/secret"
	"lookglass/internal/shape"
)

// Selection names cases, and the variables for them.
type Selection struct {
	// Paths is files and folders.
	Paths       []string
	Environment string
	Vars        flow.Vars
}

// Checked is the outcome of checking cases.
type Checked struct {
	Files    []string       `json:"files"`
	Problems shape.Problems `json:"problems"`
}

// Check reports every mistake that can be found without running the cases.
func (s *Service) Check(selection Selection) Checked {
	l := s.load(selection, true)
	checked := Checked{Files: []string{}, Problems: l.problems.Tidy()}
	for _, c := range l.cases {
		checked.Files = append(checked.Files, c.path)
	}
	return checked
}

// caseFile is a file to load, and what came of that.
type caseFile struct {
	path string
	// listed is set if it was found in a folder, not named.
	listed   bool
	job      plan.Job
	problems shape.Problems
}

type loaded struct {
	cases    []caseFile
	problems shape.Problems
	vault    *secret.Vault
	// workspace is that of the first case.
	workspace *workspace.Workspace
}

func (s *Service) load(selection Selection, lenient bool) loaded {
	l := loaded{vault: secret.NewVault(s.LookupEnv)}
	l.cases, l.problems = listCases(selection.Paths)
	workspaces := map[string]*workspace.Workspace{}
	used := map[string]bool{}
	for i, c := range l.cases {
		dir := s.workspaceDir(filepath.Dir(c.path))
		w, ok := workspaces[dir]
		if !ok {
			var problems shape.Problems
			w, problems = workspace.Open(dir)
			workspaces[dir], l.problems = w, append(l.problems, problems...)
		}
		if l.workspace == nil {
			l.workspace = w
		}
		environment, err := w.Variables(selection.Environment)
		if err != nil {
			l.problems = append(l.problems, shape.Problem{Message: err.Error()})
			continue // its variables would all be reported as unknown
		}
		job := plan.Job{Inputs: flow.Inputs{Flags: selection.Vars, Environment: environment, Secret: l.vault.Get}, Baselines: w.Baselines}
		job.Plan, l.cases[i].problems = flow.Load(c.path, flow.Context{Inputs: job.Inputs, Lenient: lenient, Picture: func(name string) error {
			_, err := w.Baselines.Get(name)
			return err
		}})
		if l.cases[i].job = job; job.Plan != nil {
			for path := range job.Used {
				used[path] = true
			}
			if job.Browser || job.Requests {
				var problems shape.Problems
				l.cases[i].job.Settings, problems = s.webSettings(w, job, lenient)
				l.problems = append(l.problems, problems...)
			}
		}
	}
	// Steps that are there to be used need not stand alone, and have been checked where they are used.
	l.cases = slices.DeleteFunc(l.cases, func(c caseFile) bool {
		path, _ := filepath.Abs(c.path)
		return c.listed && used[path] && c.problems.Fatal() && !strings.Contains(c.problems.Error(), "cycle")
	})
	for _, c := range l.cases {
		l.problems = append(l.problems, c.problems...)
	}
	for i, p := range l.problems {
		l.problems[i].Message, l.problems[i].Hint = l.vault.Mask(p.Message), l.vault.Mask(p.Hint)
	}
	return l
}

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

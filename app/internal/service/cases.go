package service

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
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
	Paths []string
	// Suite names one of the workspace's. Paths, Tags and Environment go before its own.
	Suite       string
	Tags        []string
	Environment string
	Vars        flow.Vars

	// rows, if not nil, has the rows to run of each case with data, by its path in the workspace.
	rows map[string][]int
}

// suite returns the suite with what the selection says in its place, and with its paths as files.
func (s *Service) suite(selection Selection) (suite workspace.Suite, problems shape.Problems) {
	if selection.Suite != "" || selection.Paths == nil {
		w, problems := s.open()
		if problems.Fatal() {
			return suite, problems
		}
		var err error
		if suite, err = w.Suite(selection.Suite); err != nil {
			return suite, invalid(err.Error(), "")
		}
		if len(suite.Paths) == 0 {
			suite.Paths = []string{"."}
		}
		for i, path := range suite.Paths {
			suite.Paths[i] = w.File(path)
		}
	}
	if selection.Paths != nil {
		suite.Paths = selection.Paths
	}
	if selection.Tags != nil {
		suite.Tags = selection.Tags
	}
	suite.Environment = cmp.Or(selection.Environment, suite.Environment)
	return suite, nil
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
	suite     workspace.Suite
	// guarded says why the run must be confirmed, or is "".
	guarded string
}

var aboutTags = regexp.MustCompile(`^tags\b|"tags?"`)

func (s *Service) load(selection Selection, lenient bool) loaded {
	l := loaded{vault: secret.NewVault(s.LookupEnv)}
	if l.suite, l.problems = s.suite(selection); l.problems.Fatal() {
		return l
	}
	l.cases, l.problems = listCases(l.suite.Paths)
	passedOver := map[string]bool{}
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
		environment, err := w.Variables(l.suite.Environment)
		if err != nil {
			l.problems = append(l.problems, shape.Problem{Message: err.Error()})
			continue // its variables would all be reported as unknown
		}
		secrets := flow.Vars{}
		job := plan.Job{Inputs: flow.Inputs{Flags: selection.Vars, Environment: environment, Secret: l.vault.Get}, Baselines: w.Baselines, Path: w.Path(c.path)}
		job.OnlyRows = selection.rows[job.Path]
		checked := job.Inputs
		checked.Secret = func(name string) (value string, err error) {
			secrets["secret."+name], err = l.vault.Get(name)
			return secrets["secret."+name], err
		}
		job.Plan, l.cases[i].problems = flow.Load(c.path, flow.Context{Inputs: checked, Lenient: lenient, Picture: func(name string) error {
			_, err := w.Baselines.Get(name)
			return err
		}})
		if l.cases[i].job = job; job.Plan != nil {
			// One whose tags could not be read may belong to the suite, so its mistakes count.
			passedOver[c.path] = !l.suite.Takes(job.Tags) && !slices.ContainsFunc(l.cases[i].problems, func(p shape.Problem) bool {
				return !p.Warning && p.File == c.path && aboutTags.MatchString(p.Message)
			})
			for path := range job.Used {
				// A case that was picked by its own tag is no mere part of one that was not.
				used[path] = used[path] || !passedOver[c.path] || len(l.suite.Tags) == 0
			}
			if passedOver[c.path] {
				continue
			}
			if w.Settings.Environments[l.suite.Environment].Protected {
				l.guarded = fmt.Sprintf("the environment %s is protected", l.suite.Environment)
			}
			l.watch(job, secrets)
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
		return passedOver[c.path] || c.listed && used[path] && c.problems.Fatal() && !strings.Contains(c.problems.Error(), "cycle")
	})
	for _, c := range l.cases {
		l.problems = append(l.problems, c.problems...)
	}
	if len(l.cases) == 0 && len(passedOver) > 0 {
		l.problems = append(l.problems, invalid("no case has the tags that are asked for", "")...)
	}
	for i, p := range l.problems {
		l.problems[i].Message, l.problems[i].Hint = l.vault.Mask(p.Message), l.vault.Mask(p.Hint)
	}
	return l
}

package service

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lookglass/app/internal/workspace"
	"lookglass/internal/atomicfile"
	"lookglass/internal/flow"
	"lookglass/internal/plan"
	"lookglass/internal/recording"
	"lookglass/internal/secret"
	"lookglass/internal/shape"
	"lookglass/internal/textfile"
	"lookglass/recorder"
)

func (s *Service) studio(w *workspace.Workspace, say func(string)) recording.Studio {
	return recording.Studio{Baselines: w.Baselines, OCRDir: s.ocrDir(), StopKey: w.StopKey(), Say: say}
}

func exists(what, path string) shape.Problems {
	return invalid(fmt.Sprintf("the %s %s exists already", what, path), "choose another name, or add --force to replace it")
}

// newCaseFile gives a name without an ending one, and a bare one its place in the workspace's cases.
func (s *Service) newCaseFile(name string) (string, shape.Problems) {
	switch ext := strings.ToLower(filepath.Ext(name)); {
	case strings.TrimSpace(name) == "" || ext == ".json":
		return "", invalid(fmt.Sprintf("%q cannot be the name of a new case", name), "give one that ends in .yaml")
	case ext == ".yaml" || ext == ".yml":
		return name, nil
	}
	cases := filepath.Join(s.workspaceDir("."), "cases")
	if info, err := os.Stat(cases); err == nil && info.IsDir() && filepath.Base(name) == name {
		name = flow.Shorten(filepath.Join(cases, name))
	}
	return name + ".yaml", nil
}

// CutRequest is a baseline to pick from the screen.
type CutRequest struct {
	Name  string
	Delay time.Duration
	Force bool
}

// Cut lets the person pick a baseline. An error other than shape.Problems and recording.ErrCancelled says that this machine cannot.
func (s *Service) Cut(ctx context.Context, request CutRequest, say func(string)) (recording.Picked, error) {
	w, problems := s.open()
	name, err := flow.ParseBaselineName(request.Name)
	switch {
	case problems.Fatal():
		return recording.Picked{}, problems
	case err != nil:
		return recording.Picked{}, invalid(err.Error(), "")
	case w.Baselines.Has(name) && !request.Force:
		return recording.Picked{}, exists("baseline", w.Baselines.Path(name))
	}
	return recorder.Cut(ctx, recording.Cut{Studio: s.studio(w, say), Name: name, Delay: request.Delay})
}

// RecordRequest is a case to record.
type RecordRequest struct {
	Case                string
	Launch, Attach, URL string
	Args                []string
	Browser, Profile    string
	Force               bool
}

// Record records a case. An error other than shape.Problems says that this machine cannot, or that saving failed.
func (s *Service) Record(ctx context.Context, request RecordRequest, say func(string)) (result recording.Result, err error) {
	file, problems := s.newCaseFile(request.Case)
	w, more := workspace.Open(s.workspaceDir(filepath.Dir(file)))
	r := recording.Request{Studio: s.studio(w, say), File: file, Attach: request.Attach, Profile: request.Profile}
	given := slices.DeleteFunc([]string{request.Launch, request.Attach, request.URL}, func(text string) bool { return strings.TrimSpace(text) == "" })
	switch _, absent := os.Lstat(file); {
	case append(problems, more...).Fatal():
		return result, append(problems, more...)
	case len(given) != 1:
		return result, invalid("record needs a program or a page", "give exactly one of --launch, --attach and --url")
	case len(request.Args) > 0 && request.Launch == "":
		return result, invalid("record takes one case", "further arguments are for a program that --launch starts")
	case request.Profile != "" && request.URL == "":
		return result, invalid("--profile is a browser's", "use it with --url")
	case absent == nil && !request.Force:
		return result, exists("case", file)
	case request.Launch != "":
		r.Launch = append([]string{request.Launch}, request.Args...)
	case request.URL != "":
		if r.URL, err = flow.ParsePageAddress(request.URL); cmp.Or(err, flow.CheckProfile(r.Profile)) != nil {
			return result, invalid(cmp.Or(err, flow.CheckProfile(r.Profile)).Error(), "")
		}
		job := plan.Job{Plan: &flow.Plan{Case: &flow.Case{Profile: r.Profile}, Browser: true}, Inputs: flow.Inputs{Secret: secret.NewVault(s.LookupEnv).Get}}
		if r.Browser, problems = s.webSettings(w, job, false); problems.Fatal() {
			return result, problems
		}
		r.Browser.Use = cmp.Or(request.Browser, r.Browser.Use)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return result, invalid("the case's folder cannot be made: "+err.Error(), "")
	}
	return recorder.Record(ctx, r)
}

// ImportRequest is another tool's recording, and the case to make of it.
type ImportRequest struct {
	File, Out string
	Force     bool
}

// ImportedCase is a case that was written.
type ImportedCase struct {
	File string `json:"file"`
	Name string `json:"name"`
	// Unconverted keeps it from running until it is mended.
	Unconverted []string `json:"unconverted"`
	Notes       []string `json:"notes"`
}

// maxImport bounds a file to import.
const maxImport = 16 << 20

// Import converts a recording. Of several tests, the first goes to Out, and the others beside it by their numbers.
func (s *Service) Import(request ImportRequest) (written []ImportedCase, err error) {
	if request.Out == "" {
		return nil, invalid("import needs a case to write", "add --out CASE")
	}
	out, problems := s.newCaseFile(request.Out)
	if problems != nil {
		return nil, problems
	}
	stem := strings.TrimSuffix(out, filepath.Ext(out))
	var cases []recording.Imported
	text, err := textfile.Read(request.File, maxImport)
	if err == nil {
		cases, err = recorder.Import(text, filepath.Base(stem))
	}
	if err != nil {
		return nil, shape.Problems{shape.FileProblem(request.File, err)}
	} else if len(cases) == 0 {
		return nil, invalid(request.File+" holds no test", "")
	}
	for i, c := range cases {
		file := out
		if i > 0 {
			file = fmt.Sprintf("%s-%d%s", stem, i+1, filepath.Ext(out))
		}
		if _, absent := os.Lstat(file); absent == nil && !request.Force {
			return nil, exists("case", file)
		}
		written = append(written, ImportedCase{file, c.Name, append([]string{}, c.Gaps...), append([]string{}, c.Notes...)})
	}
	for i, c := range cases {
		if err := atomicfile.Write(written[i].File, []byte(c.Text)); err != nil {
			return nil, invalid(err.Error(), "")
		}
	}
	return written, nil
}

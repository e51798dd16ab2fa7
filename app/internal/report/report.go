// Package report writes runs, comparisons, trends and defects for people and for other programs.
// Whatever a case or a program under test has supplied stays text in each format.
package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"lookglass/app/internal/history"
	"lookglass/internal/outcome"
	"lookglass/internal/suggest"
)

// Report is the one model that every format is written from.
type Report struct {
	history.Run
	Words
	// Print turns a page into a PDF.
	Print func(html string, to io.Writer) error
}

// Format is a way to write a run.
type Format struct {
	Name string
	// File is its name in a run's folder.
	File string
	// Text is set if it suits a terminal or a pipe.
	Text  bool
	Write func(Report, io.Writer) error
}

// Formats lists them all.
func Formats() []Format {
	return []Format{
		{"html", htmlFile, false, Report.html}, {"pdf", "report.pdf", false, Report.pdf}, {"junit", "report.xml", true, Report.junit},
		{"md", "report.md", true, Report.markdown}, {"json", "report.json", true, Report.json}, {"jsonl", "report.jsonl", true, Report.jsonLines},
		{"csv", "report.csv", true, Report.csv}, {"github", "report.txt", true, Report.annotations}, {"zip", zipFile, false, Report.zip},
	}
}

const htmlFile, zipFile = "report.html", "report.zip"

// FormatNamed returns a format by its name, or by its file's ending.
func FormatNamed(name string) (Format, error) {
	var names []string
	for _, f := range Formats() {
		if strings.EqualFold(f.Name, name) || strings.EqualFold(f.File, "report."+name) {
			return f, nil
		}
		names = append(names, f.Name)
	}
	return Format{}, fmt.Errorf("there is no report format %q; %s", name, suggest.Hint(name, names))
}

// flaky stands for a case's status where one that passed late must not look clean.
const flaky outcome.Status = "flaky"

func standing(c outcome.Case) outcome.Status {
	if c.Flaky {
		return flaky
	}
	return c.Status
}

// Standing is the run's state, or flaky.
func (r Report) Standing() outcome.Status {
	if r.State == outcome.Passed && r.Tally().Flaky > 0 {
		return flaky
	}
	return r.State
}

// Headline is its cases in a few words.
func (r Report) Headline() string { return r.Sum(r.Tally()) }

// Meaning says in a sentence what the verdict means.
func (r Report) Meaning() string { return r.T("means_" + r.Standing()) }

// Of names what was run.
func (r Report) Of() string {
	of := r.Suite
	if len(r.Cases) > 0 && of == "" && !slices.ContainsFunc(r.Cases, func(c outcome.Case) bool { return c.Path != r.Cases[0].Path }) {
		of = r.Cases[0].Name
	}
	if r.Partial {
		of = strings.TrimSpace(of + " (" + r.T("partial") + ")")
	}
	return joined(" · ", r.T("title"), of, r.Environment)
}

func joined(between string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), between)
}

// count is how many cases have a standing.
type count struct {
	Status outcome.Status
	N      int
}

// Counts leaves out the standings that no case has.
func (r Report) Counts() []count { return counts(r.Tally()) }

func counts(t outcome.Tally) []count {
	all := []count{{outcome.Passed, t.Passed - t.Flaky}, {flaky, t.Flaky}, {outcome.Failed, t.Failed}, {outcome.Blocked, t.Blocked}, {outcome.Skipped, t.Skipped}}
	return slices.DeleteFunc(all, func(c count) bool { return c.N == 0 })
}

// fact is a line about a run.
type fact struct{ Name, Value string }

// Facts says when and where it ran.
func (r Report) Facts() []fact {
	return append([]fact{{r.T("started"), r.Moment(r.Started)}, {r.T("time"), r.Span(r.MS)}}, r.setting(r.ID, r.Subject, r.Machine)...)
}

func (w Words) setting(run string, s outcome.Subject, m outcome.Machine) []fact {
	screen := ""
	if m.Scale != 0 {
		screen = fmt.Sprintf("%s, %d%%, %s", m.Resolution, m.Scale, m.Theme)
	}
	return slices.DeleteFunc([]fact{
		{w.T("suite"), s.Suite}, {w.T("environment"), s.Environment}, {w.T("rerun"), s.RerunOf}, {w.T("machine"), joined(", ", m.Host, cmp.Or(m.System, m.OS), m.Locale)},
		{w.T("screen"), screen}, {w.T("browser"), m.Browser}, {w.T("run"), run},
	}, func(f fact) bool { return f.Value == "" })
}

// Title is a case's name with its row.
func (w Words) Title(name string, row int) string {
	if row > 0 {
		return fmt.Sprintf("%s (%s)", name, w.T("row", row))
	}
	return name
}

// problem is a case that did not pass cleanly.
type problem struct {
	outcome.Case
	// Index is its place among the cases.
	Index    int
	Standing outcome.Status
	// Step is the one that went wrong, if any did; for a flaky case, in its first try. Reason is then that try's too.
	Step *outcome.Step
}

// Problems has the gravest first.
func (r Report) Problems() (all []problem) {
	for _, status := range []outcome.Status{outcome.Failed, outcome.Blocked, outcome.Skipped, flaky} {
		for i, c := range r.Cases {
			if standing(c) != status {
				continue
			}
			p, try := problem{Case: c, Index: i, Standing: status}, c.Try()
			if c.Flaky && len(c.Tries) > 0 {
				try, p.Reason = c.Tries[0], c.Tries[0].Reason
			}
			if i := try.Culprit(); i >= 0 {
				p.Step = &try.Steps[i]
			}
			all = append(all, p)
		}
	}
	return all
}

// Sides is the step's expected and actual, or the reason alone.
func (p problem) Sides() sides {
	if p.Step == nil {
		return sides{Actual: p.Reason}
	}
	return sidesOf(*p.Step)
}

type sides struct{ Expected, Actual string }

// sidesOf has no Expected for a step that was not judged: its error says why.
func sidesOf(s outcome.Step) sides {
	if expected, actual := s.Sides(); s.Status == outcome.Failed {
		return sides{expected, actual}
	}
	return sides{Actual: s.Error}
}

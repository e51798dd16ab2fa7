package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"lookglass/app/internal/history"
	"lookglass/internal/outcome"
)

// markup has a word joiner where a tracker would make a mention, a reference, an emoji or a link, which no escape prevents.
var markup = func() *strings.Replacer {
	pairs := []string{"&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u2060", "#", "\\#\u2060", "://", ":\u2060//", "www.", "www\u2060.", "::", ":\u2060:"}
	for _, sign := range "\\`*_[]|~!$" {
		pairs = append(pairs, string(sign), `\`+string(sign))
	}
	return strings.NewReplacer(pairs...)
}()

// plain makes a text stand for itself inside a line. It must not start one.
func plain(text string) string {
	const longest = 1000 // a pull request's comment may have 65,536 characters
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "…"
	}
	return markup.Replace(strings.Join(strings.Fields(visible(text)), " "))
}

// code is plain for what is to be copied, as it is.
func code(text string) string {
	text, fence := strings.ReplaceAll(Inert(text), "\n", " "), "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

var signs = map[outcome.Status]string{
	outcome.Passed: "✅", outcome.Failed: "❌", outcome.Skipped: "⚠️", outcome.Blocked: "⛔", flaky: "🔁", history.Interrupted: "⛔", history.Running: "⏳",
}

type document struct {
	strings.Builder
	Words
}

func (d *document) line(format string, args ...any) { fmt.Fprintf(&d.Builder, format+"\n", args...) }

func (d *document) verdict(s outcome.Status) string {
	if s == "" {
		return "–"
	}
	return signs[s] + " " + plain(d.T(s))
}

func (d *document) facts(facts []fact) {
	for _, f := range facts {
		d.line("- **%s:** %s", f.Name, plain(f.Value))
	}
}

// upTo calls write for the first few of n things, and says how many more there are.
func (d *document) upTo(most, n int, write func(i int)) {
	const room = 50_000
	i := 0
	for ; i < min(n, most) && d.Len() < room; i++ {
		write(i)
	}
	if i < n {
		d.line("\n… %s", d.T("more", n-i))
	}
}

func (d *document) writeTo(to io.Writer) error {
	_, err := io.WriteString(to, d.String())
	return err
}

func (r Report) markdown(to io.Writer) error {
	d := &document{Words: r.Words}
	d.line("## %s\n\n**%s: %s.** %s\n", plain(r.Of()), d.verdict(r.Standing()), r.Headline(), r.Meaning())
	d.facts(r.Facts())
	problems := r.Problems()
	if len(problems) > 0 {
		d.line("\n### %s", r.T("attention"))
	}
	d.upTo(20, len(problems), func(i int) {
		p := problems[i]
		if d.line("\n#### %s: %s\n", d.verdict(p.Standing), plain(r.Title(p.Name, p.Row))); p.Step != nil {
			d.line("- **%s:** %s, %s", r.T("step"), code(p.Step.Summary), plain(fmt.Sprintf("%s:%d", p.Step.File, p.Step.Line)))
		}
		if s := p.Sides(); s.Expected != "" && s.Expected != p.Step.Summary {
			d.facts([]fact{{r.T("expected"), s.Expected}, {r.T("actual"), s.Actual}})
		} else {
			d.facts([]fact{{r.T("actual"), s.Actual}})
		}
	})
	d.line("\n### %s\n\n| %s | %s | %s |\n|---|---|--:|", r.T("cases"), r.T("status"), r.T("case"), r.T("time"))
	d.upTo(200, len(r.Cases), func(i int) {
		c := r.Cases[i]
		d.line("| %s | %s | %s |", d.verdict(standing(c)), plain(r.Title(c.Name, c.Row)), r.Span(c.MS))
	})
	d.line("\n<sub>%s</sub>", plain(r.T("made", r.Version)))
	return d.writeTo(to)
}

// Comparison writes Markdown for a pull request's comment.
func Comparison(c history.Comparison, w Words, to io.Writer) error {
	d := &document{Words: w}
	d.line("## %s\n\n| | %s | %s | %s |\n|---|---|---|---|", w.T("comparison"), w.T("run"), w.T("status"), w.T("cases"))
	for i, side := range []history.Brief{c.Before, c.After} {
		d.line("| %s | %s | %s | %s |", w.T([]string{"before", "after"}[i]), plain(side.ID), d.verdict(side.Status), w.Sum(side.Tally))
	}
	if c.Groups() == nil {
		d.line("\n%s", w.T("unchanged"))
	}
	for _, g := range c.Groups() {
		d.line("\n### %s (%d)\n\n| %s | %s | %s |\n|---|---|---|", w.T(g.Name), len(g.Changes), w.T("case"), w.T("before"), w.T("after"))
		d.upTo(50, len(g.Changes), func(i int) {
			change := g.Changes[i]
			before, after := d.verdict(change.Before), joined(": ", d.verdict(change.After), plain(change.Reason))
			if g.Name == "slower" {
				before, after = w.Span(change.BeforeMS), w.Span(change.AfterMS)
			}
			d.line("| %s | %s | %s |", plain(w.Title(change.Name, change.Row)), before, after)
		})
	}
	return d.writeTo(to)
}

// Defect writes Markdown for a tracker.
func Defect(defect history.Defect, w Words, to io.Writer) error {
	d := &document{Words: w}
	d.line("# %s: %s\n", defect.ID, plain(defect.Title))
	d.facts([]fact{{w.T("status"), w.T(defect.Status)}, {w.T("case"), w.Title(defect.Case.Path, defect.Case.Row)}, {w.T("started"), w.Moment(defect.Started)}})
	d.line("\n## %s\n", w.T("reproduce"))
	for i, step := range defect.Steps {
		d.line("%d. %s", i+1, code(step))
	}
	if defect.Expected != "" {
		d.line("\n## %s\n\n%s", w.T("expected"), code(defect.Expected))
	}
	d.line("\n## %s\n\n%s\n\n## %s\n", w.T("actual"), code(defect.Actual), w.T("environment"))
	d.facts(w.setting(defect.Run, defect.Subject, defect.Machine))
	d.line("\n## %s\n", w.T("evidence"))
	for _, file := range defect.Evidence {
		d.line("- %s", code(filepath.Join(defect.Dir, file)))
	}
	return d.writeTo(to)
}

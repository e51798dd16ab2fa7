package cli

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lookglass/app/internal/report"
	"lookglass/internal/flow"
	"lookglass/internal/outcome"
	"lookglass/internal/sight"
)

// progress shows a run's steps as they happen.
type progress struct {
	*cli
	// live is set on a terminal, where the running step's line is written over by its result.
	live    bool
	pending int // the width of that line
	// opened holds the steps that have others inside them, and are shown before those.
	opened []outcome.Step
	shown  int
}

func newProgress(c *cli) *progress {
	p := &progress{cli: c}
	if file, ok := c.Stderr.(*os.File); ok {
		info, err := file.Stat()
		p.live = err == nil && info.Mode()&os.ModeCharDevice != 0
	}
	return p
}

func (p *progress) line(format string, args ...any) {
	if p.pending > 0 {
		_, _ = fmt.Fprint(p.Stderr, "\r"+strings.Repeat(" ", p.pending)+"\r")
		p.pending = 0
	}
	p.say(p.Stderr, format, args...)
}

func stepLine(status string, s outcome.Step, longest int) string {
	summary := []rune(s.Summary)
	if len(summary) > longest {
		summary = append(summary[:longest-1], '…')
	}
	phase := ""
	if s.Phase == outcome.Cleanup {
		phase = "cleanup: "
	}
	return fmt.Sprintf("  %-7s %3d  %s%s%s", status, s.Line, strings.Repeat("  ", s.Depth), phase, string(summary))
}

func (p *progress) show(event outcome.Event) {
	switch e := event.(type) {
	case outcome.Notice:
		p.line("  %s", e.Text)
	case outcome.CaseStarted:
		if e.Row > 0 {
			p.line("%s, row %d: %s", e.File, e.Row, e.Name)
		} else {
			p.line("%s: %s", e.File, e.Name)
		}
	case outcome.StepStarted:
		for ; p.shown < len(p.opened); p.shown++ {
			p.line("%s", stepLine("", p.opened[p.shown], 100))
		}
		p.opened = append(p.opened, e.Step)
		if p.live {
			// It must fit one line, even in Chinese, to be written over.
			text := report.Inert(stepLine("...", e.Step, 30))
			_, _ = fmt.Fprint(p.Stderr, text)
			p.pending = min(79, len(text))
		}
	case outcome.StepEnded:
		p.opened = p.opened[:len(p.opened)-1]
		p.shown = min(p.shown, len(p.opened))
		p.stepEnded(e.Step)
	case outcome.CaseEnded:
		p.caseEnded(e)
	}
}

func (p *progress) stepEnded(s outcome.Step) {
	status, about := "ok", seconds(s.MS)
	if s.Status != outcome.Passed {
		status = string(s.Status)
	}
	if s.Layer != "" && s.Layer != sight.Layout && s.Layer != sight.DOM {
		about += fmt.Sprintf(", %s %.2f", s.Layer, s.Score)
	}
	if s.Detail != "" && s.Action != "expect" {
		about += ", " + s.Detail
	}
	if s.ConsoleErrors > 0 {
		about += ", " + counted(s.ConsoleErrors, "console error")
	}
	p.line("%s  (%s)", stepLine(status, s, 100), about)
}

// caseEnded says where it went wrong, what each layer saw, and where the evidence is.
func (p *progress) caseEnded(e outcome.CaseEnded) {
	if e.Status == outcome.Passed {
		p.line("  passed in %s%s\n", seconds(e.MS), map[bool]string{true: ", but only on a later try: it is flaky"}[e.Flaky])
		return
	}
	p.line("%s: %s", e.Status, e.Reason)
	if i := e.Try().Culprit(); i >= 0 {
		for _, a := range e.Steps[i].Tried {
			p.line("  %-9s %s", a.Layer, a.Saw)
		}
		for _, file := range slices.Concat([]string{e.Steps[i].Screenshot}, e.Steps[i].Files, e.Files) {
			if file != "" {
				p.line("  evidence  %s", flow.Shorten(filepath.Join(e.Dir, file)))
			}
		}
	}
	p.line("")
}

func logEvent(log *slog.Logger, event outcome.Event) {
	switch e := event.(type) {
	case outcome.Notice:
		log.Info("notice", "text", e.Text)
	case outcome.CaseStarted:
		log.Info("case started", "file", e.File, "name", e.Name, "row", e.Row)
	case outcome.StepEnded:
		log.Info("step", "file", e.File, "line", e.Line, "action", e.Action, "status", e.Status, "ms", e.MS,
			"layer", e.Layer, "score", e.Score, "detail", e.Detail, "error", e.Error)
	case outcome.CaseEnded:
		log.Info("case ended", "file", e.File, "status", e.Status, "reason", e.Reason, "ms", e.MS)
	}
}

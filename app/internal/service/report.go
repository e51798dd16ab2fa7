package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"lookglass/app/internal/history"
	"lookglass/app/internal/report"
	"lookglass/app/internal/workspace"
	"lookglass/browser"
	"lookglass/internal/atomicfile"
	"lookglass/internal/dom"
	"lookglass/internal/outcome"
)

// ReportRequest is a report to write.
type ReportRequest struct {
	// Run is "" for the last. Format is "" for that of Out's ending, or else HTML.
	Run, Format, Locale string
	// Out is a file. Without it, a text goes to Stream if that is not nil, and all else into the run's folder.
	Out    string
	Stream io.Writer
}

// Report writes a report, and returns its file; "" if it went to the stream. An error other than
// shape.Problems says that this machine could not write it.
func (s *Service) Report(ctx context.Context, request ReportRequest) (file string, err error) {
	w, _ := s.open()
	format, unknown := report.FormatNamed(cmp.Or(request.Format, strings.TrimPrefix(filepath.Ext(request.Out), "."), "html"))
	words, err := report.WordsFor(request.Locale)
	var r history.Run
	if err = cmp.Or(unknown, err); err == nil {
		r, err = s.history(w).Find(ctx, request.Run)
	}
	if err == nil && sameFile(request.Out, filepath.Join(r.Dir, outcome.ResultFile)) {
		err = errors.New("--out names the run's own result")
	}
	switch {
	case err != nil:
		return "", problemsOf(err)
	case request.Out == "" && format.Text && request.Stream != nil:
		return "", format.Write(report.Report{Run: r, Words: words}, request.Stream)
	}
	if file, err = s.writeReport(ctx, w, r, format, words, request.Out); err == nil && filepath.Dir(file) == r.Dir {
		_ = s.history(w).Update(ctx, r.ID) // only its size has changed
	}
	return file, err
}

func (s *Service) writeReport(ctx context.Context, w *workspace.Workspace, r history.Run, format report.Format, words report.Words, file string) (string, error) {
	model := report.Report{Run: r, Words: words, Print: func(html string, to io.Writer) error {
		b, err := browser.Start(ctx, dom.Launch{Use: s.browserName(w), Args: w.Settings.Browser.Args, Headless: true})
		if err != nil {
			return fmt.Errorf("a PDF is printed by the browser: %w", err)
		}
		defer b.Close(ctx)
		return b.Print(ctx, html, to)
	}}
	if info, err := os.Stat(file); file == "" || err == nil && info.IsDir() {
		file = filepath.Join(cmp.Or(file, r.Dir), format.File)
	}
	return file, atomicfile.Stream(file, func(to io.Writer) error { return format.Write(model, cancellable{ctx, to}) })
}

// cancellable ends a long report with its context.
type cancellable struct {
	ctx context.Context
	to  io.Writer
}

func (c cancellable) Write(data []byte) (int, error) {
	if c.ctx.Err() != nil {
		return 0, context.Cause(c.ctx)
	}
	return c.to.Write(data)
}

package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"lookglass/internal/outcome"
	"lookglass/internal/sight"
)

//go:embed page
var pageFiles embed.FS

var pages = sync.OnceValue(func() *template.Template {
	style, _ := pageFiles.ReadFile("page/style.css")
	script, _ := pageFiles.ReadFile("page/report.js")
	sum := sha256.Sum256(script)
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		// Nothing is fetched, and no script but ours runs.
		"policy": func() string {
			return "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
		},
		"standing": standing, "sides": sidesOf, "text": visible,
		"minus": func(a, b int) int { return a - b }, "plus": func(a, b int) int { return a + b },
	}).ParseFS(pageFiles, "page/*.html"))
})

// page is a report as its templates see it.
type page struct {
	Report
	*album
	// Paper is set for a PDF, which has only the pictures of what went wrong and of how each case ended.
	Paper bool
}

const (
	// pictureRoom is what the pictures of the steps that passed aim to take together. Mail servers refuse about twice that.
	pictureRoom = 12 << 20
	// paperPictures and paperShare keep a PDF to a few megabytes.
	paperPictures, paperShare = 50, 80 << 10
)

func (r Report) render(to io.Writer, paper bool) error {
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	pictures := 1
	for _, c := range r.Cases {
		for _, try := range append([]outcome.Try{c.Try()}, c.Tries...) {
			pictures += len(slices.DeleteFunc(slices.Clone(try.Steps), func(s outcome.Step) bool { return s.Screenshot == "" }))
		}
	}
	a := &album{root, pictureRoom / pictures, -1}
	if paper {
		a.share, a.left = paperShare, paperPictures
	}
	return pages().ExecuteTemplate(to, "report.html", page{r, a, paper})
}

func (r Report) html(to io.Writer) error { return r.render(to, false) }

func (r Report) pdf(to io.Writer) error {
	var html strings.Builder
	if err := r.render(&html, true); err != nil {
		return err
	}
	return r.Print(html.String(), to)
}

// caseView is a case and its place in the run.
type caseView struct {
	outcome.Case
	Index int
}

// Ordered has the cases that need attention first.
func (p page) Ordered() (all []caseView) {
	for _, problem := range p.Problems() {
		all = append(all, caseView{p.Cases[problem.Index], problem.Index})
	}
	for i, c := range p.Cases {
		if standing(c) == outcome.Passed {
			all = append(all, caseView{c, i})
		}
	}
	return all
}

// tryView is a try with the page around it.
type tryView struct {
	outcome.Try
	Page page
}

func (p page) Show(t outcome.Try) tryView { return tryView{t, p} }

// stepView is a step with what is to be shown of it.
type stepView struct {
	outcome.Step
	// Found is its layer and score, and Shown is set if its screenshot is.
	Found string
	Shown bool
	// Snapshot has the expected, actual and difference pictures of one that differs. Others is its further files.
	Snapshot, Others []string
}

func (t tryView) Views() []stepView {
	last := -1
	for i, s := range t.Steps {
		if s.Screenshot != "" && s.Phase == "" {
			last = i
		}
	}
	views := make([]stepView, len(t.Steps))
	for i, s := range t.Steps {
		v := stepView{Step: s, Found: s.Layer, Others: s.Files, Shown: s.Screenshot != "" && (!t.Page.Paper || s.Error != "" || i == last && t.Culprit() < 0)}
		if s.Layer != "" && s.Layer != sight.DOM && s.Layer != sight.Layout {
			v.Found = fmt.Sprintf("%s %.2f", s.Layer, s.Score)
		}
		if len(s.Files) >= 3 && strings.HasSuffix(s.Files[0], "-expected.png") {
			v.Snapshot, v.Others = s.Files[:3], s.Files[3:]
		}
		views[i] = v
	}
	return views
}

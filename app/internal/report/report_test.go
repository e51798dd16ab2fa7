package report

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markdownHTML "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"lookglass/app/internal/history"
	"lookglass/internal/mockup"
	"lookglass/internal/outcome"
	"lookglass/internal/picture"
	"lookglass/internal/sight"
)

var update = flag.Bool("update", false, "write docs/run.schema.json")

// odd is markup, a formula and a command in every format at once.
const odd = "=1+1;@SUM(A1) <script>x</script><img src=x>\"' ]]> &amp; \x00\x1b[2J\n::stop-commands::a\r\n##[group]\n# **b** `c` [d](http://e) www.f.com ~~g~~ | @all 世界"

func sample(t *testing.T, text string) Report {
	dir := filepath.Join(t.TempDir(), "run")
	for _, name := range []string{"a/01.png", "../outside.png"} {
		if err := picture.Write(filepath.Join(dir, name), mockup.New(40, 30, 100, mockup.Light).RGBA); err != nil {
			t.Fatal(err)
		}
	}
	steps := []outcome.Step{
		{File: text, Line: 3, Summary: text, Note: text, Detail: text, Output: text, Status: outcome.Passed, Layer: "template", Score: 0.97, Box: &sight.Box{}, Screenshot: "../outside.png"},
		{File: text, Line: 4, Summary: text, Status: outcome.Failed, Error: text, Expected: text, Actual: text, Tried: []sight.Attempt{{Layer: "ocr", Saw: text}}, Screenshot: "a/01.png", Files: []string{text}},
	}
	failed := outcome.Case{Name: text, File: text, Path: text, Tags: []string{text}, Status: outcome.Failed, Reason: text, Steps: steps}
	r := outcome.Run{
		SchemaVersion: 1, ID: "run", Dir: dir, Status: outcome.Failed, Finished: true, Started: time.Now(), Subject: outcome.Subject{Suite: text, Environment: text},
		Machine: outcome.Machine{Host: text}, Cases: []outcome.Case{
			failed, {Name: text, Row: 2, Status: outcome.Skipped, Reason: text}, {Name: text, Status: outcome.Passed, Flaky: true, Tries: []outcome.Try{failed.Try()}},
		},
	}
	words, _ := WordsFor("")
	return Report{Run: history.Run{Run: r, State: r.Status}, Words: words}
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// skeleton returns a page's elements with their attributes' names, and its text.
func skeleton(page string) (elements, text string) {
	root, _ := html.Parse(strings.NewReader(page))
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			text += n.Data
			continue
		}
		elements += " " + n.Data
		for _, a := range n.Attr {
			elements += "@" + a.Key
		}
	}
	return elements, text
}

func TestTextAddsNoMarkup(t *testing.T) {
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(markdownHTML.WithUnsafe()))
	for name, write := range map[string]func(Report, io.Writer) error{
		"html": Report.html, "paper": func(r Report, to io.Writer) error { return r.render(to, true) }, "run.md": Report.markdown,
		"compare.md": func(r Report, to io.Writer) error {
			return Comparison(history.Compare(history.Run{}, r.Run), r.Words, to)
		},
		"defect.md": func(r Report, to io.Writer) error {
			d, _ := history.Store{Dir: r.Dir}.Raise(t.Context(), r.Run, r.Cases[0], "")
			return Defect(d, r.Words, to)
		},
		"trends": func(r Report, to io.Writer) error {
			return Trends(history.Trends{
				Flakiest: []history.Flake{{Name: r.Suite, Runs: 1}}, Sinking: []history.Sinking{{Path: r.Suite, Summary: r.Suite, Scores: []float64{1, 0.9}}},
			}, r.Suite, r.Words, to)
		},
	} {
		var elements [2]string
		for i, text := range []string{"plain", odd} {
			page := written(t, func(to io.Writer) error { return write(sample(t, text), to) })
			if strings.HasSuffix(name, ".md") {
				if regexp.MustCompile(`(?m)^\s*::|##\[|\x1b`).MatchString(page) {
					t.Errorf("%s has a command:\n%s", name, page)
				}
				page = written(t, func(to io.Writer) error { return markdown.Convert([]byte(page), to) })
			}
			var shown string
			if elements[i], shown = skeleton(page); i == 1 && !(strings.Contains(shown, "<script>x</script><img src=x>\"' ]]> &amp;") && strings.Contains(shown, "**b** `c` [d](")) {
				t.Errorf("%s has lost the text:\n%s", name, shown)
			}
		}
		if elements[0] != elements[1] {
			t.Errorf("%s has\n%s, want\n%s", name, elements[1], elements[0])
		}
	}
}

func TestNoFormatHasACommandForACIServer(t *testing.T) {
	for _, f := range slices.DeleteFunc(Formats(), func(f Format) bool { return !f.Text }) {
		text := written(t, func(to io.Writer) error { return f.Write(sample(t, odd+" ##vso[a] ###teamcity[b]"), to) })
		if found := regexp.MustCompile(`(?m)^\s*::stop|##\w*\[|\x1b`).FindString(text); found != "" {
			t.Errorf("%s has %q", f.Name, found)
		}
	}
}

func TestPicturesComeOnlyFromTheRunsFolder(t *testing.T) {
	if page := written(t, sample(t, "a").html); strings.Count(page, "data:image/png") != 2 || strings.Count(page, "This picture is missing") != 2 {
		t.Error("it does not have the two pictures of the run alone")
	}
}

func TestJUnitIsNeverGreenWithoutAVerdict(t *testing.T) {
	r := sample(t, odd)
	r.Finished = false
	var got struct {
		Errors int `xml:"errors,attr"`
		Cases  []struct {
			Name   string                       `xml:"name,attr"`
			Faults []struct{ XMLName xml.Name } `xml:",any"`
		} `xml:"testsuite>testcase"`
	}
	err := xml.Unmarshal([]byte(written(t, r.junit)), &got)
	var kinds []string
	for _, c := range got.Cases {
		kinds = append(kinds, c.Faults[0].XMLName.Local)
	}
	if err != nil || got.Errors != 2 || fmt.Sprint(kinds) != "[failure error flakyFailure error]" || !strings.Contains(got.Cases[0].Name, "<script>x</script>") {
		t.Errorf("got %+v: %v", got, err)
	}
}

func TestCSVStartsNoFormula(t *testing.T) {
	text := written(t, sample(t, odd).csv)
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || len(rows) != 4 || !strings.HasPrefix(rows[1][1], "'=1+1;'@SUM") || regexp.MustCompile(`(?m)(^|[,;\t])"?[=@+]`).MatchString(text) {
		t.Errorf("got %q: %v", rows, err)
	}
}

func TestAnnotationsAreOneALine(t *testing.T) {
	text := written(t, sample(t, odd).annotations)
	kinds := regexp.MustCompile(`(?m)^::(\w+) (?:file=[^,:\r\n]*,line=\d+,)?title=[^,:\r\n]*::[^\r\n]*\n`).ReplaceAllString(text, "$1 ")
	if kinds != "error error warning notice " || strings.Contains(text, "##[") {
		t.Error(text)
	}
}

func TestJSONFitsThePublishedSchema(t *testing.T) {
	schema, err := Schema()
	if err != nil {
		t.Fatal(err)
	}
	const file = "../../../docs/run.schema.json"
	data, _ := json.Marshal(schema)
	if *update {
		_ = os.WriteFile(file, append(data, '\n'), 0o600)
	}
	if published, _ := os.ReadFile(file); !bytes.Equal(bytes.TrimSpace(published), data) {
		t.Error("docs/run.schema.json is out of date; run make docs")
	}
	resolved, _ := schema.Resolve(nil)
	text := written(t, sample(t, odd).json)
	for text, valid := range map[string]bool{text: true, strings.Replace(text, `"failed"`, `"fine"`, 1): false} {
		var document any
		if _ = json.Unmarshal([]byte(text), &document); (resolved.Validate(document) == nil) != valid {
			t.Errorf("want valid to be %v: %v", valid, resolved.Validate(document))
		}
	}
	var types []string
	for line := range strings.Lines(written(t, sample(t, odd).jsonLines)) {
		var one struct {
			Type, Status string
			Cases, Steps []any
		}
		if err := json.Unmarshal([]byte(line), &one); err != nil || one.Cases != nil || one.Steps != nil {
			t.Error(line, err)
		}
		types = append(types, one.Type+" "+one.Status)
	}
	if fmt.Sprint(types) != "[run failed case failed step passed step failed case skipped case passed]" {
		t.Error(types)
	}
}

func TestZipHasASumForEachFile(t *testing.T) {
	data := written(t, sample(t, "a").zip)
	archive, err := zip.NewReader(strings.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	read := func(name string) []byte {
		file, err := archive.Open("run/" + name)
		if err != nil {
			t.Fatal(err)
		}
		data, _ := io.ReadAll(file)
		return data
	}
	want := fmt.Sprintf("%x  a/01.png\n%x  report.html\n", sha256.Sum256(read("a/01.png")), sha256.Sum256(read("report.html")))
	if got := string(read("SHA256SUMS")); got != want || len(archive.File) != 3 {
		t.Error(got)
	}
}

func TestEachLanguageHasAllTheWording(t *testing.T) {
	english, _ := WordsFor("")
	places := func(text string) string {
		return fmt.Sprint(slices.Sorted(slices.Values(regexp.MustCompile(`\{\d\}`).FindAllString(text, -1))))
	}
	for locale, passed := range map[string]string{"zh-CN": "通过", "zh": "通过", "ja_JP.UTF-8": "成功", "es-MX": "Superado", "DE": "Bestanden"} {
		w, err := WordsFor(locale)
		if err != nil || w.T(outcome.Passed) != passed || !maps.EqualFunc(english.texts, w.texts, func(a, b string) bool { return places(a) == places(b) }) {
			t.Errorf("%s has other keys or places than English: %v", locale, err)
		}
	}
	if _, err := WordsFor("fr"); err == nil {
		t.Error("a language that there is not was taken")
	}
}

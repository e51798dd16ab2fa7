//go:build linux

package e2e

import (
	"fmt"
	"image"
	"image/color"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"lookglass/internal/outcome"
)

// mixedRun has a case that passes, one whose snapshot differs, and one whose name and page are markup.
func mixedRun(s *site, flags ...string) outcome.Run {
	s.page("/shop", `<title>&lt;img src=/leak onerror="tell('ran')"></title><p id="price" style="width:200px">9</p><button>Pay</button><script>price.append(location.search)</script>`)
	s.write("cases/a.yaml", "name: 付款成功\nsteps:\n  - goto: '{{base_url}}/shop'\n  - click: {text: Pay}\n  - expect: {visible: {text: Pay}}")
	s.write("cases/b.yaml", "name: The price\nsteps:\n  - goto: '{{base_url}}/shop?a={{query}}'\n  - snapshot: {name: price, in: {css: p}}\n    timeout: 300ms")
	s.write("cases/c.yaml", "name: </h3><script>tell('ran')</script>\nsteps:\n  - goto: '{{base_url}}/shop'\n  - expect: {title: Shop}\n    timeout: 300ms")
	common := []string{"run", "--json", "--headless", "--var", "base_url=" + s.server.URL}
	s.lookglass(append(common, "cases/b.yaml", "--update-baselines", "--var", "query=")...).result(outcome.Passed)
	return s.lookglass(append(append(common, "cases", "--var", "query=9"), flags...)...).result(outcome.Failed)
}

func TestReportsOpenInTheProgramsThatReadThem(t *testing.T) {
	s := headless(t, "")
	r := mixedRun(s, "--report", "html,pdf,junit,zip")
	s.HandleFunc("/report", func(w http.ResponseWriter, request *http.Request) {
		http.ServeFile(w, request, evidence(r, "report.html"))
	})
	s.HandleFunc("/leak", func(http.ResponseWriter, *http.Request) { s.tell("fetched") })
	seen := s.begin(`
  - goto: '{{base_url}}/report'
  - expect: {in: {css: h1}, text: Failed 1 of 3 passed}
  - expect: {in: {css: .problems}, text: {contains: 'Expected: the title to be "Shop" Actual: it is "<img src=/leak'}}
  - expect: {visible: {role: link, name: "</h3><script>tell('ran')</script>"}}
  # By keyboard alone: past the theme and two links to the filter, and on.
  - repeat: {times: 4, steps: [{press: tab}]}
  - press: right
  - expect: {in: {css: .case}, count: 1}
  - press: left
  - press: tab
  - type: price
  - expect: {in: {css: .case h3}, text: The price}
  - press: tab
  - press: enter
  - expect: {in: {css: output}, text: 2 / 2}
  - press: left
  - expect: {in: {css: dialog code}, text: {contains: goto}}
  - eval: {script: "document.querySelector('dialog img').naturalWidth", into: width}
  - press: escape
  - fill: {css: .slider input, value: 20}
  - eval: {script: "getComputedStyle(document.querySelector('.over')).clipPath", into: clip}
  - click: {role: button, name: Light or dark}
  - viewport: 360x700
  - eval: {script: "[getComputedStyle(document.body).backgroundColor, document.documentElement.scrollWidth <= innerWidth].join()", into: phone}
  - expect: {var: {width: 1280, clip: {contains: 80%}, phone: "rgb(20, 22, 27),true"}}`).result(outcome.Passed)
	s.wantTold()
	if traffic := read(evidence(seen, seen.Cases[0].Files[0])); len(seen.Cases[0].Files) != 1 || strings.Count(traffic, `"url": "http`) != 1 {
		t.Errorf("it fetched something, or wrote to the console: %v\n%s", seen.Cases[0].Files, traffic)
	}

	pdf := evidence(r, "report.pdf")
	if text := s.output("pdftotext", pdf, "-"); !strings.Contains(text, "付款成功") || !strings.Contains(text, "1 of 3 passed") || !strings.Contains(s.output("pdfinfo", pdf), "(A4)") {
		t.Errorf("the PDF has\n%s", text)
	}
	if pictures := strings.Count(s.output("pdfimages", "-list", pdf), " image "); pictures < 4 || len(read(pdf)) > 1<<20 {
		t.Errorf("the PDF has %d pictures in %d bytes", pictures, len(read(pdf)))
	}
	unpack := s.command("sh", "-c", `python3 -m zipfile -e "$0" . && cd "$1" && sha256sum --check SHA256SUMS`, evidence(r, "report.zip"), r.ID)
	unpack.Dir = s.TempDir()
	if out, err := unpack.CombinedOutput(); err != nil || !strings.Contains(string(out), "b/02-diff.png: OK") {
		t.Errorf("%s: %v", out, err)
	}
	lint := []string{"--noout", evidence(r, "report.xml")}
	if schema := os.Getenv("LOOKGLASS_JUNIT_SCHEMA"); schema != "" {
		lint = append(lint, "--schema", schema)
	}
	if out, err := s.command("xmllint", lint...).CombinedOutput(); err != nil {
		t.Errorf("%s: %v", out, err)
	}
	if p := s.with("LOOKGLASS_BROWSER=nowhere").lookglass("report", "--out", "no.pdf"); p.wait() != 3 || !strings.Contains(read(p.stderr), "a PDF is printed by the browser") {
		t.Errorf("without a browser: %s", read(p.stderr))
	}
}

// frames has a player decode a video, and returns its first and last pictures.
func (d *desk) frames(video string) (first, last *image.RGBA) {
	d.Helper()
	dir := d.TempDir()
	out, err := d.command("ffmpeg", "-v", "warning", "-i", video, "-fps_mode", "passthrough", filepath.Join(dir, "%03d.png")).CombinedOutput()
	files, _ := filepath.Glob(filepath.Join(dir, "*.png"))
	if err != nil || len(files) < 2 || regexp.MustCompile(`(?i)error|invalid`).Match(out) {
		d.Fatalf("%d frames: %s: %v", len(files), out, err)
	}
	return open(d.T, files[0]), open(d.T, files[len(files)-1])
}

func TestVideoShowsThePageWithoutItsSecrets(t *testing.T) {
	s := headless(t, `<body style="background:#00f;margin:0"><input style="width:400px;height:100px" oninput="setTimeout(() => document.body.style.background = '#0f0', 600)">`)
	s.desk = s.with("KEY=very-hidden")
	r := s.begin(goHome+"\n  - wait: 600ms\n  - fill: {css: input, value: '{{secret.KEY}}'}\n  - wait: 1500ms\n  - expect: {visible: {css: input}}", "--video").result(outcome.Passed)
	_, last := s.frames(evidence(r, r.Cases[0].Video))
	near := func(c color.RGBA, r, g, b int) bool {
		return max(int(c.R)-r, r-int(c.R), int(c.G)-g, g-int(c.G), int(c.B)-b, b-int(c.B)) < 12
	}
	var seconds float64
	_, _ = fmt.Sscan(s.output("ffprobe", "-show_entries", "format=duration", "-of", "csv=p=0", evidence(r, r.Cases[0].Video)), &seconds)
	if !near(last.RGBAAt(600, 400), 0, 255, 0) || !near(last.RGBAAt(30, 52), 0x60, 0x60, 0x68) || last.Rect.Dx() != 1280 || seconds < 1 {
		t.Errorf("after %.1f s it shows %v and %v in %v", seconds, last.RGBAAt(600, 400), last.RGBAAt(30, 52), last.Rect)
	}
}

func TestVideoShowsTheScreen(t *testing.T) {
	onBoth(t, func(d *desk) {
		r := d.begin("\n  - wait: 400ms"+launchForm+"\n  - expect: {title: Orders}", "--video").result(outcome.Passed)
		first, last := d.frames(evidence(r, r.Cases[0].Video))
		if at := r.Cases[0].Steps[1].Area.Max.Sub(image.Pt(60, 16)); first.RGBAAt(at.X, at.Y).G > 40 || last.RGBAAt(at.X, at.Y).G < 180 {
			d.Errorf("the window does not come in at %v: %v, then %v", at, first.RGBAAt(at.X, at.Y), last.RGBAAt(at.X, at.Y))
		}
	})
}

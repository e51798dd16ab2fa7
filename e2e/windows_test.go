//go:build linux

package e2e

import (
	"archive/zip"
	"image"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"lookglass/internal/mockup"
	"lookglass/internal/outcome"
	"lookglass/internal/picture"
)

// These run in the Windows build what other tests cover in depth on Linux.

// exits runs a command, and wants its exit code and these parts in what it prints.
func (d *desk) exits(code int, command string, parts ...string) {
	d.Helper()
	p := d.lookglass(strings.Fields(command)...)
	got := p.wait()
	printed := read(p.stdout) + read(p.stderr)
	for _, part := range parts {
		if !strings.Contains(printed, part) {
			d.Fatalf("%s did not print %q:\n%s", command, part, printed)
		}
	}
	if got != code {
		d.Fatalf("%s ended with %d, want %d:\n%s", command, got, code, printed)
	}
}

func TestWindowsBuildRunsSuitesAndReportsOnThem(t *testing.T) {
	s := serve(newDesk(t, true), "")
	var failures atomic.Int32
	s.HandleFunc("/stock", func(w http.ResponseWriter, _ *http.Request) {
		if failures.Add(-1) >= 0 {
			w.WriteHeader(http.StatusConflict)
		}
	})
	s.HandleFunc("/hook", func(http.ResponseWriter, *http.Request) { s.tell("hook") })
	s.write("lookglass.yaml", strings.ReplaceAll(`environments: {live: {base_url: HOME, protected: true}}
suites: {night: {paths: ['cases\api'], env: live, parallel: 2}}
notify: [{webhook: HOME/hook, when: change}]`, "HOME", s.server.URL))
	s.write("cases/api/stock.yaml", "name: 库存\nsteps: [{request: {url: '{{base_url}}/stock'}}, {expect: {status: 200}}]")
	s.write("cases/api/home.yaml", "name: Home\nsteps: [{request: {url: '{{base_url}}/'}}, {expect: {status: 200}}]")

	s.exits(2, "run --suite night", "--confirm live")
	failures.Store(1)
	s.exits(0, "run --suite night --confirm live --retries 1", "2 of 2 passed (1 flaky)")
	failures.Store(1)
	pdf := s.with("LOOKGLASS_BROWSER=" + s.chromium("--headless=new", "about:blank"))
	r := pdf.lookglass("run", "--json", "--suite", "night", "--confirm", "live", "--locale", "de", "--report", "html,pdf,junit,md,json,jsonl,csv,github,zip").result(outcome.Failed)
	s.wantTold("hook")
	for _, ending := range []string{"html", "xml", "md", "json", "jsonl", "csv", "txt"} {
		if !strings.Contains(read(evidence(r, "report."+ending)), "库存") {
			t.Errorf("report.%s lacks the case that failed", ending)
		}
	}
	if !strings.HasPrefix(read(evidence(r, "report.pdf")), "%PDF") {
		t.Error("there is no PDF")
	}
	archive, err := zip.OpenReader(evidence(r, "report.zip"))
	if err == nil {
		defer func() { _ = archive.Close() }()
		_, err = archive.Open(r.ID + "/stock/case.yaml")
	}
	if err != nil {
		t.Error(err)
	}
	s.exits(1, "compare", "Newly failing", "cases/api/stock.yaml")
	s.exits(0, "defect", "D-1")
	s.exits(0, "defect export D-1", "409")
	s.exits(0, "run --failed --confirm live", "1 of 1 passed")
	s.exits(0, "trends --format html", "<svg", "cases/api/stock.yaml")
	s.exits(0, "prune --size 1B", "removed 1 run ", "kept for defects: "+r.ID)
}

func TestWindowsBuildFindsComparesAndImports(t *testing.T) {
	d := newDesk(t, true)
	save := func(name string, p image.Image) {
		if err := picture.Write(filepath.Join(d.dir, name), p); err != nil {
			t.Fatal(err)
		}
	}
	page := mockup.New(400, 200, 100, mockup.Light)
	save("empty.png", page.RGBA)
	save("button.png", page.Cut(page.Button(120, 80, "Submit")))
	save("screen.png", page.RGBA)
	d.exits(0, "find --json --screen screen.png --image button.png", `"found"`)
	d.exits(1, "find --json --screen empty.png --image button.png", `"none"`)
	d.exits(1, "diff --json empty.png screen.png", `"regions"`)

	d.write("steps.json", `[{"action":"goto","url":"https://example.com/"},{"action":"expectText","text":"你好"}]`)
	d.exits(0, `import steps.json --out cases\hello.yaml`)
	if text := read(filepath.Join(d.dir, "cases", "hello.yaml")); !strings.Contains(text, "contains: 你好") {
		t.Errorf("the case is\n%s", text)
	}
}

func TestWindowsBuildRecordsAPage(t *testing.T) {
	s := serve(newDesk(t, true), `<title>Shop</title><button style="margin:60px;font-size:20px" onclick="tell('paid'); document.title = 'Paid'">Checkout</button>`)
	browser := s.chromium("--window-size=900,700", "about:blank")
	p := s.record("pay", "--url", s.server.URL, "--browser", browser)
	p.click("Checkout")
	p.waitToPrint("2  click")
	p.waitForTitle("Paid")
	p.signal(syscall.SIGINT)
	p.saved("pay", "goto: ", "click: {role: button, name: Checkout}", "expect: {title: Paid}")
	s.lookglass("run", "--json", "--browser", browser, "cases/pay.yaml").result(outcome.Passed)
	s.wantTold("paid", "paid")
}

//go:build linux

package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"lookglass/internal/outcome"
	"lookglass/internal/picture"
)

func open(t *testing.T, path string) *image.RGBA {
	t.Helper()
	p, err := picture.ReadScreen(path)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// silent returns the address of a port that accepts connections and never answers; closed, it refuses them.
func silent(t *testing.T, closed bool) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	if t.Cleanup(func() { _ = l.Close() }); closed {
		_ = l.Close()
	}
	return "http://" + l.Addr().String()
}

func TestNoBrowserOrNoSiteIsSkipped(t *testing.T) {
	s := headless(t, "Home")
	s.with("PATH=/nowhere").begin("\n  - goto: about:blank"+checked, "--headless").result(outcome.Skipped, "no Edge, Chrome or Chromium")
	s.begin(goHome+checked, "--browser", "false").result(outcome.Skipped, "ended with exit code 1")
	s.begin(goHome+checked, "--browser", silent(t, true)).result(outcome.Skipped, "no browser answers")
	s.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	s.each("",
		ends(outcome.Skipped, "goto: "+silent(t, true)+checked, "ERR_CONNECTION_REFUSED"),
		ends(outcome.Skipped, "goto: "+silent(t, false)+checked, "did not answer within 5s"),
		fails("goto: '{{base_url}}/'\n  - goto: '{{base_url}}/slow'", "did not answer"),
	)
}

func TestProfileIsFreshUnlessNamed(t *testing.T) {
	s := headless(t, `<script>tell(document.cookie, localStorage.seen); document.cookie = 'user=ada'; localStorage.seen = 'yes'</script>`)
	s.each(goHome, ends(outcome.Passed, "expect: {title: ''}"), ends(outcome.Passed, "expect: {title: ''}"))
	s.wantTold(" ", " ")
	for range 2 {
		s.run(checked+"\nprofile: ada", outcome.Passed)
	}
	s.wantTold(" ", "user=ada yes")
}

func TestBrowserAndRequestsGoThroughTheProxy(t *testing.T) {
	s := headless(t, "")
	s.HandleFunc("shop.invalid/", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("ada:p@ss/word")) {
			w.Header().Set("Proxy-Authenticate", `Basic realm="proxy"`)
			w.WriteHeader(http.StatusProxyAuthRequired)
		} else if r.URL.Path != "/favicon.ico" {
			s.tell("%s", r.RequestURI)
			_, _ = io.WriteString(w, "<html><title>Proxied</title>")
		}
	})
	s.write("lookglass.yaml", "network:\n  proxy: 'http://ada:{{secret.PROXY}}@"+s.server.Listener.Addr().String()+"'\n")
	s.desk = s.with("PROXY=p@ss/word")
	s.begin(`
  - goto: http://shop.invalid/page
  - expect: {title: Proxied}
  - request: http://shop.invalid/api
  - expect: {status: 200}`).result(outcome.Passed)
	s.wantTold("http://shop.invalid/page", "http://shop.invalid/api")
}

// processesWith lists the processes whose command line holds text.
func processesWith(text string) (found []string) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	return slices.DeleteFunc(lines, func(path string) bool { return !strings.Contains(read(path), text) })
}

func TestBrowserDiesWithLookglassAndStopsWithIt(t *testing.T) {
	s := headless(t, "<script>tell('open')</script>")
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		temp, _ := os.MkdirTemp("", "") // short, for the browser's socket
		t.Cleanup(func() { _ = os.RemoveAll(temp) })
		s.desk = s.with("TMPDIR=" + temp)
		run := s.begin(goHome + "\n  - click: {text: Never}\n    timeout: 5m")
		run.waitToPrint("goto")
		if s.wantTold("open"); len(processesWith(temp)) < 2 {
			t.Fatal("no browser is running")
		}
		if run.signal(signal); signal == syscall.SIGINT {
			r := run.result(outcome.Blocked, "stopped by the user")
			if left, _ := os.ReadDir(temp); len(left) > 0 || r.Cases[0].Files == nil {
				t.Errorf("left behind: %v; evidence: %v", left, r.Cases[0].Files)
			}
		}
		s.waitFor("the browser to end", func() bool { return len(processesWith(temp)) == 0 })
	}
}

// chromium starts a browser of the test's own with one tab, and returns its debugging address.
func (d *desk) chromium(args ...string) string {
	profile, _ := os.MkdirTemp(scratch, "profile")
	cmd := d.command("chromium", append([]string{
		"--remote-debugging-port=0", "--user-data-dir=" + profile, "--no-sandbox", "--test-type", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--password-store=basic",
	}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		d.Fatal(err)
	}
	d.Cleanup(func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL); _ = cmd.Wait() })
	var fields []string
	d.waitFor("Chromium's port", func() bool {
		fields = strings.Fields(read(filepath.Join(profile, "DevToolsActivePort")))
		return len(fields) == 2
	})
	return "http://127.0.0.1:" + fields[0]
}

func TestAttachedBrowserKeepsItsOwnTabs(t *testing.T) {
	s := headless(t, `<title>Mine</title><a href="/more" target="_blank">More</a><script>tell(document.cookie)</script>`)
	s.page("/own", `<title>Own</title><script>document.cookie = 'user=ada'; tell('own')</script>`)
	s.page("/more", `<title>More</title>`)
	address := s.chromium("--headless=new", s.server.URL+"/own")
	s.waitFor("its own tab", func() bool { return len(s.heard()) == 1 })
	s.desk = s.with("LOOKGLASS_BROWSER=" + address)
	s.run("\n  - click: {text: More}\n  - tab: {title: More}\n  - tab: {title: Own}\n    timeout: 300ms", outcome.Failed, "no such tab")
	s.wantTold("own", "user=ada")
	s.waitFor("only its own tab to be left", func() bool {
		response, err := http.Get(address + "/json/list")
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		list, _ := io.ReadAll(response.Body)
		return bytes.Contains(list, []byte(`"Own"`)) && !bytes.Contains(list, []byte(`"Mine"`)) && !bytes.Contains(list, []byte(`"More"`))
	})
}

func TestPageEvidenceHoldsNoSecret(t *testing.T) {
	const password, token, session = `p@ss "w/o" (é)+&<x>`, "tok-9f8e7d6c5b4a", "sess-0a1b2c3d4e5f"
	s := headless(t, `<title>Sign in</title><body style="margin:0"><input id="p" type="password" aria-label="Password" style="position:absolute;left:100px;top:100px">
<input id="u" aria-label="Copy"><iframe src="OTHER/pin" style="position:absolute;left:400px;top:300px;border:0"></iframe><button onclick="go()">Go</button><h1 id="h"></h1><code>key-5544332211</code>
<script>async function go() {
  p.type = 'text'
  console.error('refused', p.value, JSON.stringify({p: p.value}))
  await fetch('/api?q=' + encodeURIComponent(p.value), {method: 'POST', body: JSON.stringify({a: p.value, b: btoa(unescape(encodeURIComponent('ada:' + p.value)))})})
  await fetch('/missing', {method: 'POST', body: new URLSearchParams({a: p.value})})
  h.textContent = 'Hello ' + p.value
  throw new Error('broke on ' + p.value)
}</script>`)
	s.page("/pin", `<body style="margin:0"><input type="password" value="1234">`)
	s.HandleFunc("/api", func(w http.ResponseWriter, r *http.Request) {
		s.tell("%s", r.URL.Query().Get("q"))
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: session})
		_ = json.NewEncoder(w).Encode(map[string]string{"access": token, "echo": r.URL.Query().Get("q"), "id": session})
	})
	s.desk = s.with("PASSWORD=" + password)
	run := s.begin(`
  - request: {url: "{{base_url}}/api?q={{secret.PASSWORD}}", json: {a: "{{secret.PASSWORD}}"}}
  - expect: {body: {contains: access}}
  - extract: {api_token: {json: $.access}}
  - request: {url: "{{base_url}}/api", query: {q: "{{api_token}}"}, headers: {Authorization: "Bearer {{api_token}}"}, multipart: {a: "{{secret.PASSWORD}}"}}`+goHome+`
  - fill: {label: Password, value: "{{secret.PASSWORD}}"}
  - fill: {label: Copy, value: "{{api_token}}"}
  - click: {text: Go}
  - expect: {in: {role: heading}, text: {contains: Hello}}
  - expect: {in: {css: code}, text: {not_empty: true}}
  - extract: {api_key: {in: {css: code}}}
  - expect: {in: {role: heading}, text: Goodbye}
    timeout: 300ms`, "--log", "run.log", "--verbose")
	r := run.result(outcome.Failed, `it is "Hello ••••"`)
	s.wantTold(password, token, password)

	steps := r.Cases[0].Steps
	last := steps[len(steps)-1]
	shot := open(t, evidence(r, last.Screenshot))
	for name, box := range map[string]image.Rectangle{"revealed": image.Rect(102, 102, 240, 118), "framed": image.Rect(402, 304, 540, 318), "copy": image.Rect(2, 4, 140, 18)} {
		for y := box.Min.Y; y < box.Max.Y; y++ {
			if row := picture.Row(shot, box, y); !bytes.Equal(row, bytes.Repeat([]byte{0x60, 0x60, 0x68, 0xff}, box.Dx())) {
				t.Fatalf("the %s field shows in row %d", name, y)
			}
		}
	}
	for _, step := range steps[4:] {
		open(t, evidence(r, step.Screenshot))
	}
	for file, parts := range map[string][]string{
		last.Files[0]:       {`page "Sign in"`, `textbox "Password" [password]`, `heading "Hello ••••"`, `button "Go"`},
		r.Cases[0].Files[0]: {"refused ••••", "uncaught: Error: broke on ••••", "404"},
		r.Cases[0].Files[1]: {`"version": "1.2"`, "/api?q=••••", `"status": 404`, `"name": "Cookie"`, `"name": "Authorization"`},
	} {
		if text := read(evidence(r, file)); slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) }) {
			t.Errorf("%s lacks one of %q:\n%.3000s", file, parts, text)
		}
	}
	s.wantNowhere([]string{run.stdout, run.stderr}, password, token, session, "key-5544332211")
}

// wantNowhere searches the given files, and every file in the workspace, for secrets in their common encodings.
func (d *desk) wantNowhere(files []string, secrets ...string) {
	d.Helper()
	_ = filepath.WalkDir(d.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	})
	inJSON := func(text string) string { data, _ := json.Marshal(text); return string(data[1 : len(data)-1]) }
	for _, secret := range secrets {
		quoted := fmt.Sprintf("%q", secret)
		script, _ := exec.Command("python3", "-c", `import sys, urllib.parse as u; print(u.quote(sys.argv[1], "!'()*"), end="")`, secret).Output()
		forms := []string{secret, inJSON(secret), quoted[1 : len(quoted)-1], url.QueryEscape(secret), url.PathEscape(secret), string(script)}
		for _, lead := range []string{"", "a", "ab"} {
			encoded := base64.StdEncoding.EncodeToString([]byte(lead + secret))
			forms = append(forms, encoded[4:len(encoded)-4])
		}
		for _, file := range files {
			for _, form := range forms {
				if text := read(file); strings.Contains(text, form) || strings.Contains(text, inJSON(form)) {
					d.Errorf("%s holds %s", file, form)
				}
			}
		}
	}
}

func TestExampleCrossesAPIBrowserAndDesktop(t *testing.T) {
	shop := filepath.Join(scratch, "shop")
	if out, err := exec.Command("go", "build", "-o", shop, "../scripts/shop").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	onBoth(t, func(d *desk) {
		const password = "correct horse/+battery"
		d = d.with("SHOP_PASSWORD=" + password)
		address, err := d.serve(shop, "127.0.0.1:0")
		if err != nil {
			d.Fatal(err)
		}
		args := []string{"run", "--json", "--out", "runs", "--var", "base_url=" + address, d.native(filepath.Join(repository, "cases", "shop"))}
		if d.wine { // no Windows browser runs there, and the one beside it must not cover Notepad
			args = append(args, "--browser", d.chromium("--headless=new"))
		} else {
			args = append(args, "--var", "editor=mousepad")
		}
		run := d.lookglass(args...)
		run.result(outcome.Passed)
		d.wantNowhere([]string{run.stdout, run.stderr}, password)
	})
}

// Command web times a 40-step form flow with a screenshot a step, as whole processes: Lookglass
// beside playwright-core, on the same Chromium, in turns.
package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var (
	//go:embed form.html
	form []byte
	//go:embed peer.js
	peer []byte
)

const rounds = 7

// step is one that both programs can do.
type step struct{ Action, Name, Value string }

func flow(url string) []step {
	steps := []step{{"goto", "", url}}
	for i := range 24 {
		steps = append(steps, step{"fill", fmt.Sprint("Field ", i+1), fmt.Sprint("value ", i+1)})
	}
	for i := range 4 {
		n := fmt.Sprint(" ", i+1)
		steps = append(steps, step{"select", "List" + n, "Three"}, step{"check", "Option" + n, ""}, step{"click", "Add" + n, ""})
	}
	return append(steps, step{"click", "Send", ""}, step{"see", "Sent", ""}, step{"title", "Done", ""})
}

func asCase(steps []step) string {
	text := "name: Benchmark\nsteps:\n"
	for _, s := range steps {
		text += "  - " + strings.NewReplacer("NAME", s.Name, "VALUE", s.Value).Replace(map[string]string{
			"goto": "goto: VALUE", "fill": "fill: {label: NAME, value: VALUE}", "select": "select: {label: NAME, value: VALUE}",
			"check": "check: {label: NAME}", "click": "click: {role: button, name: NAME}", "see": "expect: {visible: {text: NAME}}", "title": "expect: {title: NAME}",
		}[s.Action]) + "\n"
	}
	return text
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	sent := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && r.ParseForm() == nil {
			sent <- r.PostForm.Encode()
			_, _ = fmt.Fprint(w, "<!doctype html><title>Done</title><h1>Sent</h1>")
			return
		}
		_, _ = w.Write(form)
	}))
	defer server.Close()
	dir, err := os.MkdirTemp("", "lookglass-bench-")
	check(err)
	defer os.RemoveAll(dir)
	chromium, err := exec.LookPath("chromium")
	check(err)
	steps, out := flow(server.URL), filepath.Join(dir, "out")
	listed, _ := json.Marshal(steps)
	check(os.WriteFile(filepath.Join(dir, "case.yaml"), []byte(asCase(steps)), 0o600))
	check(os.WriteFile(filepath.Join(dir, "peer.js"), peer, 0o600))

	var first string
	timed := func(shots int, args ...string) float64 {
		check(os.RemoveAll(out))
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Env = append(os.Environ(), "NODE_PATH="+filepath.Join(os.Getenv("LOOKGLASS_BENCH_FILES"), "peers", "node_modules"))
		start := time.Now()
		printed, err := cmd.CombinedOutput()
		took := time.Since(start).Seconds()
		if err != nil {
			log.Fatalf("%s: %v\n%s", args[0], err, printed)
		}
		// Both must have sent the same form, and left their pictures.
		pictures, _ := filepath.Glob(filepath.Join(out, "*", "*", "*.png"))
		if got := <-sent; first != "" && got != first || len(pictures) != shots {
			log.Fatalf("%s sent %s, and left %d pictures", args[0], got, len(pictures))
		} else {
			first = got
		}
		return took
	}
	var own, theirs, bare []float64
	for range rounds + 1 {
		own = append(own, timed(len(steps), "bin/lookglass", "run", "--headless", "--browser", chromium, "--out", out, filepath.Join(dir, "case.yaml")))
		theirs = append(theirs, timed(len(steps), "node", filepath.Join(dir, "peer.js"), chromium, string(listed), filepath.Join(out, "run", "case")))
		bare = append(bare, timed(0, "node", filepath.Join(dir, "peer.js"), chromium, string(listed)))
	}
	median := func(times []float64) float64 { return slices.Sorted(slices.Values(times[1:]))[rounds/2] } // the first warms the disk cache
	fmt.Printf("%d steps, a screenshot each: %.2f s; playwright-core %.2f s (%.2fx faster), and %.2f s without screenshots\n",
		len(steps), median(own), median(theirs), median(theirs)/median(own), median(bare))
}

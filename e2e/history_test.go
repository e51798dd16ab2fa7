//go:build linux

package e2e

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"lookglass/internal/outcome"
)

// history returns each run's status by its id.
func (d *desk) history() map[string]string {
	d.Helper()
	p := d.lookglass("history", "--json", "--last", "0")
	var listed struct{ Runs []struct{ ID, Status string } }
	if p.wait() != 0 || json.Unmarshal([]byte(read(p.stdout)), &listed) != nil || strings.Contains(read(p.stderr), "history") {
		d.Fatal(read(p.stdout), read(p.stderr))
	}
	all := map[string]string{}
	for _, r := range listed.Runs {
		all[r.ID] = r.Status
	}
	return all
}

const quickCase = "name: Quick\nsteps:\n  - repeat: {times: 3, steps: [{wait: 10ms}, {expect: {file: {path: lookglass.yaml}}}]}\n"

func TestKillsLoseNoFinishedRun(t *testing.T) {
	d := offScreen(t)
	d.write("quick.yaml", quickCase)
	// Four processes write at once. Each is killed a random time after it has begun its case, up to about its life from there.
	const writers, kills = 4, 200
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			for killed, life := 0, 80*time.Millisecond; killed < kills/writers; {
				p := d.lookglass("run", "quick.yaml")
				for !strings.Contains(read(p.stderr), "Quick") && !p.ended() {
					time.Sleep(time.Millisecond)
				}
				time.Sleep(rand.N(life))
				if p.kill(); p.wait() == -1 {
					killed, life = killed+1, life*51/50
				} else if life = life * 9 / 10; p.wait() != 0 || strings.Contains(read(p.stderr), "history") {
					t.Error(read(p.stderr))
					return
				}
			}
		})
	}
	all.Wait()
	listed, counts := d.history(), map[string]int{}
	folders, _ := filepath.Glob(filepath.Join(d.dir, ".lookglass", "runs", "*"))
	for _, folder := range folders {
		var r outcome.Run
		err := json.Unmarshal([]byte(read(filepath.Join(folder, "result.json"))), &r)
		want := map[bool]string{true: "passed", false: "interrupted"}[r.Finished]
		if counts[want]++; err != nil || listed[r.ID] != want {
			t.Errorf("%s is listed as %q, want %s: %v", folder, listed[r.ID], want, err)
		}
	}
	// More have finished than were let go, so some were killed on their way into the database.
	if t.Log(counts); counts["interrupted"] == 0 || counts["interrupted"] == kills || len(listed) != len(folders) {
		t.Errorf("the kills did not fall on all of a run: %v of %d", counts, len(listed))
	}
}

func TestKilledRunShowsAsInterruptedWithItsEvidence(t *testing.T) {
	onBoth(t, func(d *desk) {
		d.write("quick.yaml", quickCase)
		writers := []*running{d.lookglass("run", "--json", "quick.yaml"), d.lookglass("run", "--json", "quick.yaml")}
		p := d.begin(launchForm + "\n  - wait: 1m")
		var id string
		d.waitFor("the second step in a result", func() bool {
			files, _ := filepath.Glob(filepath.Join(d.dir, ".lookglass", "runs", "*", "case*", "01.png"))
			if len(files) > 0 {
				id = filepath.Base(filepath.Dir(filepath.Dir(files[0])))
			}
			return id != "" && strings.Contains(read(filepath.Join(d.dir, ".lookglass", "runs", id, "result.json")), "wait 1m")
		})
		first, second := writers[0].result(outcome.Passed), writers[1].result(outcome.Passed)
		if listed := d.history(); listed[id] != "running" || listed[first.ID] != "passed" || listed[second.ID] != "passed" {
			d.Errorf("while it runs: %v", listed)
		}
		p.signal(syscall.SIGKILL)
		d.waitFor("it to show as interrupted", func() bool { return d.history()[id] == "interrupted" })
		d.lookglass("report", id, "--out", "cut.html").wait()
		for _, part := range []string{"The run was cut off", "data:image/png", "args: [Orders.log, Orders, form]}\n  - wait: 1m"} {
			if !strings.Contains(read(filepath.Join(d.dir, "cut.html")), part) {
				d.Errorf("its report lacks %q", part)
			}
		}
	})
}

func TestFullDiskGivesAClearErrorAndDamagesNothing(t *testing.T) {
	d := offScreen(t)
	d.write("quick.yaml", quickCase)
	d.write("fills.yaml", quickCase+"  - exec: {run: sh, args: [-c, 'cat /dev/zero > .lookglass/filler; true']}\n")
	d.write("script", `l() { "$LOOKGLASS" "$@" 2>&1; echo "$1 gave $?"; }
l run quick.yaml; l run quick.yaml; l report --out .lookglass/report.html
sums=$(sha256sum .lookglass/runs/*/result.json .lookglass/report.html)
echo FILLING; l run fills.yaml; l run quick.yaml; l report --locale de --out .lookglass/report.html; l history
echo "$sums" | sha256sum --check --quiet && echo UNHARMED
l prune --size 1B --dry-run
rm .lookglass/filler; echo FREED; l run quick.yaml; l history; find .lookglass -name '*.tmp' -o -name '*damaged*' | sed s/^/LEFT/`)
	// A file system of its own, which only this script sees.
	cmd := d.with("LOOKGLASS="+d.lookglassPath()).command("bwrap", "--dev-bind", "/", "/", "--size", "1000000", "--tmpfs", filepath.Join(d.dir, ".lookglass"), "sh", "script")
	cmd.Dir = d.dir
	out, err := cmd.CombinedOutput()
	rest := string(out)
	for _, part := range []string{
		"FILLING", "no space left on device", "run gave 3", "no space left on device", "run gave 3", "no space left on device", "report gave 3",
		"interrupted", "passed ", "passed ", "history gave 0", "UNHARMED", "would remove 2 runs", "FREED", "run gave 0", "passed ", "interrupted", "passed ", "passed ",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found || err != nil || strings.Contains(string(out), "LEFT") {
			t.Fatalf("want %q: %v\n%s", part, err, out)
		}
	}
}

func TestPagesAndRequestsRunTogetherAndDesktopCasesAlone(t *testing.T) {
	s := serve(newDesk(t, false), "")
	// None of the three is answered until all have come.
	var meeting sync.WaitGroup
	meeting.Add(3)
	s.HandleFunc("/meet", func(w http.ResponseWriter, _ *http.Request) {
		meeting.Done()
		meeting.Wait()
		_, _ = w.Write([]byte("<!doctype html><title>Met</title>"))
	})
	tell := func(text string) string { return "\n  - request: {url: '{{base_url}}/tell', body: " + text + "}" }
	for name, steps := range map[string]string{
		"1-desktop": tell("1") + launchForm + "\n  - expect: {title: Orders}" + tell("1"),
		"2-page":    "\n  - goto: '{{base_url}}/meet'\n    timeout: 1m\n  - expect: {title: Met}" + tell("met"),
		"3-desktop": tell("3") + launchForm + "\n  - expect: {title: Orders}" + tell("3"),
		"4-page":    "\n  - goto: '{{base_url}}/meet'\n    timeout: 1m\n  - expect: {title: Met}" + tell("met"),
		"5-request": "\n  - request: '{{base_url}}/meet'\n    timeout: 1m\n  - expect: {status: 200}" + tell("met"),
	} {
		s.write("cases/"+name+".yaml", "name: "+name+"\nsteps:"+steps+"\n")
	}
	p := s.lookglass("run", "--json", "cases", "--parallel", "8", "--var", "base_url="+s.server.URL, "--var", "probe="+s.probePath())
	r := p.result(outcome.Passed)
	s.wantTold("met", "met", "met", "1", "1", "3", "3")
	if !slices.IsSortedFunc(r.Cases, func(a, b outcome.Case) int { return strings.Compare(a.Name, b.Name) }) || r.Machine.Scale != 100 || r.Machine.Browser == "" {
		t.Errorf("got %+v", r)
	}
	for block := range strings.SplitSeq(strings.TrimSpace(read(p.stderr)), "\n\n") {
		if strings.Count(block, ".yaml: ") != 1 || strings.Count(block, "passed in") != 1 {
			t.Errorf("the cases' lines are mixed:\n%s", block)
		}
	}
}

func TestARunPrunesOnceADay(t *testing.T) {
	d := offScreen(t)
	d.write("lookglass.yaml", "retention: {size: 1B}")
	d.write("quick.yaml", quickCase)
	for i, want := range []int{1, 2, 1} {
		if yesterday := time.Now().Add(-25 * time.Hour); i == 2 {
			_ = os.Chtimes(filepath.Join(d.dir, ".lookglass", "pruned"), yesterday, yesterday)
		}
		if d.lookglass("run", "--json", "quick.yaml").result(outcome.Passed); len(d.history()) != want {
			t.Errorf("after run %d there are %v", i+1, d.history())
		}
	}
}

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"lookglass/internal/atomicfile"
	"lookglass/internal/outcome"
	"lookglass/internal/picture"
)

// madeUp returns a run of so many cases and steps, in which a case fails now and then.
func madeUp(id string, started time.Time, cases, steps int, random *rand.Rand) outcome.Run {
	r := outcome.Run{SchemaVersion: 1, ID: id, Status: outcome.Passed, Started: started, MS: 60_000 + random.Int64N(20_000), Finished: true}
	for i := range cases {
		c := outcome.Case{Name: fmt.Sprint("Case ", i), Path: fmt.Sprintf("cases/%d.yaml", i), Status: outcome.Passed, MS: 5000}
		if random.IntN(50) == 0 {
			c.Status, r.Status = outcome.Failed, outcome.Failed
		}
		for j := range steps {
			step := outcome.Step{Line: j + 3, Action: "click", Summary: fmt.Sprintf("click {image: app/button-%d}", j), Status: outcome.Passed, MS: 300}
			if j%2 == 0 {
				step.Layer, step.Score = "template", 1-random.Float64()/100
			}
			c.Steps = append(c.Steps, step)
		}
		r.Cases = append(r.Cases, c)
	}
	return r
}

func keep(workspace string, r outcome.Run) string {
	dir := filepath.Join(workspace, ".lookglass", "runs", r.ID)
	check(atomicfile.Write(filepath.Join(dir, outcome.ResultFile), must(json.MarshalIndent(r, "", "  "))))
	return dir
}

func lookglass(workspace string, args ...string) {
	if out, err := exec.Command("bin/lookglass", append(args, "--workspace="+workspace)...).CombinedOutput(); err != nil {
		log.Fatalf("%v: %v: %s", args, err, out)
	}
}

// history times whole commands. Their peer is reading every result, as they would without a database.
func history(corpus) {
	const runs, cases, steps = 10_000, 10, 10
	workspace, random := must(os.MkdirTemp("", "lookglass-bench-")), rand.New(rand.NewPCG(1, 1))
	defer os.RemoveAll(workspace)
	var dirs []string
	for i := range runs {
		dirs = append(dirs, keep(workspace, madeUp(fmt.Sprint("run-", i), time.Now().Add(time.Duration(i-runs)*time.Minute), cases, steps, random)))
	}
	reading := timed(func() {
		for _, dir := range dirs {
			check(json.Unmarshal(must(os.ReadFile(filepath.Join(dir, outcome.ResultFile))), new(outcome.Run)))
		}
	})
	report("reading the results of 10,000 runs", "%.0f ms; making the database of them %.0f ms", reading, timed(func() { lookglass(workspace, "history") }))
	for _, command := range []string{"--version", "history", "trends", "trends --format html", "trends --last 0"} {
		ms := repeated(11, func() { lookglass(workspace, strings.Fields(command)...) })
		report("lookglass "+command, "%.0f ms (%.0fx faster)", ms, reading/ms)
	}
}

// longReport measures a report of 1,000 steps with ever more pictures. Its peer is the same with a quarter of them.
func longReport(c corpus) {
	workspace := must(os.MkdirTemp("", "lookglass-bench-"))
	defer os.RemoveAll(workspace)
	shot := filepath.Join(workspace, "shot.png")
	check(picture.Write(shot, c.screen(c.sample("same", 1)[0])))
	for _, format := range []string{"html", "zip"} {
		var first float64
		for _, pictures := range []int{250, 1000} {
			r := madeUp(fmt.Sprint(format, pictures), time.Now(), 20, 50, rand.New(rand.NewPCG(1, 1)))
			for i := range pictures {
				r.Cases[i/50].Steps[i%50].Screenshot = fmt.Sprint(i, ".png")
			}
			dir := keep(workspace, r)
			for i := range pictures {
				check(os.Link(shot, filepath.Join(dir, fmt.Sprint(i, ".png"))))
			}
			var peak float64
			ms := timed(func() { peak = peakMemory(exec.Command("bin/lookglass", "report", dir, "--format", format)) })
			if first == 0 {
				first = peak
			}
			report(fmt.Sprintf("%s of 1,000 steps, %d pictures", format, pictures), "peak %.0f MiB (%.2fx); %.1f s; %d MB from %d MB of pictures",
				peak, peak/first, ms/1000, must(os.Stat(filepath.Join(dir, "report."+format))).Size()/1e6, must(os.Stat(shot)).Size()*int64(pictures)/1e6)
		}
	}
}

// peakMemory runs a command, and returns the most that it had resident, in MiB. The figure that
// comes with its end would start from this process's own.
func peakMemory(cmd *exec.Cmd) (peak float64) {
	check(cmd.Start())
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case err := <-done:
			check(err)
			return peak
		case <-time.After(10 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
				peak = must(strconv.ParseFloat(strings.Fields(rest)[0], 64)) / 1024
			}
		}
	}
}

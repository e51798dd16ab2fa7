package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"lookglass/internal/outcome"
	"lookglass/internal/process"
)

// runCase starts a case with the given steps in this workspace. Its result comes on standard output.
func runCase(program []string, steps string) (cmd *exec.Cmd, stdout *os.File, cleanUp func()) {
	dir := must(os.MkdirTemp("", "lookglass-bench-"))
	file := filepath.Join(dir, "case.yaml")
	check(os.WriteFile(file, []byte("name: Benchmark\nsteps:"+steps), 0o600))
	cmd, stdout = exec.Command(program[0], append(program[1:], "run", "--json", "--workspace", ".", "--out", dir, file)...), must(os.Create(filepath.Join(dir, "out")))
	cmd.Stdout = stdout
	check(cmd.Start())
	return cmd, stdout, func() { _ = stdout.Close(); _ = os.RemoveAll(dir) }
}

func openMousepad() string {
	return "\n  - use: " + must(filepath.Abs("cases/mousepad/_open.yaml"))
}

// idle waits for something that never comes, in a maximized editor whose caret blinks.
func idle(corpus) {
	const settle, span = 5 * time.Second, 10 * time.Second
	for _, target := range []string{"{image: notepad/save}", "{text: Never there}"} {
		cmd, _, cleanUp := runCase([]string{"bin/lookglass"}, openMousepad()+"\n  - press: f11\n  - click: "+target+"\n    timeout: 1m")
		time.Sleep(settle)
		before, _ := process.Work(cmd.Process.Pid)
		time.Sleep(span)
		after, _ := process.Work(cmd.Process.Pid)
		check(cmd.Process.Signal(os.Interrupt))
		stop := timed(func() { _ = cmd.Wait() })
		if cleanUp(); cmd.ProcessState.ExitCode() != 3 {
			log.Fatal("the run was not waiting")
		}
		report("waiting for "+target, "%.1f%% of a core on 1920x1080; stopped in %.0f ms", 100*float64(after-before)/float64(span), stop)
	}
}

// step times whole steps: capture, find, wait for stillness, click, wait for the program, and evidence.
func step(corpus) {
	const rounds = 10
	for _, build := range []struct {
		name, open, image string
		program           []string
	}{
		{"Linux", openMousepad(), "mousepad/file-menu", []string{"bin/lookglass"}},
		{"Wine", "\n  - launch: notepad.exe", "notepad/file-menu", []string{"scripts/wine", "dist/windows/lookglass.exe"}},
	} {
		// Typing changes the screen, so that nothing is remembered; the wait keeps clicks from counting as double ones.
		round := "\n  - click: %s\n  - press: escape\n  - press: escape\n  - type: \"x\\n\\n\"\n  - wait: 300ms"
		steps := strings.Repeat(fmt.Sprintf(round, "{image: "+build.image+"}")+fmt.Sprintf(round, "{text: Edit}"), rounds)
		cmd, stdout, cleanUp := runCase(build.program, build.open+steps+"\n  - expect: {title: {contains: Untitled}}")
		check(cmd.Wait())
		var result outcome.Run
		check(json.Unmarshal(must(os.ReadFile(stdout.Name())), &result))
		cleanUp()
		times := map[string][]float64{}
		for _, s := range result.Cases[0].Steps {
			times[s.Layer] = append(times[s.Layer], float64(s.MS))
		}
		report("a whole click step, "+build.name, "median %.0f ms by picture, %.0f ms by text", quantile(times["template"], 0.5), quantile(times["ocr"], 0.5))
	}
}

//go:build linux

// Package e2e drives real windows with the built programs: bin/lookglass on X11, and
// dist/windows/lookglass.exe under Wine. "make e2e" builds them and runs these tests.
package e2e

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"lookglass/internal/outcome"
	"lookglass/internal/pause"
	"lookglass/internal/picture"
)

var (
	repository, _ = filepath.Abs("..")
	scratch       string
	rigs          = map[rigKey]func() (*rig, error){}
	teardown      []func()
	mu            sync.Mutex
)

func TestMain(m *testing.M) {
	scratch, _ = os.MkdirTemp("", "lookglass-e2e-")
	code := m.Run()
	for _, stop := range slices.Backward(teardown) {
		stop()
	}
	if code == 0 {
		_ = os.RemoveAll(scratch)
	} else {
		fmt.Println("the workspaces and their evidence are kept in", scratch)
	}
	os.Exit(code)
}

func atExit(stop func()) {
	mu.Lock()
	defer mu.Unlock()
	teardown = append(teardown, stop)
}

type rigKey struct {
	wine  bool
	scale int
}

// rig is a virtual screen with a window manager, and perhaps Wine. Tests take turns on it.
type rig struct {
	rigKey
	env []string
}

func rigFor(t *testing.T, key rigKey) *rig {
	t.Helper()
	mu.Lock()
	if rigs[key] == nil {
		rigs[key] = sync.OnceValues(func() (*rig, error) { r := &rig{rigKey: key}; return r, r.start() })
	}
	start := rigs[key]
	mu.Unlock()
	r, err := start()
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *rig) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env = r.env
	return cmd
}

// serve starts a program that lasts as long as the tests, and returns the first line that it prints.
func (r *rig) serve(name string, args ...string) (string, error) {
	cmd := r.command(name, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} // even if a test panics
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		return "", err
	}
	atExit(func() { _ = cmd.Process.Signal(syscall.SIGTERM); _ = cmd.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	return strings.TrimSpace(line), err
}

func (r *rig) start() error {
	r.env = append(os.Environ(), "LC_ALL=C.UTF-8", "NO_AT_BRIDGE=1", "GTK_THEME=", "XDG_SESSION_ID=", "LOOKGLASS_OCR=", "DBUS_SESSION_BUS_ADDRESS=disabled:")
	number, err := r.serve("Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-dpi", "96", "-nolisten", "tcp", "-noreset")
	if err != nil {
		return fmt.Errorf("no Xvfb: %w", err)
	}
	r.env = append(r.env, "DISPLAY=:"+number)
	if _, err := r.serve("openbox", "--startup", "echo ready"); err != nil {
		return fmt.Errorf("no openbox: %w", err)
	}
	dpi := strconv.Itoa(96 * r.scale / 100)
	if !r.wine {
		xrdb := r.command("xrdb", "-nocpp", "-merge")
		xrdb.Stdin = strings.NewReader("Xft.dpi: " + dpi + "\n")
		return xrdb.Run()
	}
	wine := filepath.Join(repository, "scripts", "wine")
	r.env = append(r.env, "WINEPREFIX="+filepath.Join(scratch, "wine"+dpi))
	atExit(func() { _ = r.command(wine, "--server", "--kill").Run() })
	// Wine reads the scale when it starts. Its server then stays, so that each test need not wait for it.
	for _, args := range [][]string{
		{"reg", "add", `HKCU\Control Panel\Desktop`, "/v", "LogPixels", "/t", "REG_DWORD", "/d", dpi, "/f"},
		{"--server", "--kill"}, {"--server", "--wait"}, {"--server", "--persistent=120"}, {"cmd", "/c", "exit"},
	} {
		if err := r.command(wine, args...).Run(); err != nil && args[1] != "--kill" {
			return fmt.Errorf("wine %v: %w", args, err)
		}
	}
	return buildProbe()
}

var buildProbe = sync.OnceValue(func() error {
	// The manifest makes it draw at the screen's scale, with today's controls.
	dir := filepath.Join(repository, "e2e", "probe")
	resources := exec.Command("go", "run", "../../scripts/winres", "resources_windows_amd64.syso")
	build := exec.Command("go", "build", "-ldflags=-H windowsgui", "-o", filepath.Join(scratch, "probe.exe"), ".")
	resources.Dir, build.Dir, build.Env = dir, dir, append(os.Environ(), "GOOS=windows", "CGO_ENABLED=0")
	for _, cmd := range []*exec.Cmd{resources, build} {
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
	}
	return nil
})

// desk is one test's workspace on a rig.
type desk struct {
	*testing.T
	*rig
	dir string
}

// onBoth runs a test on X11 and under Wine, side by side.
func onBoth(t *testing.T, test func(d *desk)) {
	t.Parallel()
	for name, wine := range map[string]bool{"x11": false, "wine": true} {
		t.Run(name, func(t *testing.T) { test(newDesk(t, wine)) })
	}
}

// Tests run in three lanes, one at a time in each: on X11, under Wine, and off the screen. Most of
// their time is waiting, so that fills two cores.
var (
	screens    = map[bool]*sync.Mutex{false: {}, true: {}}
	offScreens sync.Mutex
)

func waitForTurn(t *testing.T, lane *sync.Mutex) {
	t.Parallel()
	lane.Lock()
	start := time.Now()
	t.Cleanup(func() {
		t.Logf("it took %.1fs after its wait", time.Since(start).Seconds())
		lane.Unlock()
	})
}

func newDesk(t *testing.T, wine bool) *desk {
	waitForTurn(t, screens[wine])
	return workspace(t, wine)
}

// offScreen is for a test that shows no window.
func offScreen(t *testing.T) *desk {
	waitForTurn(t, &offScreens)
	return workspace(t, false)
}

func workspace(t *testing.T, wine bool) *desk {
	// Users' folders have spaces and Chinese in their names.
	dir, err := os.MkdirTemp(scratch, strings.ReplaceAll(t.Name(), "/", "-")+" 测试 ")
	if err != nil {
		t.Fatal(err)
	}
	d := &desk{t, rigFor(t, rigKey{wine, 100}), dir}
	d.write("lookglass.yaml", "version: 1\n")
	return d
}

// at returns the same workspace on a screen with another scale.
func (d *desk) at(scale int) *desk { return &desk{d.T, rigFor(d.T, rigKey{d.wine, scale}), d.dir} }

// with returns the same workspace with one more environment variable.
func (d *desk) with(variable string) *desk {
	return &desk{d.T, &rig{d.rigKey, append(slices.Clone(d.env), variable)}, d.dir}
}

func (d *desk) write(name, content string) {
	d.Helper()
	path := filepath.Join(d.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		d.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		d.Fatal(err)
	}
}

// native returns a path as the system under test writes it, and local the reverse.
func (r *rig) native(path string) string {
	if r.wine {
		return "Z:" + strings.ReplaceAll(path, "/", `\`)
	}
	return path
}

func local(path string) string { return strings.ReplaceAll(strings.TrimPrefix(path, "Z:"), `\`, "/") }

func (r *rig) probePath() string {
	if r.wine {
		return filepath.Join(scratch, "probe.exe")
	}
	return filepath.Join(repository, "e2e", "probe", "probe.py")
}

func (r *rig) lookglassPath() string {
	if r.wine {
		return filepath.Join(repository, "dist", "windows", "lookglass.exe")
	}
	return filepath.Join(repository, "bin", "lookglass")
}

// running is a program that a test has started.
type running struct {
	*desk
	cmd            *exec.Cmd
	stdout, stderr string // files: Wine's helpers would keep a pipe open
	done           chan struct{}
}

func (d *desk) start(program string, args ...string) *running {
	d.Helper()
	cmd := d.command(program, args...)
	if d.wine {
		cmd = d.command(filepath.Join(repository, "scripts", "wine"), append([]string{d.native(program)}, args...)...)
	}
	stdout, _ := os.CreateTemp(scratch, "out")
	stderr, _ := os.CreateTemp(scratch, "err")
	defer stdout.Close()
	defer stderr.Close()
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = d.dir, stdout, stderr, &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		d.Fatal(err)
	}
	p := &running{d, cmd, stdout.Name(), stderr.Name(), make(chan struct{})}
	go func() { _ = cmd.Wait(); close(p.done) }()
	d.Cleanup(p.kill)
	return p
}

// signal signals the program itself, not the sandbox around Wine or what the program has started.
func (p *running) signal(s syscall.Signal) {
	pid := p.cmd.Process.Pid
	if children := strings.Fields(read(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))); p.wine && len(children) > 0 {
		pid, _ = strconv.Atoi(children[0])
	}
	_ = syscall.Kill(pid, s)
}

func (p *running) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *running) kill() {
	if !p.ended() {
		p.signal(syscall.SIGKILL)
		<-p.done
	}
}

func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// patience allows for a busy machine.
const patience = time.Minute

func (d *desk) waitFor(what string, done func() bool) {
	d.Helper()
	if !pause.Until(context.Background(), patience, done) {
		_ = picture.Write(filepath.Join(d.dir, "in-vain.png"), d.screenshot())
		d.Fatalf("waited in vain for %s", what)
	}
}

func (p *running) waitToPrint(text string) {
	p.Helper()
	p.waitFor(text, func() bool { return strings.Contains(read(p.stderr), text) })
}

func (p *running) wait() int {
	p.Helper()
	select {
	case <-p.done:
	case <-time.After(3 * time.Minute):
		p.Fatalf("it did not end:\n%s", read(p.stderr))
	}
	return p.cmd.ProcessState.ExitCode()
}

func (d *desk) lookglass(args ...string) *running { return d.start(d.lookglassPath(), args...) }

// open starts the probe in a mode, with a log named after its title, and waits for its window.
func (d *desk) open(title, mode string) *running {
	d.Helper()
	_ = os.Remove(filepath.Join(d.dir, title+".log"))
	p := d.start(d.probePath(), title+".log", title, mode)
	d.waitToLog(title, map[bool]string{true: "asked", false: "ready"}[mode == "modal"])
	return p
}

// log returns what has reached the probe with that title.
func (d *desk) log(title string) []string {
	lines := strings.Split(strings.TrimSpace(read(filepath.Join(d.dir, title+".log"))), "\n")
	return slices.DeleteFunc(lines, func(line string) bool { return line == "ready" || line == "" })
}

func (d *desk) waitToLog(title, line string) {
	d.Helper()
	d.waitFor(title+" to log "+line, func() bool { return strings.Contains(read(filepath.Join(d.dir, title+".log")), line+"\n") })
}

func (d *desk) wantLog(title string, lines ...string) {
	d.Helper()
	if got := d.log(title); !slices.Equal(got, lines) {
		d.Errorf("%s got %q, want %q", title, got, lines)
	}
}

// launchForm is the step that launches the probe's order form, titled Orders.
const launchForm = `
  - launch: {run: "{{probe}}", args: [Orders.log, Orders, form]}`

// begin starts a case that has the given steps, and perhaps further keys after them.
func (d *desk) begin(steps string, flags ...string) *running {
	d.Helper()
	file, _ := os.CreateTemp(d.dir, "case*.yaml")
	_, _ = file.WriteString("name: " + d.Name() + "\nsteps:" + steps + "\n")
	_ = file.Close()
	return d.lookglass(append([]string{"run", "--json", filepath.Base(file.Name()), "--var", "probe=" + d.native(d.probePath())}, flags...)...)
}

func (d *desk) run(steps string, want outcome.Status, reason ...string) outcome.Run {
	d.Helper()
	return d.begin(steps).result(want, reason...)
}

var exitCodes = map[outcome.Status]int{outcome.Passed: 0, outcome.Failed: 1, outcome.Skipped: 3, outcome.Blocked: 3}

// result waits for a run, and checks its verdict, its exit code, and what its first case's reason holds.
func (p *running) result(want outcome.Status, reason ...string) (r outcome.Run) {
	p.Helper()
	code := p.wait()
	if err := json.Unmarshal(bytes.TrimSpace([]byte(read(p.stdout))), &r); err != nil || r.Status != want || code != exitCodes[want] {
		p.Fatalf("got %q with exit code %d, want %s:\n%s", r.Status, code, want, read(p.stderr))
	}
	for _, part := range reason {
		if !strings.Contains(r.Cases[0].Reason, part) {
			p.Fatalf("the reason lacks %q:\n%s", part, read(p.stderr))
		}
	}
	return r
}

func evidence(r outcome.Run, name string) string { return filepath.Join(local(r.Dir), name) }

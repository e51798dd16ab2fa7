package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"lookglass/internal/atomicfile"
	"lookglass/internal/dom"
	"lookglass/internal/pause"
	"lookglass/internal/process"
)

// known lists the browsers, the preferred first: the names on the PATH or under App Paths, and the folder on Windows.
var known = []struct {
	name, folder string
	programs     []string
}{
	{"edge", `Microsoft\Edge\Application\msedge.exe`, []string{"msedge", "microsoft-edge", "microsoft-edge-stable"}},
	{"chrome", `Google\Chrome\Application\chrome.exe`, []string{"chrome", "google-chrome", "google-chrome-stable"}},
	{"chromium", `Chromium\Application\chrome.exe`, []string{"chromium", "chromium-browser"}},
}

func program(use string) (string, error) {
	var tries []string
	for _, k := range known {
		if use != "" && !strings.EqualFold(use, k.name) {
			continue
		}
		tries = append(tries, k.programs...)
		for _, variable := range []string{"ProgramFiles(x86)", "ProgramFiles", "LocalAppData"} {
			if dir := os.Getenv(variable); dir != "" && runtime.GOOS == "windows" {
				tries = append(tries, filepath.Join(dir, k.folder))
			}
		}
	}
	if tries == nil {
		tries = []string{use}
	}
	for _, try := range tries {
		if path, err := process.Find(try); err == nil {
			return path, nil
		}
	}
	if use != "" {
		return "", fmt.Errorf("the browser %s is not on this machine; name edge, chrome, chromium, a program's path, or a debugging address", use)
	}
	return "", errors.New("no Edge, Chrome or Chromium is on this machine; install one, or name its program in LOOKGLASS_BROWSER")
}

// flags keep the browser from asking, updating and calling home, and make it draw alike with and
// without a window, and whichever part it redraws. Site isolation and the pop-up blocker stay on, as users have them.
var flags = []string{
	"--remote-debugging-port=0", "--no-startup-window", "--no-first-run", "--no-default-browser-check", "--disable-search-engine-choice-screen",
	"--disable-background-networking", "--disable-component-update", "--disable-component-extensions-with-background-pages",
	"--disable-default-apps", "--disable-sync", "--disable-breakpad", "--disable-field-trial-config", "--hide-crash-restore-bubble",
	"--disable-features=Translate,MediaRouter,OptimizationHints,HttpsUpgrades,AutofillServerCommunication,PaintHolding,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
	"--enable-features=CDPScreenshotNewSurface",
	"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
	"--disable-hang-monitor", "--disable-prompt-on-repost", "--disable-back-forward-cache", "--disable-dev-shm-usage", "--password-store=basic",
	"--force-color-profile=srgb", "--disable-lcd-text", "--disable-partial-raster", "--disable-smooth-scrolling", "--test-type",
}

// preferences keeps a new profile from offering to fill in, save, translate or correct what a case types.
const preferences = `{"autofill": {"profile_enabled": false, "credit_card_enabled": false}, "credentials_enable_service": false,
"profile": {"password_manager_leak_detection": false}, "translate": {"enabled": false}, "browser": {"enable_spellchecking": false}}`

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// launched is a browser that ends with this process.
type launched struct {
	*process.Process
	lock *flock.Flock
	// temp holds downloads, and the profile unless that is a named one.
	temp string
}

const (
	tempPrefix = "lookglass-browser-"
	lockFile   = "lookglass.lock"
	// startWait allows for a cold disk and a virus scanner.
	startWait = 30 * time.Second
)

// claim locks a folder until this process ends.
func claim(dir string) (*flock.Flock, bool) {
	lock := flock.New(filepath.Join(dir, lockFile))
	ok, _ := lock.TryLock()
	return lock, ok
}

// sweep removes the profiles that killed runs left.
func sweep() {
	locks, _ := filepath.Glob(filepath.Join(os.TempDir(), tempPrefix+"*", lockFile))
	for _, path := range locks {
		if info, err := os.Stat(path); err != nil || time.Since(info.ModTime()) < time.Minute {
			continue // it may be about to be locked
		}
		if lock, ok := claim(filepath.Dir(path)); ok {
			_ = lock.Close()
			_ = os.RemoveAll(filepath.Dir(path))
		}
	}
}

func launch(ctx context.Context, l dom.Launch) (p *launched, socket string, err error) {
	path, err := program(l.Use)
	if err != nil {
		return nil, "", err
	}
	go sweep()
	p = &launched{}
	if p.temp, err = os.MkdirTemp("", tempPrefix); err != nil {
		return nil, "", err
	}
	dir := cmp.Or(l.Profile, p.temp)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return p, "", err
	}
	var free bool
	if p.lock, free = claim(dir); !free {
		return p, "", &dom.Fault{Cause: dom.Unsafe, Text: "another run is using the profile " + filepath.Base(dir) + "; run again when it has finished"}
	}
	if file := filepath.Join(dir, "Default", "Preferences"); !exists(file) {
		if err := atomicfile.Write(file, []byte(preferences)); err != nil {
			return p, "", err
		}
	}
	portFile := filepath.Join(dir, "DevToolsActivePort")
	_ = os.Remove(portFile)
	spec := process.Spec{Program: path, Args: arguments(l, dir)}
	if runtime.GOOS == "linux" { // it would leave folders of its own there
		spec.Env = []string{"TMPDIR=" + p.temp}
	}
	if p.Process, err = process.Start(spec); err != nil {
		return p, "", err
	}
	pause.Until(ctx, startWait, func() bool {
		data, _ := os.ReadFile(portFile)
		if lines := strings.Fields(string(data)); len(lines) == 2 {
			socket = "ws://127.0.0.1:" + lines[0] + lines[1]
		}
		// Edge may start itself again, so its first process ending well says nothing.
		code, exited := p.ExitCode()
		return socket != "" || exited && (code != 0 || runtime.GOOS != "windows")
	})
	if socket != "" || ctx.Err() != nil {
		return p, socket, context.Cause(ctx)
	}
	code, exited := p.ExitCode()
	if !exited {
		return p, "", fmt.Errorf("%s opened no debugging port within %s; a policy may forbid remote debugging", path, startWait)
	}
	output, _ := p.Output()
	lines := strings.Split(strings.TrimSpace(output), "\n")
	said := lines[max(0, slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "FATAL") || strings.Contains(line, "ERROR") }))]
	return p, "", fmt.Errorf("%s ended with exit code %d before it could be driven: %.300q", path, code, said)
}

func arguments(l dom.Launch, dir string) []string {
	args := append(slices.Clone(flags), "--user-data-dir="+dir)
	if l.Headless {
		// Without a window it would claim to have no mouse, and pages would drop their hover styles.
		args = append(args, "--headless=new", "--screen-info={1920x1080}", "--mute-audio", "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4")
	}
	if runtime.GOOS == "linux" {
		if os.Geteuid() == 0 { // it will not start its sandbox as root
			args = append(args, "--no-sandbox")
		}
		if !l.Headless {
			args = append(args, "--ozone-platform=x11")
		}
	}
	if l.Network.Insecure {
		args = append(args, "--ignore-certificate-errors")
	}
	if proxy := l.Network.Proxy; proxy != nil {
		bypass := []string{"<-loopback>"}
		for _, domain := range l.Network.NoProxy {
			domain = strings.TrimLeft(domain, "*.")
			bypass = append(bypass, domain, "*."+domain)
		}
		args = append(args, "--proxy-server="+proxy.Value.Scheme+"://"+proxy.Value.Host, "--proxy-bypass-list="+strings.Join(bypass, ";"))
	}
	return append(args, l.Args...)
}

func (p *launched) end() {
	if p.Process != nil {
		p.Kill()
		p.Release()
	}
	if p.lock != nil {
		_ = p.lock.Close()
	}
	// Its last processes may hold files for a moment.
	pause.Until(context.Background(), 300*time.Millisecond, func() bool { return os.RemoveAll(p.temp) == nil })
}

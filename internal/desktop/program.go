package desktop

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"lookglass/internal/pause"
	"lookglass/internal/process"
)

// Program is the windows that input may go to: one that was launched or attached, with its menus
// and dialogs and the windows that its process opens later.
type Program struct {
	d *Desktop
	membership

	started *process.Process // nil if attached
	name    string
	since   time.Time
	raised  time.Time // when it was last brought back for an input
}

// membership decides which windows are a program's.
type membership struct {
	pids map[int]bool
	// roots is true for the program's windows, and false for those that were open before it.
	roots map[WindowID]bool
}

func newMembership(before []Window) membership {
	m := membership{pids: map[int]bool{}, roots: map[WindowID]bool{}}
	for _, w := range before {
		m.roots[w.Root] = false
	}
	return m
}

func (m membership) adopt(w Window) {
	m.roots[w.Root] = true
	if w.PID > 0 {
		m.pids[w.PID] = true
	}
}

func (m membership) owns(w Window) bool {
	if ours, known := m.roots[w.Root]; known {
		return ours
	}
	return m.pids[w.PID]
}

// Launch starts a program. It has no windows until Arrive finds one.
func (d *Desktop) Launch(spec process.Spec) (*Program, error) {
	before, err := d.Windows()
	if err != nil {
		return nil, err
	}
	started, err := process.Start(spec)
	if err != nil {
		return nil, err
	}
	return &Program{d: d, membership: newMembership(before), started: started, name: spec.Program, since: time.Now()}, nil
}

// Fitting returns the windows that could be attached, and those of them that pass a test. A window and its own dialogs are one choice.
func Fitting(all []Window, test func(Window) bool) (open, fitting []Window) {
	open = slices.DeleteFunc(slices.Clone(all), func(w Window) bool { return !w.Framed() })
	owners := slices.DeleteFunc(slices.Clone(open), func(w Window) bool { return !test(w) })
	return open, slices.DeleteFunc(slices.Clone(owners), func(w Window) bool {
		return w.Kind == Dialog && slices.ContainsFunc(owners, func(o Window) bool { return o.Root == w.Root && o.Kind == Main })
	})
}

// List names some windows for a message.
func List(windows []Window) string {
	const listed = 8
	var names []string
	for _, w := range windows[:min(len(windows), listed)] {
		names = append(names, w.String())
	}
	if len(windows) > listed {
		names = append(names, fmt.Sprintf("and %d more", len(windows)-listed))
	}
	return strings.Join(names, ", ")
}

// Attach takes w, one of the open windows all. Its process's other windows, such as Explorer's
// desktop and taskbar, stay another program's.
func (d *Desktop) Attach(w Window, all []Window) *Program {
	// A dialog that blocks it may have no owner.
	others := slices.DeleteFunc(slices.Clone(all), func(o Window) bool { return w.Disabled && o.PID == w.PID && o.Root == o.ID && o.Kind == Dialog })
	p := &Program{d: d, membership: newMembership(others)}
	p.adopt(w)
	return p
}

// handOverWait is how long a launched process has to show a window itself, before a new window of
// another process may be taken for its doing.
const handOverWait = 2 * time.Second

// Arrive looks for a launched program's first window, and adopts it. wanted, if not nil, picks it
// by title. passed lists the new windows that were not taken.
func (p *Program) Arrive(wanted func(title string) bool) (arrived bool, passed []Window, err error) {
	all, err := p.d.Windows()
	if err != nil {
		return false, nil, err
	}
	_, exited := p.started.ExitCode()
	handOver := exited || time.Since(p.since) > handOverWait
	for _, w := range all {
		if _, known := p.roots[w.Root]; known || !w.Framed() {
			continue
		}
		// Store apps are shown by the frame host; Windows 11's Notepad by an earlier Notepad.
		related := wanted != nil || process.SameName(w.Process(), p.name) || exited && process.SameName(w.Process(), "ApplicationFrameHost")
		if (p.started.Includes(w.PID) || handOver && related) && (wanted == nil || wanted(w.Title)) {
			p.adopt(w)
			return true, nil, nil
		}
		passed = append(passed, w)
	}
	return false, passed, nil
}

// Exit describes how a launched program's own process ended, and reports whether it was by an
// error. It returns "" while that runs.
func (p *Program) Exit() (text string, failed bool) {
	if p.started == nil {
		return "", false
	}
	code, exited := p.started.ExitCode()
	if !exited {
		return "", false
	}
	if text = fmt.Sprint("it ended with exit code ", code); code == 0 {
		return text, false
	}
	if output, _ := p.started.Output(); strings.TrimSpace(output) != "" {
		text += " and printed: " + strings.TrimSpace(output)
	}
	return text, true
}

// Windows lists the program's windows, topmost first.
func (p *Program) Windows() ([]Window, error) {
	all, err := p.d.Windows()
	return p.among(all), err
}

func (p *Program) among(all []Window) (own []Window) {
	for _, w := range all {
		if p.owns(w) {
			if own = append(own, w); w.Framed() {
				p.roots[w.Root] = true // so that another process's dialog for it counts
			}
		}
	}
	if own != nil || p.started == nil || len(p.pids) == 0 {
		return own
	}
	// A launcher's window has gone: follow the process that it started.
	for _, w := range all {
		if _, known := p.roots[w.Root]; !known && w.Framed() && p.started.Includes(w.PID) {
			p.adopt(w)
			return p.among(all)
		}
	}
	return nil
}

// Front returns the foremost window or dialog among a program's windows.
func Front(own []Window) (Window, bool) {
	for _, wanted := range []func(Window) bool{
		func(w Window) bool { return w.Framed() && !w.Minimized && !w.Disabled },
		func(w Window) bool { return w.Framed() && !w.Minimized },
		Window.Framed,
	} {
		if i := slices.IndexFunc(own, wanted); i >= 0 {
			return own[i], true
		}
	}
	return Window{}, false
}

// Close asks the program's windows to close and waits up to patience. What Lookglass started is
// then killed. It returns the windows that are left.
func (p *Program) Close(ctx context.Context, patience time.Duration) []Window {
	asked, _ := p.Windows()
	for _, w := range asked {
		if w.Framed() && !w.Disabled {
			p.d.sys.askToClose(w)
		}
	}
	var left []Window
	pause.Until(ctx, patience, func() bool {
		left, _ = p.Windows()
		for _, w := range left {
			switch i := slices.IndexFunc(asked, func(a Window) bool { return a.ID == w.ID }); {
			case i < 0 && w.Kind == Dialog:
				return true // it asks about unsaved work, and would wait for ever
			case i >= 0 && asked[i].Disabled && !w.Disabled:
				asked[i] = w // its dialog has closed
				p.d.sys.askToClose(w)
			}
		}
		return len(left) == 0 && p.ended()
	})
	if p.started != nil {
		p.started.Kill()
		p.started.Release()
		pause.Until(ctx, min(patience, time.Second), func() bool {
			left, _ = p.Windows()
			return len(left) == 0
		})
	}
	return left
}

func (p *Program) ended() bool {
	if p.started == nil {
		return true
	}
	_, exited := p.started.ExitCode()
	return exited
}

// Leave lets the program run on.
func (p *Program) Leave() {
	if p.started != nil {
		p.started.Release()
	}
}

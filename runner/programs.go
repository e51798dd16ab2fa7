package runner

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"lookglass/internal/desktop"
	"lookglass/internal/flow"
	"lookglass/internal/process"
)

// program is one that the case has launched or attached. The browser stands among them, without a Program.
type program struct {
	*desktop.Program
	name string
	// temporary is set if it is closed at the end.
	temporary bool
	// hovering is set while the pointer must stay where a hover put it.
	hovering bool
}

func (c *caseRun) current() *program { return c.programs[len(c.programs)-1] }

// gone is the verdict on a step that needs a window, when the program has none.
func (p *program) gone() *verdict {
	text := "the program has no window"
	exit, crashed := p.Exit()
	if exit != "" {
		text += ": " + exit
	}
	v := failed("%s", text)
	v.absent = !crashed
	return v
}

func (s *stepRun) spec(c flow.Command) process.Spec {
	spec := process.Spec{Program: c.Run.Value}
	if spec.Dir, _ = filepath.Abs(filepath.Dir(s.Pos.File)); c.Cwd != nil {
		spec.Dir = c.Cwd.Value
	}
	for _, arg := range c.Args {
		spec.Args = append(spec.Args, arg.Value)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		spec.Env = append(spec.Env, name+"="+c.Env[name].Value)
	}
	return spec
}

func (s *stepRun) launch(ctx context.Context, l *flow.Launch) error {
	s.hideCursor(ctx)
	spec := s.spec(l.Command)
	spec.Outlive = l.Keep
	launched, err := s.screen.Launch(spec)
	if err != nil {
		return err
	}
	// It is listed at once, so that it is closed even if it never shows a window.
	p := &program{Program: launched, name: l.As, temporary: true}
	s.programs = append(s.programs, p)
	var wanted func(string) bool
	expected := "no window of it appeared"
	if l.Window != nil {
		wanted, expected = l.Window.Holds, "no window appeared whose title is "+l.Window.String()
	}
	err = s.await(ctx, func() error {
		arrived, passed, err := p.Arrive(wanted)
		if arrived || err != nil {
			return err
		}
		switch exit, crashed := p.Exit(); {
		case crashed:
			return failed("%s: %s", expected, s.clip(exit))
		case len(passed) > 0:
			return later(failed("%s; new windows: %s", expected, desktop.List(passed)))
		case exit != "":
			return later(failed("%s: %s; if it handed over to a window that was open already, use attach", expected, exit))
		}
		return later(failed("%s", expected))
	})
	if err != nil {
		return err
	}
	p.temporary = !l.Keep
	s.arrive(ctx)
	return nil
}

// arrive lets the current program finish drawing, in the foreground.
func (s *stepRun) arrive(ctx context.Context) {
	if s.onPage() {
		s.page.Switch("")
		return
	}
	s.hideCursor(ctx)
	p := s.current()
	if p.Quiet(ctx, s.Wait()); !p.InFront() {
		p.BringForward(ctx)
		p.Quiet(ctx, s.Wait())
	}
}

// hideCursor keeps the browser's cursor out of what is captured from the desktop.
func (c *caseRun) hideCursor(ctx context.Context) {
	if c.page != nil {
		c.page.HideCursor(ctx)
	}
}

func (s *stepRun) attach(ctx context.Context, a *flow.Attach) error {
	var chosen desktop.Window
	err := s.await(ctx, func() error {
		all, err := s.screen.Windows()
		if err != nil {
			return err
		}
		open, fitting := desktop.Fitting(all, func(w desktop.Window) bool {
			return (a.Title == nil || a.Title.Holds(w.Title)) && (a.Process == nil || process.SameName(w.Process(), a.Process.Value))
		})
		switch len(fitting) {
		case 0:
			v := failed("no such window; open windows: %s", desktop.List(open))
			if v.absent = true; len(open) == 0 {
				v.text = "no window is open"
			}
			return later(v)
		case 1:
			chosen = fitting[0]
			s.programs = append(s.programs, &program{Program: s.screen.Attach(chosen, all), name: a.As})
			return nil
		}
		return later(failed("%d windows fit: %s; give more of the title, or the process", len(fitting), desktop.List(fitting)))
	})
	if err != nil {
		return err
	}
	s.arrive(ctx)
	return s.strayDialog(ctx, chosen)
}

// strayDialog blocks the case if a modal dialog was left open on the window, and no handler knows it.
func (s *stepRun) strayDialog(ctx context.Context, attached desktop.Window) error {
	for {
		own, err := s.current().Windows()
		if err != nil || !slices.ContainsFunc(own, func(w desktop.Window) bool { return w.ID == attached.ID && w.Disabled }) {
			return err
		}
		if handled, err := s.handle(ctx); err != nil {
			return err
		} else if !handled {
			dialog, _ := desktop.Front(own)
			return blocked("the dialog %s was left open on %q; close it, or add a handler for it", dialog, attached.Title)
		}
	}
}

// take removes the named program, or the current one, from the list.
func (c *caseRun) take(name string) (*program, error) {
	for i, p := range slices.Backward(c.programs) {
		if p.name == name || name == "" {
			c.programs = slices.Delete(c.programs, i, i+1)
			return p, nil
		}
	}
	return nil, errNoProgram
}

func (s *stepRun) switchTo(ctx context.Context, name string) error {
	p, err := s.take(name)
	if err != nil {
		return skipped("no open program is named %q", name)
	}
	s.programs = append(s.programs, p)
	s.arrive(ctx)
	return nil
}

const (
	// closeWait is how long a program has to close by itself.
	closeWait = 3 * time.Second
	// hastyCloseWait is the same after a stop.
	hastyCloseWait = 150 * time.Millisecond
)

func (s *stepRun) close(ctx context.Context, name string) error {
	if s.page != nil && (name == flow.Browser || name == "" && s.onPage()) {
		return s.page.CloseTab(ctx)
	}
	p, err := s.take(name)
	if errors.Is(err, errNoProgram) && s.phase != "" {
		s.note("it is not open")
		return nil
	} else if err != nil {
		return err
	}
	if view, err := p.Look(); err == nil {
		s.shot = view.Picture(view.Windows)
	}
	patience := closeWait
	if s.halted {
		patience = hastyCloseWait
	} else if s.Timeout != 0 {
		patience = s.Timeout
	}
	if s.onPage() {
		s.page.Switch("")
	}
	if left := p.Close(ctx, patience); len(left) > 0 {
		return failed("it did not close, and Lookglass kills only what it started; still open: %s", desktop.List(left))
	}
	return nil
}

// closeAll closes what the case launched, the latest first.
func (c *caseRun) closeAll(ctx context.Context) {
	for _, p := range slices.Backward(c.programs) {
		switch {
		case p.Program == nil:
		case !p.temporary:
			p.Leave()
		case ctx.Err() != nil:
			p.Close(context.WithoutCancel(ctx), hastyCloseWait)
		default:
			p.Close(ctx, closeWait)
		}
	}
	if c.programs = nil; c.page != nil {
		c.page.Close(ctx)
	}
}

package recorder

import (
	"context"
	"errors"
	"fmt"
	"image"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"lookglass/internal/desktop"
	"lookglass/internal/pause"
	"lookglass/internal/process"
	"lookglass/recorder/internal/picker"
	"lookglass/recorder/internal/script"
)

// program records what a person does in one desktop program.
type program struct {
	*desktop.Program
	take   *take
	stage  *stage
	cutter *cutter

	frames frames
	// seen is when it last had a window.
	seen time.Time

	gestures
	typing
}

// openWait is how long a program has to show its window.
const openWait = 30 * time.Second

func openProgram(ctx context.Context, t *take, s *stage) (*program, error) {
	p := &program{take: t, stage: s}
	open := p.attach
	if t.Launch != nil {
		open = p.launch
	}
	first, err := open(ctx)
	if err != nil {
		return nil, err
	}
	p.Quiet(ctx, openWait)
	p.BringForward(ctx)
	if p.tick(ctx); len(p.frames) == 0 || p.frames.last().front().ID == 0 {
		p.Leave()
		return nil, errors.New("its window closed at once")
	}
	front := p.frames.last().front()
	name := strings.TrimSuffix(front.Process(), filepath.Ext(front.Process()))
	if len(filepath.Ext(front.Process())) > len(".exe") {
		name = front.Process()
	}
	p.cutter = newCutter(t, name)
	t.later(func() {
		// Recognition copes with another scale and resolution, but not with other words or another program.
		language, _, _ := strings.Cut(t.machine.Machine.Locale, "-")
		t.require("os", script.Text(runtime.GOOS))
		t.require("locale", script.Text(language))
		t.title = front.Title
		t.add(first)
	})
	return p, nil
}

func (p *program) launch(ctx context.Context) (step script.Step, err error) {
	// A run starts it in the case's folder, and reads a path from there.
	dir, _ := filepath.Abs(filepath.Dir(p.take.File))
	spec, written := process.Spec{Program: p.take.Launch[0], Args: p.take.Launch[1:], Dir: dir}, p.take.Launch[0]
	if strings.ContainsAny(spec.Program, `/\`) {
		spec.Program, _ = filepath.Abs(spec.Program)
		if relative, err := filepath.Rel(dir, spec.Program); err == nil && !filepath.IsAbs(written) {
			written = "./" + filepath.ToSlash(relative)
		}
	}
	if p.Program, err = p.stage.Launch(spec); err != nil {
		return step, err
	}
	if !pause.Until(ctx, openWait, func() bool {
		arrived, _, _ := p.Arrive(nil)
		_, crashed := p.Exit()
		return arrived || crashed
	}) {
		p.Close(context.WithoutCancel(ctx), 0)
		return step, fmt.Errorf("%s showed no window; if it handed over to one that was open already, use --attach", written)
	} else if exit, crashed := p.Exit(); crashed {
		return step, fmt.Errorf("%s showed no window: %s", written, exit)
	}
	if step = (script.Step{Action: "launch", Value: script.Text(written)}); len(spec.Args) > 0 {
		var args script.List
		for _, arg := range spec.Args {
			args = append(args, script.Text(arg))
		}
		step.Value = script.Of("run", step.Value).With("args", args)
	}
	return step, nil
}

func (p *program) attach(context.Context) (script.Step, error) {
	all, err := p.stage.Windows()
	if err != nil {
		return script.Step{}, err
	}
	open, fitting := desktop.Fitting(all, func(w desktop.Window) bool { return strings.Contains(w.Title, p.take.Attach) })
	switch {
	case len(fitting) == 0:
		return script.Step{}, fmt.Errorf("no window's title holds %q; open windows: %s", p.take.Attach, desktop.List(open))
	case len(fitting) > 1:
		return script.Step{}, fmt.Errorf("%d windows fit: %s; give more of the title", len(fitting), desktop.List(fitting))
	}
	p.Program = p.stage.Attach(fitting[0], all)
	return script.Step{Action: "attach", Value: script.Text(p.take.Attach)}, nil
}

func (p *program) bounds() image.Rectangle { return p.frames.last().front().Bounds }

func (p *program) tick(context.Context) bool {
	// A splash screen may close a moment before the next window opens.
	const betweenWindows = 2 * time.Second
	view, err := p.Look()
	pointer := p.stage.Pointer() // afterwards, since it may come onto a control during the capture
	if err == nil && len(view.Windows) > 0 {
		p.seen = time.Now()
		before := p.frames
		p.frames = p.frames.with(frame{view, p.seen, pointer, p.InFront()})
		if p.noticeSubmenu(before); p.clicked != nil && time.Since(p.clicked.Time) > answerTime {
			p.endClick()
		}
	}
	return time.Since(p.seen) < betweenWindows
}

func (p *program) pause(context.Context, bool) {}

func (p *program) input(in desktop.Input) {
	if in.Kind == desktop.Keyed {
		p.key(in)
	} else if in.Kind != desktop.Moved {
		p.mouse(in)
	}
}

func (p *program) settle() {
	p.endClick()
	p.endTyping()
	p.endScrolling()
}

// begin starts a step that the frames led up to. What came before is made a step first, and a new title a check.
func (p *program) begin(fs frames) {
	p.settle()
	title := fs.last().front().Title
	p.take.later(func() { p.take.noticeTitle(title) })
	p.frames = slices.Clone(p.frames[len(p.frames)-1:])
}

func (p *program) check(ctx context.Context, kind button) {
	_ = pause.For(ctx, redrawTime)
	p.tick(ctx)
	fs := p.frames[len(p.frames)-1:]
	now := fs.last()
	switch kind {
	case titleButton:
		p.take.later(func() { p.take.checkTitle(now.front().Title) })
		return
	case snapshotButton:
		p.begin(fs)
		p.take.later(func() { p.cutter.snapshot(now) })
		return
	}
	screen, err := p.stage.Capture(p.stage.Bounds())
	var choice picker.Choice
	if err == nil {
		p.take.later(func() { p.take.Say("  choose what to check") })
		choice, err = picker.Pick(ctx, p.stage.Desktop, p.stage.Listener, picker.Request{Screen: screen, Hint: "Click what must be visible, or drag around it.  Esc cancels."})
	}
	where, own := fs.spotAt(choice.Box.Min.Add(choice.Box.Size().Div(2)))
	if err == nil && !own {
		err = errors.New("that is not in the program")
	}
	if err != nil {
		p.take.later(func() { p.take.Say("  no check was added: " + err.Error()) })
		return
	}
	p.begin(fs)
	p.take.later(func() { p.cutter.visible(where, choice.Box, kind == textButton) })
}

func (p *program) finish(ctx context.Context) {
	p.Quiet(ctx, time.Second)
	own, _ := p.Windows()
	front, open := desktop.Front(own)
	_, crashed := p.Exit()
	p.take.later(func() {
		if open {
			p.take.endWithCheck(front.Title)
			return
		}
		closed := script.Expect("gone", script.Of("text", script.Of("matches", script.Text("."))))
		if closed.Comment = "The program has closed, so none of its text is left."; crashed {
			closed.Comment = "The program crashed while this was recorded, so this fails until that is mended."
		}
		p.take.add(closed)
	})
	if p.take.Launch != nil {
		p.Close(ctx, time.Second)
	}
}

package runner

import (
	"context"
	"strings"

	"lookglass/internal/flow"
	"lookglass/internal/pause"
	"lookglass/internal/process"
)

// command is the result of an exec.
type command struct {
	exitCode int
	output   string
	whole    bool
}

var errNoCommand = skipped("no command has run")

func (c *command) printed() (string, error) {
	switch {
	case c == nil:
		return "", errNoCommand
	case !c.whole:
		return "", skipped("the command printed more than %d MiB, which is the limit", process.MaxOutput>>20)
	}
	return c.output, nil
}

func (s *stepRun) exec(ctx context.Context, e *flow.Exec) error {
	s.command = nil
	p, err := process.Start(s.spec(e.Command))
	if err != nil {
		return err
	}
	defer p.Release()
	err = s.await(ctx, func() error {
		if pause.Until(ctx, slowestPace/3, func() bool { _, done := p.ExitCode(); return done }) {
			return nil
		}
		return later(failed("it was still running, and was killed"))
	})
	if err != nil {
		p.Kill()
	}
	code, _ := p.ExitCode()
	output, whole := p.Output()
	s.command = &command{code, withoutLastLineEnd(output), whole}
	s.maskAhead(func(from flow.Source) string {
		if from.OnCommand() {
			return s.command.output
		}
		return ""
	})
	if s.record.Output = s.clip(s.command.output); err != nil || code == 0 || s.readsExitCode() {
		return err
	}
	if lines := strings.Split(s.record.Output, "\n"); s.record.Output != "" {
		return failed("it ended with exit code %d; its last line was %s", code, s.quote(lines[len(lines)-1]))
	}
	return failed("it ended with exit code %d", code)
}

// clip masks a program's output, and keeps its end.
func (r *run) clip(output string) string {
	const longest = 4096 // bytes
	if output = r.Vault.Mask(output); len(output) > longest {
		return "…" + strings.ToValidUTF8(output[len(output)-longest:], "")
	}
	return output
}

// readsExitCode reports whether the next check is about the exit code.
func (s *stepRun) readsExitCode() bool {
	reads := func(c *flow.Checks) bool { return c.Has(func(c *flow.Checks) bool { return c.ExitCode != nil }) }
	for _, next := range s.following() {
		switch a := next.Action.(type) {
		case *flow.Extract:
		case *flow.Checks:
			return reads(a)
		case *flow.If:
			return reads(&a.When)
		case *flow.Repeat:
			return a.Until != nil && reads(a.Until)
		default:
			return false
		}
	}
	return false
}

package desktop

import (
	"context"
	"slices"
	"time"

	"lookglass/internal/pause"
	"lookglass/internal/process"
)

const (
	// quietSpan is how long a program must rest before it counts as done with the last input. It
	// spans several of the 16 ms steps in which processor time is counted.
	quietSpan = 100 * time.Millisecond
	// restless bounds the wait for a program that never rests, as during an animation.
	restless = 1500 * time.Millisecond
	// idleWork is the processor time in one span that a blinking caret or a clock may take.
	idleWork = 16 * time.Millisecond
)

// Quiet waits until the program has dealt with the input so far: it answers, has stopped working,
// and its windows have stopped changing. Keys have no target to wait for, so this is what keeps
// them from arriving before the dialog that they are meant for. Only a program that does not
// answer is waited for as long as limit.
func (p *Program) Quiet(ctx context.Context, limit time.Duration) {
	var (
		last      []Window
		lastWork  time.Duration
		restFrom  time.Time
		deadline  = time.Now().Add(limit)
		impatient = time.Now().Add(restless)
	)
	for ctx.Err() == nil && time.Now().Before(deadline) {
		own, _ := p.Windows()
		front, ok := Front(own)
		if !ok && restFrom != (time.Time{}) && len(last) == 0 {
			return
		}
		asked := time.Now()
		answered := !ok || p.d.sys.answers(ctx, front, quietSpan)
		if !answered || front.Disabled { // disabled with no dialog: one is about to show
			impatient = time.Now().Add(restless)
		}
		work, waiting := process.Work(front.PID)
		now := time.Now()
		if !answered || front.Disabled || waiting || now.Sub(asked) > quietSpan/2 || work-lastWork > idleWork || !sameLayout(own, last) {
			restFrom, lastWork = now, work
		}
		if last = own; now.Sub(restFrom) >= quietSpan && restFrom != (time.Time{}) || now.After(impatient) {
			return
		}
		if restFrom.IsZero() {
			restFrom = now
		}
		_ = pause.For(ctx, quietSpan/5)
	}
}

// sameLayout ignores titles, since one may hold a clock.
func sameLayout(a, b []Window) bool {
	return slices.EqualFunc(a, b, func(a, b Window) bool {
		return a.ID == b.ID && a.Bounds == b.Bounds && a.Disabled == b.Disabled && a.Minimized == b.Minimized
	})
}

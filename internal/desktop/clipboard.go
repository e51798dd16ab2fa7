package desktop

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"lookglass/internal/keys"
)

// clip is the clipboard's content in one format. Its fields are exported for the guardian's pipe.
type clip struct {
	Format uint32
	// Type and Bits describe the data on X11.
	Type uint32
	Bits byte
	Data []byte
}

// clipboardWait is how long a busy clipboard, or a slow owner, is waited for.
const clipboardWait = 2 * time.Second

var (
	// ErrClipboardBusy is returned when another program keeps the clipboard from being used.
	ErrClipboardBusy = errors.New("another program keeps the clipboard busy")
	// ErrNotPasted is returned when the program did not ask for the text.
	ErrNotPasted = errors.New("the program did not take the pasted text")
)

// Clipboard returns the text on the clipboard.
func (d *Desktop) Clipboard(ctx context.Context) (string, error) { return d.sys.clipboardText(ctx) }

// Paste enters text through the clipboard, and puts the user's content back once the program has
// taken the text, or has not done so within limit.
func (p *Program) Paste(ctx context.Context, text string, limit time.Duration) (err error) {
	sys := p.d.sys
	// The clipboard is left alone if the keys could not be sent anyway.
	if err := p.deliver(ctx, nil, nil); err != nil {
		return err
	}
	saved, err := sys.saveClipboard(ctx)
	if err != nil {
		return err
	}
	p.d.guardian.keepClipboard(saved)
	defer func() {
		if restoreErr := sys.restoreClipboard(saved, p.d.guardian.forgetClipboard); err == nil && restoreErr != nil {
			err = fmt.Errorf("cannot put the clipboard's content back: %w", restoreErr)
		}
	}()
	readers, err := sys.offerText(ctx, text)
	if err != nil {
		return err
	}
	monitored := false
	for ; len(readers) > 0; <-readers {
		monitored = true
	}
	if err := p.Press(ctx, keys.Chord{keys.Ctrl, "v"}); err != nil {
		return err
	}
	if err := p.awaitReader(ctx, readers, monitored, limit); err != nil {
		return err
	}
	p.Quiet(ctx, limit) // some programs read the clipboard twice
	return nil
}

// awaitReader waits for the program to read the clipboard. readers gives the process of each that does, or 0.
func (p *Program) awaitReader(ctx context.Context, readers <-chan int, monitored bool, limit time.Duration) error {
	// Once a clipboard monitor has read the text, Windows has it, and the program's own reading goes
	// unseen. On X11 a helper may read it on the program's behalf.
	const unseenRead = 700 * time.Millisecond
	outcome, timeout := ErrNotPasted, time.After(limit)
	if monitored && runtime.GOOS == "windows" {
		outcome, timeout = nil, time.After(unseenRead)
	}
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-timeout:
			return outcome
		case pid := <-readers:
			if pid == 0 || p.pids[pid] {
				return nil
			}
			outcome, timeout = nil, time.After(unseenRead)
		}
	}
}

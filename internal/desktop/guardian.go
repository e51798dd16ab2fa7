package desktop

import (
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"
)

// A process that is killed cannot clean up, and neither system releases the keys that it pressed.
// So a claimed desktop has a guardian: a second copy of this program, which is told of each change
// before it is made and undoes what is outstanding when its input closes. On X11, where the
// clipboard lives in its owner, it also stays to serve the user's content until that is replaced.

// guardianFlag is the guardian's only argument.
const guardianFlag = "--desktop-guardian"

// outstanding is what would have to be undone.
type outstanding struct {
	Releases []event
	Borrowed []uint32
	Restore  bool
	// Clipboard goes down the pipe once for each time that Restore is set.
	Clipboard    []clip
	NewClipboard bool
}

type guardian struct {
	mu      sync.Mutex
	state   outstanding
	encoder *gob.Encoder
	input   io.Closer
	done    chan struct{}
}

func startGuardian() (*guardian, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, guardianFlag)
	cmd.SysProcAttr, cmd.Dir = detached(), os.TempDir()
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start the process that releases keys after a crash: %w", err)
	}
	g := &guardian{encoder: gob.NewEncoder(input), input: input, done: make(chan struct{})}
	go func() {
		_, _ = io.Copy(io.Discard, output)
		close(g.done)
		_ = cmd.Wait()
	}()
	return g, nil
}

// tell passes on the state if change reports that it changed.
func (g *guardian) tell(change func(*outstanding) bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if change(&g.state) {
		_ = g.encoder.Encode(g.state) // the run can go on without it
		g.state.Clipboard, g.state.NewClipboard = nil, false
	}
}

func (g *guardian) hold(releases []event) {
	g.tell(func(o *outstanding) bool {
		same := slices.Equal(o.Releases, releases)
		o.Releases = releases
		return !same
	})
}

func (g *guardian) borrow(codes []uint32) {
	g.tell(func(o *outstanding) bool {
		same := slices.Equal(o.Borrowed, codes)
		o.Borrowed = codes
		return !same
	})
}

func (g *guardian) keepClipboard(clips []clip) {
	g.tell(func(o *outstanding) bool {
		o.Restore, o.Clipboard, o.NewClipboard = true, clips, true
		return true
	})
}

func (g *guardian) forgetClipboard() {
	g.tell(func(o *outstanding) bool {
		o.Restore = false
		return true
	})
}

// dismiss has the guardian undo what is outstanding, and waits for that.
func (g *guardian) dismiss() {
	if g == nil {
		return
	}
	g.mu.Lock()
	idle := len(g.state.Releases)+len(g.state.Borrowed) == 0 && !g.state.Restore
	_ = g.input.Close()
	g.mu.Unlock()
	if !idle {
		select {
		case <-g.done:
		case <-time.After(2 * time.Second):
		}
	}
}

// ServeGuardian does the guardian's work and returns true, if this process was started as one.
// A program that claims the desktop calls it before anything else.
func ServeGuardian() bool {
	if len(os.Args) != 2 || os.Args[1] != guardianFlag {
		return false
	}
	var last outstanding
	for decoder := gob.NewDecoder(os.Stdin); ; {
		var next outstanding
		if decoder.Decode(&next) != nil {
			break
		}
		if !next.NewClipboard {
			next.Clipboard = last.Clipboard
		}
		last = next
	}
	if len(last.Releases)+len(last.Borrowed) == 0 && !last.Restore {
		return true
	}
	sys, err := openSystem()
	if err != nil {
		return true // the screen has gone, and the held keys with it
	}
	defer sys.close()
	_ = sys.send(last.Releases)
	sys.giveBack(last.Borrowed)
	replaced := make(chan struct{})
	if last.Restore && sys.restoreClipboard(last.Clipboard, sync.OnceFunc(func() { close(replaced) })) == nil {
		_ = os.Stdout.Close()
		select {
		case <-replaced:
		case <-sys.closed:
		}
	}
	return true
}

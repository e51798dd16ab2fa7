// Package process starts a program so that it and all that it starts can be told apart from other
// processes, and ended together.
package process

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"
)

// ErrNotFound is returned for a program that this machine does not have.
var ErrNotFound = errors.New("not found on this machine")

// MaxOutput is how much of a program's output is kept.
const MaxOutput = 16 << 20

// Spec is what to start.
type Spec struct {
	Program string // a path, or a name on the PATH
	Args    []string
	Dir     string
	Env     []string // NAME=VALUE, added to this process's own
	// Outlive lets it go on after this process has ended. Its output is then not kept.
	Outlive bool
}

// Process is a started program and its descendants.
type Process struct {
	cmd    *exec.Cmd
	family family
	done   chan struct{}

	drained chan struct{}
	mu      sync.Mutex
	output  []byte
	cut     bool
}

// Find returns the path of a program that Start would start.
func Find(program string) (string, error) { return find(program) }

// Start starts a program, with no shell.
func Start(spec Spec) (*Process, error) {
	path, err := find(spec.Program)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", spec.Program, ErrNotFound)
	} else if err != nil {
		return nil, err
	}
	if info, err := os.Stat(spec.Dir); spec.Dir != "" && (err != nil || !info.IsDir()) {
		return nil, fmt.Errorf("the working folder %s does not exist", spec.Dir)
	}
	p := &Process{cmd: exec.Command(path, spec.Args...), done: make(chan struct{}), drained: make(chan struct{})}
	p.cmd.Dir = spec.Dir
	p.cmd.Env = append(p.cmd.Environ(), spec.Env...)
	if spec.Outlive {
		close(p.drained)
	} else {
		r, w, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		defer w.Close()
		p.cmd.Stdout, p.cmd.Stderr = w, w
		go p.drain(r)
	}
	started := make(chan error)
	go func() {
		// Linux ties a child's life to the thread that started it, so that thread must last.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := p.family.start(p.cmd, spec.Outlive)
		if started <- err; err == nil {
			_ = p.cmd.Wait() // ExitCode tells the outcome
			close(p.done)
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", spec.Program, err)
	}
	return p, nil
}

func (p *Process) drain(r io.ReadCloser) {
	defer close(p.drained)
	defer r.Close()
	for chunk := make([]byte, 32<<10); ; {
		n, err := r.Read(chunk)
		p.mu.Lock()
		room := min(n, MaxOutput-len(p.output))
		p.output, p.cut = append(p.output, chunk[:room]...), p.cut || room < n
		p.mu.Unlock()
		if err != nil {
			return
		}
	}
}

// Done is closed when the program itself has ended; what it started may live on.
func (p *Process) Done() <-chan struct{} { return p.done }

// ExitCode returns the program's exit code, and false while it runs. A signal gives -1.
func (p *Process) ExitCode() (int, bool) {
	select {
	case <-p.done:
		return p.cmd.ProcessState.ExitCode(), true
	default:
		return 0, false
	}
}

// Output returns what an ended program printed on both streams, and whether that is all of it.
func (p *Process) Output() (text string, whole bool) {
	select {
	case <-p.drained:
	case <-time.After(200 * time.Millisecond): // something that it started holds the pipe open
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return decode(p.output), !p.cut
}

// Includes reports whether pid is the program or one of its descendants.
func (p *Process) Includes(pid int) bool { return pid > 0 && p.family.includes(pid) }

// Kill ends the program and its descendants.
func (p *Process) Kill() {
	p.family.kill()
	select {
	case <-p.done:
	case <-time.After(300 * time.Millisecond):
	}
}

// Release gives up control over whatever still runs.
func (p *Process) Release() { p.family.release() }

// SameName compares two programs' file names without folder, letter case or ".exe".
func SameName(a, b string) bool {
	bare := func(s string) string { return strings.TrimSuffix(strings.ToLower(filepath.Base(s)), ".exe") }
	return a != "" && bare(a) == bare(b)
}

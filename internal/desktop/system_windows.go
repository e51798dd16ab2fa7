package desktop

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"github.com/lxn/win"
	"golang.org/x/sys/windows"
)

// system is this session's desktop, and a hidden window on a thread of its own for the messages of
// the clipboard and the hot key.
type system struct {
	window win.HWND
	tasks  chan func()
	closed chan struct{}
	lock   windows.Handle

	// These belong to the window's thread.
	onHotKey func()
	offered  []byte
	readers  chan<- int
}

const (
	className  = "LookglassMessages"
	wmTask     = win.WM_APP + 1
	continuous = 0x80000000 // ES_CONTINUOUS
)

var (
	systems sync.Map // by window

	// A process can make only so many callbacks, so each is made once.
	prepare = sync.OnceFunc(func() {
		// The manifest says the same; this is for a build without one, such as a test.
		const perMonitorV2 = ^uintptr(3)
		call(setProcessDpiAwarenessContext, perMonitorV2)
		class := win.WNDCLASSEX{LpfnWndProc: syscall.NewCallback(windowProc), HInstance: win.GetModuleHandle(nil), LpszClassName: wide(className)}
		class.HCursor = win.LoadCursor(0, win.MAKEINTRESOURCE(win.IDC_ARROW))
		class.CbSize = uint32(unsafe.Sizeof(class))
		win.RegisterClassEx(&class)
	})
)

func openSystem() (*system, error) {
	prepare()
	s := &system{tasks: make(chan func(), 1), closed: make(chan struct{})}
	ready := make(chan error)
	go s.listen(ready)
	return s, <-ready
}

func (s *system) listen(ready chan<- error) {
	// The thread is given back, not ended: under Wine, one that ends as the process does can turn its exit code to 0.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(s.closed)
	defer call(setThreadExecutionState, continuous)
	s.window = win.CreateWindowEx(0, wide(className), nil, 0, 0, 0, 0, 0, win.HWND_MESSAGE, 0, win.GetModuleHandle(nil), nil)
	if s.window == 0 {
		ready <- errors.New("there is no desktop: Windows would not make a window in this session")
		return
	}
	systems.Store(s.window, s)
	defer systems.Delete(s.window)
	ready <- nil
	// win.GetMessage would leave the message on the stack, which a callback can move while Windows holds its address.
	for message := new(win.MSG); int32(call(getMessage, uintptr(unsafe.Pointer(message)), 0, 0, 0)) > 0; {
		win.DispatchMessage(message)
	}
}

func windowProc(window win.HWND, message uint32, wParam, lParam uintptr) uintptr {
	found, ok := systems.Load(window)
	if !ok {
		return win.DefWindowProc(window, message, wParam, lParam)
	}
	switch s := found.(*system); message {
	case wmTask:
		select {
		case task := <-s.tasks:
			task()
		default:
		}
	case win.WM_HOTKEY:
		if s.onHotKey != nil {
			s.onHotKey()
		}
	case win.WM_RENDERFORMAT:
		s.render()
	case win.WM_DESTROY:
		call(unregisterHotKey, uintptr(window), 1)
		win.PostQuitMessage(0)
	default:
		return win.DefWindowProc(window, message, wParam, lParam)
	}
	return 0
}

// do runs task on the window's thread, and waits for it.
func (s *system) do(task func()) {
	done := make(chan struct{})
	s.tasks <- func() { defer close(done); task() }
	win.PostMessage(s.window, wmTask, 0, 0)
	select {
	case <-done:
	case <-s.closed:
	}
}

func (s *system) close() {
	if s.lock != 0 {
		_ = windows.CloseHandle(s.lock)
	}
	win.PostMessage(s.window, win.WM_CLOSE, 0, 0)
	<-s.closed
}

// freeze does nothing: Windows cannot hold other programs still.
func (*system) freeze() (thaw func()) { return func() {} }

// claim makes a named object, which goes with its last handle however this process ends.
func (s *system) claim() bool {
	name := fmt.Sprintf(`Local\Lookglass.Run.%s`, desktopName(call(getThreadDesktop, uintptr(windows.GetCurrentThreadId()))))
	lock, err := windows.CreateMutex(nil, false, wide(name))
	if err != nil {
		if lock != 0 {
			_ = windows.CloseHandle(lock)
		}
		return false
	}
	s.lock = lock
	const systemRequired, displayRequired = 1, 2
	s.do(func() { call(setThreadExecutionState, continuous|systemRequired|displayRequired) })
	return true
}

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

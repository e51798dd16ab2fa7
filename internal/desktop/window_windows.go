package desktop

import (
	"context"
	"image"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"github.com/lxn/win"
	"golang.org/x/sys/windows"

	"lookglass/internal/process"
)

// listing gathers what an enumeration's callback is given.
var listing struct {
	sync.Mutex
	handles []uintptr
}

var collect = sync.OnceValue(func() uintptr {
	return syscall.NewCallback(func(handle, _, _, _ uintptr) uintptr {
		listing.handles = append(listing.handles, handle)
		return 1
	})
})

func enumerate(start func(callback uintptr)) []uintptr {
	listing.Lock()
	defer listing.Unlock()
	listing.handles = nil
	start(collect())
	return listing.handles
}

func (s *system) windows() (list []Window, err error) {
	foreground := win.GetForegroundWindow()
	for _, handle := range enumerate(func(callback uintptr) { err = windows.EnumWindows(callback, nil) }) {
		if h := win.HWND(handle); shows(h) {
			if w := describe(h, foreground); !w.Bounds.Empty() {
				list = append(list, w)
			}
		}
	}
	return list, err
}

// shows leaves out what is visible in name only: windows of another virtual desktop, suspended
// store apps, shadows, and see-through overlays.
func shows(h win.HWND) bool {
	if !win.IsWindowVisible(h) {
		return false
	}
	var cloaked, flags uint32
	_ = windows.DwmGetWindowAttribute(windows.HWND(h), windows.DWMWA_CLOAKED, unsafe.Pointer(&cloaked), 4)
	if extended := uint32(win.GetWindowLong(h, win.GWL_EXSTYLE)); extended&win.WS_EX_LAYERED != 0 {
		const byAlpha = 2
		var alpha byte
		known := call(getLayeredWindowAttributes, uintptr(h), 0, uintptr(unsafe.Pointer(&alpha)), uintptr(unsafe.Pointer(&flags))) != 0
		if known && flags&byAlpha != 0 && alpha == 0 || extended&win.WS_EX_TRANSPARENT != 0 && classOf(h) != tooltipClass {
			return false
		}
	}
	return cloaked == 0 && classOf(h) != "SysShadow"
}

const (
	tooltipClass = "tooltips_class32"
	menuClass    = "#32768"
	dialogClass  = "#32770"
)

func classOf(h win.HWND) string {
	name := make([]uint16, 64)
	_, _ = windows.GetClassName(windows.HWND(h), &name[0], int32(len(name)))
	return windows.UTF16ToString(name)
}

func rectangle(r win.RECT) image.Rectangle {
	return image.Rect(int(r.Left), int(r.Top), int(r.Right), int(r.Bottom))
}

func pidOf(h win.HWND) int {
	var pid uint32
	win.GetWindowThreadProcessId(h, &pid)
	return int(pid)
}

func describe(h, foreground win.HWND) Window {
	if h == 0 || h == win.GetDesktopWindow() {
		return Window{}
	}
	root := h
	for owner := win.GetWindow(h, win.GW_OWNER); owner != 0; owner = win.GetWindow(owner, win.GW_OWNER) {
		root = owner
	}
	title := make([]uint16, 1024) // this call, unlike GetWindowText, never waits for the window
	call(internalGetWindowText, uintptr(h), uintptr(unsafe.Pointer(&title[0])), uintptr(len(title)))
	// GetWindowRect includes the invisible border for resizing.
	var bounds win.RECT
	if windows.DwmGetWindowAttribute(windows.HWND(h), windows.DWMWA_EXTENDED_FRAME_BOUNDS, unsafe.Pointer(&bounds), uint32(unsafe.Sizeof(bounds))) != nil {
		win.GetWindowRect(h, &bounds)
	}
	w := Window{
		ID: WindowID(h), Root: WindowID(root), PID: pidOf(h), Title: windows.UTF16ToString(title), Bounds: rectangle(bounds),
		Disabled: !win.IsWindowEnabled(h), Minimized: win.IsIconic(h),
	}
	style, extended := uint32(win.GetWindowLong(h, win.GWL_STYLE)), uint32(win.GetWindowLong(h, win.GWL_EXSTYLE))
	captioned := style&win.WS_CAPTION == win.WS_CAPTION
	if captioned {
		bar := struct {
			size   uint32
			rect   win.RECT
			states [6]uint32
		}{size: 44}
		if call(getTitleBarInfo, uintptr(h), uintptr(unsafe.Pointer(&bar))) != 0 {
			w.Caption = w.Bounds
			w.Caption.Max.Y = int(bar.rect.Bottom)
		}
	}
	owned := root != h && win.IsWindowVisible(win.GetWindow(h, win.GW_OWNER))
	switch class := classOf(h); {
	case class == tooltipClass:
		w.Kind = Tooltip
	case class == menuClass || class == "ComboLBox",
		!captioned && h != foreground && !w.Disabled && (root != h || extended&(win.WS_EX_TOOLWINDOW|win.WS_EX_NOACTIVATE) != 0):
		w.Kind = Popup
	case owned || class == dialogClass:
		w.Kind = Dialog
	}
	return w
}

func (*system) foreground() Window {
	h := win.GetForegroundWindow()
	return describe(h, h)
}

func (*system) stillInFront(w Window) bool { return win.GetForegroundWindow() == win.HWND(w.ID) }

func topLevelAt(x, y int) win.HWND {
	return win.GetAncestor(win.HWND(call(windowFromPoint, uintptr(uint32(x))|uintptr(uint32(y))<<32)), win.GA_ROOT)
}

func (*system) windowAt(p image.Point) Window {
	return describe(topLevelAt(p.X, p.Y), win.GetForegroundWindow())
}

// unlisted returns the windows over r that EnumWindows leaves out: the shell's toasts and flyouts.
// It feels for them on a grid finer than a toast.
func (*system) unlisted(r image.Rectangle, listed []Window) (found []Window) {
	columns, rows := r.Dx()/320+1, r.Dy()/96+1
	for i := range (columns + 1) * (rows + 1) {
		h := topLevelAt(r.Min.X+8+(r.Dx()-17)*(i%(columns+1))/columns, r.Min.Y+8+(r.Dy()-17)*(i/(columns+1))/rows)
		is := func(w Window) bool { return w.ID == WindowID(h) }
		if h != 0 && !slices.ContainsFunc(listed, is) && !slices.ContainsFunc(found, is) && strings.HasPrefix(classOf(h), "Windows.UI.") {
			found = append(found, describe(h, 0))
		}
	}
	return found
}

// activate sends no key to win the right to set the foreground, since the intruder would get it.
func (*system) activate(w Window) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	h := win.HWND(w.ID)
	if w.Minimized {
		win.PostMessage(h, win.WM_SYSCOMMAND, win.SC_RESTORE, 0)
	}
	// The process that sent the last input may set the foreground; an empty mouse event counts.
	_ = inject([]input{{kind: win.INPUT_MOUSE}})
	if !win.SetForegroundWindow(h) {
		// So may a thread that shares the input state of the one in front, unless that is hung.
		front := win.GetForegroundWindow()
		theirs, ours := int32(win.GetWindowThreadProcessId(front, nil)), int32(windows.GetCurrentThreadId())
		if responds(front, 100*time.Millisecond) && win.AttachThreadInput(ours, theirs, true) {
			win.SetForegroundWindow(h)
			win.AttachThreadInput(ours, theirs, false)
		}
	}
	const async = 0x4000
	win.SetWindowPos(h, win.HWND_TOP, 0, 0, 0, 0, win.SWP_NOMOVE|win.SWP_NOSIZE|win.SWP_NOACTIVATE|async)
}

func (*system) askToClose(w Window) { win.PostMessage(win.HWND(w.ID), win.WM_CLOSE, 0, 0) }

func responds(h win.HWND, limit time.Duration) bool {
	const abortIfHung = 2
	return call(sendMessageTimeout, uintptr(h), win.WM_NULL, 0, 0, abortIfHung, uintptr(limit.Milliseconds()), 0) != 0
}

// answers reports whether the window's thread is taking messages.
func (s *system) answers(_ context.Context, w Window, limit time.Duration) bool {
	return responds(win.HWND(w.ID), limit) || s.outranks(w)
}

// outranks reports whether Windows would drop our input to the window, without saying so.
func (*system) outranks(w Window) bool { return integrity(w.PID) > integrity(os.Getpid()) }

// integrity returns a process's integrity level, or 0 if it has gone.
func integrity(pid int) (level uint32) {
	const high = 0x3000
	process.Query(pid, func(h windows.Handle) {
		var token windows.Token
		if err := windows.OpenProcessToken(h, windows.TOKEN_QUERY, &token); err != nil {
			level = high // the token of another user's process is closed to us, as with "Run as"
			return
		}
		defer token.Close()
		var label [16]uint64
		var size uint32
		if windows.GetTokenInformation(token, windows.TokenIntegrityLevel, (*byte)(unsafe.Pointer(&label)), uint32(unsafe.Sizeof(label)), &size) == nil {
			// The label is followed by its SID, whose one sub-authority comes last.
			level = (*[32]uint32)(unsafe.Pointer(&label))[size/4-1]
		}
	})
	return level
}

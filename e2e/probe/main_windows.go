// Command probe is a Win32 program for the end-to-end tests to drive. It appends a line to a log
// for all that reaches it, so that a test can check the outcome in the program itself.
//
//	probe LOG TITLE MODE
//
// The modes "form", "busy", "password" and "modal" show an order form: plain, with a running progress bar, with a hidden code, or
// under a dialog. The others are intruders: a "thief" takes the focus back whenever it loses it,
// a "visitor" takes it once, and a "cover" stays on top without it. "clipboard" logs the
// clipboard's text, and then puts TITLE there.
package main

import (
	"fmt"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"github.com/lxn/win"
	"golang.org/x/sys/windows"
)

var logPath, title, mode string

func log(format string, args ...any) {
	if file, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = fmt.Fprintf(file, format+"\n", args...)
		_ = file.Close()
	}
}

func wide(text string) *uint16 {
	p, _ := windows.UTF16PtrFromString(text)
	return p
}

// message must not be on the stack, which a callback can move while Windows holds its address.
var message = new(win.MSG)

func main() {
	runtime.LockOSThread()
	logPath, title, mode = os.Args[1], os.Args[2], os.Args[3]
	var window win.HWND
	switch mode {
	case "clipboard":
		swapClipboard()
		return
	case "thief":
		window = open(intruderProc, win.WS_EX_TOPMOST, 1500, 900, 200, 60)
	case "visitor":
		window = open(intruderProc, 0, 20, 20, 900, 700)
	case "cover":
		window = open(intruderProc, win.WS_EX_TOPMOST|win.WS_EX_NOACTIVATE, 20, 20, 900, 700)
	default:
		window = open(formProc, 0, 60, 60, px(760), px(400))
		build(window)
	}
	win.ShowWindow(window, map[bool]int32{true: win.SW_SHOWNOACTIVATE, false: win.SW_SHOW}[mode == "cover"])
	win.UpdateWindow(window)
	if mode != "cover" {
		grab(window)
	}
	if log("ready"); mode == "modal" {
		ask(window)
	}
	for win.GetMessage(message, 0, 0, 0) > 0 {
		if !win.IsDialogMessage(window, message) {
			win.TranslateMessage(message)
			win.DispatchMessage(message)
		}
	}
}

func open(proc func(win.HWND, uint32, uintptr, uintptr) uintptr, style uint32, x, y, w, h int32) win.HWND {
	class := win.WNDCLASSEX{
		LpfnWndProc: syscall.NewCallback(proc), LpszClassName: wide("Probe"), HbrBackground: win.COLOR_BTNFACE + 1,
		HCursor: win.LoadCursor(0, win.MAKEINTRESOURCE(win.IDC_ARROW)),
	}
	class.CbSize = uint32(unsafe.Sizeof(class))
	win.RegisterClassEx(&class)
	return win.CreateWindowEx(style, class.LpszClassName, wide(title), win.WS_OVERLAPPEDWINDOW|win.WS_CLIPCHILDREN, x, y, w, h, 0, 0, 0, nil)
}

func grab(window win.HWND) {
	theirs, ours := int32(win.GetWindowThreadProcessId(win.GetForegroundWindow(), nil)), int32(windows.GetCurrentThreadId())
	win.AttachThreadInput(ours, theirs, true)
	win.SetForegroundWindow(window)
	win.AttachThreadInput(ours, theirs, false)
}

func intruderProc(window win.HWND, message uint32, wParam, lParam uintptr) uintptr {
	switch message {
	case win.WM_GETDLGCODE:
		return win.DLGC_WANTALLKEYS | win.DLGC_WANTCHARS
	case win.WM_KEYDOWN, win.WM_SYSKEYDOWN, win.WM_CHAR, win.WM_LBUTTONDOWN, win.WM_RBUTTONDOWN, win.WM_MOUSEWHEEL:
		log("input")
	case win.WM_CREATE:
		if mode == "thief" {
			win.SetTimer(window, 1, 10, 0)
		}
	case win.WM_TIMER:
		if win.GetForegroundWindow() != window {
			grab(window)
		}
	case win.WM_DESTROY:
		win.PostQuitMessage(0)
	}
	return win.DefWindowProc(window, message, wParam, lParam)
}

func swapClipboard() {
	for !win.OpenClipboard(0) {
		runtime.Gosched()
	}
	defer win.CloseClipboard()
	log("clipboard %s", windows.UTF16PtrToString((*uint16)(win.GlobalLock(win.HGLOBAL(win.GetClipboardData(win.CF_UNICODETEXT))))))
	text, _ := windows.UTF16FromString(title)
	memory := win.GlobalAlloc(win.GMEM_MOVEABLE, uintptr(2*len(text)))
	copy(unsafe.Slice((*uint16)(win.GlobalLock(memory)), len(text)), text)
	win.GlobalUnlock(memory)
	win.EmptyClipboard()
	win.SetClipboardData(win.CF_UNICODETEXT, win.HANDLE(memory))
}

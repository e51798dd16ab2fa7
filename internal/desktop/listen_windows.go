package desktop

import (
	"cmp"
	"errors"
	"image"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unicode"
	"unicode/utf16"
	"unsafe"

	"github.com/lxn/win"
	"golang.org/x/sys/windows"

	"lookglass/internal/keys"
)

// hooks are the low-level ones, on a thread of their own. Windows removes one that is slow without
// a word, so they only enqueue.
type hooks struct {
	sys     *system
	handles [2]uintptr
	queue   chan hooked
	seized  atomic.Bool

	down      [256]bool
	surrogate uint16
	turned    int
}

// hooked is what a hook was given, and the layout that it was typed in.
type hooked struct {
	message uintptr
	time    time.Time
	mouse   mouseHooked
	key     keyHooked
	layout  uintptr
	// released marks the modifiers that the system knows to be up. No hook hears of a release on the lock screen.
	released [len(modifierCodes)]bool
}

var modifierCodes = [...]uintptr{win.VK_LSHIFT, win.VK_RSHIFT, win.VK_LCONTROL, win.VK_RCONTROL, win.VK_LMENU, win.VK_RMENU, win.VK_LWIN, win.VK_RWIN}

type (
	mouseHooked struct {
		at   win.POINT
		data uint32
	}
	keyHooked struct{ virtual, scan uint32 }
)

var listening atomic.Pointer[hooks]

// pass enqueues, and keeps the input from programs while the screen is seized. Moves and key releases always go on.
func pass(code int32, message uintptr, data unsafe.Pointer, in hooked) uintptr {
	if h := listening.Load(); h != nil && code == 0 {
		in.message, in.time = message, time.Now()
		for i := 0; i < len(modifierCodes) && message != win.WM_MOUSEMOVE && !h.seized.Load(); i++ {
			in.released[i] = !isDown(modifierCodes[i])
		}
		if offer(h.queue, in); h.seized.Load() && message != win.WM_MOUSEMOVE && message != win.WM_KEYUP && message != win.WM_SYSKEYUP {
			return 1
		}
	}
	return call(callNextHookEx, 0, uintptr(code), message, uintptr(data))
}

var hookProcs = sync.OnceValue(func() [2]uintptr {
	return [2]uintptr{
		syscall.NewCallback(func(code int32, message uintptr, key *keyHooked) uintptr {
			return pass(code, message, unsafe.Pointer(key), hooked{key: *key, layout: layout()})
		}),
		syscall.NewCallback(func(code int32, message uintptr, mouse *mouseHooked) uintptr {
			return pass(code, message, unsafe.Pointer(mouse), hooked{mouse: *mouse})
		}),
	}
})

func (s *system) listenToInput(report func(Input)) (*hooks, error) {
	thread, err := openSystem()
	if err != nil {
		return nil, err
	}
	h := &hooks{sys: thread, queue: make(chan hooked, backlog)}
	listening.Store(h)
	thread.do(func() {
		const keyboardHook = 13 // and the mouse's is the next
		for i, proc := range hookProcs() {
			h.handles[i] = call(setWindowsHookEx, uintptr(keyboardHook+i), proc, uintptr(win.GetModuleHandle(nil)), 0)
		}
	})
	if h.handles[0] == 0 || h.handles[1] == 0 {
		h.close()
		return nil, errors.New("input cannot be listened to: Windows refused the hooks")
	}
	go func() {
		at, capsLock := s.pointer(), win.GetKeyState(win.VK_CAPITAL)&1 != 0
		for {
			select {
			case <-thread.closed:
				return
			case raw := <-h.queue:
				if in := (Input{Time: raw.time, At: at}); h.translate(&in, raw, &capsLock) {
					at = in.At
					report(in)
				}
			}
		}
	}()
	return h, nil
}

func (h *hooks) close() {
	h.sys.do(func() {
		for _, handle := range h.handles {
			call(unhookWindowsHookEx, handle)
		}
	})
	listening.Store(nil)
	h.sys.close()
}

func (h *hooks) held() (chord keys.Chord) {
	for _, m := range []struct {
		key  keys.Key
		left int
	}{{keys.Ctrl, win.VK_LCONTROL}, {keys.Alt, win.VK_LMENU}, {keys.Shift, win.VK_LSHIFT}, {keys.Win, win.VK_LWIN}} {
		if h.down[m.left] || h.down[m.left+1] {
			chord = append(chord, m.key)
		}
	}
	return chord
}

// translate reports whether there is anything to report.
func (h *hooks) translate(in *Input, raw hooked, capsLock *bool) bool {
	const wheelAcross = 0x020e
	for i, code := range modifierCodes {
		h.down[code] = h.down[code] && !raw.released[i]
	}
	in.Held = h.held()
	switch virtual := raw.key.virtual & 0xff; raw.message {
	case win.WM_KEYUP, win.WM_SYSKEYUP:
		h.down[virtual] = false
		return false
	case win.WM_KEYDOWN, win.WM_SYSKEYDOWN:
		*capsLock = *capsLock != (virtual == win.VK_CAPITAL && !h.down[virtual])
		h.down[virtual], in.Kind = true, Keyed
		return h.key(in, raw, *capsLock)
	case win.WM_LBUTTONDOWN, win.WM_RBUTTONDOWN, win.WM_MBUTTONDOWN:
		in.Kind = Pressed
	case win.WM_LBUTTONUP, win.WM_RBUTTONUP, win.WM_MBUTTONUP:
		in.Kind = Released
	case win.WM_MOUSEWHEEL, wheelAcross:
		// A touch pad turns by parts of a notch.
		const notch = 120
		h.turned += int(int16(raw.mouse.data >> 16))
		in.Kind, in.Notches = Wheeled, choose(raw.message == wheelAcross, image.Pt(h.turned/notch, 0), image.Pt(0, -h.turned/notch))
		h.turned %= notch
	}
	in.At = image.Pt(int(raw.mouse.at.X), int(raw.mouse.at.Y))
	in.Button = map[uintptr]Button{win.WM_LBUTTONDOWN: Left, win.WM_LBUTTONUP: Left, win.WM_RBUTTONDOWN: Right, win.WM_RBUTTONUP: Right}[raw.message]
	return in.Kind != Wheeled || in.Notches != image.Point{}
}

func (h *hooks) key(in *Input, raw hooked, capsLock bool) bool {
	const packet = 0xe7 // a character that a program sent, such as an on-screen keyboard
	virtual := raw.key.virtual
	switch {
	case virtual == win.VK_PROCESSKEY, virtual == win.VK_NONAME: // an input method has taken the key
		in.Text, in.Held = string(unicode.ReplacementChar), nil
		return true
	case virtual >= win.VK_LSHIFT && virtual <= win.VK_RMENU, virtual == win.VK_LWIN, virtual == win.VK_RWIN, virtual == win.VK_CAPITAL, virtual == win.VK_NUMLOCK:
		return false
	case virtual == packet && utf16.IsSurrogate(rune(raw.key.scan)) && h.surrogate == 0:
		h.surrogate = uint16(raw.key.scan)
		return false
	case virtual == packet:
		in.Text, in.Held = string(choose(h.surrogate == 0, rune(raw.key.scan), utf16.DecodeRune(rune(h.surrogate), rune(raw.key.scan)))), nil
		h.surrogate = 0
		return true
	}
	for _, name := range keys.Names() {
		if code, _ := keys.Key(name).Code(); uint32(code.Virtual) == virtual {
			in.Key = keys.Key(name)
		}
	}
	if in.Key != "" && in.Key != "space" {
		return true
	}
	const toCharacter = 2
	if r := rune(call(mapVirtualKeyEx, uintptr(virtual), toCharacter, raw.layout) & 0xffff); in.Key == "" && r != 0 {
		in.Key = keys.Key(strings.ToLower(string(r)))
	}
	// AltGr comes as the right Alt, with Ctrl; Wine gives it a code of its own.
	const wineAltGr = 0xe4
	var state [256]byte
	altGr := h.down[win.VK_RMENU] && h.down[win.VK_LCONTROL] || h.down[wineAltGr]
	for virtual, on := range map[int]bool{win.VK_SHIFT: h.down[win.VK_LSHIFT] || h.down[win.VK_RSHIFT], win.VK_CONTROL: altGr, win.VK_MENU: altGr} {
		state[virtual] = choose[byte](on, 0x80, 0)
	}
	state[win.VK_CAPITAL], state[win.VK_NUMLOCK] = choose[byte](capsLock, 1, 0), 1
	const leaveState = 4 // or this would use up the program's pending dead key
	var units [8]uint16
	switch n := int32(call(toUnicodeEx, uintptr(virtual), uintptr(raw.key.scan), uintptr(unsafe.Pointer(&state)), uintptr(unsafe.Pointer(&units)), uintptr(len(units)), leaveState, raw.layout)); {
	case n < 0:
		in.dead = cmp.Or(spacing[rune(units[0])], map[uint16]rune{'\'': spacing['´'], '"': spacing['¨']}[units[0]], unicode.ReplacementChar)
	case n > 0 && !unicode.IsControl(rune(units[0])):
		if in.Text = string(utf16.Decode(units[:n])); altGr {
			in.Held = nil
		}
	case h.down[wineAltGr]: // Wine knows its characters only in the program that has the focus
		in.Text = string(unicode.ReplacementChar)
	}
	return virtual != wineAltGr
}

func (h *hooks) seize(o *overlayWindow) (release func(), err error) {
	// Taking the foreground closes menus.
	before := h.sys.foreground()
	o.sys.do(func() {
		win.SetWindowLong(o.window, win.GWL_EXSTYLE, win.GetWindowLong(o.window, win.GWL_EXSTYLE)&^win.WS_EX_NOACTIVATE)
		o.sys.activate(Window{ID: WindowID(o.window)})
	})
	h.seized.Store(true)
	return func() {
		if h.seized.Store(false); before.ID != 0 {
			h.sys.activate(before)
		}
	}, nil
}

func (*system) focus() (f Focus) {
	var info windows.GUIThreadInfo
	info.Size = uint32(unsafe.Sizeof(info))
	if windows.GetGUIThreadInfo(win.GetWindowThreadProcessId(win.GetForegroundWindow(), nil), &info) != nil || info.Focus == 0 {
		return f
	}
	control := win.HWND(info.Focus)
	f.NoCaret = info.CaretHandle == 0
	f.Password = strings.Contains(strings.ToLower(classOf(control)), "edit") && win.GetWindowLong(control, win.GWL_STYLE)&win.ES_PASSWORD != 0
	const imeControl, conversionMode, openStatus, native, abortIfHung, wait = 0x283, 1, 5, 1, 2, 50
	ask := func(what uintptr) (answer uintptr) {
		call(sendMessageTimeout, call(immGetDefaultIMEWnd, uintptr(control)), imeControl, what, 0, abortIfHung, wait, uintptr(unsafe.Pointer(&answer)))
		return answer
	}
	// Only Chinese, Japanese and Korean layouts compose.
	language := layout() & 0x3ff
	f.Composing = (language == 0x04 || language == 0x11 || language == 0x12) && ask(openStatus) != 0 && ask(conversionMode)&native != 0
	return f
}

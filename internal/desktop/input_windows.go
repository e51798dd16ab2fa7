package desktop

import (
	"fmt"
	"image"
	"slices"
	"time"
	"unicode/utf16"
	"unsafe"

	"github.com/lxn/win"
	"golang.org/x/sys/windows"

	"lookglass/internal/keys"
)

// input is Windows' INPUT. Its union is laid out as MOUSEINPUT, the largest member.
type input struct {
	kind  uint32
	union win.MOUSEINPUT
}

func keyInput(virtual, scan uint16, flags uint32) input {
	in := input{kind: win.INPUT_KEYBOARD}
	*(*win.KEYBDINPUT)(unsafe.Pointer(&in.union)) = win.KEYBDINPUT{WVk: virtual, WScan: scan, DwFlags: flags}
	return in
}

func inject(inputs []input) error {
	if len(inputs) == 0 {
		return nil
	}
	sent, _, err := sendInput.Call(uintptr(len(inputs)), uintptr(unsafe.Pointer(&inputs[0])), unsafe.Sizeof(inputs[0]))
	if int(sent) != len(inputs) {
		return fmt.Errorf("the system refused the input: %w", err)
	}
	return nil
}

// extendedKey marks a virtual key, in an event's Code, as one with the E0 prefix.
const extendedKey = 0x100

// send passes all the events in one call, so that no other input comes between them.
func (*system) send(events []event) error {
	inputs := make([]input, len(events))
	for i, e := range events {
		up := choose[uint32](e.Down, 0, win.KEYEVENTF_KEYUP)
		switch mouse := &inputs[i].union; e.Kind {
		case keyEvent:
			scan := call(mapVirtualKeyEx, uintptr(e.Code&0xff), 0, layout())
			inputs[i] = keyInput(uint16(e.Code&0xff), uint16(scan), up|choose[uint32](e.Code&extendedKey != 0, win.KEYEVENTF_EXTENDEDKEY, 0))
		case unicodeEvent:
			inputs[i] = keyInput(0, uint16(e.Code), up|win.KEYEVENTF_UNICODE)
		case moveEvent:
			mouse.Dx, mouse.Dy = absolute(e.At, virtualScreen())
			mouse.DwFlags = win.MOUSEEVENTF_MOVE | win.MOUSEEVENTF_ABSOLUTE | win.MOUSEEVENTF_VIRTUALDESK
		case buttonEvent:
			left := (Button(e.Code) == Left) == (win.GetSystemMetrics(win.SM_SWAPBUTTON) == 0)
			mouse.DwFlags = choose[uint32](left, win.MOUSEEVENTF_LEFTDOWN, win.MOUSEEVENTF_RIGHTDOWN) << choose(e.Down, 0, 1)
		case wheelEvent:
			const notch = 120 // up and right are positive
			mouse.DwFlags = choose[uint32](e.At.X == 0, win.MOUSEEVENTF_WHEEL, win.MOUSEEVENTF_HWHEEL)
			mouse.MouseData = uint32(int32(notch * (e.At.X - e.At.Y)))
		}
	}
	return inject(inputs)
}

func virtualScreen() image.Rectangle {
	metric := func(index int32) int { return int(win.GetSystemMetrics(index)) }
	return image.Rect(0, 0, metric(win.SM_CXVIRTUALSCREEN), metric(win.SM_CYVIRTUALSCREEN)).
		Add(image.Pt(metric(win.SM_XVIRTUALSCREEN), metric(win.SM_YVIRTUALSCREEN)))
}

// absolute gives the middle of a pixel in SendInput's 65536 steps across the desktop.
func absolute(p image.Point, desktop image.Rectangle) (x, y int32) {
	p = p.Sub(desktop.Min)
	return int32((p.X<<16 + 1<<15) / max(1, desktop.Dx())), int32((p.Y<<16 + 1<<15) / max(1, desktop.Dy()))
}

// layout is that of the window in front; each thread has its own.
func layout() uintptr {
	return uintptr(windows.GetKeyboardLayout(win.GetWindowThreadProcessId(win.GetForegroundWindow(), nil)))
}

func namedKey(key keys.Key) event {
	code, _ := key.Code()
	return event{Kind: keyEvent, Code: uint32(code.Virtual) | choose[uint32](code.Extended, extendedKey, 0)}
}

func (*system) chordEvents(chord keys.Chord) (downs []event, err error) {
	for _, key := range chord {
		_, named := key.Code()
		switch r := key.Rune(); {
		case named:
			downs = appendNew(downs, namedKey(key))
		case 'a' <= r && r <= 'z': // shortcuts go by these codes in every layout, a Russian one too
			downs = append(downs, event{Kind: keyEvent, Code: uint32(r - 'a' + 'A')})
		case '0' <= r && r <= '9' && len(chord) > 1:
			downs = append(downs, event{Kind: keyEvent, Code: uint32(r)})
		default:
			found := uint16(call(vkKeyScanEx, uintptr(r), layout()))
			if found == 0xffff || r > 0xffff {
				return nil, noSuchKey(key)
			}
			for bit, modifier := range []keys.Key{keys.Shift, keys.Ctrl, keys.Alt} {
				if found>>8&(1<<bit) != 0 {
					downs = appendNew(downs, namedKey(modifier))
				}
			}
			downs = append(downs, event{Kind: keyEvent, Code: uint32(found & 0xff)})
		}
	}
	return downs, nil
}

// runeEvents gives Unicode events, which pass by the layout and any IME.
func (*system) runeEvents(r rune) (events []event, ok bool) {
	if key, control := controlKeys[r]; control {
		return stroke(namedKey(key)), true
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		events = append(events, stroke(event{Kind: unicodeEvent, Code: uint32(unit)})...)
	}
	return events, true
}

// Unicode events need no spare keys.
func (*system) borrowed() []uint32 { return nil }
func (*system) giveBack([]uint32)  {}

// grabbed is about X11: on Windows keys go to the foreground, whoever has captured the mouse.
func (*system) grabbed() bool { return false }

func (*system) pointer() image.Point {
	var p win.POINT
	win.GetCursorPos(&p)
	return image.Pt(int(p.X), int(p.Y))
}

// eitherSide maps the modifiers to the codes that stand for both of their keys.
var eitherSide = map[keys.Key]uintptr{keys.Shift: win.VK_SHIFT, keys.Ctrl: win.VK_CONTROL, keys.Alt: win.VK_MENU, keys.Win: win.VK_LWIN}

func isDown(virtual uintptr) bool { return call(getAsyncKeyState, virtual)&0x8000 != 0 }

func (*system) heldModifier() keys.Key {
	for key, virtual := range eitherSide {
		if isDown(virtual) {
			return key
		}
	}
	return ""
}

func (*system) allDown(downs []event) bool {
	return !slices.ContainsFunc(downs, func(e event) bool {
		for key, virtual := range eitherSide {
			if e == namedKey(key) {
				return !isDown(virtual)
			}
		}
		return !isDown(uintptr(e.Code & 0xff))
	})
}

func (*system) doubleClickTime() time.Duration {
	return time.Duration(uint32(call(getDoubleClickTime))) * time.Millisecond
}

func (s *system) hotKey(downs []event, pressed func()) (err error) {
	var modifiers uintptr
	for bit, key := range []keys.Key{keys.Alt, keys.Ctrl, keys.Shift, keys.Win} { // the order of MOD_ALT and its kin
		if slices.Contains(downs, namedKey(key)) {
			modifiers |= 1 << bit
		}
	}
	s.do(func() {
		if s.onHotKey = pressed; call(registerHotKey, uintptr(s.window), 1, modifiers, uintptr(downs[len(downs)-1].Code&0xff)) == 0 {
			err = errHotKeyTaken
		}
	})
	return err
}

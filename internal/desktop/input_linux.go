package desktop

import (
	"errors"
	"image"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"lookglass/internal/keys"
)

func (s *system) send(events []event) error {
	fake := func(kind, detail byte, at image.Point) {
		xtest.FakeInput(s.conn, kind, detail, xproto.TimeCurrentTime, s.root, int16(at.X), int16(at.Y), 0)
	}
	button := func(logical byte, down bool) {
		physical := logical
		if mapping, err := xproto.GetPointerMapping(s.conn).Reply(); err == nil && mapping != nil && slices.Contains(mapping.Map, logical) {
			physical = byte(slices.Index(mapping.Map, logical) + 1)
		}
		fake(choose[byte](down, xproto.ButtonPress, xproto.ButtonRelease), physical, image.Point{})
	}
	for _, e := range events {
		switch e.Kind {
		case moveEvent:
			fake(xproto.MotionNotify, 0, e.At)
		case buttonEvent:
			button(choose[byte](Button(e.Code) == Left, 1, 3), e.Down)
		case wheelEvent:
			notch := map[image.Point]byte{{0, -1}: 4, {0, 1}: 5, {-1, 0}: 6, {1, 0}: 7}[e.At]
			button(notch, true)
			button(notch, false)
		default:
			fake(choose[byte](e.Down, xproto.KeyPress, xproto.KeyRelease), byte(e.Code), image.Point{})
		}
	}
	if reply, err := xproto.GetInputFocus(s.conn).Reply(); err != nil || reply == nil {
		return errDisplayGone
	}
	return nil
}

func (s *system) pointerState() xproto.QueryPointerReply {
	if reply, err := xproto.QueryPointer(s.conn, s.root).Reply(); err == nil && reply != nil {
		return *reply
	}
	return xproto.QueryPointerReply{}
}

func (s *system) pointer() image.Point {
	state := s.pointerState()
	return image.Pt(int(state.RootX), int(state.RootY))
}

var modifierMasks = map[keys.Key]uint16{
	keys.Shift: xproto.ModMaskShift, keys.Ctrl: xproto.ModMaskControl, keys.Alt: xproto.ModMask1, keys.Win: xproto.ModMask4,
}

func (s *system) heldModifier() keys.Key {
	state := s.pointerState()
	for key, mask := range modifierMasks {
		if state.Mask&mask != 0 {
			return key
		}
	}
	return ""
}

// doubleClickTime is the longest that toolkits use; X11 has no setting of its own.
func (*system) doubleClickTime() time.Duration { return 500 * time.Millisecond }

// grabbed asks for the keyboard on a window that cannot have it: the refusal tells whether another
// program has it, and nothing is disturbed.
func (s *system) grabbed() bool {
	reply, err := xproto.GrabKeyboard(s.conn, false, s.own, xproto.TimeCurrentTime, xproto.GrabModeAsync, xproto.GrabModeAsync).Reply()
	return err == nil && reply != nil && reply.Status == xproto.GrabStatusAlreadyGrabbed
}

// keymap is the symbols of each key.
type keymap struct {
	first xproto.Keycode
	keys  [][]xproto.Keysym
}

func (s *system) keymap() keymap {
	m := keymap{first: s.setup.MinKeycode}
	reply, err := xproto.GetKeyboardMapping(s.conn, m.first, byte(s.setup.MaxKeycode-m.first+1)).Reply()
	if err == nil && reply != nil && reply.KeysymsPerKeycode >= 2 {
		m.keys = slices.Collect(slices.Chunk(reply.Keysyms, int(reply.KeysymsPerKeycode)))
	}
	return m
}

// downs returns the keys that give a symbol in the first layout: Shift if need be, then the key.
func (m keymap) downs(symbol uint32) []event {
	for level := range 2 {
		if i := slices.IndexFunc(m.keys, func(k []xproto.Keysym) bool { return uint32(k[level]) == symbol }); i >= 0 {
			key := event{Kind: keyEvent, Code: uint32(m.first) + uint32(i)}
			if level == 1 {
				return append(m.downs(keysym(keys.Shift)), key)
			}
			return []event{key}
		}
	}
	return nil
}

func keysym(key keys.Key) uint32 {
	if code, named := key.Code(); named {
		return code.Keysym
	}
	const unicodeBase = 0x01000000 // Latin-1 characters are their own symbols
	return uint32(choose(key.Rune() < 0x100, key.Rune(), unicodeBase+key.Rune()))
}

func (s *system) chordEvents(chord keys.Chord) (downs []event, err error) {
	m := s.keymap()
	for _, key := range chord {
		more := m.downs(keysym(key))
		if more == nil {
			return nil, noSuchKey(key)
		}
		downs = appendNew(downs, more...)
	}
	return downs, nil
}

// runeEvents returns the events that type r, or false if it needs a spare key and none is left.
func (s *system) runeEvents(r rune) ([]event, bool) {
	const otherLayout = 0x6000 // XKB's group, in the core state
	m, state := s.keymap(), s.pointerState().Mask
	key, control := controlKeys[r]
	if !control {
		key = keys.Key(r)
	}
	downs := m.downs(keysym(key))
	if code, ok := s.spares[r]; ok {
		downs = []event{{Kind: keyEvent, Code: uint32(code)}}
	} else if downs == nil || state&otherLayout != 0 && !control {
		free := slices.IndexFunc(m.keys, func(k []xproto.Keysym) bool { return slices.Max(k) == 0 })
		if free < 0 {
			return nil, false
		}
		s.spares[r] = m.first + xproto.Keycode(free)
		s.remap(s.spares[r], keysym(key))
		downs = []event{{Kind: keyEvent, Code: uint32(s.spares[r])}}
	}
	if state&xproto.ModMaskLock != 0 {
		capsLock := stroke(m.downs(keysym("capslock"))...)
		return slices.Concat(capsLock, stroke(downs...), capsLock), true
	}
	return stroke(downs...), true
}

func (s *system) remap(code xproto.Keycode, symbol uint32) {
	_ = xproto.ChangeKeyboardMappingChecked(s.conn, 1, code, 2, []xproto.Keysym{xproto.Keysym(symbol), xproto.Keysym(symbol)}).Check()
}

func (s *system) borrowed() (codes []uint32) {
	for _, code := range s.spares {
		codes = append(codes, uint32(code))
	}
	slices.Sort(codes)
	return codes
}

func (s *system) giveBack(codes []uint32) {
	for _, code := range codes {
		s.remap(xproto.Keycode(code), 0)
	}
	clear(s.spares)
}

func (s *system) allDown(downs []event) bool {
	reply, err := xproto.QueryKeymap(s.conn).Reply()
	return err == nil && reply != nil && !slices.ContainsFunc(downs, func(e event) bool { return reply.Keys[e.Code/8]&(1<<(e.Code%8)) == 0 })
}

func (s *system) hotKey(downs []event, pressed func()) error {
	s.mu.Lock()
	s.onHotKey = pressed
	s.mu.Unlock()
	var modifiers uint16
	m := s.keymap()
	for key, mask := range modifierMasks {
		if own := m.downs(keysym(key)); own != nil && slices.Contains(downs, own[0]) {
			modifiers |= mask
		}
	}
	var errs []error
	for _, locks := range []uint16{0, xproto.ModMaskLock, xproto.ModMask2, xproto.ModMaskLock | xproto.ModMask2} {
		errs = append(errs, xproto.GrabKeyChecked(s.conn, false, s.root, modifiers|locks, xproto.Keycode(downs[len(downs)-1].Code),
			xproto.GrabModeAsync, xproto.GrabModeAsync).Check())
	}
	if errors.Join(errs...) != nil {
		return errHotKeyTaken
	}
	return nil
}

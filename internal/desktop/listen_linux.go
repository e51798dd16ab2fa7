package desktop

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"lookglass/internal/keys"
	"lookglass/internal/pause"
)

// hooks reads the RECORD extension's stream. That answers one request without end, which xgb cannot
// take, so it has a plain connection of its own.
type hooks struct {
	sys    *system
	stream net.Conn
	report func(Input)
	at     image.Point
	// remapped has what programs such as on-screen keyboards have put on keys, in the stream's own order.
	remapped map[xproto.Keycode][]xproto.Keysym
}

func (s *system) listenToInput(report func(Input)) (*hooks, error) {
	extension, err := xproto.QueryExtension(s.conn, uint16(len("RECORD")), "RECORD").Reply()
	if err != nil || extension == nil || !extension.Present {
		return nil, errors.New("the display lacks the RECORD extension")
	}
	stream, context, err := dialPlain()
	if err != nil {
		return nil, fmt.Errorf("cannot listen to the display: %w", err)
	}
	const createContext, enableContext, allClients, changeKeyboardMapping = 1, 5, 3, 100
	request := make([]byte, 48+8)
	request[0], request[1], request[2] = extension.MajorOpcode, createContext, 48/4
	xgb.Put32(request[4:], context)
	request[12], request[16], request[20] = 1, 1, allClients
	wanted := request[24:48]
	wanted[0], wanted[1], wanted[18], wanted[19] = changeKeyboardMapping, changeKeyboardMapping, xproto.KeyPress, xproto.MotionNotify
	request[48], request[49], request[50] = extension.MajorOpcode, enableContext, 8/4
	xgb.Put32(request[52:], context)
	h := &hooks{sys: s, stream: stream, report: report, at: s.pointer(), remapped: map[xproto.Keycode][]xproto.Keysym{}}
	if _, err = stream.Write(request); err == nil {
		err = h.read() // the first reply says that it has begun
	}
	if err != nil {
		h.close()
		return nil, fmt.Errorf("cannot listen to the display: %w", err)
	}
	go func() {
		for h.read() == nil {
		}
	}()
	return h, nil
}

func (h *hooks) close() { _ = h.stream.Close() }

func (h *hooks) read() error {
	const failure, reply, fromServer, fromClient = 0, 1, 0, 1
	head := make([]byte, 32)
	if _, err := io.ReadFull(h.stream, head); err != nil {
		return err
	} else if head[0] == failure {
		return fmt.Errorf("it answered with error %d", head[1])
	} else if head[0] != reply {
		return nil
	}
	data := make([]byte, 4*xgb.Get32(head[4:]))
	if _, err := io.ReadFull(h.stream, data); err != nil {
		return err
	}
	for ; head[1] == fromServer && len(data) >= 32; data = data[32:] {
		h.event(data)
	}
	for head[1] == fromClient && len(data) >= 8 {
		count, size, first, each := int(data[1]), 4*int(xgb.Get16(data[2:])), xproto.Keycode(data[4]), int(data[5])
		if size != 8+4*count*each || size > len(data) || each == 0 {
			break
		}
		for i, symbols := range slices.Collect(slices.Chunk(words(data[8:size]), each)) {
			h.remapped[first+xproto.Keycode(i)] = nil
			for _, symbol := range symbols {
				h.remapped[first+xproto.Keycode(i)] = append(h.remapped[first+xproto.Keycode(i)], xproto.Keysym(symbol))
			}
		}
		data = data[size:]
	}
	return nil
}

func (h *hooks) event(data []byte) {
	kind, detail, state := data[0]&0x7f, data[1], xgb.Get16(data[28:])
	if kind == xproto.MotionNotify {
		h.at = image.Pt(int(int16(xgb.Get16(data[20:]))), int(int16(xgb.Get16(data[22:]))))
	}
	in := Input{Time: time.Now(), At: h.at}
	for _, key := range []keys.Key{keys.Ctrl, keys.Alt, keys.Shift, keys.Win} {
		if state&modifierMasks[key] != 0 {
			in.Held = append(in.Held, key)
		}
	}
	switch kind {
	case xproto.KeyRelease:
		return
	case xproto.KeyPress:
		if in.Kind = Keyed; !translate(&in, h.symbols(xproto.Keycode(detail)), state) {
			return
		}
	case xproto.ButtonPress, xproto.ButtonRelease:
		if mapping, err := xproto.GetPointerMapping(h.sys.conn).Reply(); err == nil && mapping != nil && detail > 0 && int(detail) <= len(mapping.Map) {
			detail = mapping.Map[detail-1]
		}
		in.Kind, in.Button = choose(kind == xproto.ButtonPress, Pressed, Released), map[byte]Button{1: Left, 3: Right}[detail]
		if notch, wheel := map[byte]image.Point{4: {0, -1}, 5: {0, 1}, 6: {-1, 0}, 7: {1, 0}}[detail]; wheel && in.Kind == Released {
			return
		} else if wheel {
			in.Kind, in.Notches = Wheeled, notch
		}
	}
	h.report(in)
}

func (h *hooks) symbols(code xproto.Keycode) []xproto.Keysym {
	if symbols := h.remapped[code]; symbols != nil && slices.Max(symbols) != 0 {
		return symbols
	}
	if reply, err := xproto.GetKeyboardMapping(h.sys.conn, code, 1).Reply(); err == nil && reply != nil {
		return reply.Keysyms
	}
	return nil
}

// seize takes the keyboard and the pointer. A menu holds both until it is closed.
func (h *hooks) seize(o *overlayWindow) (release func(), err error) {
	const mostMenus = 4
	grabbed := func() bool {
		keyboard, _ := xproto.GrabKeyboard(o.conn, false, o.window, xproto.TimeCurrentTime, xproto.GrabModeAsync, xproto.GrabModeAsync).Reply()
		return keyboard != nil && keyboard.Status == xproto.GrabStatusSuccess
	}
	for tries := 0; !pause.Until(context.Background(), 150*time.Millisecond, grabbed); tries++ {
		if tries == mostMenus {
			return nil, errors.New("another program holds the keyboard")
		}
		if escape, err := h.sys.chordEvents(keys.Chord{"escape"}); err == nil {
			_ = h.sys.send(stroke(escape...))
		}
	}
	return func() { _ = xproto.UngrabKeyboardChecked(o.conn, xproto.TimeCurrentTime).Check() }, nil
}

// focus knows an input method only by its window of candidates. X11 tells nothing else of a control.
func (s *system) focus() Focus {
	all, _ := s.windows()
	return Focus{Composing: slices.ContainsFunc(all, func(w Window) bool {
		return !w.Framed() && slices.ContainsFunc([]string{"fcitx", "ibus", "scim", "uim", "sogou"}, func(name string) bool { return strings.HasPrefix(w.Process(), name) })
	})}
}

package desktop

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/text/encoding/charmap"
)

var errDisplayGone = errors.New("the connection to the display was lost")

// described is a window, and what is needed to relate it to others.
type described struct {
	Window
	modal bool
}

func (s *system) windows() ([]Window, error) {
	tree, err := xproto.QueryTree(s.conn, s.root).Reply()
	if err != nil || tree == nil {
		return nil, errDisplayGone
	}
	clients := s.clientsByFrame()
	attributes := make([]xproto.GetWindowAttributesCookie, len(tree.Children))
	for i, frame := range tree.Children {
		attributes[i] = xproto.GetWindowAttributes(s.conn, frame)
	}
	var list []Window
	var modals []Window
	for i, frame := range slices.Backward(tree.Children) {
		a, err := attributes[i].Reply()
		if err != nil || a == nil || a.Class == xproto.WindowClassInputOnly {
			continue
		}
		client, managed := clients[frame]
		if !managed && a.MapState != xproto.MapStateViewable {
			continue
		}
		w, ok := s.describe(frame, client, a)
		if !ok {
			continue
		}
		// A window manager keeps a modal dialog above the windows that it blocks.
		w.Disabled = w.Framed() && slices.ContainsFunc(modals, func(m Window) bool {
			return m.Root == w.Root || m.Root == m.ID && m.PID == w.PID
		})
		if list = append(list, w.Window); w.modal && !w.Minimized {
			modals = append(modals, w.Window)
		}
	}
	return list, nil
}

// clientsByFrame maps each of the window manager's frames to the program's window inside it.
func (s *system) clientsByFrame() map[xproto.Window]xproto.Window {
	clients := map[xproto.Window]xproto.Window{}
	for _, id := range words(s.property(s.root, "_NET_CLIENT_LIST")()) {
		if frame := s.frameOf(xproto.Window(id)); frame != xproto.WindowNone {
			clients[frame] = xproto.Window(id)
		}
	}
	return clients
}

// frameOf returns the child of the root that holds w.
func (s *system) frameOf(w xproto.Window) xproto.Window {
	for w != xproto.WindowNone {
		tree, err := xproto.QueryTree(s.conn, w).Reply()
		if err != nil || tree == nil {
			break
		}
		if tree.Parent == s.root {
			return w
		}
		w = tree.Parent
	}
	return xproto.WindowNone
}

// describe reads the window in frame. client is 0 where no window manager has framed it.
func (s *system) describe(frame, client xproto.Window, a *xproto.GetWindowAttributesReply) (described, bool) {
	unmanaged := client == xproto.WindowNone
	if unmanaged {
		client = frame
	}
	name, legacyName := s.property(client, "_NET_WM_NAME"), s.property(client, "WM_NAME")
	types, states := s.property(client, "_NET_WM_WINDOW_TYPE"), s.property(client, "_NET_WM_STATE")
	shadow, claimedPID := s.property(client, "_GTK_FRAME_EXTENTS"), s.property(client, "_NET_WM_PID")
	inner := xproto.TranslateCoordinates(s.conn, client, s.root, 0, 0)
	g, err := xproto.GetGeometry(s.conn, xproto.Drawable(frame)).Reply()
	origin, originErr := inner.Reply()
	if err != nil || originErr != nil || g == nil || origin == nil || g.Width <= 1 || g.Height <= 1 {
		return described{}, false
	}
	w := described{Window: Window{
		ID: WindowID(client), Root: WindowID(s.rootOwner(client)), PID: s.pidOf(client), Title: string(name()),
		Bounds:    image.Rect(0, 0, int(g.Width+2*g.BorderWidth), int(g.Height+2*g.BorderWidth)).Add(image.Pt(int(g.X), int(g.Y))),
		Minimized: a.MapState != xproto.MapStateViewable,
	}}
	if pid := words(claimedPID()); w.PID == 0 && len(pid) == 1 {
		w.PID = int(pid[0])
	}
	if legacy := legacyName(); w.Title == "" && utf8.Valid(legacy) {
		w.Title = string(legacy)
	} else if w.Title == "" {
		w.Title, _ = charmap.ISO8859_1.NewDecoder().String(string(legacy))
	}
	w.Title = strings.ToValidUTF8(w.Title, "\uFFFD")
	w.Caption = w.Bounds
	w.Caption.Max.Y = int(origin.DstY)
	if e := words(shadow()); len(e) == 4 { // left, right, top, bottom
		w.Bounds.Min, w.Bounds.Max = w.Bounds.Min.Add(image.Pt(int(e[0]), int(e[2]))), w.Bounds.Max.Sub(image.Pt(int(e[1]), int(e[3])))
	}
	w.modal = slices.Contains(words(states()), uint32(s.atom("_NET_WM_STATE_MODAL")))
	declared := words(types())
	is := func(kind string) bool { return slices.Contains(declared, uint32(s.atom("_NET_WM_WINDOW_TYPE_"+kind))) }
	switch {
	case is("TOOLTIP") || is("DND"):
		w.Kind = Tooltip
	case unmanaged && a.OverrideRedirect || is("SPLASH") || is("DOCK") || is("DESKTOP"):
		w.Kind = Popup
	case w.Root != w.ID || w.modal || is("DIALOG"):
		w.Kind = Dialog
	}
	return w, true
}

func (s *system) rootOwner(w xproto.Window) xproto.Window {
	for range 16 { // a program can make the chain a circle
		owner := words(s.property(w, "WM_TRANSIENT_FOR")())
		if len(owner) != 1 || owner[0] == 0 || xproto.Window(owner[0]) == s.root {
			break
		}
		w = xproto.Window(owner[0])
	}
	return w
}

// pidOf asks the server, which knows even for a program that does not say, or says it from a sandbox.
func (s *system) pidOf(w xproto.Window) int {
	if !s.hasRes {
		return 0
	}
	reply, err := res.QueryClientIds(s.conn, 1, []res.ClientIdSpec{{Client: uint32(w), Mask: res.ClientIdMaskLocalClientPID}}).Reply()
	if err != nil || reply == nil || len(reply.Ids) == 0 || len(reply.Ids[0].Value) == 0 {
		return 0
	}
	return int(reply.Ids[0].Value[0])
}

// inFrame returns the listed window that the child of the root holds. One that is not listed, such
// as an invisible one, comes back with its process alone.
func (s *system) inFrame(frame xproto.Window) Window {
	if frame == xproto.WindowNone {
		return Window{}
	}
	client := s.clientsByFrame()[frame]
	if a, err := xproto.GetWindowAttributes(s.conn, frame).Reply(); err == nil && a != nil {
		if w, ok := s.describe(frame, client, a); ok {
			return w.Window
		}
	}
	return Window{ID: WindowID(frame), Root: WindowID(frame), PID: s.pidOf(frame)}
}

func (s *system) foreground() Window {
	focus, err := xproto.GetInputFocus(s.conn).Reply()
	if err != nil || focus == nil || focus.Focus == xproto.WindowNone {
		return Window{}
	}
	if focus.Focus == xproto.InputFocusPointerRoot || focus.Focus == s.root {
		return s.windowAt(s.pointer())
	}
	// Between two windows, a window manager parks the focus on a hidden one of its own.
	if w := s.inFrame(s.frameOf(focus.Focus)); !w.Bounds.Empty() {
		return w
	}
	return Window{}
}

func (s *system) windowAt(p image.Point) Window {
	reply, err := xproto.TranslateCoordinates(s.conn, s.root, s.root, int16(p.X), int16(p.Y)).Reply()
	if err != nil || reply == nil {
		return Window{}
	}
	return s.inFrame(reply.Child)
}

func (s *system) message(to xproto.Window, mask uint32, about WindowID, kind string, data ...uint32) {
	event := xproto.ClientMessageEvent{
		Format: 32, Window: xproto.Window(about), Type: s.atom(kind),
		Data: xproto.ClientMessageDataUnionData32New(append(data, make([]uint32, 5-len(data))...)),
	}
	_ = xproto.SendEventChecked(s.conn, false, to, mask, string(event.Bytes())).Check() // the window may have gone
}

func (s *system) activate(w Window) {
	id := xproto.Window(w.ID)
	if s.frameOf(id) == id && len(s.property(s.root, "_NET_SUPPORTING_WM_CHECK")()) == 0 {
		xproto.ConfigureWindow(s.conn, id, xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove})
		xproto.SetInputFocus(s.conn, xproto.InputFocusParent, id, xproto.TimeCurrentTime)
		return
	}
	const asPager = 2 // which window managers take for the user's own wish
	s.message(s.root, xproto.EventMaskSubstructureRedirect|xproto.EventMaskSubstructureNotify, w.ID, "_NET_ACTIVE_WINDOW", asPager)
}

// protocol sends a message of WM_PROTOCOLS, and reports whether the window takes it.
func (s *system) protocol(w Window, name string, stamp uint32) bool {
	atom := uint32(s.atom(name))
	if !slices.Contains(words(s.property(xproto.Window(w.ID), "WM_PROTOCOLS")()), atom) {
		return false
	}
	s.message(xproto.Window(w.ID), 0, w.ID, "WM_PROTOCOLS", atom, stamp, uint32(w.ID))
	return true
}

func (s *system) askToClose(w Window) { s.protocol(w, "WM_DELETE_WINDOW", xproto.TimeCurrentTime) }

// answers reports whether the window's program works through its events within limit.
func (s *system) answers(ctx context.Context, w Window, limit time.Duration) bool {
	for len(s.pongs) > 0 {
		<-s.pongs
	}
	if s.pings++; !s.protocol(w, "_NET_WM_PING", s.pings) {
		return true
	}
	for timeout := time.After(limit); ; {
		select {
		case pong := <-s.pongs:
			if pong == s.pings {
				return true
			}
		case <-timeout:
			return false
		case <-ctx.Done():
			return false
		}
	}
}

// outranks is about Windows' integrity levels; X11 has none.
func (*system) outranks(Window) bool { return false }

// stillInFront needs no look, since the server is frozen from the check to the input.
func (*system) stillInFront(Window) bool { return true }

// unlisted is about Windows' shell; on X11 every window is listed.
func (*system) unlisted(image.Rectangle, []Window) []Window { return nil }

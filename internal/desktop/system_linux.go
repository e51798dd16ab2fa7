package desktop

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"sync"
	"syscall"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/randr"
	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/shm"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// system is an X11 connection.
type system struct {
	conn   *xgb.Conn
	setup  *xproto.SetupInfo
	screen *xproto.ScreenInfo
	root   xproto.Window
	// own is never mapped. It holds the claim and the clipboard.
	own    xproto.Window
	closed chan struct{}

	hasRes, hasRandr bool
	shared           sharedMemory
	selection        selection
	spares           map[rune]xproto.Keycode
	pongs            chan uint32
	pings            uint32

	mu       sync.Mutex
	atoms    map[string]xproto.Atom
	onHotKey func()
}

var silence = sync.OnceFunc(func() { xgb.Logger = log.New(io.Discard, "", 0) })

func connect() (*xgb.Conn, error) {
	if os.Getenv("DISPLAY") == "" {
		return nil, errors.New("there is no display: DISPLAY is not set; start an X server such as Xvfb")
	}
	silence()
	conn, err := xgb.NewConn()
	if err != nil {
		return nil, fmt.Errorf("cannot open the display %s: %w", os.Getenv("DISPLAY"), err)
	}
	return conn, nil
}

func openSystem() (*system, error) {
	conn, err := connect()
	if err != nil {
		return nil, err
	}
	s := &system{
		conn: conn, setup: xproto.Setup(conn), closed: make(chan struct{}), pongs: make(chan uint32, 16),
		atoms: map[string]xproto.Atom{}, spares: map[rune]xproto.Keycode{},
		selection: selection{notices: make(chan xgb.Event, 64)},
	}
	s.screen = s.setup.DefaultScreen(conn)
	s.root = s.screen.Root
	s.hasRes, s.hasRandr, s.shared.unusable = res.Init(conn) == nil, randr.Init(conn) == nil, shm.Init(conn) != nil
	if err = xtest.Init(conn); err == nil {
		s.own, err = xproto.NewWindowId(conn)
	}
	if err == nil {
		err = xproto.CreateWindowChecked(conn, 0, s.own, s.root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0,
			xproto.CwEventMask, []uint32{xproto.EventMaskPropertyChange}).Check()
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("the display %s cannot be driven: %w", os.Getenv("DISPLAY"), err)
	}
	// Programs answer a ping to the root window.
	xproto.ChangeWindowAttributes(conn, s.root, xproto.CwEventMask, []uint32{xproto.EventMaskSubstructureNotify})
	go s.listen()
	return s, nil
}

func (s *system) close() {
	s.releaseShared()
	s.conn.Sync()
	s.conn.Close()
}

func (s *system) listen() {
	defer close(s.closed)
	for {
		event, err := s.conn.WaitForEvent()
		if event == nil && err == nil {
			return
		}
		switch e := event.(type) {
		case xproto.KeyPressEvent:
			s.mu.Lock()
			pressed := s.onHotKey
			s.mu.Unlock()
			if pressed != nil {
				pressed()
			}
		case xproto.ClientMessageEvent:
			if e.Format == 32 && xproto.Atom(e.Data.Data32[0]) == s.atom("_NET_WM_PING") {
				offer(s.pongs, e.Data.Data32[1])
			}
		case xproto.SelectionRequestEvent:
			s.serveSelection(e)
		case xproto.SelectionClearEvent:
			s.loseSelection(e)
		case xproto.SelectionNotifyEvent, xproto.PropertyNotifyEvent:
			offer(s.selection.notices, event)
		}
	}
}

func (s *system) atom(name string) xproto.Atom {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, ok := s.atoms[name]; !ok {
		if reply, err := xproto.InternAtom(s.conn, false, uint16(len(name)), name).Reply(); err == nil && reply != nil {
			s.atoms[name] = reply.Atom
		}
	}
	return s.atoms[name]
}

// property asks for a window's property, and returns a function that waits for it. Asking for
// several before waiting for any saves round trips.
func (s *system) property(w xproto.Window, name string) func() []byte {
	cookie := xproto.GetProperty(s.conn, false, w, s.atom(name), xproto.GetPropertyTypeAny, 0, 1<<18)
	return func() []byte {
		if reply, err := cookie.Reply(); err == nil && reply != nil {
			return reply.Value
		}
		return nil
	}
}

func words(data []byte) []uint32 {
	values := make([]uint32, len(data)/4)
	for i := range values {
		values[i] = xgb.Get32(data[4*i:])
	}
	return values
}

func (s *system) owner(selection string) xproto.Window {
	if reply, err := xproto.GetSelectionOwner(s.conn, s.atom(selection)).Reply(); err == nil && reply != nil {
		return reply.Owner
	}
	return xproto.WindowNone
}

// freeze keeps every other program from the X server until thaw is called.
func (s *system) freeze() (thaw func()) {
	xproto.GrabServer(s.conn)
	return func() { _ = xproto.UngrabServerChecked(s.conn).Check() }
}

// claim owns a selection, which the server gives up for us however this process ends.
func (s *system) claim() bool {
	const name = "_LOOKGLASS_RUN"
	if s.owner(name) != xproto.WindowNone {
		return false
	}
	defer s.freeze()()
	if s.owner(name) != xproto.WindowNone {
		return false
	}
	xproto.SetSelectionOwner(s.conn, s.own, s.atom(name), xproto.TimeCurrentTime)
	xproto.ForceScreenSaver(s.conn, xproto.ScreenSaverReset)
	return true
}

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

package desktop

import (
	"errors"
	"image"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xproto"
)

// overlayWindow is a shaped window that the window manager does not know of.
type overlayWindow struct {
	conn   *xgb.Conn
	depth  byte
	window xproto.Window
	canvas xproto.Pixmap
	pen    xproto.Gcontext
}

func openOverlayWindow() (*overlayWindow, error) {
	conn, err := connect()
	if err != nil {
		return nil, err
	}
	screen := xproto.Setup(conn).DefaultScreen(conn)
	o := &overlayWindow{conn: conn, depth: screen.RootDepth}
	// Not shape.Init, which writes to tables that another connection's goroutine is reading.
	extension, err := xproto.QueryExtension(conn, uint16(len("SHAPE")), "SHAPE").Reply()
	if err != nil || extension == nil || !extension.Present || o.depth < 24 {
		conn.Close()
		return nil, errors.New("the display lacks shaped windows or true colour")
	}
	conn.ExtLock.Lock()
	conn.Extensions["SHAPE"] = extension.MajorOpcode
	conn.ExtLock.Unlock()
	o.window, _ = xproto.NewWindowId(conn) // a new connection has millions
	o.canvas, _ = xproto.NewPixmapId(conn)
	o.pen, _ = xproto.NewGcontextId(conn)
	xproto.CreateWindow(conn, o.depth, o.window, screen.Root, 0, 0, 1, 1, 0, xproto.WindowClassInputOutput, 0, xproto.CwOverrideRedirect, []uint32{1})
	xproto.CreateGC(conn, o.pen, xproto.Drawable(o.window), 0, nil)
	xproto.ChangeProperty(conn, xproto.PropModeReplace, o.window, xproto.AtomWmName, xproto.AtomString, 8, uint32(len(overlayName)), []byte(overlayName))
	shape.Rectangles(conn, shape.SoSet, shape.SkInput, 0, o.window, 0, 0, nil)
	return o, nil
}

func (o *overlayWindow) show(p *image.RGBA) error {
	width, height := p.Rect.Dx(), p.Rect.Dy()
	pixels := make([]byte, 4*width*height)
	var spans []xproto.Rectangle
	for y := range height {
		for x := range width {
			c := p.RGBAAt(p.Rect.Min.X+x, p.Rect.Min.Y+y)
			if c.A < 0x80 {
				continue
			}
			whole := func(v uint8) byte { return byte(int(v) * 0xff / int(c.A)) }
			copy(pixels[4*(y*width+x):], []byte{whole(c.B), whole(c.G), whole(c.R)})
			if last := len(spans) - 1; last >= 0 && int(spans[last].Y) == y && int(spans[last].X)+int(spans[last].Width) == x {
				spans[last].Width++
			} else {
				spans = append(spans, xproto.Rectangle{X: int16(x), Y: int16(y), Width: 1, Height: 1})
			}
		}
	}
	// As the background, the picture is redrawn by the server itself.
	xproto.CreatePixmap(o.conn, o.depth, o.canvas, xproto.Drawable(o.window), uint16(width), uint16(height))
	const longestRequest = 1 << 17 // bytes; half of what the protocol allows
	for y, rows := 0, max(1, longestRequest/(4*width)); y < height; y += rows {
		n := min(rows, height-y)
		xproto.PutImage(o.conn, xproto.ImageFormatZPixmap, xproto.Drawable(o.canvas), o.pen, uint16(width), uint16(n), 0, int16(y), 0, o.depth, pixels[4*width*y:4*width*(y+n)])
	}
	xproto.ChangeWindowAttributes(o.conn, o.window, xproto.CwBackPixmap, []uint32{uint32(o.canvas)})
	xproto.FreePixmap(o.conn, o.canvas)
	shape.Rectangles(o.conn, shape.SoSet, shape.SkBounding, 0, o.window, 0, 0, spans)
	xproto.ConfigureWindow(o.conn, o.window, xproto.ConfigWindowX|xproto.ConfigWindowY|xproto.ConfigWindowWidth|xproto.ConfigWindowHeight|xproto.ConfigWindowStackMode,
		[]uint32{uint32(p.Rect.Min.X), uint32(p.Rect.Min.Y), uint32(width), uint32(height), xproto.StackModeAbove})
	xproto.MapWindow(o.conn, o.window)
	xproto.ClearArea(o.conn, false, o.window, 0, 0, 0, 0)
	return o.sync()
}

// sync returns once the server has done all that was asked.
func (o *overlayWindow) sync() error {
	if reply, err := xproto.GetWindowAttributes(o.conn, o.window).Reply(); err != nil || reply == nil {
		return errOverlayGone
	}
	return nil
}

func (o *overlayWindow) hide() error {
	xproto.UnmapWindow(o.conn, o.window)
	return o.sync()
}

func (o *overlayWindow) close() { o.conn.Close() }

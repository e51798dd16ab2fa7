package desktop

import (
	"errors"
	"image"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xproto"

	"lookglass/internal/picture"
)

// overlayWindow is a shaped window that the window manager does not know of.
type overlayWindow struct {
	conn   *xgb.Conn
	depth  byte
	window xproto.Window
	canvas xproto.Pixmap
	pen    xproto.Gcontext
}

func openOverlayWindow(solid bool) (*overlayWindow, error) {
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
	if solid { // a click that no window asks for goes on to the root, and the window manager acts on it
		xproto.ChangeWindowAttributes(conn, o.window, xproto.CwEventMask, []uint32{xproto.EventMaskButtonPress | xproto.EventMaskButtonRelease})
	} else {
		shape.Rectangles(conn, shape.SoSet, shape.SkInput, 0, o.window, 0, 0, nil)
	}
	go func() { // xgb stalls once its queue of events is full
		for event, err := conn.WaitForEvent(); event != nil || err != nil; event, err = conn.WaitForEvent() {
		}
	}()
	return o, nil
}

func (o *overlayWindow) show(p *image.RGBA) error {
	width, height := p.Rect.Dx(), p.Rect.Dy()
	var spans []xproto.Rectangle
	for y := range height {
		for x, row := 0, p.Pix[y*p.Stride:]; x < width; x++ {
			from := x
			for x < width && row[4*x+3] >= 0x80 {
				x++
			}
			if x > from {
				spans = append(spans, xproto.Rectangle{X: int16(from), Y: int16(y), Width: uint16(x - from), Height: 1})
			}
		}
	}
	xproto.FreePixmap(o.conn, o.canvas) // the first time there is none, which does no harm
	xproto.CreatePixmap(o.conn, o.depth, o.canvas, xproto.Drawable(o.window), uint16(width), uint16(height))
	o.put(p, p.Rect)
	shape.Rectangles(o.conn, shape.SoSet, shape.SkBounding, 0, o.window, 0, 0, spans)
	xproto.ConfigureWindow(o.conn, o.window, xproto.ConfigWindowX|xproto.ConfigWindowY|xproto.ConfigWindowWidth|xproto.ConfigWindowHeight|xproto.ConfigWindowStackMode,
		[]uint32{uint32(p.Rect.Min.X), uint32(p.Rect.Min.Y), uint32(width), uint32(height), xproto.StackModeAbove})
	xproto.MapWindow(o.conn, o.window)
	xproto.ClearArea(o.conn, false, o.window, 0, 0, 0, 0)
	return o.sync()
}

// put copies a part of the picture to the window's background, which the server redraws by itself.
func (o *overlayWindow) put(p *image.RGBA, part image.Rectangle) {
	const longestRequest = 1 << 17 // bytes; half of what the protocol allows
	for rows := max(1, longestRequest/(4*part.Dx())); !part.Empty(); part.Min.Y += rows {
		var pixels []byte
		for y := part.Min.Y; y < min(part.Min.Y+rows, part.Max.Y); y++ {
			for row := picture.Row(p, part, y); len(row) > 0; row = row[4:] {
				if a := int(row[3]); a == 0xff || a == 0 {
					pixels = append(pixels, row[2], row[1], row[0], 0)
				} else {
					pixels = append(pixels, byte(int(row[2])*0xff/a), byte(int(row[1])*0xff/a), byte(int(row[0])*0xff/a), 0)
				}
			}
		}
		at := part.Min.Sub(p.Rect.Min)
		xproto.PutImage(o.conn, xproto.ImageFormatZPixmap, xproto.Drawable(o.canvas), o.pen, uint16(part.Dx()), uint16(len(pixels)/(4*part.Dx())), int16(at.X), int16(at.Y), 0, o.depth, pixels)
	}
	xproto.ChangeWindowAttributes(o.conn, o.window, xproto.CwBackPixmap, []uint32{uint32(o.canvas)})
}

func (o *overlayWindow) repaint(p *image.RGBA, parts []image.Rectangle) error {
	for _, part := range parts {
		if part = part.Intersect(p.Rect); !part.Empty() {
			o.put(p, part)
			xproto.ClearArea(o.conn, false, o.window, int16(part.Min.X-p.Rect.Min.X), int16(part.Min.Y-p.Rect.Min.Y), uint16(part.Dx()), uint16(part.Dy()))
		}
	}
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

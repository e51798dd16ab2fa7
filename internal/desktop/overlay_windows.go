package desktop

import (
	"errors"
	"image"
	"unsafe"

	"github.com/lxn/win"
)

// overlayWindow is a layered window, on the thread of a system of its own.
type overlayWindow struct {
	sys    *system
	window win.HWND
}

func openOverlayWindow(solid bool) (*overlayWindow, error) {
	sys, err := openSystem()
	if err != nil {
		return nil, err
	}
	o := &overlayWindow{sys: sys}
	sys.do(func() {
		style := choose[uint32](solid, 0, win.WS_EX_TRANSPARENT) | win.WS_EX_LAYERED | win.WS_EX_TOPMOST | win.WS_EX_NOACTIVATE | win.WS_EX_TOOLWINDOW
		o.window = win.CreateWindowEx(style, wide(className), wide(overlayName), win.WS_POPUP, 0, 0, 1, 1, 0, 0, win.GetModuleHandle(nil), nil)
	})
	if o.window == 0 {
		sys.close()
		return nil, errors.New("its window could not be made")
	}
	return o, nil
}

func (o *overlayWindow) show(p *image.RGBA) (err error) {
	err = errOverlayGone
	o.sys.do(func() {
		err = withBitmap(p.Rect.Size(), func(_, memory win.HDC, pixels []byte) error {
			// Both are multiplied by their alpha; only red and blue change places.
			for y := range p.Rect.Dy() {
				row, out := p.Pix[y*p.Stride:][:4*p.Rect.Dx()], pixels[4*y*p.Rect.Dx():]
				for i := 0; i < len(row); i += 4 {
					out[i], out[i+1], out[i+2], out[i+3] = row[i+2], row[i+1], row[i], row[i+3]
				}
			}
			const byAlpha = 2
			at, size := win.POINT{X: int32(p.Rect.Min.X), Y: int32(p.Rect.Min.Y)}, win.SIZE{CX: int32(p.Rect.Dx()), CY: int32(p.Rect.Dy())}
			blend := win.BLENDFUNCTION{SourceConstantAlpha: 0xff, AlphaFormat: win.AC_SRC_ALPHA}
			if call(updateLayeredWindow, uintptr(o.window), 0, uintptr(unsafe.Pointer(&at)), uintptr(unsafe.Pointer(&size)),
				uintptr(memory), uintptr(unsafe.Pointer(new(win.POINT))), 0, uintptr(unsafe.Pointer(&blend)), byAlpha) == 0 {
				return errOverlayGone
			}
			return o.place(win.SWP_SHOWWINDOW)
		})
	})
	return err
}

// repaint has no use for the parts: a layered window takes its picture whole.
func (o *overlayWindow) repaint(p *image.RGBA, _ []image.Rectangle) error { return o.show(p) }

// place puts it above other topmost windows, and waits for the compositor's next frame.
func (o *overlayWindow) place(how uint32) error {
	if !win.SetWindowPos(o.window, win.HWND_TOPMOST, 0, 0, 0, 0, win.SWP_NOMOVE|win.SWP_NOSIZE|win.SWP_NOACTIVATE|how) {
		return errOverlayGone
	}
	call(dwmFlush)
	return nil
}

func (o *overlayWindow) hide() (err error) {
	o.sys.do(func() { err = o.place(win.SWP_HIDEWINDOW) })
	return err
}

func (o *overlayWindow) close() {
	o.sys.do(func() { win.DestroyWindow(o.window) })
	o.sys.close()
}

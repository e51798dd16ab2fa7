package desktop

import (
	"errors"
	"image"
	"runtime"
	"unsafe"

	"github.com/lxn/win"
)

// withBitmap calls use with the screen, and with a bitmap in memory and its pixels, top row first.
func withBitmap(size image.Point, use func(screen, memory win.HDC, pixels []byte) error) error {
	runtime.LockOSThread() // a device context is released by the thread that got it
	defer runtime.UnlockOSThread()
	screen := win.GetDC(0)
	defer win.ReleaseDC(0, screen)
	memory := win.CreateCompatibleDC(screen)
	defer win.DeleteDC(memory)

	// A negative height puts the top row first.
	header := win.BITMAPINFOHEADER{BiWidth: int32(size.X), BiHeight: -int32(size.Y), BiPlanes: 1, BiBitCount: 32, BiCompression: win.BI_RGB}
	header.BiSize = uint32(unsafe.Sizeof(header))
	var pixels unsafe.Pointer
	bitmap := win.CreateDIBSection(memory, &header, win.DIB_RGB_COLORS, &pixels, 0, 0)
	if bitmap == 0 {
		return errors.New("there is no memory for the picture")
	}
	defer win.DeleteObject(win.HGDIOBJ(bitmap))
	defer win.SelectObject(memory, win.SelectObject(memory, win.HGDIOBJ(bitmap)))
	return use(screen, memory, unsafe.Slice((*byte)(pixels), 4*size.X*size.Y))
}

func (*system) capture(into *image.RGBA) error {
	r := into.Rect
	return withBitmap(r.Size(), func(screen, memory win.HDC, pixels []byte) error {
		// CAPTUREBLT takes in layered windows, which menus and tooltips are.
		if !win.BitBlt(memory, 0, 0, int32(r.Dx()), int32(r.Dy()), screen, int32(r.Min.X), int32(r.Min.Y), win.SRCCOPY|win.CAPTUREBLT) {
			return errors.New("it is locked or disconnected")
		}
		win.GdiFlush()
		fromBGRX(into.Pix, pixels)
		return nil
	})
}

package desktop

import (
	"errors"
	"image"
	"runtime"
	"unsafe"

	"github.com/lxn/win"
)

func (*system) capture(into *image.RGBA) error {
	runtime.LockOSThread() // a device context is released by the thread that got it
	defer runtime.UnlockOSThread()
	screen := win.GetDC(0)
	defer win.ReleaseDC(0, screen)
	memory := win.CreateCompatibleDC(screen)
	defer win.DeleteDC(memory)

	r := into.Rect
	// A negative height puts the top row first.
	header := win.BITMAPINFOHEADER{BiWidth: int32(r.Dx()), BiHeight: -int32(r.Dy()), BiPlanes: 1, BiBitCount: 32, BiCompression: win.BI_RGB}
	header.BiSize = uint32(unsafe.Sizeof(header))
	var pixels unsafe.Pointer
	bitmap := win.CreateDIBSection(memory, &header, win.DIB_RGB_COLORS, &pixels, 0, 0)
	if bitmap == 0 {
		return errors.New("there is no memory for the picture")
	}
	defer win.DeleteObject(win.HGDIOBJ(bitmap))
	defer win.SelectObject(memory, win.SelectObject(memory, win.HGDIOBJ(bitmap)))
	// CAPTUREBLT takes in layered windows, which menus and tooltips are.
	if !win.BitBlt(memory, 0, 0, int32(r.Dx()), int32(r.Dy()), screen, int32(r.Min.X), int32(r.Min.Y), win.SRCCOPY|win.CAPTUREBLT) {
		return errors.New("it is locked or disconnected")
	}
	win.GdiFlush()
	fromBGRX(into.Pix, unsafe.Slice((*byte)(pixels), len(into.Pix)))
	return nil
}

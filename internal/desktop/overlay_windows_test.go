package desktop

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"

	"github.com/lxn/win"
)

func TestOverlayTakesNeitherThePointerNorTheFocus(t *testing.T) {
	d, err := Open()
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	o, err := OpenOverlay()
	if err != nil {
		t.Fatal(err)
	}
	defer o.Close()
	p, foreground := image.NewRGBA(image.Rect(200, 200, 240, 240)), win.GetForegroundWindow()
	draw.Draw(p, p.Rect, image.NewUniform(color.RGBA{0xff, 0, 0, 0xff}), image.Point{}, draw.Src)
	if err := o.Show(p); err != nil {
		t.Fatal(err)
	}
	h := o.window.window
	if !win.IsWindowVisible(h) || win.GetWindowLong(h, win.GWL_EXSTYLE)&win.WS_EX_TOPMOST == 0 || win.GetForegroundWindow() != foreground {
		t.Error("it is hidden, not on top, or in the foreground")
	}
	all, _ := d.Windows()
	if d.sys.windowAt(image.Pt(220, 220)).ID == WindowID(h) || slices.ContainsFunc(all, func(w Window) bool { return w.ID == WindowID(h) }) {
		t.Error("it is in the way of input")
	}
	if err := o.Hide(); err != nil || win.IsWindowVisible(h) {
		t.Errorf("it still shows: %v", err)
	}
}

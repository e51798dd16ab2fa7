package desktop

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"slices"
)

// View is what a program shows at one moment.
type View struct {
	// Windows is the program's, topmost first.
	Windows []Window
	// Covering is the other programs' windows that hide some of them.
	Covering []Window
	// Scale is that of the monitor which the foremost window is on.
	Scale int

	stack []Window // every window that shows
	shot  *image.RGBA
}

// Look captures the program's windows.
func (p *Program) Look() (*View, error) {
	all, err := p.d.Windows()
	if err != nil {
		return nil, err
	}
	v := &View{Windows: p.among(all)}
	if front, ok := Front(v.Windows); ok {
		all = append(p.d.sys.unlisted(front.Bounds, all), all...)
	}
	v.stack = slices.DeleteFunc(all, func(w Window) bool { return w.Minimized })
	var box image.Rectangle
	for i, w := range v.stack {
		if p.owns(w) {
			box = box.Union(w.Bounds)
		} else if slices.ContainsFunc(v.stack[i:], func(o Window) bool { return p.owns(o) && o.Bounds.Overlaps(w.Bounds) }) {
			v.Covering = append(v.Covering, w)
		}
	}
	front, _ := Front(v.Windows)
	v.Scale = monitorOf(p.d.Monitors(), front.Bounds).Scale
	v.shot, err = p.d.Capture(box)
	return v, err
}

// blank stands for whatever is not the program's, so that nothing is found, or kept as evidence, there.
var blank = image.NewUniform(color.RGBA{0x80, 0x80, 0x80, 0xff})

// Picture returns the parts of the given windows that show. It must not be changed.
func (v *View) Picture(windows []Window) *image.RGBA {
	chosen := func(w Window) bool { return slices.ContainsFunc(windows, func(o Window) bool { return o.ID == w.ID }) }
	var box image.Rectangle
	for _, w := range v.stack {
		if chosen(w) {
			box = box.Union(w.Bounds.Intersect(v.shot.Rect))
		}
	}
	top := slices.IndexFunc(v.stack, func(w Window) bool { return w.Bounds.Overlaps(box) })
	if top < 0 || box == v.shot.Rect && chosen(v.stack[top]) && box.In(v.stack[top].Bounds) {
		return v.shot.SubImage(box).(*image.RGBA)
	}
	picture := image.NewRGBA(box)
	draw.Draw(picture, box, blank, image.Point{}, draw.Src)
	for _, w := range slices.Backward(v.stack) {
		if chosen(w) {
			draw.Draw(picture, w.Bounds, v.shot, w.Bounds.Min, draw.Src)
		} else {
			draw.Draw(picture, w.Bounds, blank, image.Point{}, draw.Src)
		}
	}
	return picture
}

// At returns the topmost of the program's windows at a point, other than a tooltip.
func (v *View) At(point image.Point) (Window, bool) {
	for _, w := range v.Windows {
		if point.In(w.Bounds) && !w.Minimized && w.Kind != Tooltip {
			return w, true
		}
	}
	return Window{}, false
}

// Owns reports whether a click at a point goes to the program, and returns the window that it goes to.
func (v *View) Owns(point image.Point) (Window, bool) {
	own, ok := v.At(point)
	top := slices.IndexFunc(v.stack, func(w Window) bool { return point.In(w.Bounds) && w.Kind != Tooltip })
	return own, ok && top >= 0 && v.stack[top].ID == own.ID
}

// Same reports whether two views have the same windows and pixels.
func (v *View) Same(other *View) bool {
	return slices.Equal(v.stack, other.stack) && v.shot.Rect == other.shot.Rect && bytes.Equal(v.shot.Pix, other.shot.Pix)
}

// Size is the memory that it holds, in bytes.
func (v *View) Size() int { return len(v.shot.Pix) }

// Content returns the part of a window that a snapshot compares, and its two corners that may show what is behind it.
func (v *View) Content(w Window) (box image.Rectangle, corners []image.Rectangle) {
	edge, corner := (v.Scale+99)/100, 8*v.Scale/100 // its outermost pixels may too
	box = w.Bounds.Inset(edge)
	box.Min.Y = max(box.Min.Y, w.Caption.Max.Y)
	return box, []image.Rectangle{
		image.Rect(box.Min.X, box.Max.Y-corner, box.Min.X+corner, box.Max.Y), {Min: box.Max.Sub(image.Pt(corner, corner)), Max: box.Max},
	}
}

// Black reports whether the windows came back wholly black, as on a remote desktop that nobody is connected to.
func (v *View) Black() bool {
	for pix := v.shot.Pix; len(pix) >= 4; pix = pix[4:] {
		if pix[0]|pix[1]|pix[2] != 0 {
			return false
		}
	}
	return len(v.shot.Pix) > 0
}

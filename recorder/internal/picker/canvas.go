package picker

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"

	xdraw "golang.org/x/image/draw"

	"lookglass/internal/mockup"
	"lookglass/internal/picture"
)

var (
	chosenInk = image.NewUniform(color.RGBA{0x00, 0xb0, 0x40, 0xff})
	twinInk   = image.NewUniform(color.RGBA{0xff, 0x90, 0x00, 0xff})
	clickInk  = image.NewUniform(color.RGBA{0xe0, 0x00, 0xc0, 0xff})
	calm      = mockup.Theme{Ground: color.RGBA{0x20, 0x22, 0x28, 0xff}, Ink: color.White}
	warning   = mockup.Theme{Ground: color.RGBA{0xa8, 0x3c, 0x00, 0xff}, Ink: color.White}
)

// canvas is the dimmed screen with the picker's marks on it.
type canvas struct {
	*image.RGBA
	screen, dim *image.RGBA
	painted     []image.Rectangle
}

func newCanvas(screen *image.RGBA) *canvas {
	dim := picture.Crop(screen, screen.Rect)
	draw.Draw(dim, dim.Rect, image.NewUniform(color.RGBA{A: 0x58}), image.Point{}, draw.Over)
	return &canvas{RGBA: picture.Crop(dim, dim.Rect), screen: screen, dim: dim}
}

// Label draws a line of text on its own ground, at 0,0.
func Label(text string, scale int, theme mockup.Theme) *image.RGBA {
	page := mockup.New(1400*scale/100, 26*scale/100, scale, theme)
	return page.SubImage(image.Rect(0, 0, page.Text(10, 5, text).Max.X+10*scale/100, page.Rect.Max.Y)).(*image.RGBA)
}

func (c *canvas) put(p *image.RGBA, at image.Point) image.Rectangle {
	box := p.Rect.Sub(p.Rect.Min).Add(at)
	draw.Draw(c, box, p, p.Rect.Min, draw.Src)
	c.painted = append(c.painted, box)
	return box
}

func (c *canvas) light(box image.Rectangle, ink image.Image, thickness int) {
	draw.Draw(c, box, c.screen, box.Min, draw.Src)
	picture.Outline(c.RGBA, box, thickness, ink)
	c.painted = append(c.painted, box.Inset(-thickness))
}

// draw paints the picker's state, and returns the parts that have changed.
func (c *canvas) draw(p *picker) []image.Rectangle {
	old := c.painted
	for _, box := range old {
		draw.Draw(c, box, c.dim, box.Min, draw.Src)
	}
	c.painted = nil
	scale, monitor := p.scaleAt(p.pointer)
	px := func(n int) int { return n * scale / 100 }
	hint, theme := p.Hint, calm
	if p.review != nil {
		for _, twin := range p.review.Twins {
			c.light(twin, twinInk, px(2))
		}
		if hint = "Enter saves.  Click to set the click point.  Arrows move it, and with Shift resize it.  Esc cancels."; p.review.Text != "" {
			hint, theme = p.review.Text, warning
		}
	}
	if !p.Box.Empty() {
		c.light(p.Box, chosenInk, px(1))
	}
	if p.Click != nil {
		c.light(image.Rectangle{Min: *p.Click, Max: p.Click.Add(image.Pt(1, 1))}.Inset(-px(2)), clickInk, px(2))
	}
	// The hint keeps out of the way of the pointer and the region.
	label := Label(hint, scale, theme)
	at := image.Pt((monitor.Min.X+monitor.Max.X-label.Rect.Dx())/2, monitor.Min.Y+px(16))
	if place := label.Rect.Add(at).Inset(-px(30)); p.pointer.In(place) || place.Overlaps(p.Box) {
		at.Y = monitor.Max.Y - px(80)
	}
	c.put(label, at)
	c.magnify(p, scale, monitor)
	return append(old, c.painted...)
}

// magnify shows the pixels around the pointer, and the region's size.
func (c *canvas) magnify(p *picker, scale int, monitor image.Rectangle) {
	const reach = 10 // pixels each way
	zoom, gap := 6*scale/100, 24*scale/100
	source := image.Rectangle{Min: p.pointer, Max: p.pointer.Add(image.Pt(1, 1))}.Inset(-reach)
	around := image.NewRGBA(source)
	draw.Draw(around, source, image.Black, image.Point{}, draw.Src)
	draw.Draw(around, source, c.screen, source.Min, draw.Src)
	picture.Outline(around, p.Box, min(1, p.Box.Dx()), chosenInk)
	glass := image.NewRGBA(image.Rectangle{Max: source.Size().Mul(zoom)})
	xdraw.NearestNeighbor.Scale(glass, glass.Rect, around, source, draw.Src, nil)
	picture.Outline(glass, image.Rect(reach*zoom, reach*zoom, (reach+1)*zoom, (reach+1)*zoom), 1, clickInk)
	picture.Outline(glass, glass.Rect.Inset(1), 1, image.NewUniform(calm.Ground))
	text := fmt.Sprintf("%d, %d", p.pointer.X, p.pointer.Y)
	if !p.Box.Empty() {
		text = fmt.Sprintf("%d × %d", p.Box.Dx(), p.Box.Dy())
	}
	label, at := Label(text, scale, calm), p.pointer.Add(image.Pt(gap, gap))
	if at.X+glass.Rect.Dx() > monitor.Max.X {
		at.X = p.pointer.X - gap - glass.Rect.Dx()
	}
	if at.Y+glass.Rect.Dy()+label.Rect.Dy() > monitor.Max.Y {
		at.Y = p.pointer.Y - gap - glass.Rect.Dy() - label.Rect.Dy()
	}
	c.put(label, image.Pt(at.X, c.put(glass, at).Max.Y))
}

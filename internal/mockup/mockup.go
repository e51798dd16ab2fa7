// Package mockup draws simple controls at any scale, for checks of recognition that need no screen.
package mockup

import (
	"image"
	"image/color"
	"image/draw"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"lookglass/internal/picture"
)

// Theme is the colours to draw in.
type Theme struct{ Ground, Face, Border, Ink color.Color }

func gray(level uint8) color.Color { return color.Gray{Y: level} }

// Some themes. Greyed and Hovered are states of Light.
var (
	Light   = Theme{gray(240), gray(252), gray(160), gray(20)}
	Greyed  = Theme{gray(240), gray(244), gray(200), gray(160)}
	Hovered = Theme{gray(240), color.RGBA{222, 238, 250, 255}, color.RGBA{0, 120, 215, 255}, gray(20)}
	Dark    = Theme{gray(32), gray(52), gray(110), gray(240)}
)

// Page is a picture being drawn. Its methods take lengths at 100%, and return boxes in its pixels.
type Page struct {
	*image.RGBA
	Theme
	scale int
	face  font.Face
}

var typeface = sync.OnceValue(func() *opentype.Font {
	parsed, _ := opentype.Parse(goregular.TTF) // it is compiled in
	return parsed
})

// New returns an empty page of that many pixels, for a scale in percent.
func New(width, height, scale int, theme Theme) *Page {
	p := &Page{RGBA: image.NewRGBA(image.Rect(0, 0, width, height)), Theme: theme, scale: scale}
	p.face, _ = opentype.NewFace(typeface(), &opentype.FaceOptions{Size: 13 * float64(scale) / 100, DPI: 72, Hinting: font.HintingFull})
	draw.Draw(p, p.Rect, image.NewUniform(theme.Ground), image.Point{}, draw.Src)
	return p
}

func (p *Page) box(x, y, w, h int) image.Rectangle {
	return image.Rectangle{Min: image.Pt(x, y).Mul(p.scale).Div(100), Max: image.Pt(x+w, y+h).Mul(p.scale).Div(100)}
}

// Fill paints a rectangle.
func (p *Page) Fill(x, y, w, h int, c color.Color) image.Rectangle {
	draw.Draw(p, p.box(x, y, w, h), image.NewUniform(c), image.Point{}, draw.Src)
	return p.box(x, y, w, h)
}

// Text writes a line that is 16 high.
func (p *Page) Text(x, y int, text string) image.Rectangle {
	box := p.box(x, y, 0, 16)
	d := font.Drawer{Dst: p, Src: image.NewUniform(p.Ink), Face: p.face, Dot: fixed.P(box.Min.X, p.box(x, y, 0, 12).Max.Y)}
	d.DrawString(text)
	box.Max.X = d.Dot.X.Ceil()
	return box
}

// Frame draws an empty field.
func (p *Page) Frame(x, y, w, h int) image.Rectangle {
	box, border := p.Fill(x, y, w, h, p.Face), p.scale/100
	picture.Outline(p.RGBA, box.Inset(border), border, image.NewUniform(p.Border))
	return box
}

// Button draws a button of 88 by 28.
func (p *Page) Button(x, y int, label string) image.Rectangle {
	box := p.Frame(x, y, 88, 28)
	p.Text(x+44-font.MeasureString(p.face, label).Ceil()*50/p.scale, y+6, label)
	return box
}

// CheckBox draws a box and its label, and returns the box around both.
func (p *Page) CheckBox(x, y int, label string, on bool) image.Rectangle {
	box := p.Frame(x, y+1, 14, 14)
	for i := 0; on && i < 8; i++ {
		p.Fill(x+3+i, y+7+min(i, 4-i), 1, 3, p.Ink)
	}
	return box.Union(p.Text(x+19, y, label))
}

// Cut returns a copy of a control with a little ground around it.
func (p *Page) Cut(box image.Rectangle) *image.RGBA { return picture.Crop(p.RGBA, box.Inset(-2)) }

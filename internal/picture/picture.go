// Package picture reads and writes PNG files, within limits.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"io"

	"lookglass/internal/atomicfile"
	"lookglass/internal/textfile"
)

// Limits on a picture: room for four 8K screens.
const (
	MaxSide     = 16384
	MaxPixels   = 1 << 27
	MaxFileSize = 256 << 20
)

// Read decodes a PNG file. Its errors do not repeat the path.
func Read(path string) (image.Image, error) {
	data, err := textfile.ReadBytes(path, MaxFileSize)
	if err != nil {
		return nil, err
	}
	config, err := png.DecodeConfig(bytes.NewReader(data))
	switch {
	case err != nil && !bytes.HasPrefix(data, []byte(signature[:4])):
		return nil, errors.New("it is not a PNG file; save it as PNG, which keeps every pixel")
	case err == nil && (max(config.Width, config.Height) > MaxSide || config.Width*config.Height > MaxPixels):
		return nil, fmt.Errorf("it is %dx%d; the limit is %d pixels a side and %d million in all",
			config.Width, config.Height, MaxSide, MaxPixels/1_000_000)
	}
	decoded, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return decoded, nil
}

// Plain returns the picture's colours, not multiplied by their alpha. It may share the pixels.
func Plain(from image.Image) *image.NRGBA {
	switch p := from.(type) {
	case *image.NRGBA:
		return p
	case *image.RGBA:
		if p.Opaque() {
			return (*image.NRGBA)(p)
		}
	}
	plain := image.NewNRGBA(from.Bounds())
	draw.Draw(plain, plain.Rect, from, plain.Rect.Min, draw.Src)
	return plain
}

// ReadScreen reads a screenshot, in which alpha means nothing.
func ReadScreen(path string) (*image.RGBA, error) {
	decoded, err := Read(path)
	if err != nil {
		return nil, err
	}
	return (*image.RGBA)(Plain(decoded)), nil
}

// Write saves a picture, favouring speed over size.
func Write(path string, p image.Image) error {
	return atomicfile.Stream(path, func(w io.Writer) error { return encode(w, p) })
}

// Row returns the pixels of r's row y.
func Row(p *image.RGBA, r image.Rectangle, y int) []byte {
	return p.Pix[p.PixOffset(r.Min.X, y):][:4*r.Dx()]
}

// Same reports whether both pictures hold r, and agree in it.
func Same(a, b *image.RGBA, r image.Rectangle) bool {
	if !r.In(a.Rect) || !r.In(b.Rect) {
		return false
	}
	for y := r.Min.Y; y < r.Max.Y && !r.Empty(); y++ {
		if !bytes.Equal(Row(a, r, y), Row(b, r, y)) {
			return false
		}
	}
	return true
}

// Changed returns the box around the pixels in which two pictures with equal bounds differ.
func Changed(a, b *image.RGBA) (box image.Rectangle) {
	r := a.Rect
	for y := r.Min.Y; y < r.Max.Y; y++ {
		p, q := Row(a, r, y), Row(b, r, y)
		if bytes.Equal(p, q) {
			continue
		}
		first, last := 0, len(p)-1
		for p[first] == q[first] {
			first++
		}
		for p[last] == q[last] {
			last--
		}
		box = box.Union(image.Rect(r.Min.X+first/4, y, r.Min.X+last/4+1, y+1))
	}
	return box
}

// Crop returns a copy of the part of p that lies in r, at the same coordinates.
func Crop(p *image.RGBA, r image.Rectangle) *image.RGBA {
	part := image.NewRGBA(r.Intersect(p.Rect))
	draw.Draw(part, part.Rect, p, part.Rect.Min, draw.Src)
	return part
}

// Outline draws a frame of the given thickness just outside r.
func Outline(p *image.RGBA, r image.Rectangle, thickness int, ink image.Image) {
	o := r.Inset(-thickness)
	for _, side := range []image.Rectangle{
		image.Rect(o.Min.X, o.Min.Y, o.Max.X, r.Min.Y), image.Rect(o.Min.X, r.Max.Y, o.Max.X, o.Max.Y),
		image.Rect(o.Min.X, r.Min.Y, r.Min.X, r.Max.Y), image.Rect(r.Max.X, r.Min.Y, o.Max.X, r.Max.Y),
	} {
		draw.Draw(p, side, ink, image.Point{}, draw.Over)
	}
}

// Fit returns a size, shrunk in proportion until it is within bounds.
func Fit(size, bounds image.Point) image.Point {
	by := min(1, float64(bounds.X)/float64(size.X), float64(bounds.Y)/float64(size.Y))
	return image.Pt(max(1, int(float64(size.X)*by)), max(1, int(float64(size.Y)*by)))
}

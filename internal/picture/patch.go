package picture

import (
	"encoding/binary"
	"image"
)

// Patch returns a PNG with paint applied to a part of it, at a fraction of the cost of decoding it
// all. That works where each row is stored as its difference from the one above, as in a browser's
// screenshots; for any other file it returns nil.
func Patch(file []byte, part image.Rectangle, paint func(*image.RGBA)) []byte {
	size, channels, rows := filtered(file)
	if channels != 3 {
		return nil
	}
	for y := range size.Y {
		if rows[y*(1+3*size.X)] != filterUp {
			return nil
		}
	}
	// One row more, since its difference changes too.
	part.Max.Y++
	p, stride := image.NewRGBA(part.Intersect(image.Rectangle{Max: size})), 1+3*size.X
	span := func(y int) []byte { return rows[y*stride+1+3*p.Rect.Min.X:][:3*p.Rect.Dx()] }
	sum, above := make([]byte, 3*p.Rect.Dx()), make([]byte, 3*p.Rect.Dx())
	for y := range p.Rect.Max.Y {
		if y == p.Rect.Min.Y {
			copy(above, sum)
		}
		for i, d := range span(y) {
			sum[i] += d
		}
		for x := 0; x < p.Rect.Dx() && y >= p.Rect.Min.Y; x++ {
			binary.LittleEndian.PutUint32(p.Pix[p.PixOffset(p.Rect.Min.X+x, y):], uint32(sum[3*x])|uint32(sum[3*x+1])<<8|uint32(sum[3*x+2])<<16|0xff<<24)
		}
	}
	part.Max.Y--
	paint(p.SubImage(part).(*image.RGBA))
	for y := p.Rect.Min.Y; y < p.Rect.Max.Y; y++ {
		row, out := Row(p, p.Rect, y), span(y)
		for i := range out {
			now := row[i/3*4+i%3]
			out[i], above[i] = now-above[i], now
		}
	}
	return assemble(size, rows)
}

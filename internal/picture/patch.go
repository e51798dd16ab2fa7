package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"

	"github.com/klauspost/compress/flate"
)

// Patch returns a PNG with paint applied to a part of it, at a fraction of the cost of decoding it
// all. That works where each row is stored as its difference from the one above, as in a browser's
// screenshots; for any other file it returns nil.
func Patch(file []byte, part image.Rectangle, paint func(*image.RGBA)) []byte {
	size, rows := differences(file)
	if rows == nil {
		return nil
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

// differences inflates the rows of a PNG in true colour whose rows all have the filter Up.
func differences(file []byte) (size image.Point, rows []byte) {
	const headerEnd = len(signature) + 8 + 13 + 4
	if len(file) < headerEnd || string(file[:len(signature)]) != signature || !bytes.Equal(file[24:29], format) {
		return size, nil
	}
	size = image.Pt(int(binary.BigEndian.Uint32(file[16:])), int(binary.BigEndian.Uint32(file[20:])))
	var data []byte
	for rest := file[headerEnd:]; len(rest) >= 12 && int(binary.BigEndian.Uint32(rest)) <= len(rest)-12; {
		n := int(binary.BigEndian.Uint32(rest))
		if string(rest[4:8]) == "IDAT" {
			data = append(data, rest[8:8+n]...)
		}
		rest = rest[12+n:]
	}
	if max(size.X, size.Y) > MaxSide || len(data) < len(zlibHeader) {
		return size, nil
	}
	rows = make([]byte, size.Y*(1+3*size.X))
	if _, err := io.ReadFull(flate.NewReader(bytes.NewReader(data[len(zlibHeader):])), rows); err != nil {
		return size, nil
	}
	for y := range size.Y {
		if rows[y*(1+3*size.X)] != filterUp {
			return size, nil
		}
	}
	return size, rows
}

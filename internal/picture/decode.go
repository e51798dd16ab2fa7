package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"io"

	"github.com/klauspost/compress/flate"
)

// Decode reads a PNG whose size is within the limits. The kind that screenshots are takes a path
// that is twice as fast; any other, and any damage, is left to the standard decoder.
func Decode(file []byte) (image.Image, error) {
	size, channels, rows := filtered(file)
	if rows == nil {
		return png.Decode(bytes.NewReader(file))
	}
	p, stride := image.NewNRGBA(image.Rectangle{Max: size}), 1+channels*size.X
	above := make([]byte, stride-1)
	for y := range size.Y {
		row, out := rows[y*stride+1:][:stride-1], p.Pix[y*p.Stride:][:p.Stride]
		if !unfilter(rows[y*stride], row, above, channels) {
			return png.Decode(bytes.NewReader(file))
		}
		if above = row; channels == 4 {
			copy(out, row)
			continue
		}
		for ; len(row) >= 3; row, out = row[3:], out[4:] {
			binary.LittleEndian.PutUint32(out, uint32(row[0])|uint32(row[1])<<8|uint32(row[2])<<16|0xff<<24)
		}
	}
	if channels == 3 {
		return (*image.RGBA)(p), nil
	}
	return p, nil
}

// filtered inflates the rows of a sound PNG in true colour, with 8 bits a channel and not interlaced. For any other they are nil.
func filtered(file []byte) (size image.Point, channels int, rows []byte) {
	big := binary.BigEndian
	rest, ok := bytes.CutPrefix(file, []byte(signature))
	var data []byte
	for kind := ""; kind != "IEND"; {
		if !ok || len(rest) < 12 || int(big.Uint32(rest)) > len(rest)-12 {
			return size, 0, nil
		}
		n := int(big.Uint32(rest))
		body := rest[8 : 8+n]
		kind, ok = string(rest[4:8]), crc32.ChecksumIEEE(rest[4:8+n]) == big.Uint32(rest[8+n:])
		switch rest = rest[12+n:]; {
		case kind == "IHDR" && n == 13:
			size, channels = image.Pt(int(big.Uint32(body)), int(big.Uint32(body[4:]))), map[string]int{format: 3, formatWithAlpha: 4}[string(body[8:])]
		case kind == "IDAT":
			data = append(data, body...)
		case kind == "tRNS":
			ok = false
		}
	}
	if channels == 0 || min(size.X, size.Y) == 0 || max(size.X, size.Y) > MaxSide || len(data) < len(zlibHeader) {
		return size, 0, nil
	}
	rows = make([]byte, size.Y*(1+channels*size.X))
	if _, err := io.ReadFull(flate.NewReader(bytes.NewReader(data[len(zlibHeader):])), rows); err != nil {
		return size, 0, nil
	}
	return size, channels, rows
}

// unfilter restores a row in place, and reports whether its filter is one that PNG has.
func unfilter(filter byte, row, above []byte, channels int) bool {
	const sub, average, paeth = 1, 3, 4
	switch above = above[:len(row)]; filter {
	case sub:
		for i := channels; i < len(row); i++ {
			row[i] += row[i-channels]
		}
	case filterUp:
		const high = 0x8080808080808080 // eight bytes at a time, with no carry between them
		for ; len(row) >= 8; row, above = row[8:], above[8:] {
			a, b := binary.LittleEndian.Uint64(row), binary.LittleEndian.Uint64(above)
			binary.LittleEndian.PutUint64(row, (a&^high+b&^high)^(a^b)&high)
		}
		for i := range row {
			row[i] += above[i]
		}
	case average, paeth:
		for channel := range channels {
			for i, left, corner := channel, 0, 0; i < len(row); i += channels {
				up := int(above[i])
				guess := left
				if filter == average {
					guess = (left + up) / 2
				} else if up != corner {
					guess = nearestGuess(left, up, corner)
				}
				row[i] += byte(guess)
				left, corner = int(row[i]), up
			}
		}
	}
	return filter <= paeth
}

func nearestGuess(left, up, corner int) int {
	size := func(n int) int { return max(n, -n) }
	switch a, b, c := size(up-corner), size(left-corner), size(left+up-2*corner); {
	case a <= b && a <= c:
		return left
	case b <= c:
		return up
	}
	return corner
}

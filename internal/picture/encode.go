package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
)

const (
	signature  = "\x89PNG\r\n\x1a\n"
	zlibHeader = "\x78\x01"
	filterUp   = 2
)

// The end of a header: 8 bits a channel, true colour, not interlaced.
const format, formatWithAlpha = "\x08\x02\x00\x00\x00", "\x08\x06\x00\x00\x00"

// encode writes a PNG. The standard encoder tries five filters on each row, which for a screenshot
// takes longer than the step that it is of. Here each row is its difference from the one above.
func encode(w io.Writer, from image.Image) error {
	p, ok := from.(*image.RGBA)
	if !ok || p.Rect.Empty() {
		return png.Encode(w, from)
	}
	stride := 1 + 3*p.Rect.Dx()
	rows, above := make([]byte, stride*p.Rect.Dy()), make([]byte, 4*p.Rect.Dx())
	for y := range p.Rect.Dy() {
		row, line := Row(p, p.Rect, p.Rect.Min.Y+y), rows[y*stride:]
		line[0] = filterUp
		for x, same := 0, y > 0 && bytes.Equal(row, above); x < len(row)/4 && !same; x++ {
			now, was := binary.LittleEndian.Uint32(row[4*x:]), binary.LittleEndian.Uint32(above[4*x:])
			if now>>24 != 0xff {
				return png.Encode(w, from)
			} else if now != was {
				line[1+3*x], line[2+3*x], line[3+3*x] = byte(now-was), byte(now>>8-was>>8), byte(now>>16-was>>16)
			}
		}
		above = row
	}
	_, err := w.Write(assemble(p.Rect.Size(), rows))
	return err
}

var compressors = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	return w
}}

// assemble makes a file of filtered rows.
func assemble(size image.Point, rows []byte) []byte {
	data, compressor := bytes.NewBufferString(zlibHeader), compressors.Get().(*flate.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(data)
	_, _ = compressor.Write(rows) // a buffer takes every write
	_ = compressor.Close()
	big := binary.BigEndian
	file := chunk([]byte(signature), "IHDR", append(big.AppendUint32(big.AppendUint32(nil, uint32(size.X)), uint32(size.Y)), format...))
	return chunk(chunk(file, "IDAT", big.AppendUint32(data.Bytes(), adler32(rows))), "IEND", nil)
}

func chunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

// adler32 is zlib's checksum. It steps over runs of zeros, which most of the rows are: the standard one took as long as the compression.
func adler32(data []byte) uint32 {
	const modulus = 65521
	var zeros [128]byte
	a, b := uint64(1), uint64(0)
	for block := range slices.Chunk(data, len(zeros)) {
		if bytes.Equal(block, zeros[:]) {
			b += a * uint64(len(zeros))
			continue
		}
		for _, v := range block {
			a += uint64(v)
			b += a
		}
		a, b = a%modulus, b%modulus
	}
	return uint32(b%modulus<<16 | a)
}

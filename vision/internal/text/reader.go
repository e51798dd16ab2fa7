// Package text reads labels. Package marks says where they are, which is far cheaper than asking
// the detection model, and tells a menu bar's items apart.
package text

import (
	"hash/maphash"
	"image"
	"slices"
	"sync"

	"lookglass/vision/internal/marks"
	"lookglass/vision/internal/ocr"
	"lookglass/vision/internal/raster"
)

// Reader reads lines, and remembers them by their pixels. It is safe for concurrent use.
type Reader struct {
	Engine *ocr.Engine

	mu   sync.Mutex
	seen map[uint64][]ocr.Char
}

// remembered bounds the lines kept: several screens full.
const remembered = 4096

var seed = maphash.MakeSeed()

// framing is how a line is put before the model.
type framing struct {
	height  float64 // of the text, in the input's pixels
	stretch float64
}

// The first framing suits most text. The others give a second opinion, and room between narrow letters.
var framings = []framing{{31, 1.1}, {36, 1.3}, {27, 1}}

const (
	// sure is the confidence at which one reading is enough.
	sure = 0.9
	// Reliable is the confidence below which a reading is doubtful.
	Reliable = 0.7
)

// chars reads the line in box. Each X is a position on the page.
func (r *Reader) chars(page *marks.Page, box image.Rectangle) ([]ocr.Char, error) {
	line := isolate(page, box)
	key := maphash.Comparable(seed, [3]uint64{maphash.Bytes(seed, line.Pix), uint64(line.Stride), uint64(page.Px(100))})
	r.mu.Lock()
	chars, ok := r.seen[key]
	r.mu.Unlock()
	if !ok {
		var err error
		if chars, err = r.recognize(line, page.Px(10)); err != nil {
			return nil, err
		}
		r.mu.Lock()
		if r.seen == nil || len(r.seen) >= remembered {
			r.seen = map[uint64][]ocr.Char{}
		}
		r.seen[key] = chars
		r.mu.Unlock()
	}
	chars = slices.Clone(chars)
	for i := range chars {
		chars[i].X += float64(box.Min.X - border)
	}
	return chars, nil
}

// border is the ground kept around a line: one pixel of its own fringe, and one plain.
const border = 2

// isolate returns the line as black on white at full contrast, with nothing of its neighbours.
func isolate(page *marks.Page, box image.Rectangle) *image.Gray {
	ink, outer := page.Ink(box), box.Inset(-border)
	line := image.NewGray(outer.Sub(outer.Min))
	for i := range line.Pix {
		line.Pix[i] = 0xff
	}
	inner := box.Inset(-1).Intersect(page.Gray.Rect)
	for y := inner.Min.Y; y < inner.Max.Y && ink.Peak != 0; y++ {
		for x := inner.Min.X; x < inner.Max.X; x++ {
			darkness := min(max(255*(int(page.Gray.GrayAt(x, y).Y)-ink.Ground)/ink.Peak, 0), 255)
			if image.Pt(x, y).In(box) || darkness < 64 {
				line.Pix[line.PixOffset(x-outer.Min.X, y-outer.Min.Y)] = byte(255 - darkness)
			}
		}
	}
	return line
}

// recognize reads a line in further framings until it is sure, or two readings agree.
func (r *Reader) recognize(line *image.Gray, leastHeight int) ([]ocr.Char, error) {
	var readings [][]ocr.Char
	for _, f := range framings {
		chars, err := r.once(line, f, leastHeight)
		if err != nil {
			return nil, err
		}
		for _, earlier := range readings {
			if slices.EqualFunc(chars, earlier, func(a, b ocr.Char) bool { return a.Rune == b.Rune }) {
				for i := range chars {
					chars[i].Confidence = max(chars[i].Confidence, earlier[i].Confidence)
				}
				return chars, nil
			}
		}
		if readings = append(readings, chars); len(chars) > 0 && confidence(chars) >= sure && len(readings) == 1 {
			return chars, nil
		}
	}
	best := slices.MaxFunc(readings, func(a, b []ocr.Char) int { return int(1000 * (confidence(a) - confidence(b))) })
	if confidence(best) < sure {
		for i := range best { // no two agree
			best[i].Confidence = min(best[i].Confidence, Reliable-0.1)
		}
	}
	return best, nil
}

func (r *Reader) once(line *image.Gray, f framing, leastHeight int) ([]ocr.Char, error) {
	const margin, step, widest = 10, 8, 4096 // the input's pixels
	size := line.Rect.Size()
	down := f.height / float64(max(size.Y-2*border, leastHeight))
	across := min(down*f.stretch, widest/float64(size.X))
	w := (raster.Round(float64(size.X)*across) + 2*margin + step - 1) / step * step
	source := raster.Rect{X: -margin / across, Y: (float64(size.Y) - ocr.Height/down) / 2, W: float64(w) / across, H: ocr.Height / down}
	input := raster.Sample(line, source, w, ocr.Height, 1)
	for i, v := range input.Pix {
		input.Pix[i] = v/127.5 - 1
	}
	chars, err := r.Engine.Recognize(input)
	for i := range chars {
		chars[i].X = source.X + chars[i].X/across
	}
	return tidy(chars), err
}

// confidence is that of the least certain character, or 0 if there is none.
func confidence(chars []ocr.Char) float64 {
	if len(chars) == 0 {
		return 0
	}
	least := 1.0
	for _, c := range chars {
		least = min(least, c.Confidence)
	}
	return least
}

package ocr

import (
	"fmt"
	"image"
	"unicode"

	ort "github.com/yalue/onnxruntime_go"
	"golang.org/x/text/width"

	"lookglass/vision/internal/raster"
)

// Height is that of the recognizer's input.
const Height = 48

// Char is a character that was read.
type Char struct {
	Rune rune
	// X is about its middle, in the input's pixels.
	X          float64
	Confidence float64
	// Space is how likely it is that a space comes before it.
	Space float64
}

// Recognize reads one line, Height pixels high, with values from -1 for black to 1 for white.
func (e *Engine) Recognize(line raster.Plane) (chars []Char, err error) {
	var mismatch error
	err = run(e.recognizer, line.Pix, line.W, line.H, func(data []float32, shape ort.Shape) {
		alphabet, err := e.alphabet()
		if steps := int(shape[1]); err != nil || len(data) != steps*len(alphabet) {
			mismatch = fmt.Errorf("%w: %s does not fit the model", ErrUnavailable, alphabetFile)
		} else {
			chars = decode(data, alphabet, float64(line.W)/float64(steps))
		}
	})
	if err != nil {
		return nil, err
	}
	return chars, mismatch
}

// decode takes the likeliest class at each step, and joins repeats.
func decode(data []float32, alphabet []rune, pace float64) (chars []Char) {
	const negligible = 0.01
	previous, space := 0, 0.0
	for step := 0; len(data) > 0; step, data = step+1, data[len(alphabet):] {
		classes, best := data[:len(alphabet)], 0
		for class, p := range classes {
			if p > classes[best] {
				best = class
			}
		}
		space = max(space, float64(classes[len(classes)-1]))
		if best != 0 && alphabet[best] != ' ' {
			// "Nothing" competes only about where a character stands, not about which it is.
			var alike float64
			for class, p := range classes {
				if p > negligible && shapeOf(alphabet[class]) == shapeOf(alphabet[best]) {
					alike += float64(p)
				}
			}
			all := max(alike, 1-float64(classes[0])-float64(classes[len(classes)-1]))
			c := Char{alphabet[best], (float64(step) + 0.5) * pace, alike / all, space}
			space = 0
			if last := len(chars) - 1; best == previous {
				chars[last].X, chars[last].Confidence = chars[last].X+pace/2, max(chars[last].Confidence, c.Confidence)
			} else {
				chars = append(chars, c)
			}
		}
		previous = best
	}
	return chars
}

// shapeOf is the same for characters that differ only in size or width, and for I and l.
func shapeOf(r rune) rune {
	if narrow := width.LookupRune(r).Narrow(); narrow != 0 {
		r = narrow
	}
	if r == 'I' {
		return 'l'
	}
	return unicode.ToLower(r)
}

// Detect returns a mask, as large as g, that is 1 along the core of each line of text.
func (e *Engine) Detect(g *image.Gray) (*image.Gray, error) {
	const stride, likely = 32, 0.3
	size := g.Rect.Size()
	w, h := (size.X+stride-1)/stride*stride, (size.Y+stride-1)/stride*stride
	input := raster.Sample(g, raster.Exact(image.Rect(0, 0, w, h).Add(g.Rect.Min)), w, h, 1)
	for i, v := range input.Pix {
		input.Pix[i] = (v/255 - 0.45) / 0.225
	}
	mask := image.NewGray(g.Rect)
	err := run(e.detector, input.Pix, w, h, func(data []float32, _ ort.Shape) {
		for i := range mask.Pix {
			if at := i/size.X*w + i%size.X; at < len(data) && data[at] > likely {
				mask.Pix[i] = 1
			}
		}
	})
	return mask, err
}

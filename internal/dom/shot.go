package dom

import (
	"image"
	"image/color"
	"image/draw"

	"lookglass/internal/picture"
)

// Shot is a screenshot as the browser encoded it. Decoding takes as long as taking it, so that is left until needed.
type Shot struct {
	PNG []byte
	// Origin is where its corner lies; only that of a whole page is not at 0,0.
	Origin image.Point
	// Hidden is the password fields, and fields that hold a secret. They show in PNG, and not in Pixels.
	Hidden []image.Rectangle
}

var hiding = image.NewUniform(color.RGBA{0x60, 0x60, 0x68, 0xff})

// Pixels decodes it.
func (s *Shot) Pixels() (*image.RGBA, error) {
	decoded, err := picture.Decode(s.PNG)
	if err != nil {
		return nil, err
	}
	pixels, ok := decoded.(*image.RGBA)
	if !ok {
		pixels = image.NewRGBA(decoded.Bounds())
		draw.Draw(pixels, pixels.Rect, decoded, image.Point{}, draw.Src)
	}
	pixels.Rect = pixels.Rect.Add(s.Origin)
	s.Hide(pixels)
	return pixels, nil
}

// Hide paints over the hidden boxes.
func (s *Shot) Hide(pixels *image.RGBA) {
	for _, box := range s.Hidden {
		draw.Draw(pixels, box, hiding, image.Point{}, draw.Src)
	}
}

package vision

import (
	"image"

	"lookglass/internal/sight"
	"lookglass/vision/internal/diff"
)

// Compare compares two pictures laid corner on corner.
func Compare(a, b *image.NRGBA, how sight.Comparison) sight.Difference {
	return diff.Compare(a, b, how)
}

// Paint shows a difference in red on a pale copy of one of its pictures, with the masks in blue.
func Paint(p *image.NRGBA, d sight.Difference, masks []image.Rectangle) *image.RGBA {
	return diff.Paint(p, d, masks)
}

package cursor

import (
	"image"
	"image/color"
	"math"

	"golang.org/x/image/vector"
)

// ink is unlike any system's pointer, so that a person can tell whose it is.
var ink = color.RGBA{0xe0, 0x00, 0xc0, 0xff}

// arrow is the pointer's outline, with its tip at 0,0, in pixels at 100%.
var arrow = [][2]float64{{0, 0}, {0, 21}, {5.2, 16.4}, {8.8, 24.4}, {12.6, 22.7}, {9.1, 14.9}, {15.8, 14.9}}

// sprite draws the pointer with its tip at a point, and a ripple that has gone so far from 0 to 1.
func sprite(tip image.Point, scale, ripple float64) *image.RGBA {
	const reach, rim = 28, 1.5
	half := int(math.Ceil(reach * scale))
	p := image.NewRGBA(image.Rect(-half, -half, half, half).Add(tip))
	fill := func(c color.Color, shift [2]float64, outlines ...[][2]float64) {
		r := vector.NewRasterizer(2*half, 2*half)
		for _, outline := range outlines {
			for i, point := range outline {
				x, y := float32(float64(half)+(point[0]+shift[0])*scale), float32(float64(half)+(point[1]+shift[1])*scale)
				if i == 0 {
					r.MoveTo(x, y)
				}
				r.LineTo(x, y)
			}
			r.ClosePath()
		}
		r.Draw(p, p.Rect, image.NewUniform(c), image.Point{})
	}
	if ripple < 1 {
		radius := 6 + (reach-7)*ripple
		fill(ink, [2]float64{}, circle(radius, 48, 1), circle(radius-1-3*(1-ripple), 48, -1))
	}
	for _, shift := range circle(rim, 8, 1) {
		fill(color.White, shift, arrow)
	}
	fill(ink, [2]float64{}, arrow)
	return p
}

// circle runs one way round or, with turn -1, the other, which makes a hole.
func circle(radius float64, corners int, turn float64) [][2]float64 {
	points := make([][2]float64, corners)
	for i := range points {
		sin, cos := math.Sincos(turn * 2 * math.Pi * float64(i) / float64(corners))
		points[i] = [2]float64{radius * cos, radius * sin}
	}
	return points
}

// Package diff compares two pictures pixel by pixel.
package diff

import (
	"bytes"
	"image"
	"image/color"
	"slices"
	"sync"

	"lookglass/internal/sight"
	"lookglass/vision/internal/marks"
	"lookglass/vision/internal/raster"
)

// pair is two pictures, addressed from their corners.
type pair struct {
	a, b *image.NRGBA
	// common is what both have.
	common image.Rectangle
}

func row(p *image.NRGBA, y, width int) []byte { return p.Pix[y*p.Stride:][:4*width] }

// Compare compares two pictures laid corner on corner. What only one of them has differs.
func Compare(a, b *image.NRGBA, how sight.Comparison) sight.Difference {
	boundsA, boundsB := a.Rect.Sub(a.Rect.Min), b.Rect.Sub(b.Rect.Min)
	p := pair{a, b, boundsA.Intersect(boundsB)}
	d := sight.Difference{Sizes: [2]image.Point{boundsA.Max, boundsB.Max}}
	all := boundsA.Union(boundsB)
	changed := sync.OnceValue(func() *image.Gray { return image.NewGray(all) })
	var mu sync.Mutex
	raster.Bands(p.common, func(band image.Rectangle) {
		pixels, forgiven, faintCells := 0, 0, map[image.Point]bool{}
		for y := band.Min.Y; y < band.Max.Y; y++ {
			p.eachChange(y, func(at image.Point) {
				switch {
				case how.Transparent && row(a, y, at.X+1)[4*at.X+3] == 0 || slices.ContainsFunc(how.Masks, at.In):
				case how.Tolerant && p.smoothing(at, faintCells):
					forgiven++
				default:
					pixels++
					changed().Pix[y*all.Dx()+at.X] = 1
				}
			})
		}
		mu.Lock()
		defer mu.Unlock()
		d.Pixels, d.Forgiven = d.Pixels+pixels, d.Forgiven+forgiven
	})
	for i := 0; i < sight.Area(all) && all != p.common; i++ {
		if at := image.Pt(i%all.Dx(), i/all.Dx()); at.In(boundsA) != at.In(boundsB) {
			changed().Pix[i], d.Pixels = 1, d.Pixels+1
		}
	}
	if d.Pixels > 0 {
		d.Changed = changed()
		d.Regions = regions(d.Changed)
	}
	return d
}

// eachChange visits the pixels of a row that differ. Two wholly transparent ones do not.
func (p pair) eachChange(y int, visit func(image.Point)) {
	const block = 256 // bytes
	a, b := row(p.a, y, p.common.Dx()), row(p.b, y, p.common.Dx())
	if bytes.Equal(a, b) {
		return
	}
	for from := 0; from < len(a); from += block {
		to := min(from+block, len(a))
		if bytes.Equal(a[from:to], b[from:to]) {
			continue
		}
		for i := from; i < to; i += 4 {
			if [4]byte(a[i:]) != [4]byte(b[i:]) && a[i+3]|b[i+3] != 0 {
				visit(image.Pt(i/4, y))
			}
		}
	}
}

// regions boxes the changes, joining those that are within about a letter of each other.
func regions(changed *image.Gray) (boxes []image.Rectangle) {
	const cell = 8
	columns := changed.Rect.Dx()/cell + 1
	grid := image.NewGray(image.Rect(0, 0, columns, changed.Rect.Dy()/cell+1))
	tight := make([][]image.Rectangle, grid.Rect.Dy()) // a row is made when first needed
	for i := 0; ; i++ {
		skip := bytes.IndexByte(changed.Pix[i:], 1)
		if skip < 0 {
			break
		}
		i += skip
		x, y := i%changed.Stride, i/changed.Stride
		if tight[y/cell] == nil {
			tight[y/cell] = make([]image.Rectangle, columns)
		}
		box := &tight[y/cell][x/cell]
		grid.Pix[y/cell*columns+x/cell], *box = 1, box.Union(image.Rect(x, y, x+1, y+1))
	}
	for _, blob := range marks.Blobs(grid) {
		var box image.Rectangle
		for y := blob.Min.Y; y < blob.Max.Y && tight[y] != nil; y++ {
			box = box.Union(marks.Around(tight[y][blob.Min.X:blob.Max.X]))
		}
		boxes = append(boxes, box)
	}
	sight.ReadingOrder(boxes, func(r image.Rectangle) image.Rectangle { return r })
	return boxes
}

// Paint shows the changes in red on a pale copy of the picture, with the masks in blue.
func Paint(p *image.NRGBA, d sight.Difference, masks []image.Rectangle) *image.RGBA {
	bounds := p.Rect.Sub(p.Rect.Min)
	out := image.NewRGBA(image.Rectangle{Max: d.Sizes[0]}.Union(image.Rectangle{Max: d.Sizes[1]}))
	raster.Bands(out.Rect, func(band image.Rectangle) {
		for y := band.Min.Y; y < band.Max.Y; y++ {
			for x := range band.Dx() {
				at, pale := image.Pt(x, y), byte(0xff)
				if at.In(bounds) {
					v := onWhite(p, at)
					pale = byte(191 + (v[0]+2*v[1]+v[2])/16)
				}
				switch {
				case d.Changed != nil && d.Changed.Pix[y*d.Changed.Stride+x] != 0:
					out.SetRGBA(x, y, color.RGBA{0xe0, 0, 0, 0xff})
				case slices.ContainsFunc(masks, at.In):
					out.SetRGBA(x, y, color.RGBA{pale - 50, pale - 25, 0xff, 0xff})
				default:
					out.SetRGBA(x, y, color.RGBA{pale, pale, pale, 0xff})
				}
			}
		}
	})
	return out
}

package marks

import (
	"image"

	"lookglass/vision/internal/raster"
)

// groups joins boxes into sets, and keeps the box around each set.
type groups struct {
	parent []int32
	boxes  []image.Rectangle
}

func (g *groups) add(box image.Rectangle) int32 {
	g.parent, g.boxes = append(g.parent, int32(len(g.parent))), append(g.boxes, box)
	return int32(len(g.parent) - 1)
}

func (g *groups) root(i int32) int32 {
	for g.parent[i] != i {
		g.parent[i] = g.parent[g.parent[i]]
		i = g.parent[i]
	}
	return i
}

func (g *groups) join(a, b int32) int32 {
	a, b = g.root(a), g.root(b)
	g.parent[b], g.boxes[a] = a, g.boxes[a].Union(g.boxes[b])
	return a
}

// components returns the box around each set of touching pixels that have one of the bits.
func components(flags *image.Gray, bits byte) (boxes []image.Rectangle) {
	type run struct {
		from, to int
		set      int32
	}
	var sets groups
	var above, here []run
	for y := flags.Rect.Min.Y; y < flags.Rect.Max.Y; y++ {
		first := 0
		eachRun(raster.Row(flags, flags.Rect, y), bits, func(from, to int) {
			box, set := image.Rect(flags.Rect.Min.X+from, y, flags.Rect.Min.X+to, y+1), int32(-1)
			for first < len(above) && above[first].to < from {
				first++
			}
			for i := first; i < len(above) && above[i].from <= to; i++ {
				if set < 0 {
					set = sets.root(above[i].set)
					sets.boxes[set] = sets.boxes[set].Union(box)
				} else {
					set = sets.join(set, above[i].set)
				}
			}
			if set < 0 {
				set = sets.add(box)
			}
			here = append(here, run{from, to, set})
		})
		above, here = here, above[:0]
	}
	for i, parent := range sets.parent {
		if int(parent) == i {
			boxes = append(boxes, sets.boxes[i])
		}
	}
	return boxes
}

// Regions returns boxes that hold all the marks with a margin, so that slow work can leave out the rest.
func (p *Page) Regions(margin int) (regions []image.Rectangle) {
	const cell = 16
	r := p.Gray.Rect
	grid := image.NewGray(image.Rect(0, 0, r.Dx()/cell+1, r.Dy()/cell+1))
	for _, mark := range p.Marks {
		m := mark.Inset(-margin).Intersect(r).Sub(r.Min)
		for y := m.Min.Y / cell; y <= (m.Max.Y-1)/cell; y++ {
			for x := m.Min.X / cell; x <= (m.Max.X-1)/cell; x++ {
				grid.Pix[y*grid.Stride+x] = 1
			}
		}
	}
	for _, c := range components(grid, 1) {
		regions = append(regions, image.Rectangle{Min: c.Min.Mul(cell), Max: c.Max.Mul(cell)}.Add(r.Min).Intersect(r))
	}
	return regions
}

// Tiles cuts r into overlapping pieces of at most side pixels each way.
func Tiles(r image.Rectangle, side, overlap int) (tiles []image.Rectangle) {
	for y := r.Min.Y; y == r.Min.Y || y+overlap < r.Max.Y; y += side - overlap {
		for x := r.Min.X; x == r.Min.X || x+overlap < r.Max.X; x += side - overlap {
			tiles = append(tiles, image.Rect(x, y, x+side, y+side).Intersect(r))
		}
	}
	return tiles
}

// Blobs returns the box around each set of touching pixels that are not 0.
func Blobs(mask *image.Gray) []image.Rectangle { return components(mask, 0xff) }

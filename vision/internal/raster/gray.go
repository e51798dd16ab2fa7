// Package raster is arithmetic on small grey pictures, for which a call into OpenCV would cost more than the work.
package raster

import (
	"encoding/binary"
	"image"
	"runtime"
	"sync"
	"sync/atomic"
)

// Bands splits the rows of r among the processors, if there is enough work to pay for that.
func Bands(r image.Rectangle, work func(band image.Rectangle)) {
	const worthSplitting = 1 << 17 // pixels
	n := min(runtime.GOMAXPROCS(0), 1+r.Dx()*r.Dy()/worthSplitting)
	var group sync.WaitGroup
	for i := n - 1; i >= 0; i-- {
		band := image.Rect(r.Min.X, r.Min.Y+r.Dy()*i/n, r.Max.X, r.Min.Y+r.Dy()*(i+1)/n)
		if i == 0 {
			work(band)
		} else {
			group.Go(func() { work(band) })
		}
	}
	group.Wait()
}

// Each calls work with each number below n, on all processors.
func Each(n int, work func(i int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	take := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			work(i)
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		group.Go(take)
	}
	take()
	group.Wait()
}

// brightness takes two pixels and gives two levels, in bytes 0 and 4.
func brightness(two uint64) uint64 {
	const channel = 0x000000ff_000000ff
	return (77*(two&channel) + 150*(two>>8&channel) + 29*(two>>16&channel) + 0x00000080_00000080) >> 8
}

// Gray returns the brightness of the part of p that lies in r, at the same coordinates.
func Gray(p *image.RGBA, r image.Rectangle) *image.Gray {
	g := image.NewGray(r.Intersect(p.Rect))
	Bands(g.Rect, func(band image.Rectangle) {
		for y := band.Min.Y; y < band.Max.Y; y++ {
			from, to := p.Pix[p.PixOffset(band.Min.X, y):], g.Pix[g.PixOffset(band.Min.X, y):][:band.Dx()]
			for ; len(to) >= 4 && len(from) >= 16; from, to = from[16:], to[4:] {
				a, b := brightness(binary.LittleEndian.Uint64(from)), brightness(binary.LittleEndian.Uint64(from[8:]))
				to[0], to[1], to[2], to[3] = byte(a), byte(a>>32), byte(b), byte(b>>32)
			}
			for x := range to {
				to[x] = byte(brightness(uint64(binary.LittleEndian.Uint32(from[4*x:]))))
			}
		}
	})
	return g
}

// Row returns the pixels of r's row y.
func Row(g *image.Gray, r image.Rectangle, y int) []byte {
	return g.Pix[g.PixOffset(r.Min.X, y):][:r.Dx()]
}

// Levels counts the pixels of each brightness.
type Levels [256]int

// Count returns the levels in r.
func Count(g *image.Gray, r image.Rectangle) *Levels {
	var levels Levels
	r = r.Intersect(g.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for _, v := range Row(g, r, y) {
			levels[v]++
		}
	}
	return &levels
}

// Quantile returns the level below which that share of the pixels lies.
func (l *Levels) Quantile(share float64) int {
	total := 0
	for _, n := range l {
		total += n
	}
	left := int(share * float64(total-1))
	for level, n := range l {
		if left -= n; left < 0 {
			return level
		}
	}
	return 0
}

// Abs returns the size of a number.
func Abs[T int | float32 | float64](v T) T { return max(v, -v) }

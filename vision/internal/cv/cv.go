// Package cv is the only user of OpenCV. Pictures go in and plain values come out, so no Mat outlives a call.
package cv

import (
	"cmp"
	"image"
	"runtime"
	"slices"
	"sync"

	"gocv.io/x/gocv"

	"lookglass/vision/internal/raster"
)

// Version is OpenCV's.
func Version() string { return gocv.OpenCVVersion() }

// Callers spread their work over the processors themselves; OpenCV's pool would only spin beside them.
var singleThreaded = sync.OnceFunc(func() { gocv.SetNumThreads(1) })

// with lends a picture to OpenCV.
func with(g *image.Gray, use func(gocv.Mat)) {
	singleThreaded()
	w, h := g.Rect.Dx(), g.Rect.Dy()
	pix := g.Pix
	if g.Stride != w {
		pix = make([]byte, 0, w*h)
		for y := g.Rect.Min.Y; y < g.Rect.Max.Y; y++ {
			pix = append(pix, raster.Row(g, g.Rect, y)...)
		}
	}
	if m, err := gocv.NewMatFromBytes(h, w, gocv.MatTypeCV8U, pix[:w*h]); err == nil {
		defer runtime.KeepAlive(pix)
		defer m.Close()
		use(m)
	}
}

// Halve returns g blurred and at half its size, with its corner at 0,0. Pixel i lies on g's pixel 2i.
func Halve(g *image.Gray) *image.Gray {
	half := &image.Gray{}
	with(g, func(from gocv.Mat) {
		to := gocv.NewMat()
		defer to.Close()
		if gocv.PyrDown(from, &to, image.Point{}, gocv.BorderReplicate) == nil {
			half = &image.Gray{Pix: to.ToBytes(), Stride: to.Cols(), Rect: image.Rect(0, 0, to.Cols(), to.Rows())}
		}
	})
	return half
}

// Peak is a place where a template's corner correlates better than anywhere close by.
type Peak struct {
	image.Point
	Score float64
}

// Correlate returns up to most peaks of at least the given score, best first.
func Correlate(g, template *image.Gray, least float64, most int) (peaks []Peak) {
	size := template.Rect.Size()
	corners := image.Rectangle{Min: g.Rect.Min, Max: g.Rect.Max.Sub(size).Add(image.Pt(1, 1))}
	if corners.Empty() || template.Rect.Empty() {
		return nil
	}
	var mu sync.Mutex
	raster.Bands(corners, func(band image.Rectangle) {
		part := g.SubImage(image.Rectangle{Min: band.Min, Max: band.Max.Add(size).Sub(image.Pt(1, 1))}).(*image.Gray)
		Scores(part, template, func(scores raster.Plane) {
			found := localPeaks(scores, band.Min, float32(least))
			mu.Lock()
			defer mu.Unlock()
			peaks = append(peaks, found...)
		})
	})
	slices.SortFunc(peaks, func(a, b Peak) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Y-b.Y, a.X-b.X) })
	kept := peaks[:0]
	for _, p := range peaks {
		if len(kept) == most {
			break
		}
		if !slices.ContainsFunc(kept, func(k Peak) bool { return 4*raster.Abs(k.X-p.X) < size.X && 2*raster.Abs(k.Y-p.Y) < size.Y }) {
			kept = append(kept, p)
		}
	}
	return kept
}

// Scores runs MatchTemplate, and lends the normalized correlation at each corner to use.
func Scores(g, template *image.Gray, use func(raster.Plane)) {
	with(g, func(frame gocv.Mat) {
		with(template, func(pattern gocv.Mat) {
			result, noMask := gocv.NewMat(), gocv.NewMat()
			defer result.Close()
			defer noMask.Close()
			if gocv.MatchTemplate(frame, pattern, &result, gocv.TmCcoeffNormed, noMask) != nil {
				return
			}
			if scores, err := result.DataPtrFloat32(); err == nil {
				use(raster.Plane{W: result.Cols(), H: result.Rows(), Pix: scores})
			}
		})
	})
}

func localPeaks(scores raster.Plane, origin image.Point, least float32) (peaks []Peak) {
	for y := range scores.H {
		above, row, below := scores.Row(max(y-1, 0)), scores.Row(y), scores.Row(min(y+1, scores.H-1))
		for x, s := range row {
			if s >= least && s >= above[x] && s >= below[x] && s >= row[min(x+1, len(row)-1)] && (x == 0 || s > row[x-1]) {
				peaks = append(peaks, Peak{origin.Add(image.Pt(x, y)), float64(s)})
			}
		}
	}
	return peaks
}

// Feature is a SIFT keypoint.
type Feature struct {
	X, Y, Size, Angle float64
	Descriptor        []float32
}

// Features returns the keypoints of g, in its coordinates.
func Features(g *image.Gray) (features []Feature) {
	const descriptorLength = 128
	with(g, func(m gocv.Mat) {
		sift, noMask := gocv.NewSIFT(), gocv.NewMat()
		defer sift.Close()
		defer noMask.Close()
		points, descriptors := sift.DetectAndCompute(m, noMask)
		defer descriptors.Close()
		if len(points) == 0 {
			return
		}
		data, err := descriptors.DataPtrFloat32()
		if err != nil {
			return
		}
		data = slices.Clone(data)
		for i, p := range points {
			features = append(features, Feature{
				p.X + float64(g.Rect.Min.X), p.Y + float64(g.Rect.Min.Y), p.Size, p.Angle, data[i*descriptorLength:][:descriptorLength],
			})
		}
	})
	return features
}

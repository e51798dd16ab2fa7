package main

import (
	"context"
	"image"
	"image/draw"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"gocv.io/x/gocv"

	"lookglass/bench/internal/lookup"
	"lookglass/internal/baseline"
	"lookglass/internal/picture"
	"lookglass/internal/sight"
	"lookglass/vision"
)

type corpus struct {
	dir   string
	cases []lookup.Case
}

func readCorpus(dir string) corpus { return corpus{dir, must(lookup.Read(dir))} }

// sample returns up to n look-ups of a kind, spread over the corpus.
func (c corpus) sample(kind string, n int) (picked []lookup.Case) {
	all := slices.DeleteFunc(slices.Clone(c.cases), func(l lookup.Case) bool { return l.Kind != kind })
	for i := range min(n, len(all)) {
		picked = append(picked, all[i*len(all)/min(n, len(all))])
	}
	return picked
}

func (c corpus) screen(l lookup.Case) *image.RGBA {
	return must(picture.ReadScreen(filepath.Join(c.dir, l.Screen)))
}

// peer times one grey MatchTemplate over the whole frame, without the conversion to grey.
func peer(frame *image.RGBA, b *baseline.Baseline) float64 {
	grey := func(p image.Image) gocv.Mat {
		g := image.NewGray(p.Bounds())
		draw.Draw(g, g.Rect, p, g.Rect.Min, draw.Src)
		return must(gocv.ImageGrayToMatGray(g))
	}
	screen, template, scores, noMask := grey(frame), grey(b.Pixels), gocv.NewMat(), gocv.NewMat()
	defer screen.Close()
	defer template.Close()
	defer scores.Close()
	defer noMask.Close()
	threads := gocv.GetNumThreads()
	gocv.SetNumThreads(runtime.NumCPU())
	defer gocv.SetNumThreads(threads)
	return repeated(3, func() { check(gocv.MatchTemplate(screen, template, &scores, gocv.TmCcoeffNormed, noMask)) })
}

// ours times a look-up by an eye that has seen neither the screen nor the picture before.
func ours(frame *image.RGBA, l lookup.Case, b *baseline.Baseline) float64 {
	return repeated(3, func() { must(l.Search(vision.NewEye(lookup.OCRDir()).See(frame, l.ScreenScale), b)) })
}

func find(c corpus) {
	warm := c.sample("text-absent", 1)[0]
	ours(c.screen(warm), warm, nil) // loads the models
	var peers []float64
	for _, part := range []struct{ kind, what string }{
		{"same", "an unchanged control, twins ruled out"}, {"scaled", "a rescaled control"}, {"absent", "a miss, through all three layers"}, {"text", "a label"},
	} {
		var times, ratios, growth []float64
		for _, l := range c.sample(part.kind, map[bool]int{true: 8, false: 36}[part.kind == "absent" || part.kind == "text"]) {
			frame, b := c.screen(l), must(l.Baseline(c.dir))
			ms := ours(frame, l, b)
			if times = append(times, ms); part.kind == "same" || part.kind == "scaled" {
				peers = append(peers, peer(frame, b))
				ratios, growth = append(ratios, peers[len(peers)-1]/ms), append(growth, ours(quadruple(frame, l), l, b)/ms)
			}
		}
		report(part.what, "median %.1f ms, 90th percentile %.1f ms", quantile(times, 0.5), quantile(times, 0.9))
		if ratios != nil {
			report("  against MatchTemplate", "%.1fx faster at the median, %.1fx at the 10th percentile", quantile(ratios, 0.5), quantile(ratios, 0.1))
			report("  at 3840x2160", "%.1fx the time", quantile(growth, 0.5))
		}
	}
	report("one grey MatchTemplate over 1920x1080", "median %.1f ms", quantile(peers, 0.5))
}

// quadruple shows the frame four times, with the target painted out of three.
func quadruple(frame *image.RGBA, l lookup.Case) *image.RGBA {
	size := frame.Rect.Size()
	large := image.NewRGBA(image.Rectangle{Max: size.Mul(2)})
	for _, corner := range []image.Point{{}, {size.X, 0}, {0, size.Y}, size} {
		draw.Draw(large, frame.Rect.Add(corner), frame, image.Point{}, draw.Src)
		if target := l.Rect().Add(corner); corner != size {
			draw.Draw(large, target, image.NewUniform(large.At(target.Min.X-3, target.Min.Y-3)), image.Point{}, draw.Src)
		}
	}
	return large
}

// memory makes 5,000 look-ups on ever new frames. One in 10 is rescaled, and one in 100 goes through every layer.
func memory(c corpus) {
	type prepared struct {
		lookup.Case
		frame *image.RGBA
		b     *baseline.Baseline
	}
	kinds := map[string][]prepared{}
	for _, kind := range []string{"same", "scaled", "absent"} {
		for _, l := range c.sample(kind, 3) {
			kinds[kind] = append(kinds[kind], prepared{l, c.screen(l), must(l.Baseline(c.dir))})
		}
	}
	eye := vision.NewEye(lookup.OCRDir())
	var sizes []string
	for i := 1; i <= 5000; i++ {
		kind := "same"
		if i%100 == 0 {
			kind = "absent"
		} else if i%10 == 0 {
			kind = "scaled"
		}
		p := kinds[kind][i%3]
		// Another place on the desktop makes it a frame that nothing is remembered of.
		frame := *p.frame
		frame.Rect = frame.Rect.Add(image.Pt(i, 0))
		if r := must(eye.See(&frame, p.ScreenScale).Picture(context.Background(), p.b, false)); kind == "same" && !found(r) {
			log.Fatalf("look-up %d failed", p.ID)
		}
		if i%1000 == 0 {
			debug.FreeOSMemory()
			pages := must(strconv.Atoi(strings.Fields(string(must(os.ReadFile("/proc/self/statm"))))[1]))
			sizes = append(sizes, strconv.Itoa(pages*os.Getpagesize()>>20))
		}
	}
	report("resident MiB after each 1,000 look-ups", "%s", strings.Join(sizes, ", "))
}

func found(r sight.Result) bool { return len(r.Matches) == 1 }

package main

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"lookglass/internal/atomicfile"
	"lookglass/internal/picture"
	"lookglass/internal/sight"
	"lookglass/vision"
)

// compare times two frames that differ by one control.
func compare(c corpus) {
	l := c.sample("same", 1)[0]
	a := c.screen(l)
	b, twin := picture.Crop(a, a.Rect), picture.Crop(a, a.Rect)
	draw.Draw(b, l.Rect(), image.White, image.Point{}, draw.Src)
	reading := repeated(101, func() {
		if !bytes.Equal(a.Pix, twin.Pix) {
			log.Fatal("the copies differ")
		}
	})
	comparing := repeated(101, func() { vision.Compare((*image.NRGBA)(a), (*image.NRGBA)(b), sight.Comparison{}) })
	report("comparing two decoded 1080p frames", "%.2f ms; reading both from memory %.2f ms (%.1fx)", comparing, reading, comparing/reading)

	dir := must(os.MkdirTemp("", "lookglass-bench-"))
	defer os.RemoveAll(dir)
	first, second, out := filepath.Join(dir, "a.png"), filepath.Join(dir, "b.png"), filepath.Join(dir, "out.png")
	// Not by our own encoder, whose files are the quickest for us to read.
	check(atomicfile.Stream(first, func(w io.Writer) error { return png.Encode(w, a) }))
	check(atomicfile.Stream(second, func(w io.Writer) error { return png.Encode(w, b) }))
	command := func(args ...string) float64 {
		return repeated(11, func() {
			// Each says by its exit code that the pictures differ.
			if cmd := exec.Command(args[0], args[1:]...); cmd.Run() == nil || cmd.ProcessState == nil {
				log.Fatalf("%s saw no difference", args[0])
			}
		})
	}
	peers := filepath.Join(os.Getenv("LOOKGLASS_BENCH_FILES"), "peers", "node_modules")
	pixelmatch, odiff := filepath.Join(peers, ".bin", "pixelmatch"), must(filepath.Glob(filepath.Join(peers, "@odiff", "linux-*", "odiff")))[0]
	for _, files := range [][]string{{first, second}, {first, second, out}} {
		own := []string{"bin/lookglass", "diff", first, second}
		what := "the diff command"
		if len(files) == 3 {
			own, what = append(own, "--out", out), "the diff command, writing a picture"
		}
		ms, theirs := command(own...), command(append([]string{pixelmatch}, files...)...)
		report(what, "%.0f ms; pixelmatch %.0f ms (%.1fx faster); odiff %.0f ms", ms, theirs, theirs/ms, command(append([]string{odiff}, files...)...))
	}
}

package picture

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math/rand/v2"
	"path/filepath"
	"testing"
)

func TestWrittenPictureReadsBackTheSame(t *testing.T) {
	whole := image.NewRGBA(image.Rect(-5, 3, 60, 40))
	for i := range whole.Pix {
		if whole.Pix[i] = byte(rand.N(3) * 127); i%4 == 3 {
			whole.Pix[i] = 0xff
		}
	}
	copy(Row(whole, whole.Rect, 11), Row(whole, whole.Rect, 10))
	holed := Crop(whole, whole.Rect)
	holed.Set(20, 30, image.Transparent)
	for _, p := range []*image.RGBA{whole, whole.SubImage(image.Rect(0, 10, 7, 13)).(*image.RGBA), holed} {
		file := filepath.Join(t.TempDir(), "a.png")
		if err := Write(file, p); err != nil {
			t.Fatal(err)
		}
		if back, err := ReadScreen(file); err != nil || !bytes.Equal(back.Pix, Crop(p, p.Rect).Pix) {
			t.Errorf("the picture at %v changed: %v", p.Rect, err)
		}
	}
}

func TestPatchPaintsAsOnThePixels(t *testing.T) {
	p := image.NewRGBA(image.Rect(0, 0, 300, 60))
	draw.Draw(p, p.Rect, image.White, image.Point{}, draw.Src)
	for range 200 {
		p.Set(rand.N(100), rand.N(60), color.Gray{byte(rand.N(256))})
	}
	var file, standard bytes.Buffer
	if err := errors.Join(encode(&file, p), png.Encode(&standard, p)); err != nil {
		t.Fatal(err)
	}
	for _, part := range []image.Rectangle{image.Rect(10, 10, 50, 30), image.Rect(-9, -9, 20, 20), image.Rect(280, 40, 400, 90), image.Rect(400, 0, 500, 9)} {
		paint := func(on *image.RGBA) { Outline(on, part.Inset(2), 2, image.Black) }
		want := Crop(p, p.Rect)
		paint(want)
		got, err := png.Decode(bytes.NewReader(Patch(file.Bytes(), part, paint)))
		if err != nil || !bytes.Equal(Plain(got).Pix, want.Pix) {
			t.Errorf("the patch at %v is wrong: %v", part, err)
		}
	}
	if Patch(standard.Bytes(), p.Rect, nil) != nil {
		t.Error("a file with other filters was patched")
	}
}

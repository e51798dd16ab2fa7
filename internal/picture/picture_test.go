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

func TestDecodeAgreesWithTheStandardDecoder(t *testing.T) {
	for _, alpha := range []byte{0xff, 0x80} {
		// Each band suits another filter.
		p := image.NewNRGBA(image.Rect(0, 0, 37, 100))
		for i := range p.Pix {
			x, y := i/4%37, i/4/37
			if p.Pix[i] = byte([]int{rand.N(256), 7 * x, x * x, x*3 + y*5 + rand.N(3), (x/5 + y/3) % 3 * 90}[y/20]); i%4 == 3 {
				p.Pix[i] = alpha
			}
		}
		var file bytes.Buffer
		if err := png.Encode(&file, p); err != nil {
			t.Fatal(err)
		}
		size, channels, rows := filtered(file.Bytes())
		used := map[byte]bool{}
		for y := range size.Y {
			used[rows[y*(1+channels*size.X)]] = true
		}
		if got, err := Decode(file.Bytes()); err != nil || len(used) < 4 || !bytes.Equal(Plain(got).Pix, p.Pix) {
			t.Errorf("with alpha %d and the filters %v: %v", alpha, used, err)
		}
		file.Bytes()[file.Len()/2]++
		if _, err := Decode(file.Bytes()); err == nil {
			t.Error("damage went unnoticed")
		}
	}
}

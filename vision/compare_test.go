package vision

import (
	"image"
	"image/color"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lookglass/internal/mockup"
	"lookglass/internal/picture"
	"lookglass/internal/sight"
)

func invoice(total string) *image.NRGBA {
	p := page(100, mockup.Light)
	p.Text(10, 10, "Total "+total)
	p.Button(10, 60, "Pay")
	return (*image.NRGBA)(p.RGBA)
}

func TestEveryChangedPixelCountsAndIsBoxed(t *testing.T) {
	a, b := invoice("12.50"), invoice("12.50")
	b.SetNRGBA(300, 100, color.NRGBA{240, 240, 241, 255})
	b.SetNRGBA(303, 101, color.NRGBA{A: 255})
	b.SetNRGBA(499, 199, color.NRGBA{A: 255})
	want := []image.Rectangle{image.Rect(300, 100, 304, 102), image.Rect(499, 199, 500, 200)}
	d := Compare(a, b, sight.Comparison{})
	if d.Pixels != 3 || !slices.Equal(d.Regions, want) {
		t.Errorf("got %d pixels in %v", d.Pixels, d.Regions)
	}
	if painted := Paint(b, d, nil); painted.RGBAAt(300, 100).G != 0 || painted.RGBAAt(301, 100).G == 0 {
		t.Error("the picture of the difference is wrong")
	}
	if d := Compare(a, b, sight.Comparison{Masks: want[:1]}); d.Pixels != 1 {
		t.Errorf("%d pixels differ outside the mask", d.Pixels)
	}
}

func TestSizeChangeIsADifferenceEvenOnPlainGround(t *testing.T) {
	a := invoice("1")
	if d := Compare(a, a.SubImage(image.Rect(0, 0, 500, 199)).(*image.NRGBA), sight.Comparison{Tolerant: true}); !d.Resized() || d.Pixels != 500 {
		t.Errorf("got %d pixels, sizes %v", d.Pixels, d.Sizes)
	}
}

func TestToleranceForgivesNoOtherCharacter(t *testing.T) {
	for _, other := range []string{"12,50", "12.58", "13.50"} {
		if Compare(invoice("12.50"), invoice(other), sight.Comparison{Tolerant: true}).Pixels == 0 {
			t.Errorf("%s passes for 12.50", other)
		}
	}
}

// The pairs are Playwright's, as its authors labelled them.
func TestToleranceAgreesWithPublicPairs(t *testing.T) {
	pairs, _ := filepath.Glob("../../shared/public/diff/*/*-expected.png")
	if pairs == nil {
		t.Skip("the public pairs are not beside this checkout")
	}
	for _, expected := range pairs {
		a, err := picture.Read(expected)
		b, otherErr := picture.Read(strings.Replace(expected, "-expected", "-actual", 1))
		if err != nil || otherErr != nil {
			t.Fatal(err, otherErr)
		}
		if d := Compare(picture.Plain(a), picture.Plain(b), sight.Comparison{Tolerant: true}); (d.Pixels == 0) != strings.Contains(expected, "should-match") {
			t.Errorf("%s: %s", expected, d)
		}
	}
}

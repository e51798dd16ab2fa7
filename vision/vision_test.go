package vision

import (
	"context"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"lookglass/internal/baseline"
	"lookglass/internal/mockup"
	"lookglass/internal/picture"
	"lookglass/internal/sight"
)

func see(p *mockup.Page, scale int) *Screen {
	return NewEye(filepath.Join(os.Getenv("LOOKGLASS_OCR_FILES"), runtime.GOOS)).See(p.RGBA, scale)
}

func page(scale int, theme mockup.Theme) *mockup.Page {
	return mockup.New(5*scale, 2*scale, scale, theme)
}

// cut draws a control on a page of its own, and makes it a baseline.
func cut(scale int, draw func(*mockup.Page) image.Rectangle) *baseline.Baseline {
	p := page(scale, mockup.Light)
	return baseline.New(p.Cut(draw(p)), baseline.Sidecar{Scale: scale})
}

func button(label string) *baseline.Baseline {
	return cut(100, func(p *mockup.Page) image.Rectangle { return p.Button(8, 8, label) })
}

func findPicture(t *testing.T, s *Screen, b *baseline.Baseline) sight.Result {
	t.Helper()
	r, err := s.Picture(t.Context(), b, false)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func findText(t *testing.T, s *Screen, label string) sight.Result {
	t.Helper()
	r, err := s.Text(t.Context(), sight.Label(label))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func wantAt(t *testing.T, r sight.Result, boxes ...image.Rectangle) {
	t.Helper()
	if len(r.Matches) != len(boxes) || r.Doubt() != "" && len(boxes) > 0 {
		t.Fatalf("got %d matches, want %d: %+v", len(r.Matches), len(boxes), r)
	}
	for i, box := range boxes {
		if !r.Matches[i].Point.In(box) {
			t.Errorf("match %d is at %v, not in %v", i, r.Matches[i].Point, box)
		}
	}
}

func wantRefusal(t *testing.T, r sight.Result, why string) {
	t.Helper()
	if wantAt(t, r); !strings.Contains(r.Tried[0].Saw, why) {
		t.Errorf("the refusal is %q, want %q", r.Tried[0].Saw, why)
	}
}

func TestButtonIsFoundAtEveryScaleAndItsLookAlikeNever(t *testing.T) {
	for _, c := range [][2]int{{100, 100}, {100, 125}, {100, 150}, {100, 200}, {150, 100}} {
		b := cut(c[0], func(p *mockup.Page) image.Rectangle { return p.Button(8, 8, "Page 18") })
		p := page(c[1], mockup.Light)
		p.Button(30, 40, "Page 13")
		p.Text(40, 100, "Page 18")
		wantAt(t, findPicture(t, see(p, c[1]), b))
		want := p.Button(211, 53, "Page 18")
		wantAt(t, findPicture(t, see(p, c[1]), b), want)
	}
}

func TestRefusalNamesTheTestThatFailed(t *testing.T) {
	ticked := cut(100, func(p *mockup.Page) image.Rectangle { return p.CheckBox(8, 8, "Remember me", true) })
	for _, scale := range []int{100, 150} {
		p := page(scale, mockup.Greyed)
		p.Button(30, 40, "Submit")
		wantRefusal(t, findPicture(t, see(p, scale), button("Submit")), "it looks disabled")

		p = page(scale, mockup.Light)
		p.CheckBox(30, 40, "Remember me", false)
		wantRefusal(t, findPicture(t, see(p, scale), ticked), "differs")

		p.Face = color.RGBA{255, 140, 140, 255}
		p.Button(30, 90, "Submit")
		wantRefusal(t, findPicture(t, see(p, scale), button("Submit")), "another colour")
	}
}

func TestHoveredTwinStillCounts(t *testing.T) {
	for _, scale := range []int{100, 150} {
		p := page(scale, mockup.Light)
		first := p.Button(200, 20, "Remove")
		p.Theme = mockup.Hovered
		second := p.Button(30, 90, "Remove")
		wantAt(t, findPicture(t, see(p, scale), button("Remove")), first, second)
	}
}

func TestStartOfALongerLabelIsNotTheLabel(t *testing.T) {
	save := cut(100, func(p *mockup.Page) image.Rectangle { return p.Text(8, 8, "Save") })
	p := page(100, mockup.Light)
	longer := p.Text(40, 40, "Save as copy")
	wantRefusal(t, findPicture(t, see(p, 100), save), "part of a longer text")
	wantAt(t, findText(t, see(p, 100), "Save"))
	save.Partial = true
	wantAt(t, findPicture(t, see(p, 100), save), longer)
}

func TestMaskedAndTransparentPixelsAreIgnored(t *testing.T) {
	draw := func(p *mockup.Page, x int, time string) image.Rectangle {
		box := p.Frame(x, 20, 130, 28)
		p.Text(x+8, 26, "Updated")
		p.Text(x+80, 26, time)
		return box
	}
	plain := cut(100, func(p *mockup.Page) image.Rectangle { return draw(p, 8, "10:45") })
	masked := baseline.New(plain.Pixels, baseline.Sidecar{Scale: 100, Mask: [][]int{{76, 6, 48, 20}}})
	transparent := baseline.New(masked.Pixels, baseline.Sidecar{Scale: 100})
	for _, scale := range []int{100, 150} {
		p := page(scale, mockup.Light)
		want := draw(p, 140, "23:07")
		wantAt(t, findPicture(t, see(p, scale), plain))
		wantAt(t, findPicture(t, see(p, scale), masked), want)
		wantAt(t, findPicture(t, see(p, scale), transparent), want)
	}
}

func TestClickPointMovesWithThePicture(t *testing.T) {
	b := button("Options")
	b.Click = []int{84, 16}
	p := page(150, mockup.Light)
	p.Button(100, 60, "Options")
	wantAt(t, findPicture(t, see(p, 150), b), image.Rect(270, 108, 278, 115))
}

func TestPictureOfUnknownScaleIsFoundBySIFT(t *testing.T) {
	draw := func(p *mockup.Page, x int) image.Rectangle {
		return p.CheckBox(x, 30, "Keep a backup", true).Union(p.Button(x, 52, "Browse 47"))
	}
	b := cut(150, func(p *mockup.Page) image.Rectangle { return draw(p, 8) })
	b.Scale = 0
	p := page(250, mockup.Light)
	want := draw(p, 90)
	r := findPicture(t, see(p, 150), b)
	if wantAt(t, r, want); r.Matches[0].Layer != sight.SIFT {
		t.Errorf("it was found by %s", r.Matches[0].Layer)
	}
}

func TestLightPictureIsFoundInTheDarkOnlyByItsText(t *testing.T) {
	p := page(125, mockup.Dark)
	p.Button(30, 40, "Import")
	want := p.Button(140, 40, "Export")
	wantAt(t, findPicture(t, see(p, 125), button("Export")))
	r, err := see(p, 125).Picture(t.Context(), button("Export"), true)
	if err != nil {
		t.Fatal(err)
	}
	wantAt(t, r, want)

	// In its own theme a disabled control is still refused.
	p = page(125, mockup.Greyed)
	p.Button(140, 40, "Export")
	r, _ = see(p, 125).Picture(t.Context(), button("Export"), true)
	wantAt(t, r)
}

func TestMenuBarIsSplitIntoLabelsWithTheirWords(t *testing.T) {
	for _, theme := range []mockup.Theme{mockup.Light, mockup.Dark} {
		p, boxes, x := page(100, theme), map[string]image.Rectangle{}, 8
		for _, label := range []string{"File", "Edit", "Line 10", "Recent files...", "Help"} {
			boxes[label] = p.Text(x, 4, label)
			x = boxes[label].Max.X + 13
		}
		s := see(p, 100)
		wantAt(t, findText(t, s, "edit"), boxes["Edit"])
		wantAt(t, findText(t, s, "Line 1"))
		wantAt(t, findText(t, s, "files"))
		r := findText(t, s, "Recent  Files")
		wantAt(t, r, boxes["Recent files..."])
		if words := r.Matches[0].Words; len(words) != 2 || words[0].Text != "Recent" || words[0].Box.Max.X >= words[1].Box.Min.X {
			t.Errorf("its words are %+v", words)
		}
	}
}

func TestLargeTextIsFound(t *testing.T) {
	p := mockup.New(700, 200, 500, mockup.Light)
	want := p.Text(10, 10, "THE END")
	wantAt(t, findText(t, see(p, 100), "The end"), want)
}

func TestFieldIsReadWithoutItsCaret(t *testing.T) {
	p := page(100, mockup.Light)
	label, field := p.Text(10, 24, "Invoice:"), p.Frame(80, 20, 200, 24)
	p.Fill(p.Text(86, 24, "INV-1047").Max.X+1, 24, 1, 16, p.Ink)
	s := see(p, 100)
	box, ok := s.Field(label)
	if !ok || !box.In(field) || sight.Area(box) < sight.Area(field)*3/4 {
		t.Fatalf("the field is %v, want %v", box, field)
	}
	for r, want := range map[image.Rectangle]string{box: "INV-1047", image.Rect(300, 100, 400, 130): ""} {
		if reading, err := s.Read(t.Context(), r); err != nil || reading.Text != want || reading.Doubt != "" {
			t.Errorf("read %+v, want %q: %v", reading, want, err)
		}
	}
}

func TestDoubtfulReadingIsToldApartFromNone(t *testing.T) {
	doubts := 0
	for pace := 2; pace < 12; pace++ {
		p := page(100, mockup.Light)
		box := p.Text(86, 80, "8350.68")
		for x := box.Min.X; x < box.Max.X; x += pace {
			p.Fill(x, 83+x%5, 2, 5, p.Ground) // as if half rubbed out
		}
		reading, err := see(p, 100).Read(t.Context(), box.Inset(-3))
		if err != nil {
			t.Fatal(err)
		}
		if reading.Doubt == "" || reading.Text == "" {
			continue
		}
		doubts++
		if r := findText(t, see(p, 100), reading.Text); len(r.Matches) > 0 {
			t.Errorf("%q is doubtful, but was found", reading.Text)
		}
	}
	if doubts == 0 {
		t.Error("no reading was doubtful")
	}
}

func TestOnlyWhatChangedIsSearchedAgain(t *testing.T) {
	eye, b := NewEye("no models"), button("Finish")
	p := mockup.New(1200, 600, 100, mockup.Light)
	first := eye.See(picture.Crop(p.RGBA, p.Rect), 100)
	miss := findPicture(t, first, b)
	if eye.See(picture.Crop(p.RGBA, p.Rect), 100) != first {
		t.Error("an unchanged screenshot is not recognized")
	}
	p.Fill(20, 20, 60, 8, p.Ink)
	if again := findPicture(t, eye.See(picture.Crop(p.RGBA, p.Rect), 100), b); &again.Tried[0] != &miss.Tried[0] {
		t.Error("a progress bar caused a new search of the whole screen")
	}
	one := p.Button(900, 400, "Finish")
	wantAt(t, findPicture(t, eye.See(picture.Crop(p.RGBA, p.Rect), 100), b), one)
	twin := p.Button(100, 100, "Finish")
	wantAt(t, findPicture(t, eye.See(p.RGBA, 100), b), twin, one)
}

func TestEndedContextStopsASearch(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p := page(100, mockup.Light)
	p.Button(10, 10, "Cancel")
	if _, err := see(p, 100).Picture(ctx, button("Cancel"), false); err == nil {
		t.Error("the picture was searched for")
	}
	if _, err := see(p, 100).Text(ctx, sight.Label("Cancel")); err == nil {
		t.Error("the text was searched for")
	}
}

func TestScreensOfOddSizesAreSurvived(t *testing.T) {
	for _, size := range []image.Point{{0, 0}, {1, 1}, {3, 200}, {200, 2}, {92, 32}, {40, 40}} {
		for _, scale := range []int{50, 100, 500} {
			p := mockup.New(size.X, size.Y, 100, mockup.Light)
			p.Text(0, 0, "Other words")
			p.Rect = p.Rect.Sub(image.Pt(700, 9))
			wantAt(t, findPicture(t, see(p, scale), button("Submit")))
			wantAt(t, findText(t, see(p, scale), "Submit"))
		}
	}
}

package desktop

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"
)

func window(id, root WindowID, pid int, kind Kind) Window {
	return Window{ID: id, Root: root, PID: pid, Kind: kind, Bounds: image.Rect(0, 0, 100, 100)}
}

var (
	document      = window(1, 1, 10, Main)
	otherDocument = window(2, 2, 10, Main)
	stranger      = window(3, 3, 20, Main)
)

func attached() *Program {
	return (&Desktop{}).Attach(document, []Window{document, otherDocument, stranger})
}

func TestProgramOwnsItsMenusAndDialogsButNotOtherDocuments(t *testing.T) {
	for name, c := range map[string]struct {
		w    Window
		want bool
	}{
		"itself":                          {document, true},
		"its menu":                        {window(4, 4, 10, Popup), true},
		"its dialog in another process":   {window(5, 1, 30, Dialog), true},
		"a document that was open before": {otherDocument, false},
		"that document's dialog":          {window(6, 2, 10, Dialog), false},
		"another program's new window":    {window(7, 7, 20, Main), false},
		"no window":                       {Window{}, false},
	} {
		if got := attached().owns(c.w); got != c.want {
			t.Errorf("%s: owned is %t", name, got)
		}
	}
}

func TestInputIsSafeOnlyIfTheProgramIsInFrontAndOwnsThePoint(t *testing.T) {
	spot, moved := &Spot{image.Pt(5, 5), document}, document
	moved.Bounds = moved.Bounds.Add(image.Pt(1, 0))
	for name, c := range map[string]struct {
		situation
		intruded, stale bool
	}{
		"a click":                     {situation: situation{foreground: document, spot: spot, under: document}},
		"keys into its own menu":      {situation: situation{foreground: document, grabbed: true, ownPopup: true}},
		"another program in front":    {situation: situation{foreground: stranger}, intruded: true},
		"nothing in front":            {intruded: true},
		"a toast over the point":      {situation: situation{foreground: document, spot: spot, under: stranger}, intruded: true},
		"another program's menu":      {situation: situation{foreground: document, grabbed: true}, intruded: true},
		"its own dialog at the point": {situation: situation{foreground: document, spot: spot, under: window(5, 1, 10, Dialog)}, stale: true},
		"the window has moved":        {situation: situation{foreground: document, spot: spot, under: moved}, stale: true},
	} {
		err := attached().judge(c.situation)
		if _, intruded := errors.AsType[*Intrusion](err); intruded != c.intruded || errors.Is(err, ErrMoved) != c.stale {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestPictureBlanksOtherProgramsAndKeepsNegativeCoordinates(t *testing.T) {
	own, toast := document, stranger
	own.Bounds, toast.Bounds = image.Rect(-200, -50, -100, 50), image.Rect(-150, 0, 0, 100)
	shot := image.NewRGBA(own.Bounds)
	draw.Draw(shot, shot.Rect, image.White, image.Point{}, draw.Src)
	p := (&View{stack: []Window{toast, own}, shot: shot}).Picture([]Window{own})
	if p.Rect != own.Bounds || p.At(-190, -40) != (color.RGBA{255, 255, 255, 255}) || p.At(-120, 20) != blank.C {
		t.Errorf("got %v with %v and %v", p.Rect, p.At(-190, -40), p.At(-120, 20))
	}
}

func TestWindowTakesTheScaleOfItsMonitor(t *testing.T) {
	monitors := []Monitor{{image.Rect(-2560, 0, 0, 1440), 150, false}, {image.Rect(0, 0, 1920, 1080), 100, true}}
	for r, want := range map[image.Rectangle]int{image.Rect(-500, 0, 100, 400): 150, image.Rect(-100, 0, 500, 400): 100, {}: 100} {
		if got := monitorOf(monitors, r).Scale; got != want {
			t.Errorf("%v has scale %d, want %d", r, got, want)
		}
	}
}

func TestStrokeReleasesInReverse(t *testing.T) {
	want := []event{{Code: 1, Down: true}, {Code: 2, Down: true}, {Code: 2}, {Code: 1}}
	if got := stroke(event{Code: 1}, event{Code: 2}); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestPixelsAreReordered(t *testing.T) {
	got := make([]byte, 12)
	if fromBGRX(got, []byte{1, 2, 3, 0, 4, 5, 6, 9, 7, 8, 9, 0}); !bytes.Equal(got, []byte{3, 2, 1, 255, 6, 5, 4, 255, 9, 8, 7, 255}) {
		t.Errorf("got %v", got)
	}
}

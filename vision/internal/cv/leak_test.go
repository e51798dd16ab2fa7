//go:build matprofile

package cv

import (
	"testing"

	"gocv.io/x/gocv"

	"lookglass/internal/mockup"
	"lookglass/vision/internal/raster"
)

func TestNoMatOutlivesACall(t *testing.T) {
	control := gocv.NewMat()
	if gocv.MatProfile.Count() != 1 || control.Close() != nil {
		t.Fatal("Mats are not being counted")
	}
	p := mockup.New(600, 400, 100, mockup.Light)
	box := p.Button(40, 60, "Submit")
	screen, template, blank := raster.Gray(p.RGBA, p.Rect), raster.Gray(p.RGBA, box), raster.Gray(p.RGBA, box.Add(box.Size()))
	if peaks := Correlate(screen, template, 0.99, 4); len(peaks) != 1 || peaks[0].Point != box.Min {
		t.Errorf("got the peaks %v", peaks)
	}
	if Halve(screen).Rect.Dx() != 300 || len(Features(screen)) == 0 || len(Features(blank)) != 0 || Correlate(template, screen, 0, 1) != nil {
		t.Error("a call gave the wrong result")
	}
	if n := gocv.MatProfile.Count(); n != 0 {
		t.Errorf("%d Mats are still open", n)
	}
}

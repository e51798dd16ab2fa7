package browser

import (
	"image"
	"testing"

	"lookglass/internal/desktop"
)

func TestPointOnMonitorsOfSeveralScales(t *testing.T) {
	// To the browser, the second monitor starts at 1280 and is 1280 wide, and the third starts at -1920.
	monitors := []desktop.Monitor{
		{Bounds: image.Rect(0, 0, 1920, 1080), Scale: 150, Primary: true},
		{Bounds: image.Rect(1920, 0, 4480, 1440), Scale: 200},
		{Bounds: image.Rect(-1920, 0, 0, 1080), Scale: 100},
	}
	for _, c := range []struct {
		point  [2]float64
		scale  float64
		screen [4]float64
		want   image.Point
	}{
		{[2]float64{100, 100}, 1.5, [4]float64{48, 0, 1280, 720}, image.Pt(150, 150)}, // with a task bar at the left
		{[2]float64{1380, 100}, 2, [4]float64{1280, 0, 1280, 720}, image.Pt(2120, 200)},
		{[2]float64{-1820, 100}, 1, [4]float64{-1920, 0, 1920, 1080}, image.Pt(-1820, 100)},
	} {
		if got := physical(c.point, c.scale, c.screen, monitors); got != c.want {
			t.Errorf("%v is at %v, want %v", c.point, got, c.want)
		}
	}
}

package sight

import (
	"fmt"
	"image"
	"strings"
)

// Comparison says how two pictures are compared. Coordinates count from their corner.
type Comparison struct {
	// Tolerant ignores anti-aliasing; otherwise no pixel may differ.
	Tolerant bool
	Masks    []image.Rectangle
	// Transparent leaves out the first picture's transparent pixels, as for a baseline.
	Transparent bool
}

// Difference is how two pictures differ.
type Difference struct {
	Sizes [2]image.Point
	// Pixels counts those that differ, and Forgiven those that were put down to anti-aliasing.
	Pixels, Forgiven int
	Regions          []image.Rectangle
	// Changed is 1 at each pixel that differs. It is nil if none does.
	Changed *image.Gray
}

// Resized reports whether the sizes differ.
func (d Difference) Resized() bool { return d.Sizes[0] != d.Sizes[1] }

func (d Difference) String() string {
	const listed = 5
	switch {
	case d.Resized():
		return fmt.Sprintf("the size changed from %dx%d to %dx%d", d.Sizes[0].X, d.Sizes[0].Y, d.Sizes[1].X, d.Sizes[1].Y)
	case d.Pixels == 0 && d.Forgiven > 0:
		return fmt.Sprintf("no pixel differs, apart from %d of anti-aliasing", d.Forgiven)
	case d.Pixels == 0:
		return "no pixel differs"
	}
	var places []string
	for _, r := range d.Regions[:min(len(d.Regions), listed)] {
		places = append(places, fmt.Sprintf("%dx%d at %d,%d", r.Dx(), r.Dy(), r.Min.X, r.Min.Y))
	}
	if len(d.Regions) > listed {
		places = append(places, fmt.Sprintf("%d more regions", len(d.Regions)-listed))
	}
	if d.Pixels == 1 {
		return "1 pixel differs: " + places[0]
	}
	return fmt.Sprintf("%d pixels differ: %s", d.Pixels, strings.Join(places, "; "))
}

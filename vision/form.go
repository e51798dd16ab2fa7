package vision

import (
	"cmp"
	"image"

	"lookglass/internal/baseline"
	"lookglass/internal/sight"
	"lookglass/vision/internal/form"
	"lookglass/vision/internal/marks"
	"lookglass/vision/internal/raster"
)

// Field returns the field, check box or radio button that the label in box belongs to.
func (s *Screen) Field(label image.Rectangle) (image.Rectangle, bool) {
	return form.FieldOf(s.screen.Page(), label)
}

// Cell returns where a row and a heading's column cross, and the box around what stands there.
// certain is false if the columns cannot be told apart in that row.
func (s *Screen) Cell(row, heading image.Rectangle) (cell, content image.Rectangle, certain bool) {
	return form.Cell(s.screen.Page(), row, heading)
}

// Toggles returns the check boxes, radio buttons and switches in box; or, if box is
// a label, it returns the one that the label belongs to.
func (s *Screen) Toggles(box image.Rectangle, label bool) (toggles []sight.Toggle) {
	page := s.screen.Page()
	var boxes []image.Rectangle
	if !label {
		boxes = form.Toggles(page, box)
	} else if one, ok := form.ToggleOf(page, box); ok {
		boxes = append(boxes, one)
	}
	for _, b := range boxes {
		toggles = append(toggles, form.State(page, b))
	}
	return toggles
}

// Label returns the part of a baseline beside its check box, by which it is found in either state.
// It returns b if that shows no check box, and nil if it shows nothing else.
func (s *Screen) Label(b *baseline.Baseline) *baseline.Baseline {
	if label, ok := s.eye.labels[b]; ok {
		return label
	}
	label, whole := b, b.Pixels.Rect
	page := marks.Segment(raster.Gray((*image.RGBA)(b.Pixels), whole), float64(cmp.Or(b.Scale, s.percent))/100)
	if toggles := form.Toggles(page, whole); len(toggles) == 1 {
		rest := image.Rect(toggles[0].Max.X+1, 0, whole.Max.X, whole.Max.Y)
		if toggles[0].Min.X > rest.Dx() {
			rest = image.Rect(0, 0, toggles[0].Min.X-1, whole.Max.Y)
		}
		if label = baseline.New(b.Pixels.SubImage(rest), baseline.Sidecar{Scale: b.Scale, Text: b.Text}); label.Findable() != nil {
			label = nil
		}
	}
	s.eye.labels[b] = label
	return label
}

// Control returns what a click at a point is on. In a menu, a whole row stands for its label.
func (s *Screen) Control(at image.Point, menu bool) sight.Control {
	return form.ControlAt(s.screen.Page(), at, menu)
}

// Runs returns the boxes of the labels and icons, in reading order.
func (s *Screen) Runs() []image.Rectangle { return s.screen.Page().Runs() }

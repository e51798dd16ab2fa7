package text

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"lookglass/internal/sight"
	"lookglass/vision/internal/marks"
)

// Read returns the text of the marks whose middle lies in box, a line for each row.
func (r *Reader) Read(ctx context.Context, page *marks.Page, box image.Rectangle) (sight.Reading, error) {
	if err := r.Engine.Present(); err != nil {
		return sight.Reading{}, err
	}
	reading := sight.Reading{Confidence: 1}
	var inside []image.Rectangle
	for _, mark := range page.Marks {
		if part := mark.Intersect(box.Inset(-1)); sight.Centre(mark).In(box) || 2*part.Dy() > mark.Dy() && part.Dx() > mark.Dy()/2 {
			inside = append(inside, part)
			if Legible(page, mark) && mark.Dy() <= page.Px(24) && (part.Dx() < mark.Dx()-2 || part.Dy() < mark.Dy()-2) {
				reading.Doubt = fmt.Sprintf("the edge of the target cuts through what stands at %s", sight.Place(mark))
			}
		}
	}
	runs := slices.DeleteFunc(page.Group(inside), func(run image.Rectangle) bool { return isArrow(page, run, box) })
	labels, err := r.Labels(ctx, page, runs, func(run image.Rectangle) bool { return Legible(page, run) || run.Dx() >= page.Px(3) })
	var text strings.Builder
	var last image.Rectangle
	for i, l := range labels {
		if l.Text == "" {
			// An icon or a caret gives no text, but something as long as a word should.
			if run := runs[i]; Legible(page, run) && run.Dx() > 2*run.Dy() {
				reading.Confidence, reading.Doubt = 0, "what stands at "+sight.Place(run)+" could not be read"
			}
			continue
		}
		if text.Len() > 0 && sight.SameRow(last, l.Box) {
			text.WriteByte(' ')
		} else if text.Len() > 0 {
			text.WriteByte('\n')
		}
		text.WriteString(l.Text)
		last, reading.Words, reading.Confidence = l.Box, append(reading.Words, l.Words...), min(reading.Confidence, l.Confidence)
	}
	if reading.Text = text.String(); reading.Confidence < Reliable && reading.Doubt == "" {
		reading.Doubt = fmt.Sprintf("read %q, but with a confidence of only %.2f", reading.Text, reading.Confidence)
	}
	return reading, err
}

// isArrow knows the arrow of a drop-down list: small, wider than tall, at the right end of a wide box.
func isArrow(page *marks.Page, run, box image.Rectangle) bool {
	return box.Dx() > 2*box.Dy() && box.Max.X-run.Min.X <= page.Px(34) && run.Min.X-box.Min.X > page.Px(20) && len(page.Clusters(run, 1)) == 1 &&
		run.Dy() >= page.Px(3) && run.Dy() <= page.Px(8) && 4*run.Dx() >= 5*run.Dy() && run.Dx() <= 3*run.Dy()
}

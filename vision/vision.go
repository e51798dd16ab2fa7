// Package vision finds pictures and text on a screenshot, reads it, and compares two of them.
package vision

import (
	"cmp"
	"context"
	"image"
	"slices"
	"time"

	"lookglass/internal/baseline"
	"lookglass/internal/picture"
	"lookglass/internal/sight"
	"lookglass/vision/internal/cv"
	"lookglass/vision/internal/match"
	"lookglass/vision/internal/ocr"
	"lookglass/vision/internal/text"
)

// ErrNoOCR is wrapped by the error for text that cannot be read on this machine.
var ErrNoOCR = ocr.ErrUnavailable

// Eye looks at screenshots. It remembers the last few, so that pixels which have not changed are
// neither searched nor read again. It is for one goroutine at a time.
type Eye struct {
	reader *text.Reader
	models map[modelKey]*match.Model
	labels map[*baseline.Baseline]*baseline.Baseline
	recent []*Screen // the latest first
}

type modelKey struct {
	picture *baseline.Baseline
	scale   int
}

// remembered is room for a menu, a dialog and a window, each with its caret on and off.
const remembered = 6

// NewEye returns an eye that loads the OCR files from a folder when it first needs them.
func NewEye(ocrDir string) *Eye {
	return &Eye{reader: &text.Reader{Engine: ocr.In(ocrDir)}, models: map[modelKey]*match.Model{}, labels: map[*baseline.Baseline]*baseline.Baseline{}}
}

// Loading is the time that this process has spent on loading the OCR models.
func (e *Eye) Loading() time.Duration { return e.reader.Engine.Loading() }

// OpenCV is the version of the library in use.
func OpenCV() string { return cv.Version() }

// Screen is a screenshot to search.
type Screen struct {
	eye     *Eye
	screen  *match.Screen
	percent int
	results map[question]sight.Result
}

type question struct {
	picture *baseline.Baseline
	byText  bool
	text    string
}

// See takes a screenshot of a screen with the given scale in percent. It must not change afterwards.
func (e *Eye) See(pixels *image.RGBA, scale int) *Screen {
	s := e.newScreen(pixels, scale)
	if i := slices.IndexFunc(e.recent, func(r *Screen) bool { return r.fits(s) && picture.Same(r.screen.Pixels, pixels, pixels.Rect) }); i >= 0 {
		s = e.recent[i]
		e.recent = slices.Delete(e.recent, i, i+1)
	}
	e.recent = slices.Insert(e.recent[:min(len(e.recent), remembered-1)], 0, s)
	return s
}

func (e *Eye) newScreen(pixels *image.RGBA, scale int) *Screen {
	return &Screen{e, &match.Screen{Pixels: pixels, Scale: float64(scale) / 100}, scale, map[question]sight.Result{}}
}

func (s *Screen) fits(o *Screen) bool { return s.Bounds() == o.Bounds() && s.percent == o.percent }

// Bounds is the screenshot's.
func (s *Screen) Bounds() image.Rectangle { return s.screen.Pixels.Rect }

// Picture finds a baseline. With byText, its text alone is enough.
func (s *Screen) Picture(ctx context.Context, b *baseline.Baseline, byText bool) (sight.Result, error) {
	key := modelKey{b, cmp.Or(b.Scale, s.percent)}
	model, ok := s.eye.models[key]
	if !ok {
		model = match.NewModel(b, float64(key.scale)/100, s.eye.reader)
		s.eye.models[key] = model
	}
	reach := b.Pixels.Rect.Size().Mul(2 * s.percent).Div(key.scale)
	return s.answer(question{picture: b, byText: byText}, reach, func(on *match.Screen) (sight.Result, error) {
		return model.Find(ctx, on, s.eye.reader, byText)
	})
}

// Text finds the labels that answer a query.
func (s *Screen) Text(ctx context.Context, q sight.Query) (sight.Result, error) {
	const tallest = 64 // a line of text at 100%
	return s.answer(question{text: q.Name}, image.Pt(s.Bounds().Dx(), tallest*s.percent/100), func(on *match.Screen) (sight.Result, error) {
		start, loading := time.Now(), s.eye.Loading()
		result, err := s.eye.reader.Find(ctx, on.Page(), q)
		for i := range result.Tried {
			result.Tried[i].MS = sight.Milliseconds(time.Since(start) - s.eye.Loading() + loading)
		}
		return result, err
	})
}

// answer searches once for each question. Where an earlier screenshot had no answer, only what has
// changed since, and reach around it, can have one.
func (s *Screen) answer(q question, reach image.Point, find func(*match.Screen) (sight.Result, error)) (sight.Result, error) {
	if result, ok := s.results[q]; ok {
		return result, nil
	}
	for _, earlier := range s.eye.recent {
		before, ok := earlier.results[q]
		if !ok || !earlier.fits(s) {
			continue
		}
		changed := picture.Changed(earlier.screen.Pixels, s.screen.Pixels)
		area := image.Rectangle{Min: changed.Min.Sub(reach), Max: changed.Max.Add(reach)}.Intersect(s.Bounds())
		touched := func(r sight.Refusal) bool { return r.Box.Overlaps(area) }
		if 2*sight.Area(area) > sight.Area(s.Bounds()) || slices.ContainsFunc(before.Refused, touched) ||
			slices.ContainsFunc(before.Matches, func(m sight.Match) bool { return m.Box.Overlaps(area) }) {
			break
		}
		there, err := find(s.eye.newScreen(s.screen.Pixels.SubImage(area).(*image.RGBA), s.percent).screen)
		if err != nil {
			return there, err
		}
		if len(there.Matches)+len(there.Refused) == 0 {
			s.results[q] = before
			return before, nil
		}
		break
	}
	result, err := find(s.screen)
	if err == nil {
		s.results[q] = result
	}
	return result, err
}

// Read returns the text in a box.
func (s *Screen) Read(ctx context.Context, box image.Rectangle) (sight.Reading, error) {
	return s.eye.reader.Read(ctx, s.screen.Page(), box)
}

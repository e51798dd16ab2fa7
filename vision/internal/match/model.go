// Package match finds a baseline on a screen. Three layers propose places, and one verifier judges them all.
package match

import (
	"cmp"
	"image"
	"slices"
	"sync"
	"unicode"

	"lookglass/internal/baseline"
	"lookglass/internal/picture"
	"lookglass/internal/sight"
	"lookglass/vision/internal/cv"
	"lookglass/vision/internal/marks"
	"lookglass/vision/internal/raster"
	"lookglass/vision/internal/text"
)

// Model is a baseline taken apart.
type Model struct {
	*baseline.Baseline
	surface
	rect   image.Rectangle
	masked bool
	// runs is what the picture shows, less bits of its neighbours at its edges. It is nil for a
	// picture that can only be compared whole.
	runs []image.Rectangle
	// anchor is the run that the others are placed from, or the whole picture.
	anchor image.Rectangle

	features func() []cv.Feature
	reading  func() ([]part, error)
}

// surface is a picture together with its marks.
type surface struct {
	rgba *image.RGBA
	page *marks.Page
}

func newSurface(p *image.RGBA, r image.Rectangle, scale float64) surface {
	return surface{p, marks.Segment(raster.Gray(p, r), scale)}
}

// part is something in the picture that a match must have too.
type part struct {
	box  image.Rectangle
	text string // "" for a symbol, which is compared by shape
	// letter is set if the symbol is read as one letter or digit.
	letter string
}

// mostRuns is more than a control has. A picture of a whole panel is compared whole.
const mostRuns = 12

// NewModel prepares a baseline that was made at the given scale, where 1 is 100%.
func NewModel(b *baseline.Baseline, scale float64, reader *text.Reader) *Model {
	m := &Model{Baseline: b, rect: b.Pixels.Rect, masked: !b.Pixels.Opaque()}
	m.surface = newSurface(fillMask(b.Pixels), m.rect, scale)
	m.runs, m.anchor = m.ownRuns(), m.rect
	if m.runs != nil {
		m.anchor = slices.MaxFunc(m.runs, func(a, b image.Rectangle) int { return cmp.Compare(sight.Area(a), sight.Area(b)) })
	}
	m.features = sync.OnceValue(m.findFeatures)
	m.reading = sync.OnceValues(func() ([]part, error) { return m.read(reader) })
	return m
}

// fillMask gives each hidden pixel the colour of the nearest shown one in its row, so that a mask
// makes few edges of its own.
func fillMask(p *image.NRGBA) *image.RGBA {
	filled := picture.Crop((*image.RGBA)(p), p.Rect)
	spread := func(from, to, step int) {
		for i := from + step; i != to; i += step {
			if filled.Pix[i+3] == 0 && filled.Pix[i-step+3] != 0 {
				copy(filled.Pix[i:i+4], filled.Pix[i-step:])
			}
		}
	}
	for row := 0; row < len(filled.Pix); row += filled.Stride {
		spread(row, row+filled.Stride, 4)
		spread(row+filled.Stride-4, row-4, -4)
	}
	for column := 0; column < filled.Stride; column += 4 {
		spread(column, column+len(filled.Pix), filled.Stride)
		spread(column+len(filled.Pix)-filled.Stride, column-filled.Stride, -filled.Stride)
	}
	return filled
}

func (m *Model) hidden(x, y int) bool {
	return m.masked && image.Pt(x, y).In(m.rect) && m.Pixels.Pix[m.Pixels.PixOffset(x, y)+3] == 0
}

func (m *Model) hides(r image.Rectangle) bool {
	for y := r.Min.Y; y < r.Max.Y && m.masked; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			if m.hidden(x, y) {
				return true
			}
		}
	}
	return false
}

func (m *Model) ownRuns() []image.Rectangle {
	inner, middle := m.rect.Inset(1), raster.Exact(m.rect).Grow(-0.3*float64(m.rect.Dx()), -0.3*float64(m.rect.Dy())).Round()
	runs := slices.DeleteFunc(m.page.Runs(), func(r image.Rectangle) bool {
		speck := max(r.Dx(), r.Dy()) <= m.page.Px(2)
		return speck || !r.In(inner) && !r.Overlaps(middle) && min(r.Dx(), r.Dy()) < m.page.Px(7)
	})
	unfit := func(r image.Rectangle) bool { return m.hides(r.Inset(-1)) || r.Dy() > m.page.Px(64) }
	if len(runs) == 0 || len(runs) > mostRuns || slices.ContainsFunc(runs, unfit) {
		return nil
	}
	return runs
}

// shapes returns the parts of the picture, all to be compared by shape.
func (m *Model) shapes() []part {
	if m.runs == nil {
		return []part{{box: m.rect}}
	}
	parts := make([]part, len(m.runs))
	for i, run := range m.runs {
		parts[i].box = run
	}
	return parts
}

// wordy reports whether a run is longer than an icon.
func wordy(run image.Rectangle) bool { return 10*run.Dx() > 13*run.Dy() }

// slim reports whether a run is narrower than an icon, as a letter or a digit is.
func slim(run image.Rectangle) bool { return 10*run.Dx() < 9*run.Dy() }

// read returns the parts of the picture, with its text told from its symbols.
func (m *Model) read(reader *text.Reader) (parts []part, err error) {
	if m.runs == nil {
		return m.shapes(), nil
	}
	for _, line := range m.page.Lines(m.runs) {
		var words []text.Label
		end := func() {
			if all := text.Joined(words); words != nil {
				parts, words = append(parts, part{box: all.Box, text: all.Text}), nil
			}
		}
		for _, run := range line {
			var l text.Label
			if text.Legible(m.page, run) && (wordy(run) || slim(run) || len(m.page.Clusters(run, 1)) > 1) {
				if l, err = reader.Label(m.page, run); err != nil {
					return m.shapes(), err
				}
			}
			l.Symbols = append(l.Symbols, signsAtEnds(l)...)
			if l = l.Without(l.Symbols); !isText(l) {
				end()
				if parts = append(parts, part{box: run}); len(l.Text) == 1 && l.Symbols == nil && l.Confidence > 0.95 && letters(l.Text) == 1 {
					parts[len(parts)-1].letter = l.Text
				}
				continue
			}
			words = append(words, l)
			for _, symbol := range l.Symbols {
				parts = append(parts, part{box: symbol})
			}
		}
		end()
	}
	return parts, nil
}

// signsAtEnds returns the first and last words that have no letter, as an icon that is read as [] has.
func signsAtEnds(l text.Label) (boxes []image.Rectangle) {
	for i, w := range l.Words {
		box := image.Rectangle(w.Box)
		if (i == 0 || i == len(l.Words)-1) && letters(w.Text) == 0 && 2*box.Dy() > l.Box.Dy() && !slices.ContainsFunc(l.Symbols, box.Overlaps) {
			boxes = append(boxes, box)
		}
	}
	return boxes
}

// isText takes one character for a symbol, since the model reads many an icon as one.
func isText(l text.Label) bool {
	return letters(l.Text) >= 2 && l.Confidence >= text.Reliable || letters(l.Text) >= 4 && l.Confidence >= text.Reliable/2
}

func letters(s string) (n int) {
	for _, r := range s {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			n++
		}
	}
	return n
}

// Words returns the text by which the picture can be found, or "".
func (m *Model) Words() (string, error) {
	if m.Text != "" {
		return m.Text, nil
	}
	parts, err := m.reading()
	return longestText(parts).text, err
}

func longestText(parts []part) (longest part) {
	for _, p := range parts {
		if p.text != "" && p.box.Dx() > longest.box.Dx() {
			longest = p
		}
	}
	return longest
}

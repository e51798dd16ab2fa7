// Package sight is what a search of the screen gives back, whichever layer made it.
package sight

import (
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"slices"
	"time"
)

// The layers, in the order that they are tried.
const (
	Template = "template"
	SIFT     = "sift"
	OCR      = "ocr"
	// Layout stands for a place that was worked out from others: a region, a field, a cell.
	Layout = "layout"
	// DOM stands for an element of a page.
	DOM = "dom"
)

// Match is one place where a target is.
type Match struct {
	Box   image.Rectangle
	Point image.Point // where to click
	Layer string
	Score float64 // from 0 to 1
	Text  string  // the label that was matched, if any
	Words []Word
	// Ref tells which of a page's elements it is, from 1; 0 for a mere place.
	Ref int
}

// At returns a match that is clicked in its middle.
func At(box image.Rectangle, layer string, score float64) Match {
	return Match{Box: box, Point: Centre(box), Layer: layer, Score: score}
}

// Attempt is what one layer saw.
type Attempt struct {
	Layer string  `json:"layer"`
	Score float64 `json:"score"`
	Saw   string  `json:"saw"`
	MS    float64 `json:"ms"`
}

// Result is the outcome of a search.
type Result struct {
	// Matches is in reading order.
	Matches []Match
	Tried   []Attempt
	// Refused is the look-alikes that were turned down.
	Refused []Refusal
}

// Refusal is a place that looks like the target, and why it is not taken for it.
type Refusal struct {
	Box image.Rectangle
	Why string
	// State is set if it is the same control in another state, such as disabled.
	State bool
	// Doubt is set if it may be the target after all.
	Doubt bool
}

// Doubt says why there may be a match that is not listed, or returns "".
func (r Result) Doubt() string {
	if i := slices.IndexFunc(r.Refused, func(f Refusal) bool { return f.Doubt }); i >= 0 {
		return r.Refused[i].Why
	}
	return ""
}

// Reading is the text in a part of the screen.
type Reading struct {
	Text       string
	Confidence float64
	// Doubt says why the text cannot be relied on, or is "".
	Doubt string
	Words []Word
}

// Word is a word, or a run of Chinese characters, and where it is.
type Word struct {
	Text       string  `json:"text"`
	Box        Box     `json:"box"`
	Confidence float64 `json:"confidence"`
}

// Toggle is a check box, a radio button or a switch.
type Toggle struct {
	Box image.Rectangle
	On  bool
	// Doubt says why it is neither on nor off, or is "".
	Doubt string
}

// Box is a rectangle that JSON shows as [x, y, width, height].
type Box image.Rectangle

// MarshalJSON implements json.Marshaler.
func (b Box) MarshalJSON() ([]byte, error) {
	return fmt.Appendf(nil, "[%d,%d,%d,%d]", b.Min.X, b.Min.Y, b.Max.X-b.Min.X, b.Max.Y-b.Min.Y), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (b *Box) UnmarshalJSON(data []byte) error {
	var v [4]int
	err := json.Unmarshal(data, &v)
	*b = Box(image.Rect(v[0], v[1], v[0]+v[2], v[1]+v[3]))
	return err
}

// Centre returns the middle of r.
func Centre(r image.Rectangle) image.Point {
	return r.Min.Add(r.Size().Div(2))
}

// Area returns how many pixels r has.
func Area(r image.Rectangle) int { return r.Dx() * r.Dy() }

// Coincide reports whether two boxes are mostly the same place.
func Coincide(a, b image.Rectangle) bool { return 2*Area(a.Intersect(b)) > min(Area(a), Area(b)) }

// SameRow reports whether at least half of the shorter box is level with the other.
func SameRow(a, b image.Rectangle) bool {
	return 2*(min(a.Max.Y, b.Max.Y)-max(a.Min.Y, b.Min.Y)) >= min(a.Dy(), b.Dy())
}

// Place writes a box's middle as "x,y".
func Place(r image.Rectangle) string {
	return fmt.Sprintf("%d,%d", Centre(r).X, Centre(r).Y)
}

// ReadingOrder sorts items by rows from the top, and each row from the left.
func ReadingOrder[T any](items []T, box func(T) image.Rectangle) {
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(Centre(box(a)).Y, Centre(box(b)).Y) })
	for len(items) > 0 {
		n := 1
		for n < len(items) && SameRow(box(items[0]), box(items[n])) {
			n++
		}
		slices.SortStableFunc(items[:n], func(a, b T) int { return cmp.Compare(box(a).Min.X, box(b).Min.X) })
		items = items[n:]
	}
}

// Sort puts matches in reading order.
func Sort(matches []Match) { ReadingOrder(matches, func(m Match) image.Rectangle { return m.Box }) }

// Milliseconds converts a time for JSON, to a hundredth of a millisecond.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()/10) / 100 }

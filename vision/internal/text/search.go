package text

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/sync/errgroup"

	"lookglass/internal/sight"
	"lookglass/vision/internal/cv"
	"lookglass/vision/internal/marks"
)

// Labels reads the runs for which wanted is true, on all processors. The others come back empty.
func (r *Reader) Labels(ctx context.Context, page *marks.Page, runs []image.Rectangle, wanted func(image.Rectangle) bool) ([]Label, error) {
	labels := make([]Label, len(runs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, run := range runs {
		if wanted(run) {
			group.Go(func() (err error) {
				if err = context.Cause(ctx); err == nil {
					labels[i], err = r.Label(page, run)
				}
				return err
			})
		}
	}
	return labels, group.Wait()
}

// Legible reports whether a run is large enough to be text.
func Legible(page *marks.Page, run image.Rectangle) bool {
	return run.Dy() >= page.Px(5) && run.Dy() <= page.Px(120) && run.Dy() <= 14*run.Dx()
}

// widths returns bounds on the width of a text, as multiples of its height, wide enough for any
// screen font, an icon, an ellipsis and an access key.
func widths(q sight.Query) (least, most float64) {
	for _, r := range q.Wanted {
		switch {
		case isHan(r):
			least, most = least+0.55, most+1.4
		case strings.ContainsRune(` iljIft1.,:;'|!()[]`, r):
			least, most = least+0.08, most+1
		default:
			least, most = least+0.25, most+1.25
		}
	}
	if !q.Whole {
		return least, 1e9
	}
	return least, most + 4
}

// search gathers what a query meets.
type search struct {
	sight.Query
	result  sight.Result
	nearest Label
	apart   int // the edit distance to nearest
}

// Find returns the labels on the page that answer the query, and a word on what was read.
func (r *Reader) Find(ctx context.Context, page *marks.Page, q sight.Query) (sight.Result, error) {
	if err := r.Engine.Present(); err != nil {
		return sight.Result{}, err
	}
	s := &search{Query: q, apart: 1 << 30}
	runs := page.Runs()
	if err := r.scan(ctx, page, page.Lines(runs), s); err != nil {
		return sight.Result{}, err
	}
	if len(s.result.Matches) == 0 {
		large := largeText(page)
		lines, err := r.detect(ctx, page, runs)
		if err == nil {
			err = r.scan(ctx, page, append(large, lines...), s)
		}
		if err != nil {
			return sight.Result{}, err
		}
	}
	attempt := sight.Attempt{Layer: sight.OCR, Saw: q.Name + " not read"}
	switch sight.Sort(s.result.Matches); {
	case len(s.result.Matches) > 0:
		first := s.result.Matches[0]
		attempt.Score, attempt.Saw = first.Score, fmt.Sprintf("%q at %s", first.Text, sight.Place(first.Box))
	case s.result.Doubt() != "":
		attempt.Saw = s.result.Doubt()
	case s.nearest.Text != "":
		attempt.Saw += fmt.Sprintf("; the nearest is %q at %s", s.nearest.Text, sight.Place(s.nearest.Box))
	}
	s.result.Tried = []sight.Attempt{attempt}
	return s.result, nil
}

func (r *Reader) scan(ctx context.Context, page *marks.Page, lines [][]image.Rectangle, s *search) error {
	least, most := widths(s.Query)
	lineOf := map[image.Rectangle]image.Rectangle{}
	for _, line := range lines {
		for _, run := range line {
			lineOf[run] = marks.Around(line)
		}
	}
	labels, err := r.Labels(ctx, page, slices.Concat(lines...), func(run image.Rectangle) bool {
		line := lineOf[run]
		return Legible(page, line) && float64(line.Dx()) >= least*float64(line.Dy()) && float64(run.Dx()) <= most*float64(line.Dy())
	})
	for _, line := range lines {
		if err == nil {
			s.line(line, labels[:len(line)])
			labels = labels[len(line):]
		}
	}
	return err
}

// line tries each stretch of a line's labels, the shortest first.
func (s *search) line(runs []image.Rectangle, labels []Label) {
	const longest = 12
	taken := make([]bool, len(runs))
	for n := 1; n <= min(len(runs), longest); n++ {
		for from, to := 0, n; to <= len(runs); from, to = from+1, to+1 {
			if slices.Contains(taken[from:to], true) || labels[from].Text == "" || labels[to-1].Text == "" {
				continue
			}
			l := Joined(labels[from:to])
			partial := from > 0 && l.Continues(runs[from-1]) || to < len(runs) && l.Continues(runs[to])
			if !(s.Whole && partial) && s.try(l) {
				for i := from; i < to; i++ {
					taken[i] = true
				}
			}
		}
	}
}

func (s *search) try(l Label) bool {
	matched := s.Test(l.Text)
	if matched && l.Confidence >= Reliable {
		for _, box := range s.narrow(l) {
			if !slices.ContainsFunc(s.result.Matches, func(m sight.Match) bool { return sight.Coincide(m.Box, box) }) {
				m := sight.At(box, sight.OCR, l.Confidence)
				m.Text, m.Words = l.Text, l.Words
				s.result.Matches = append(s.result.Matches, m)
			}
		}
		return true
	}
	wanted := sight.FoldLabel(s.Wanted)
	apart := levenshtein.ComputeDistance(sight.FoldLabel(l.Text), wanted)
	length := utf8.RuneCountInString(wanted)
	if l.Confidence < Reliable && (matched || s.Whole && length >= 3 && apart <= max(1, length/5)) {
		why := fmt.Sprintf("read %q at %s, but with a confidence of only %.2f", l.Text, sight.Place(l.Box), l.Confidence)
		s.result.Refused = append(s.result.Refused, sight.Refusal{Box: l.Box, Why: why, Doubt: true})
	} else if apart < s.apart && apart < length && l.Confidence >= Reliable {
		s.nearest, s.apart = l, apart
	}
	return false
}

// narrow returns the words that a query for a part of a label is about.
func (s *search) narrow(l Label) []image.Rectangle {
	if s.Whole || s.Wanted == "" {
		return []image.Rectangle{l.Box}
	}
	holds := func(words []sight.Word) bool { return strings.Contains(sight.Fold(join(words)), sight.Fold(s.Wanted)) }
	words := l.Words
	for len(words) > 1 && holds(words[:len(words)-1]) {
		words = words[:len(words)-1]
	}
	for len(words) > 1 && holds(words[1:]) {
		words = words[1:]
	}
	return []image.Rectangle{image.Rectangle(words[0].Box).Union(image.Rectangle(words[len(words)-1].Box))}
}

// largeText returns the lines whose strokes are long enough to pass for rules. On a smaller copy
// of the page they are ordinary text.
func largeText(page *marks.Page) (lines [][]image.Rectangle) {
	small := page.Gray
	for factor := 2; factor <= 4 && min(small.Rect.Dx(), small.Rect.Dy()) > 2; factor *= 2 {
		small = cv.Halve(small)
		for _, run := range marks.Segment(small, page.Scale).Runs() {
			box := image.Rectangle{Min: run.Min.Mul(factor), Max: run.Max.Mul(factor)}.Add(page.Gray.Rect.Min).Intersect(page.Gray.Rect)
			strokes := slices.DeleteFunc(slices.Clone(page.Down), func(rule image.Rectangle) bool { return !rule.In(box.Inset(-2)) || 2*rule.Dy() < box.Dy() })
			if run.Dy() >= page.Px(11) && run.Dy() <= page.Px(26) && len(strokes) >= 2 && !page.Closed(box) {
				lines = append(lines, []image.Rectangle{box})
			}
		}
	}
	return lines
}

// detect asks the detection model for text that the runs do not give, as on a photograph.
func (r *Reader) detect(ctx context.Context, page *marks.Page, runs []image.Rectangle) (lines [][]image.Rectangle, err error) {
	const side, overlap = 640, 96 // a tile takes a fifth of a second, so a stop is prompt
	var tiles []image.Rectangle
	for _, region := range page.Regions(page.Px(12)) {
		tiles = append(tiles, marks.Tiles(region, side, overlap)...)
	}
	cores := make([][]image.Rectangle, len(tiles))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, tile := range tiles {
		group.Go(func() error {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			mask, err := r.Engine.Detect(page.Gray.SubImage(tile).(*image.Gray))
			if err == nil {
				cores[i] = marks.Blobs(mask)
			}
			return err
		})
	}
	err = group.Wait()
	boxes := slices.Concat(cores...)
	for i, core := range boxes {
		// The model marks a line shrunk by a share of its area over its outline.
		boxes[i] = core.Inset(-(3 * sight.Area(core) / (4 * (core.Dx() + core.Dy())))).Intersect(page.Gray.Rect)
	}
	slices.SortFunc(boxes, func(a, b image.Rectangle) int { return cmp.Compare(a.Min.X, b.Min.X) })
	for _, box := range boxes {
		known := func(run image.Rectangle) bool {
			return sight.Coincide(run, box) && 2*run.Dy() > box.Dy() && 2*run.Dy() < 3*box.Dy() && run.Dy() <= page.Px(24)
		}
		if i := slices.IndexFunc(lines, func(l []image.Rectangle) bool { return l[0].Overlaps(box) && sight.SameRow(l[0], box) }); i >= 0 {
			lines[i][0] = lines[i][0].Union(box)
		} else if !slices.ContainsFunc(runs, known) {
			lines = append(lines, []image.Rectangle{box})
		}
	}
	return lines, err
}

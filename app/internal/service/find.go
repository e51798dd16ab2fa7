package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"strings"
	"time"

	"lookglass/internal/baseline"
	"lookglass/internal/desktop"
	"lookglass/internal/picture"
	"lookglass/internal/sight"
	"lookglass/vision"
)

// FindRequest is a picture or a text to find once.
type FindRequest struct {
	// Screen is a screenshot's file; "" for the desktop.
	Screen string
	// Image is a picture's file or a baseline's name.
	Image, Text string
	ByText      bool
	// The scales are in percent, or 0 if not given.
	ScreenScale, ImageScale int
}

// FindStatus is the outcome of a search.
type FindStatus string

// The outcomes.
const (
	Found     FindStatus = "found"
	None      FindStatus = "none"
	Ambiguous FindStatus = "ambiguous"
)

// Place is a match.
type Place struct {
	X     int          `json:"x"`
	Y     int          `json:"y"`
	Box   sight.Box    `json:"box"`
	Layer string       `json:"layer"`
	Score float64      `json:"score"`
	Text  string       `json:"text,omitempty"`
	Words []sight.Word `json:"words,omitempty"`
}

// Finding is the result of a search. It has a Place only if there is one to click.
type Finding struct {
	Status FindStatus `json:"status"`
	*Place
	Matches []Place `json:"matches"`
	// Doubt tells an uncertain sighting from none.
	Doubt string          `json:"doubt,omitempty"`
	Tried []sight.Attempt `json:"tried"`
	// MS is the time of the search alone, without loading files and models.
	MS float64 `json:"ms"`
}

// Find searches once. An error other than shape.Problems says that this machine cannot.
func (s *Service) Find(ctx context.Context, request FindRequest) (Finding, error) {
	finding := Finding{Status: None, Matches: []Place{}, Tried: []sight.Attempt{}}
	if (request.Image == "") == (strings.TrimSpace(request.Text) == "") {
		return finding, invalid("find needs a picture or a text", "give exactly one of --image and --text")
	}
	b, err := s.baseline(request)
	if err != nil {
		return finding, invalid(err.Error(), "")
	}
	shot, scale, err := screenshot(request.Screen)
	if err != nil {
		return finding, err
	}
	eye := vision.NewEye(s.ocrDir())
	start, loading := time.Now(), eye.Loading()
	var result sight.Result
	if screen := eye.See(shot, cmp.Or(request.ScreenScale, scale)); b != nil {
		result, err = screen.Picture(ctx, b, request.ByText)
	} else {
		result, err = screen.Text(ctx, sight.Label(request.Text))
	}
	finding.MS, finding.Doubt = sight.Milliseconds(time.Since(start)-eye.Loading()+loading), result.Doubt()
	if finding.Tried = append(finding.Tried, result.Tried...); errors.Is(err, vision.ErrNoOCR) {
		finding.Tried = append(finding.Tried, sight.Attempt{Layer: sight.OCR, Saw: err.Error()})
	}
	for _, m := range result.Matches {
		finding.Matches = append(finding.Matches, Place{m.Point.X, m.Point.Y, sight.Box(m.Box), m.Layer, math.Round(m.Score*1000) / 1000, m.Text, m.Words})
	}
	if len(finding.Matches) == 1 && finding.Doubt == "" {
		finding.Status, finding.Place = Found, &finding.Matches[0]
	} else if len(finding.Matches) > 0 {
		finding.Status = Ambiguous
	}
	return finding, err
}

func (s *Service) baseline(request FindRequest) (b *baseline.Baseline, err error) {
	if request.Image == "" {
		return nil, nil
	}
	if _, absent := os.Stat(request.Image); absent != nil && !strings.HasSuffix(strings.ToLower(request.Image), ".png") {
		w, _ := s.open()
		b, err = w.Baselines.Get(request.Image)
	} else {
		b, err = baseline.Load(request.Image)
	}
	if err == nil {
		b.Scale = cmp.Or(request.ImageScale, b.Scale)
	}
	return b, err
}

// screenshot reads a file, or captures the desktop for "".
func screenshot(path string) (shot *image.RGBA, scale int, err error) {
	if path != "" {
		if shot, err = picture.ReadScreen(path); err != nil {
			return nil, 0, invalid(fmt.Sprintf("%s: %v", path, err), "")
		}
		return shot, 100, nil
	}
	d, err := desktop.Open()
	if err != nil {
		return nil, 0, err
	}
	defer d.Close()
	if why := d.Unavailable(); why != "" {
		return nil, 0, errors.New(why)
	}
	shot, err = d.Capture(d.Bounds())
	return shot, d.Primary().Scale, err
}

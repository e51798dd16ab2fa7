// Package lookup is the format of a corpus: a cases.jsonl beside its screens and baselines.
package lookup

import (
	"context"
	"encoding/json"
	"image"
	"os"
	"path/filepath"
	"runtime"

	"lookglass/internal/baseline"
	"lookglass/internal/sight"
	"lookglass/vision"
)

// File holds a Case on each line.
const File = "cases.jsonl"

// Case is a picture or a text to find on a screen.
type Case struct {
	ID          int    `json:"id"`
	Kind        string `json:"kind"`
	Screen      string `json:"screen"`
	ScreenScale int    `json:"screen_scale"`
	Image       string `json:"image,omitempty"`
	ImageScale  int    `json:"image_scale,omitempty"`
	Text        string `json:"text,omitempty"`
	// Expect is found, none or ambiguous. Box is x, y, width and height, if it is found.
	Expect string `json:"expect"`
	Box    []int  `json:"box,omitempty"`
}

// Read reads a corpus.
func Read(dir string) (cases []Case, err error) {
	file, err := os.Open(filepath.Join(dir, File))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More() && err == nil; {
		cases = append(cases, Case{})
		err = decoder.Decode(&cases[len(cases)-1])
	}
	return cases, err
}

// OCRDir is where scripts/env says that the OCR files are.
func OCRDir() string { return filepath.Join(os.Getenv("LOOKGLASS_OCR_FILES"), runtime.GOOS) }

// Rect is the true place, or empty.
func (c Case) Rect() image.Rectangle {
	if c.Box == nil {
		return image.Rectangle{}
	}
	return image.Rect(0, 0, c.Box[2], c.Box[3]).Add(image.Pt(c.Box[0], c.Box[1]))
}

// Baseline loads the picture, or returns nil for a text.
func (c Case) Baseline(dir string) (b *baseline.Baseline, err error) {
	if c.Image != "" {
		if b, err = baseline.Load(filepath.Join(dir, c.Image)); err == nil {
			b.Scale = c.ImageScale
		}
	}
	return b, err
}

// Search looks for the text, or for the picture that Baseline gave.
func (c Case) Search(screen *vision.Screen, b *baseline.Baseline) (sight.Result, error) {
	if b == nil {
		return screen.Text(context.Background(), sight.Label(c.Text))
	}
	return screen.Picture(context.Background(), b, false)
}

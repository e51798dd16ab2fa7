// Package baseline loads the pictures that cases look for, each with its sidecar.
package baseline

import (
	"errors"
	"fmt"
	"image"
	"io/fs"
	"path/filepath"
	"strings"

	"lookglass/internal/picture"
	"lookglass/internal/shape"
	"lookglass/internal/textfile"
)

// Version is the newest version of the sidecar's format.
const Version = 1

// MaxSide bounds a picture to look for, at the width of a 4K screen.
const MaxSide = 4096

// Sidecar is NAME.json. Lengths are the picture's own pixels.
type Sidecar struct {
	Version  int      `key:"version" json:"version" min:"1" max:"1"`
	Scale    int      `key:"scale" json:"scale,omitempty" min:"50" max:"500" unit:"%"`
	Theme    string   `key:"theme" json:"theme,omitempty" enum:"light|dark"`
	Window   string   `key:"window" json:"window,omitempty"`
	Position []int    `key:"position" json:"position,omitempty" min:"-100000" max:"100000"`
	Click    []int    `key:"click" json:"click,omitempty" min:"-100000" max:"100000"`
	Mask     [][]int  `key:"mask" json:"mask,omitempty" max:"100000"`
	Text     string   `key:"text" json:"text,omitempty"`
	Machine  *Machine `key:"machine" json:"machine,omitempty"`
	// Partial says that the picture was cut out of a longer label on purpose.
	Partial bool `key:"partial" json:"partial,omitempty"`
}

// Machine is where a picture was made, for a person who wonders why it no longer matches.
type Machine struct {
	OS         string `key:"os" json:"os"`
	Resolution string `key:"resolution" json:"resolution"`
	Locale     string `key:"locale" json:"locale"`
}

// Validate implements shape.Validator.
func (s *Sidecar) Validate(d *shape.Decoder, n *shape.Node, _ string) {
	for key, point := range map[string][]int{"position": s.Position, "click": s.Click} {
		if point != nil && len(point) != 2 {
			d.Report(n.Get(key).Line, key+" takes [x, y]", "")
		}
	}
	for i, r := range s.Mask {
		if len(r) != 4 || r[2] == 0 || r[3] == 0 {
			d.Report(n.Get("mask").Items[i].Line, "each mask takes [x, y, width, height]", "")
		}
	}
}

// Baseline is a picture and what is known about it.
type Baseline struct {
	Sidecar
	Path string
	// Pixels starts at 0,0. Those that are masked or transparent have alpha 0, and the others 255.
	Pixels *image.NRGBA
}

// New makes a baseline from a picture, which it does not keep.
func New(from image.Image, sidecar Sidecar) *Baseline {
	plain := picture.Plain(from)
	pixels := (*image.NRGBA)(picture.Crop((*image.RGBA)(plain), plain.Rect))
	pixels.Rect = pixels.Rect.Sub(pixels.Rect.Min)
	// A half-transparent pixel shows some of whatever is behind it.
	const opaque = 250
	for i := 3; i < len(pixels.Pix); i += 4 {
		if pixels.Pix[i] >= opaque {
			pixels.Pix[i] = 0xff
		} else {
			pixels.Pix[i] = 0
		}
	}
	for _, m := range sidecar.Mask {
		r := image.Rect(m[0], m[1], m[0]+m[2], m[1]+m[3]).Intersect(pixels.Rect)
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				pixels.Pix[pixels.PixOffset(x, y)+3] = 0
			}
		}
	}
	return &Baseline{Sidecar: sidecar, Pixels: pixels}
}

// SidecarPath returns the name of the sidecar of the picture at path.
func SidecarPath(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) + ".json" }

// Read reads a picture and its sidecar, if it has one.
func Read(path string) (*Baseline, error) {
	decoded, err := picture.Read(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	sidecar, err := readSidecar(SidecarPath(path))
	if err != nil {
		return nil, err
	}
	b := New(decoded, sidecar)
	b.Path = path
	return b, nil
}

// Load is Read for a picture to look for: it refuses one that could not be found safely.
func Load(path string) (*Baseline, error) {
	b, err := Read(path)
	if err != nil {
		return nil, err
	}
	if err := b.Findable(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return b, nil
}

func readSidecar(path string) (s Sidecar, err error) {
	text, err := textfile.Read(path, shape.MaxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return s, shape.FileProblem(path, err)
	}
	d := shape.Decoder{File: path}
	if strings.TrimSpace(text) == "" {
		d.Report(0, "it is empty", "restore it, or remove it if the picture needs no scale, click point or mask")
	}
	if root := d.Parse(text); root != nil && d.Versioned(root, "sidecar", Version) {
		d.Decode(root, &s, "the sidecar")
	}
	if d.Problems.Fatal() {
		return s, d.Problems
	}
	return s, nil
}

const (
	// minSide leaves room for a shape and some ground around it.
	minSide = 5
	// A picture needs so many steps of so many levels between neighbouring pixels. The faintest
	// borders in use differ from their ground by about 15.
	minSteps, minStep = 6, 12
)

// Findable returns an error if the picture would match almost anywhere, or is too large.
func (b *Baseline) Findable() error {
	size, pix, stride := b.Pixels.Rect.Size(), b.Pixels.Pix, b.Pixels.Stride
	switch {
	case max(size.X, size.Y) > MaxSide:
		return fmt.Errorf("it is %dx%d, and the limit for a picture to look for is %d pixels a side; cut out the control alone", size.X, size.Y, MaxSide)
	case min(size.X, size.Y) < minSide:
		return fmt.Errorf("it is only %dx%d; cut at least %d pixels each way", size.X, size.Y, minSide)
	}
	steps := 0
	for i := 0; i+stride < len(pix) && steps < minSteps; i += 4 {
		for _, j := range []int{i + 4, i + stride} {
			if j%stride >= i%stride && pix[i+3] != 0 && pix[j+3] != 0 && Distance(pix[i:], pix[j:]) >= minStep {
				steps++
			}
		}
	}
	if steps < minSteps {
		return errors.New("it is flat, so it would match anywhere; cut a region with text, an icon or an edge in it, outside any mask")
	}
	return nil
}

// Distance is the largest difference in one channel between the two pixels that a and b start with.
func Distance(a, b []byte) int {
	r, g, bl := int(a[0])-int(b[0]), int(a[1])-int(b[1]), int(a[2])-int(b[2])
	return max(r, -r, g, -g, bl, -bl)
}

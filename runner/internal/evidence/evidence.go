// Package evidence writes a run's folder, off the path of its steps.
package evidence

import (
	"image"
	"image/color"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"lookglass/internal/atomicfile"
	"lookglass/internal/dom"
	"lookglass/internal/picture"
)

// Folder writes files in the order that they are given.
type Folder struct {
	Dir string

	queue chan func() error
	done  chan struct{}
	err   error
}

// backlog bounds the pictures held in memory, and so the time that a stop takes.
const backlog = 4

// Open starts writing into dir.
func Open(dir string) *Folder {
	f := &Folder{Dir: dir, queue: make(chan func() error, backlog), done: make(chan struct{})}
	go func() {
		defer close(f.done)
		for write := range f.queue {
			if err := write(); f.err == nil {
				f.err = err
			}
		}
	}()
	return f
}

// Flush waits for what was given so far, and returns the first error since the last Flush.
func (f *Folder) Flush() error {
	result := make(chan error)
	f.queue <- func() error {
		result <- f.err
		f.err = nil
		return nil
	}
	return <-result
}

// Close waits for all writing.
func (f *Folder) Close() error {
	close(f.queue)
	<-f.done
	return f.err
}

// File writes what content returns. name has forward slashes.
func (f *Folder) File(name string, content func() ([]byte, error)) {
	f.queue <- func() error {
		data, err := content()
		if err != nil {
			return err
		}
		return atomicfile.Write(filepath.Join(f.Dir, name), data)
	}
}

// Picture writes what draw returns.
func (f *Folder) Picture(name string, draw func() image.Image) {
	f.queue <- func() error { return picture.Write(filepath.Join(f.Dir, name), draw()) }
}

// Shot writes a page's screenshot with marks. One that needs no painting is written as it came.
func (f *Folder) Shot(name string, shot *dom.Shot, marks []Mark) {
	f.queue <- func() error {
		var painted image.Rectangle
		for _, box := range shot.Hidden {
			painted = painted.Union(box)
		}
		for _, m := range marks {
			painted = painted.Union(m.Box.Inset(-markReach))
		}
		if painted.Empty() {
			return atomicfile.Write(filepath.Join(f.Dir, name), shot.PNG)
		} else if patched := picture.Patch(shot.PNG, painted, func(p *image.RGBA) { shot.Hide(p); paint(p, marks) }); patched != nil {
			return atomicfile.Write(filepath.Join(f.Dir, name), patched)
		}
		pixels, err := shot.Pixels()
		if err != nil {
			return err
		}
		return picture.Write(filepath.Join(f.Dir, name), paint(pixels, marks))
	}
}

// Mark is a box to draw on a screenshot.
type Mark struct {
	Box   image.Rectangle
	Style Style
}

// Style says what a mark is.
type Style int

// The styles.
const (
	Match   Style = iota // green
	Refused              // red: a look-alike, or one of several
	Pointer              // a ring around where the pointer went
)

// markReach is how far outside its box a mark is drawn.
const markReach = 5

// Marked returns a copy of the screenshot with the marks on it.
func Marked(shot *image.RGBA, marks []Mark) *image.RGBA {
	if len(marks) == 0 {
		return shot
	}
	return paint(picture.Crop(shot, shot.Rect), marks)
}

func paint(out *image.RGBA, marks []Mark) *image.RGBA {
	inks := map[Style]color.Color{Match: color.RGBA{0, 0xb0, 0x40, 0xff}, Refused: color.RGBA{0xe0, 0x20, 0x20, 0xff}, Pointer: color.RGBA{0xe0, 0, 0xc0, 0xff}}
	for _, m := range marks {
		if m.Style == Pointer {
			ring(out, m.Box.Min, inks[Pointer])
			continue
		}
		// White outside the colour keeps it visible on any ground.
		picture.Outline(out, m.Box.Inset(-1), 3, image.White)
		picture.Outline(out, m.Box.Inset(-1), 2, image.NewUniform(inks[m.Style]))
	}
	return out
}

func ring(p *image.RGBA, at image.Point, ink color.Color) {
	const radius = 4
	for y := -radius; y <= radius; y++ {
		for x := -radius; x <= radius; x++ {
			if d := x*x + y*y; d > (radius-2)*(radius-2)+1 && d <= radius*radius+1 {
				p.Set(at.X+x, at.Y+y, ink)
			}
		}
	}
}

// SafeName makes text a file name that every system takes.
func SafeName(text string) string {
	const longest = 60
	name := []rune(strings.Trim(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' {
			return r
		}
		return '-'
	}, text), "-"))
	safe := string(name[:min(len(name), longest)])
	device := strings.TrimRight(strings.ToLower(safe), "0123456789")
	if safe == "" || slices.Contains([]string{"con", "prn", "aux", "nul", "com", "lpt"}, device) {
		return safe + "_"
	}
	return safe
}

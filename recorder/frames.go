package recorder

import (
	"image"
	"slices"
	"time"

	"lookglass/internal/desktop"
)

// frame is what the program showed, and where the pointer was then.
type frame struct {
	*desktop.View
	time    time.Time
	pointer image.Point
	inFront bool
}

func (f frame) front() desktop.Window {
	w, _ := desktop.Front(f.Windows)
	return w
}

func (f frame) popups() []desktop.Window {
	return slices.DeleteFunc(slices.Clone(f.Windows), func(w desktop.Window) bool { return w.Kind != desktop.Popup })
}

// frames is those since the last step, the latest last. Frames that look alike share their pixels.
type frames []frame

// Bounds on what is kept.
const (
	mostFrames     = 400
	mostFrameBytes = 192 << 20
)

func (fs frames) with(f frame) frames {
	if n := len(fs); n > 0 && fs[n-1].Same(f.View) {
		f.View = fs[n-1].View
	}
	// While the pointer rests, only the newest few matter: the one before it came must stay.
	const resting = 4
	if n := len(fs); n >= resting && !slices.ContainsFunc(fs[n-resting:], func(o frame) bool { return o.pointer != f.pointer }) {
		fs = slices.Concat(fs[:n-resting], fs[n-resting+1:])
	}
	fs = append(fs, f)
	size := 0
	for i := len(fs) - 1; i > 0; i-- {
		if fs[i].View != fs[i-1].View {
			size += fs[i].Size()
		}
		if size > mostFrameBytes || len(fs)-i >= mostFrames {
			return slices.Clone(fs[i-1:])
		}
	}
	return fs
}

// before returns a copy of those that were taken before a moment; at least one.
func (fs frames) before(moment time.Time) frames {
	n := len(fs)
	for n > 1 && fs[n-1].time.After(moment) {
		n--
	}
	return slices.Clone(fs[:n])
}

func (fs frames) last() frame { return fs[len(fs)-1] }

// spot is a point in one of the program's windows, with the frames that led up to the pointer being there.
type spot struct {
	frames
	at     image.Point
	window desktop.Window
}

func (fs frames) spotAt(at image.Point) (spot, bool) {
	w, own := fs.last().Owns(at)
	return spot{fs, at, w}, own
}

// calm returns the latest frame of the same window in which the pointer was outside a box.
func (s spot) calm(box image.Rectangle) (frame, bool) {
	for i, f := range slices.Backward(s.frames) {
		if w, own := f.Owns(s.at); !own || w.ID != s.window.ID || w.Bounds != s.window.Bounds {
			break
		}
		// A program takes a moment to drop its effect after the pointer has left.
		if !f.pointer.In(box) && (i == 0 || !s.frames[i-1].pointer.In(box)) {
			return f, true
		}
	}
	return frame{}, false
}

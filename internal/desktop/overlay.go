package desktop

import (
	"errors"
	"image"
)

// Overlay is a native window for drawing over other programs. It stays on top, and never
// takes the focus. It has a connection of its own, so that its end is not the
// desktop's, and is for one goroutine at a time. Hide it before a capture.
type Overlay struct{ window *overlayWindow }

// overlayName is its title and class.
const overlayName = "LookglassOverlay"

var errOverlayGone = errors.New("its window was closed")

// OpenOverlay makes one that lets the pointer through, hidden.
func OpenOverlay() (*Overlay, error) {
	window, err := openOverlayWindow(false)
	return &Overlay{window}, err
}

// OpenPanel makes one that keeps clicks from what lies under it. A Listener tells of them.
func OpenPanel() (*Overlay, error) {
	window, err := openOverlayWindow(true)
	return &Overlay{window}, err
}

// Show puts a picture on the desktop at its bounds, and returns once it is there. X11 draws a
// pixel whole or not at all, by whether it is at least half opaque.
func (o *Overlay) Show(p *image.RGBA) error { return o.window.show(p) }

// Repaint is Show for a picture that is opaque, lies where it did, and has changed only in some parts.
func (o *Overlay) Repaint(p *image.RGBA, parts []image.Rectangle) error {
	return o.window.repaint(p, parts)
}

// Hide returns once it is off the screen.
func (o *Overlay) Hide() error { return o.window.hide() }

// Close destroys it.
func (o *Overlay) Close() { o.window.close() }

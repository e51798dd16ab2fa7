// Package desktop is the screen, its windows, the keyboard, the mouse and the clipboard, on Win32
// and X11. Coordinates are physical pixels of the whole desktop, and may be negative.
package desktop

import (
	"context"
	"errors"
	"fmt"
	"image"
	"sync"
	"time"

	"lookglass/internal/keys"
	"lookglass/internal/pause"
	"lookglass/internal/process"
)

// Desktop is a connection to the screen. It is for one goroutine at a time, but another may call Capture and Bounds.
type Desktop struct {
	looking  sync.Mutex
	sys      *system
	guardian *guardian // set while the desktop is claimed
	held     []event

	lastClick   time.Time
	lastClickAt image.Point
}

// Open connects to this session's screen.
func Open() (*Desktop, error) {
	sys, err := openSystem()
	if err != nil {
		return nil, err
	}
	return &Desktop{sys: sys}, nil
}

// Close releases whatever is held, and the desktop itself.
func (d *Desktop) Close() {
	d.guardian.dismiss()
	d.sys.close()
}

// ErrClaimed is returned while another process has the desktop.
var ErrClaimed = errors.New("another Lookglass run is using this desktop")

// Claim takes the mouse and keyboard for this process, until Close or its end. It waits up to
// patience for another run to finish, and calls waiting first if it has to.
func (d *Desktop) Claim(ctx context.Context, patience time.Duration, waiting func()) (err error) {
	if !d.sys.claim() {
		if waiting(); !pause.Until(ctx, patience, d.sys.claim) {
			return ErrClaimed
		}
	}
	d.guardian, err = startGuardian()
	return err
}

// OnKey calls pressed, from another goroutine, whenever a person presses the chord. The desktop
// must be claimed. After an error the chord still works, but the program in front gets it too.
func (d *Desktop) OnKey(chord keys.Chord, pressed func()) error {
	events, err := d.sys.chordEvents(chord)
	if err != nil {
		return err
	}
	// A hot key is not delivered while a menu holds the keyboard, so the keys are watched as well.
	go func() {
		for ticker := time.NewTicker(25 * time.Millisecond); ; {
			select {
			case <-d.sys.closed:
				return
			case <-ticker.C:
				if d.sys.allDown(events) {
					pressed()
				}
			}
		}
	}()
	return d.sys.hotKey(events, pressed)
}

// WindowID identifies a window while it exists.
type WindowID uint64

// Kind is a window's role.
type Kind int

// The kinds of window. A Popup is a menu or a drop-down list.
const (
	Main Kind = iota
	Dialog
	Popup
	Tooltip
)

// Window is a top-level window at one moment.
type Window struct {
	ID WindowID
	// Root is the end of its chain of owners: itself, if it has no owner.
	Root  WindowID
	PID   int
	Title string
	Kind  Kind
	// Bounds includes the frame, and Caption is the title bar within it.
	Bounds, Caption image.Rectangle
	// Disabled is set while a modal dialog keeps input from it.
	Disabled, Minimized bool
}

// Process returns the file name of the window's program.
func (w Window) Process() string { return process.Name(w.PID) }

func (w Window) String() string {
	text := `"` + w.Title + `"`
	switch {
	case w.ID == 0:
		return "the desktop"
	case w.Title == "":
		text = "an untitled window"
	}
	if name := w.Process(); name != "" {
		text += " (" + name + ")"
	}
	return text
}

// Framed reports whether it is a window in its own right, which can take the foreground.
func (w Window) Framed() bool { return w.Kind == Main || w.Kind == Dialog }

// Windows lists the windows that show or are minimized, topmost first.
func (d *Desktop) Windows() ([]Window, error) { return d.sys.windows() }

// Monitor is one display.
type Monitor struct {
	Bounds  image.Rectangle
	Scale   int // percent
	Primary bool
}

// Monitors lists the displays; there is at least one.
func (d *Desktop) Monitors() []Monitor {
	d.looking.Lock()
	defer d.looking.Unlock()
	return d.sys.monitors()
}

// monitorOf returns the monitor that has most of r, or the primary one.
func monitorOf(monitors []Monitor, r image.Rectangle) Monitor {
	best, most := monitors[0], 0
	for _, m := range monitors {
		size := m.Bounds.Intersect(r).Size()
		if area := size.X * size.Y; area > most || most == 0 && m.Primary {
			best, most = m, area
		}
	}
	return best
}

// MonitorOf returns the monitor that has most of r.
func (d *Desktop) MonitorOf(r image.Rectangle) Monitor { return monitorOf(d.Monitors(), r) }

// Primary returns the primary monitor.
func (d *Desktop) Primary() Monitor { return monitorOf(d.Monitors(), image.Rectangle{}) }

// Bounds is the box around all monitors.
func (d *Desktop) Bounds() (all image.Rectangle) {
	for _, m := range d.Monitors() {
		all = all.Union(m.Bounds)
	}
	return all
}

// Capture returns the part of r that is on the desktop, without the pointer. The picture's bounds
// are desktop coordinates.
func (d *Desktop) Capture(r image.Rectangle) (*image.RGBA, error) {
	shot := image.NewRGBA(r.Intersect(d.Bounds()))
	if shot.Rect.Empty() {
		return shot, nil
	}
	d.looking.Lock()
	defer d.looking.Unlock()
	if err := d.sys.capture(shot); err != nil {
		return nil, fmt.Errorf("cannot capture the screen: %w", err)
	}
	return shot, nil
}

// Theme is "light" or "dark": what programs are told to use.
func (d *Desktop) Theme() string {
	if d.sys.dark() {
		return "dark"
	}
	return "light"
}

// ColorDepth is the screen's bits a pixel.
func (d *Desktop) ColorDepth() int { return d.sys.colorDepth() }

// Unavailable says why the screen can be neither seen nor worked, as when it is locked, or returns "".
func (d *Desktop) Unavailable() string { return d.sys.unavailable() }

// offer sends value unless the channel is full.
func offer[T any](c chan<- T, value T) {
	select {
	case c <- value:
	default:
	}
}

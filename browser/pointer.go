package browser

import (
	"context"
	"image"
	"math"

	"github.com/go-rod/rod/lib/proto"

	"lookglass/browser/internal/cursor"
	"lookglass/internal/desktop"
)

// pointer is the page's mouse, and the cursor that shows it on the screen.
type pointer struct {
	at   [2]float64 // CSS pixels
	held proto.InputMouseButton

	screen  *desktop.Desktop // nil when there is to be no cursor
	cursor  *cursor.Cursor
	showing bool
	// inset is where the page lay in its window, while that had the shape measured.
	inset    *[2]float64
	measured shape
}

type shape struct {
	tab          *tab
	outer, inner [2]float64
	zoom         float64
}

// window is what a page knows of its place on the screen, in the system's scaled pixels.
type window struct {
	At, Outer [2]float64
	Inner     [2]float64 // CSS pixels
	// Screen is its monitor's left, top, width and height.
	Screen [4]float64
	Inset  *struct {
		Screen, Client [2]float64
		// Real is false in an old browser, which gives injected events no place on the screen.
		Real bool
	}
}

func (p *pointer) ripple() {
	if p.cursor != nil {
		p.cursor.Ripple()
	}
}

func (p *pointer) close() {
	if p.cursor != nil {
		p.cursor.Close()
	}
	p.cursor, p.screen = nil, nil
}

// HideCursor implements dom.Input.
func (s *session) HideCursor(ctx context.Context) {
	if s.pointer.cursor != nil && s.pointer.showing {
		s.pointer.showing = false
		s.dropCursor(ctx, s.pointer.cursor.Hide(ctx))
	}
}

// dropCursor goes on without the cursor, if there is an error.
func (s *session) dropCursor(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		s.pointer.close()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.note("the cursor is no longer shown: %v", err)
	}
}

// Glide implements dom.Input.
func (s *session) Glide(ctx context.Context, to image.Point) (shown bool) {
	p := &s.pointer
	if p.screen == nil {
		return false
	} else if p.cursor == nil {
		p.cursor = cursor.Start(func() (cursor.Canvas, error) { return desktop.OpenOverlay() })
	}
	// The window may be moved while the cursor is on its way.
	const mostGlides = 3
	var last image.Point
	for range mostGlides {
		point, scale, err := s.onScreen(ctx, s.middle(to))
		if err != nil || shown && point == last { // the step's next call meets the same error
			break
		}
		err = p.cursor.Glide(ctx, point, scale)
		if last, shown, p.showing = point, true, true; err != nil {
			s.dropCursor(ctx, err)
			break
		}
	}
	return shown
}

// onScreen returns the physical pixel that shows a point of the page, and the scale of its monitor.
func (s *session) onScreen(ctx context.Context, point [2]float64) (image.Point, float64, error) {
	f, err := s.top(ctx)
	if err != nil {
		return image.Point{}, 0, err
	}
	metrics, err := proto.PageGetLayoutMetrics{}.Call(f.target.with(ctx))
	if err != nil {
		return image.Point{}, 0, err
	}
	w, err := ask[window](ctx, f, "window")
	zoom, p := 1.0, &s.pointer
	if z := metrics.CSSVisualViewport.Zoom; z != nil {
		zoom = *z
	}
	if now := (shape{f.tab, w.Outer, w.Inner, zoom}); err == nil && p.held == "" && (now != p.measured || p.inset == nil) {
		p.measured = now
		p.inset, err = s.measureInset(ctx, f, zoom)
	}
	// Failing that, a window has as much border below the page as beside it.
	border := max(0, w.Outer[0]-w.Inner[0]*zoom) / 2
	inset := [2]float64{border, w.Outer[1] - w.Inner[1]*zoom - border}
	if p.inset != nil {
		inset = *p.inset
	}
	scale := s.pixelRatio() / zoom
	return physical([2]float64{w.At[0] + inset[0] + point[0]*zoom, w.At[1] + inset[1] + point[1]*zoom}, scale, w.Screen, p.screen.Monitors()), scale, err
}

// measureInset moves the mouse to where it is already, in an event that the page does not get.
// It returns nil if that is over a frame.
func (s *session) measureInset(ctx context.Context, f *frame, zoom float64) (*[2]float64, error) {
	_, err := ask[bool](ctx, f, "probe", true)
	if err == nil {
		_, err = s.move(ctx, s.pointer.at)
	}
	if err != nil {
		return nil, err
	}
	w, err := ask[window](ctx, f, "window")
	if _, _ = ask[bool](ctx, f, "probe", false); w.Inset == nil || !w.Inset.Real {
		return nil, err
	}
	return &[2]float64{w.Inset.Screen[0] - w.Inset.Client[0]*zoom, w.Inset.Screen[1] - w.Inset.Client[1]*zoom}, err
}

// physical turns the browser's screen coordinates into the desktop's. With monitors of several
// scales, the browser lays them edge to edge at their scaled sizes, so the point counts from its monitor's corner.
func physical(point [2]float64, scale float64, screen [4]float64, monitors []desktop.Monitor) image.Point {
	var from, to [2]float64
	mixed, nearest := false, math.Inf(1)
	for _, m := range monitors {
		mixed = mixed || m.Scale != monitors[0].Scale
	}
	for _, m := range monitors {
		corner := [2]float64{float64(m.Bounds.Min.X), float64(m.Bounds.Min.Y)}
		distance := math.Hypot(corner[0]-screen[0]*scale, corner[1]-screen[1]*scale)
		fits := math.Abs(float64(m.Scale)/100-scale) < 0.01 && math.Abs(float64(m.Bounds.Dx())-screen[2]*scale) < 3
		if mixed && fits && distance < nearest {
			if nearest, from, to = distance, [2]float64(screen[:2]), corner; m.Primary {
				from = corner // both are 0,0, and a task bar must not shift that
			}
		}
	}
	return image.Pt(int(math.Floor(to[0]+(point[0]-from[0])*scale)), int(math.Floor(to[1]+(point[1]-from[1])*scale)))
}

package cursor

import (
	"errors"
	"image"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"lookglass/internal/sight"
)

type canvas struct {
	tips  []image.Point
	stall chan time.Duration
	err   error
}

func (c *canvas) Show(p *image.RGBA) error {
	select {
	case d := <-c.stall:
		time.Sleep(d)
	default:
	}
	c.tips = append(c.tips, sight.Centre(p.Rect))
	return c.err
}
func (*canvas) Hide() error { return nil }
func (*canvas) Close()      {}

func onCanvas(t *testing.T, test func(*testing.T, *Cursor, *canvas)) {
	synctest.Test(t, func(t *testing.T) {
		screen := &canvas{stall: make(chan time.Duration, 1)}
		c := Start(func() (Canvas, error) { return screen, nil })
		defer c.Close()
		test(t, c, screen)
	})
}

func TestGlideCurvesAndReturnsAfterItsLastFrame(t *testing.T) {
	onCanvas(t, func(t *testing.T, c *Cursor, screen *canvas) {
		_ = c.Glide(t.Context(), image.Pt(100, 100), 1)
		screen.tips = nil
		if err := c.Glide(t.Context(), image.Pt(700, 100), 1); err != nil || screen.tips[len(screen.tips)-1] != image.Pt(700, 100) {
			t.Fatalf("%v after %v", err, screen.tips)
		}
		if len(screen.tips) < 10 || !slices.ContainsFunc(screen.tips, func(p image.Point) bool { return p.Y < 60 }) {
			t.Errorf("no curve in %v", screen.tips)
		}
	})
}

func TestStaleAnswerDoesNotOpenTheGate(t *testing.T) {
	onCanvas(t, func(t *testing.T, c *Cursor, screen *canvas) {
		screen.stall <- c.patience + 100*time.Millisecond
		if err := c.Glide(t.Context(), image.Pt(100, 100), 1); !errors.Is(err, ErrLate) {
			t.Fatalf("got %v, want it to be late", err)
		}
		// The first answer comes while the second move waits.
		if err := c.Glide(t.Context(), image.Pt(700, 100), 1); err != nil || screen.tips[len(screen.tips)-1] != image.Pt(700, 100) {
			t.Errorf("%v after %v", err, screen.tips)
		}
	})
}

func TestFailingCanvasIsReported(t *testing.T) {
	onCanvas(t, func(t *testing.T, c *Cursor, screen *canvas) {
		screen.err = errors.New("gone")
		if err := c.Glide(t.Context(), image.Pt(1, 1), 1); !errors.Is(err, screen.err) {
			t.Errorf("got %v", err)
		}
	})
}

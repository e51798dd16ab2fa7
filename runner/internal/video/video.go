// Package video records pictures as Motion JPEG in an AVI file, which players open without a codec of ours.
package video

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	"image/draw"
	"image/jpeg"
	"os"
	"sync/atomic"
	"time"

	"github.com/icza/mjpeg"
	xdraw "golang.org/x/image/draw"

	"lookglass/internal/picture"
)

const (
	// rate is in frames a second. More would slow the program under test on a small machine.
	rate = 5
	// refresh is how many frames may stand for an unchanged one, so that a player can seek.
	refresh = 2 * rate
	widest  = 2560
	// patience bounds the taking of one frame, and so what a hung page adds to a stop.
	patience = 500 * time.Millisecond
)

// Source takes a frame. After an error the last one stays.
type Source func(context.Context) (*image.RGBA, error)

// Recorder films its source on a goroutine of its own.
type Recorder struct {
	source atomic.Pointer[Source]
	stop   chan struct{}
	done   chan error

	temp    string
	size    image.Point
	file    mjpeg.AviWriter
	began   time.Time
	frames  int
	shown   *image.RGBA
	encoded []byte
}

// Start begins a video of the given size, or of its first frame's.
func Start(path string, size image.Point) *Recorder {
	r := &Recorder{stop: make(chan struct{}), done: make(chan error, 1), temp: path + ".tmp", size: size}
	go func() {
		ticker := time.NewTicker(time.Second / rate)
		defer ticker.Stop()
		var err error
		for last := false; err == nil && !last; {
			select {
			case <-ticker.C:
			case <-r.stop:
				last = true
			}
			err = r.take(last)
		}
		r.done <- r.close(path, err)
	}()
	return r
}

// Follow changes the source.
func (r *Recorder) Follow(s Source) { r.source.Store(&s) }

// Stop takes a last frame, and completes the file.
func (r *Recorder) Stop() error {
	close(r.stop)
	return <-r.done
}

func (r *Recorder) close(path string, err error) error {
	if r.file == nil {
		return cmp.Or(err, errors.New("there was nothing to see"))
	}
	if err = cmp.Or(err, r.file.Close()); err != nil {
		_ = os.Remove(r.temp)
		return err
	}
	return os.Rename(r.temp, path)
}

func (r *Recorder) take(last bool) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var frame *image.RGBA
	if source := r.source.Load(); source != nil {
		frame, _ = (*source)(ctx) // as between two pages
	}
	changed := frame != nil && !frame.Rect.Empty() && (r.shown == nil || r.shown.Rect != frame.Rect || !picture.Same(r.shown, frame, frame.Rect))
	if r.file == nil && !changed {
		return nil
	} else if r.file == nil {
		r.size, r.began = cmp.Or(r.size, frame.Rect.Size()), time.Now()
		r.size = r.size.Mul(min(widest, r.size.X)).Div(r.size.X).Div(2).Mul(2)
		if r.file, err = mjpeg.New(r.temp, int32(r.size.X), int32(r.size.Y), rate); err != nil {
			return err
		}
	}
	// The frames that there was no time for keep the video in step with the clock. An empty one repeats the one before.
	for ; r.frames < int(time.Since(r.began)*rate/time.Second) && err == nil; r.frames++ {
		err = r.file.AddFrame(nil)
	}
	var data []byte
	if changed {
		r.shown, r.encoded = frame, r.encode(frame)
	}
	if changed || last || r.frames%refresh == 0 {
		data = r.encoded
	}
	r.frames++
	return cmp.Or(err, r.file.AddFrame(data))
}

// encode puts a frame of another size in the middle, shrunk if need be.
func (r *Recorder) encode(frame *image.RGBA) []byte {
	if size := frame.Rect.Size(); size != r.size {
		canvas := image.NewRGBA(image.Rectangle{Max: r.size})
		if over := size.Sub(r.size); over.X > 1 || over.Y > 1 {
			size = picture.Fit(size, r.size)
			xdraw.ApproxBiLinear.Scale(canvas, image.Rectangle{Max: size}.Add(r.size.Sub(size).Div(2)), frame, frame.Rect, draw.Src, nil)
		} else {
			draw.Draw(canvas, image.Rectangle{Max: size}.Add(r.size.Sub(size).Div(2)), frame, frame.Rect.Min, draw.Src)
		}
		frame = canvas
	}
	var out bytes.Buffer
	_ = jpeg.Encode(&out, frame, &jpeg.Options{Quality: 70}) // memory takes all that it is given
	return out.Bytes()
}

// Package recorder makes cases and baselines: of a person's input, of a region that they mark, and of other tools' recordings.
package recorder

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"lookglass/internal/desktop"
	"lookglass/internal/keys"
	"lookglass/internal/recording"
	"lookglass/recorder/internal/convert"
)

// Import converts the text of a Chrome Recorder export, a Selenium IDE project or a list of steps.
// name is for a recording that has none.
func Import(text, name string) ([]recording.Imported, error) { return convert.Cases(text, name) }

// stage is the desktop, held and listened to.
type stage struct {
	*desktop.Desktop
	*desktop.Listener
}

func openStage(ctx context.Context) (*stage, error) {
	d, err := desktop.Open()
	if err != nil {
		return nil, err
	}
	s := &stage{Desktop: d}
	if why := d.Unavailable(); why != "" {
		err = errors.New(why)
	} else if err = d.Claim(ctx, 0, func() {}); err == nil {
		s.Listener, err = d.Listen()
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return s, nil
}

func (s *stage) close() {
	s.Listener.Close()
	s.Desktop.Close()
}

// subject is a program or a browser that is being recorded.
type subject interface {
	// input is given what the person does outside the strip, and tick is called between inputs.
	input(in desktop.Input)
	// tick reports whether the subject is still there.
	tick(ctx context.Context) bool
	// settle makes a step of whatever has been gathered, such as typing.
	settle()
	pause(ctx context.Context, paused bool)
	check(ctx context.Context, kind button)
	// bounds is where its windows are, if that is known.
	bounds() image.Rectangle
	// finish adds the last check, and closes what was opened.
	finish(ctx context.Context)
}

// tickTime is how often the subject is looked at: faster than a hand can move to a control and press it.
const tickTime = 40 * time.Millisecond

// Record records until the person stops it, the context ends, or the program or browser is closed.
// The case is saved after each step.
func Record(ctx context.Context, r recording.Request) (recording.Result, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s, err := openStage(ctx)
	if err != nil {
		return recording.Result{}, err
	}
	defer s.close()
	t := newTake(r, s.Desktop)
	var recorded subject
	if r.URL != "" {
		recorded, err = openPage(ctx, t)
	} else {
		recorded, err = openProgram(ctx, t, s)
	}
	if err != nil {
		_, _ = t.close()
		return recording.Result{}, err
	}
	bar := openStrip(s.Desktop, recorded.bounds(), r.URL != "")
	if bar.err != nil {
		r.Say(fmt.Sprintf("the recording strip cannot be shown: %v", bar.err))
	}
	_ = s.OnKey(r.StopKey, stop) // it is watched for even where it cannot be taken
	r.Say(fmt.Sprintf("recording; press %s, or Stop on the strip, to end", r.StopKey))
	s.direct(ctx, t, bar, recorded)
	bar.close()
	recorded.settle()
	recorded.finish(context.WithoutCancel(ctx))
	return t.close()
}

func sameChord(a, b keys.Chord) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// direct passes input to the strip or the subject, until the recording is over.
func (s *stage) direct(ctx context.Context, t *take, bar *strip, recorded subject) {
	ticker := time.NewTicker(tickTime)
	defer ticker.Stop()
	for paused := false; t.failure.Load() == nil; {
		var in desktop.Input
		select {
		case in = <-s.Inputs: // those that came before a stop still count
		default:
			select {
			case in = <-s.Inputs:
			case <-ctx.Done():
				return
			case <-ticker.C:
				if bar.show(paused, int(t.count.Load())); !recorded.tick(ctx) {
					return
				}
				continue
			}
		}
		pressed, own := bar.take(in)
		switch {
		case in.Kind == desktop.Keyed && sameChord(in.Chord(), t.StopKey), pressed == stopButton:
			return
		case pressed == pauseButton:
			recorded.settle()
			paused = !paused
			recorded.pause(ctx, paused)
			word := map[bool]string{true: "paused", false: "recording again"}[paused]
			t.later(func() { t.Say(word) })
		case pressed == secretButton:
			recorded.settle()
			t.later(t.markSecret)
		case pressed != noButton:
			recorded.settle()
			bar.hide()
			recorded.check(ctx, pressed)
		case !own && (!paused || in.Kind == desktop.Moved):
			recorded.input(in)
		}
	}
}

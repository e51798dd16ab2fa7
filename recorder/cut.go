package recorder

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
	"time"

	"lookglass/internal/baseline"
	"lookglass/internal/desktop"
	"lookglass/internal/mockup"
	"lookglass/internal/pause"
	"lookglass/internal/picture"
	"lookglass/internal/recording"
	"lookglass/internal/sight"
	"lookglass/recorder/internal/picker"
	"lookglass/vision"
)

// Cut freezes the screen, lets the person drag a region of it, and saves that as a baseline.
func Cut(ctx context.Context, c recording.Cut) (recording.Picked, error) {
	s, err := openStage(ctx)
	if err != nil {
		return recording.Picked{}, err
	}
	defer s.close()
	if countDown(ctx, s.Desktop, c) != nil {
		return recording.Picked{}, recording.ErrCancelled
	}
	windows, _ := s.Windows() // without them the whole screen is searched
	screen, err := s.Capture(s.Bounds())
	if err != nil {
		return recording.Picked{}, err
	}
	eye, machine, matches := vision.NewEye(c.OCRDir), describe(s.Desktop), 0
	// A run searches the program's windows, so twins elsewhere do not count.
	place := func(box image.Rectangle) (image.Rectangle, baseline.Sidecar) {
		around, program := screen.Rect, ""
		if i := slices.IndexFunc(windows, func(w desktop.Window) bool { return !w.Minimized && sight.Centre(box).In(w.Bounds) }); i >= 0 {
			around, program = windows[i].Bounds, windows[i].Process()
		}
		return around.Union(box), sidecarOf(machine, program, around, box, s.MonitorOf(box).Scale)
	}
	c.Say("drag a region; Enter saves it, and Esc cancels")
	choice, err := picker.Pick(ctx, s.Desktop, s.Listener, picker.Request{
		Screen: screen, Hint: "Drag around the control, with a little ground on each side.  Esc cancels.",
		Review: func(box image.Rectangle) (r picker.Review) {
			around, sidecar := place(box)
			r, matches = review(ctx, eye.See(picture.Crop(screen, around), sidecar.Scale), baseline.New(screen.SubImage(box), sidecar), box)
			c.Say(strings.TrimSuffix(fmt.Sprintf("%dx%d at %d,%d: %s", box.Dx(), box.Dy(), box.Min.X, box.Min.Y, r.Text), ": "))
			return r
		},
	})
	if err != nil {
		return recording.Picked{}, err
	}
	_, sidecar := place(choice.Box)
	if choice.Click != nil {
		sidecar.Click = []int{choice.Click.X - choice.Box.Min.X, choice.Click.Y - choice.Box.Min.Y}
	}
	picked := recording.Picked{File: c.Baselines.Path(c.Name), Size: [2]int{choice.Box.Dx(), choice.Box.Dy()}, Matches: matches}
	return picked, baseline.Save(picked.File, picture.Crop(screen, choice.Box), sidecar)
}

// review says what is wrong with a picture that was cut at box, and counts its matches.
func review(ctx context.Context, screen *vision.Screen, b *baseline.Baseline, box image.Rectangle) (r picker.Review, matches int) {
	if err := b.Findable(); err != nil {
		return picker.Review{Text: "This cannot be saved: " + err.Error() + ".", Refused: true}, 0
	}
	result, _ := screen.Picture(ctx, b, false) // it is saved all the same
	for _, m := range result.Matches {
		if !sight.Coincide(m.Box, box) {
			r.Twins = append(r.Twins, m.Box)
		}
	}
	for _, doubtful := range result.Refused {
		if doubtful.Doubt && !sight.Coincide(doubtful.Box, box) {
			r.Twins = append(r.Twins, doubtful.Box)
		}
	}
	const tiny = 10 // at 100%; less than any icon
	switch {
	case r.Twins != nil:
		r.Text = fmt.Sprintf("It matches %d places. Take in more, or press Enter to save it and choose in the case.", len(r.Twins)+1)
	case len(result.Matches) == 0:
		r.Text = "It would not be found even here; it may cut through a label. Take in the whole of it, or press Enter to save it."
	case min(box.Dx(), box.Dy())*100 < tiny*b.Scale:
		r.Text = "It is tiny, and may be mistaken for something else. Take in more, or press Enter to save it."
	}
	return r, min(1, len(result.Matches)) + len(r.Twins)
}

// countDown gives the person time to open a menu. Its window takes no focus, so the menu stays.
func countDown(ctx context.Context, d *desktop.Desktop, c recording.Cut) error {
	if c.Delay <= 0 {
		return nil
	}
	window, unseen := desktop.OpenOverlay()
	if unseen == nil {
		defer window.Close()
	}
	m := d.Primary()
	for end := time.Now().Add(c.Delay); time.Until(end) > 0; {
		left := (time.Until(end) + time.Second - 1) / time.Second
		text := fmt.Sprintf("the screen freezes in %d", left)
		if c.Say(text); unseen == nil {
			label := picker.Label("T"+text[1:], m.Scale*3/2, mockup.Theme{Ground: color.Black, Ink: color.White})
			label.Rect = label.Rect.Add(image.Pt(m.Bounds.Max.X-label.Rect.Dx(), m.Bounds.Min.Y))
			unseen = window.Show(label)
		}
		if err := pause.For(ctx, time.Until(end)-(left-1)*time.Second); err != nil {
			return err
		}
	}
	if unseen == nil {
		_ = window.Hide()
	}
	return pause.For(ctx, redrawTime)
}

// redrawTime lets what lay under a window of ours be drawn again.
const redrawTime = 150 * time.Millisecond

package browser

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"lookglass/internal/dom"
	"lookglass/internal/picture"
)

// frameWait is how long a frame may hold up evidence. One that takes longer is painted over whole.
const frameWait = time.Second

type survey struct {
	Fields []struct {
		Rect     [4]float64
		Password bool
		Value    string
	}
	Frames       []candidate
	Scroll, Size [2]float64
	Scale        float64
}

// private lists the boxes of password fields, and of fields that hold a secret, in the frame and those in it.
func (f *frame) private(ctx context.Context, wholePage bool) (boxes []image.Rectangle, all survey, err error) {
	if all, err = ask[survey](ctx, f, "survey", wholePage); err != nil {
		return nil, all, err
	} else if f.owner == nil {
		f.tab.session.scale.Store(new(all.Scale))
	}
	for _, field := range all.Fields {
		if field.Password || f.tab.session.log.Vault.Mask(field.Value) != field.Value {
			boxes = append(boxes, f.box(field.Rect))
		}
	}
	for _, c := range all.Frames {
		limited, cancel := context.WithTimeout(ctx, frameWait)
		var inside []image.Rectangle
		child, err := f.element(c).enter(limited)
		if err == nil && child != nil {
			inside, _, err = child.private(limited, false)
		}
		if cancel(); err != nil {
			inside = []image.Rectangle{f.box(c.Rect)}
		}
		for _, box := range inside {
			boxes = append(boxes, box.Intersect(f.box(c.Rect)))
		}
	}
	return boxes, all, nil
}

// Capture implements dom.Session.
func (s *session) Capture(ctx context.Context, wholePage bool) (*dom.Shot, error) {
	f, err := s.top(ctx)
	if err != nil {
		return nil, err
	}
	return f.capture(ctx, wholePage)
}

// Glimpse implements dom.Session.
func (s *session) Glimpse(ctx context.Context) (*dom.Shot, error) {
	tabs := locked(s, func() []*tab { return slices.Clone(s.tabs) })
	if len(tabs) == 0 {
		return nil, errClosed
	}
	t := tabs[len(tabs)-1]
	f := &frame{tab: t, id: t.frameID, zoom: 1}
	if err := f.enter(ctx, t.target); err != nil {
		return nil, err
	}
	return f.capture(ctx, false)
}

func (f *frame) capture(ctx context.Context, wholePage bool) (*dom.Shot, error) {
	f.tab.session.capturing.Lock()
	defer f.tab.session.capturing.Unlock()
	// The survey runs while the screenshot waits for the next frame; only a whole page's size must be known first.
	var before []image.Rectangle
	var all survey
	var surveyErr error
	var first sync.WaitGroup
	first.Go(func() { before, all, surveyErr = f.private(ctx, wholePage) })
	shot, request := &dom.Shot{}, proto.PageCaptureScreenshot{OptimizeForSpeed: true}
	if wholePage {
		first.Wait()
		box := f.box([4]float64{-all.Scroll[0], -all.Scroll[1], all.Size[0] - all.Scroll[0], all.Size[1] - all.Scroll[1]})
		if max(box.Dx(), box.Dy()) > picture.MaxSide {
			return nil, fmt.Errorf("the page is %dx%d, and the limit is %d pixels a side", box.Dx(), box.Dy(), picture.MaxSide)
		}
		shot.Origin, request.CaptureBeyondViewport = box.Min, true
	}
	taken, err := request.Call(f.target.with(ctx))
	if first.Wait(); err != nil || surveyErr != nil {
		return nil, cmp.Or(err, surveyErr)
	}
	if shot.PNG, shot.Hidden = taken.Data, before; before == nil {
		return shot, nil
	}
	// They may have moved meanwhile.
	after, _, err := f.private(ctx, wholePage)
	if !slices.Equal(before, after) {
		var swept image.Rectangle
		for _, box := range slices.Concat(before, after) {
			swept = swept.Union(box)
		}
		shot.Hidden = []image.Rectangle{swept}
	}
	return shot, err
}

// Still implements dom.Session.
func (s *session) Still(ctx context.Context) (resume func(), err error) {
	top, err := s.top(ctx)
	if err != nil {
		return func() {}, err
	}
	held := []*frame{top}
	resume = func() {
		for _, f := range held {
			f.target.post(functionCall{Object: f.object, Function: askFunction, Arguments: []argument{{"resume"}}})
		}
	}
	for i := 0; i < len(held); i++ {
		refs, err := ask[[]int](ctx, held[i], "still")
		if err != nil {
			return resume, err
		}
		for _, ref := range refs {
			child, err := (&element{frame: held[i], ref: ref}).enter(ctx)
			if err != nil {
				return resume, err
			} else if child != nil {
				held = append(held, child)
			}
		}
	}
	return resume, nil
}

// maxOutline bounds the lines of an outline.
const maxOutline = 2000

// Outline implements dom.Session.
func (s *session) Outline(ctx context.Context) (string, error) {
	page, err := s.Look(ctx)
	if err != nil {
		return "", err
	}
	lines := []string{fmt.Sprintf("page %s at %s", s.log.Vault.Quote(page.Title), s.log.Vault.Quote(page.URL))}
	if err = page.Frame.(*frame).outline(ctx, 1, &lines); len(lines) > maxOutline {
		lines = append(lines[:maxOutline], fmt.Sprintf("(cut at %d lines)", maxOutline))
	}
	return strings.Join(lines, "\n") + "\n", err
}

func (f *frame) outline(ctx context.Context, depth int, lines *[]string) error {
	entries, err := ask[[]struct {
		Kind, Name, Value string
		Depth, Frame      int
		States            []string
	}](ctx, f, "outline", maxOutline)
	vault := f.tab.session.log.Vault
	for _, e := range entries {
		line := strings.Repeat("  ", depth+e.Depth) + e.Kind
		if e.Name != "" {
			line += " " + vault.Quote(e.Name)
		}
		if e.Value != "" {
			line += " = " + vault.Quote(e.Value)
		}
		if len(e.States) > 0 {
			line += " [" + strings.Join(e.States, ", ") + "]"
		}
		if *lines = append(*lines, line); e.Frame != 0 && len(*lines) <= maxOutline {
			if child, err := (&element{frame: f, ref: e.Frame}).enter(ctx); err == nil && child != nil {
				_ = child.outline(ctx, depth+e.Depth+1, lines) // the rest is still worth having
			}
		}
	}
	return err
}

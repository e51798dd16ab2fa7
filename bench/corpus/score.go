package main

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"lookglass/internal/baseline"
	"lookglass/internal/picture"
	"lookglass/internal/sight"
	"lookglass/vision"
)

const casesFile = "cases.jsonl"

// lookUp is one line of it.
type lookUp struct {
	ID          int    `json:"id"`
	Kind        string `json:"kind"`
	Screen      string `json:"screen"`
	ScreenScale int    `json:"screen_scale"`
	Image       string `json:"image,omitempty"`
	ImageScale  int    `json:"image_scale,omitempty"`
	Text        string `json:"text,omitempty"`
	Expect      string `json:"expect"`
	Box         []int  `json:"box,omitempty"`
}

type tally struct{ right, wrong, all int }

// score prints each look-up that went wrong, and then the totals. It fails on a wrong click.
func score(dir string, only []string) error {
	file, err := os.Open(filepath.Join(dir, casesFile))
	if err != nil {
		return err
	}
	defer file.Close()
	byScreen := map[string][]lookUp{}
	for decoder := json.NewDecoder(file); decoder.More(); {
		var l lookUp
		if err := decoder.Decode(&l); err != nil {
			return err
		}
		if len(only) == 0 || slices.Contains(only, l.Kind) || slices.Contains(only, strconv.Itoa(l.ID)) {
			byScreen[l.Screen] = append(byScreen[l.Screen], l)
		}
	}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	tallies := map[string]tally{}
	for _, name := range slices.Sorted(maps.Keys(byScreen)) {
		group.Go(func() error {
			shot, err := picture.ReadScreen(filepath.Join(dir, name))
			if err != nil {
				return err
			}
			screen := vision.NewEye(filepath.Join(os.Getenv("LOOKGLASS_OCR_FILES"), runtime.GOOS)).See(shot, byScreen[name][0].ScreenScale)
			for _, l := range byScreen[name] {
				result, err := l.search(dir, screen)
				if err != nil {
					return err
				}
				mu.Lock()
				tallies[l.Kind] = l.judge(result, tallies[l.Kind])
				mu.Unlock()
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var total tally
	for _, kind := range slices.Sorted(maps.Keys(tallies)) {
		t := tallies[kind]
		total = tally{total.right + t.right, total.wrong + t.wrong, total.all + t.all}
		fmt.Printf("%-16s %4d of %4d right (%5.1f%%), %d wrong clicks\n", kind, t.right, t.all, 100*float64(t.right)/float64(t.all), t.wrong)
	}
	if fmt.Printf("%d wrong clicks in %d look-ups\n", total.wrong, total.all); total.wrong > 0 {
		return fmt.Errorf("%s has wrong clicks", dir)
	}
	return nil
}

func (l lookUp) search(dir string, screen *vision.Screen) (sight.Result, error) {
	if l.Text != "" {
		return screen.Text(context.Background(), sight.Label(l.Text))
	}
	b, err := baseline.Load(filepath.Join(dir, l.Image))
	if err != nil {
		return sight.Result{}, err
	}
	b.Scale = l.ImageScale
	return screen.Picture(context.Background(), b, false)
}

// judge counts a click outside the true box as wrong. Where no click is right, any refusal is.
func (l lookUp) judge(r sight.Result, t tally) tally {
	outcome := "missed"
	switch t.all++; {
	case len(r.Matches) == 1 && r.Doubt() == "":
		if l.Box != nil && r.Matches[0].Point.In(image.Rect(0, 0, l.Box[2]+1, l.Box[3]+1).Add(image.Pt(l.Box[0], l.Box[1]))) {
			t.right++
			return t
		}
		t.wrong, outcome = t.wrong+1, "WRONG CLICK"
	case l.Expect == "none" || l.Expect == "ambiguous" && len(r.Matches) > 0:
		t.right++
		return t
	case len(r.Matches) > 0:
		outcome = "ambiguous"
	}
	fmt.Printf("%s %d %s %s %s%s %v: %s %s\n", outcome, l.ID, l.Kind, l.Screen, l.Image, l.Text, l.Box, r.Tried[0].Saw, r.Doubt())
	return t
}

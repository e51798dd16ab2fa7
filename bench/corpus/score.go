package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"lookglass/bench/internal/lookup"
	"lookglass/internal/picture"
	"lookglass/internal/sight"
	"lookglass/vision"
)

type tally struct{ right, wrong, all int }

// score prints each look-up that went wrong, and then the totals. It fails on a wrong click.
func score(dir string, only []string) error {
	cases, err := lookup.Read(dir)
	if err != nil {
		return err
	}
	byScreen := map[string][]lookup.Case{}
	for _, l := range cases {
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
			screen := vision.NewEye(lookup.OCRDir()).See(shot, byScreen[name][0].ScreenScale)
			for _, l := range byScreen[name] {
				b, err := l.Baseline(dir)
				if err != nil {
					return err
				}
				result, err := l.Search(screen, b)
				if err != nil {
					return err
				}
				mu.Lock()
				tallies[l.Kind] = judge(l, result, tallies[l.Kind])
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

// judge counts a click outside the true box as wrong. Where no click is right, any refusal is.
func judge(l lookup.Case, r sight.Result, t tally) tally {
	outcome := "missed"
	switch t.all++; {
	case len(r.Matches) == 1 && r.Doubt() == "":
		if r.Matches[0].Point.In(l.Rect()) {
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

// Command speed measures recognition, comparison, history and reports, each beside its peer in the same run.
//
//	speed CORPUS [PART...]
//
// The parts are find, memory, diff, history, report, idle and step; the last two need a display.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"time"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: speed CORPUS [find|memory|diff|history|report|idle|step...]")
	}
	c := readCorpus(os.Args[1])
	for _, part := range []struct {
		name string
		run  func(corpus)
	}{{"find", find}, {"memory", memory}, {"diff", compare}, {"history", history}, {"report", longReport}, {"idle", idle}, {"step", step}} {
		if len(os.Args) == 2 || slices.Contains(os.Args[2:], part.name) {
			part.run(c)
		}
	}
}

// must ends the benchmark on an error, since a figure from a failed run would mislead.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func timed(work func()) float64 {
	start := time.Now()
	work()
	return float64(time.Since(start).Microseconds()) / 1000
}

// repeated returns the median of several timings, in milliseconds.
func repeated(times int, work func()) float64 {
	all := make([]float64, times)
	for i := range all {
		all[i] = timed(work)
	}
	return quantile(all, 0.5)
}

func quantile(values []float64, share float64) float64 {
	return slices.Sorted(slices.Values(values))[int(share*float64(len(values)-1))]
}

func report(what, format string, args ...any) {
	fmt.Printf("%-44s %s\n", what, fmt.Sprintf(format, args...))
}

package history

import (
	"time"

	"lookglass/internal/outcome"
)

// Comparison is what changed from one run to another.
type Comparison struct {
	Before Brief `json:"before"`
	After  Brief `json:"after"`
	// NewlyFailing takes in new cases that fail. Unjudged had a verdict before, and are now skipped or blocked.
	NewlyFailing []Change `json:"newly_failing"`
	Unjudged     []Change `json:"unjudged"`
	NewlyFlaky   []Change `json:"newly_flaky"`
	StillFailing []Change `json:"still_failing"`
	Fixed        []Change `json:"fixed"`
	Slower       []Change `json:"slower"`
	Added        []Change `json:"added"`
	Removed      []Change `json:"removed"`
}

// Brief is one side of a comparison.
type Brief struct {
	ID      string         `json:"id"`
	Status  outcome.Status `json:"status"`
	Started time.Time      `json:"started"`
	outcome.Tally
}

// Key tells a case, or a row of its data, from one run to the next.
type Key struct {
	Path string `json:"path"`
	Row  int    `json:"row,omitempty"`
}

// Change is a case in two runs. Where one lacks it, its status there is "".
type Change struct {
	Key
	Name     string         `json:"name"`
	Before   outcome.Status `json:"before"`
	After    outcome.Status `json:"after"`
	BeforeMS int64          `json:"before_ms"`
	AfterMS  int64          `json:"after_ms"`
	Reason   string         `json:"reason,omitempty"`
}

// A case is slower if it takes both so many percent and so many milliseconds longer. Less is a busy machine.
const slowerPercent, slowerMS = 25, 500

// Compare compares two runs, case by case.
func Compare(before, after Run) Comparison {
	brief := func(r Run) Brief { return Brief{r.ID, r.State, r.Started, r.Tally()} }
	none := []Change{}
	c := Comparison{brief(before), brief(after), none, none, none, none, none, none, none, none}
	earlier := map[Key]outcome.Case{}
	for _, was := range before.Cases {
		earlier[Key{was.Path, was.Row}] = was
	}
	for _, is := range after.Cases {
		key := Key{is.Path, is.Row}
		was, known := earlier[key]
		delete(earlier, key)
		var list *[]Change
		switch {
		case is.Status == outcome.Failed && was.Status == outcome.Failed:
			list = &c.StillFailing
		case is.Status == outcome.Failed:
			list = &c.NewlyFailing
		case !known:
			list = &c.Added
		case is.Status != outcome.Passed && (was.Status == outcome.Passed || was.Status == outcome.Failed):
			list = &c.Unjudged
		case is.Flaky && !was.Flaky: // even after a failure, since that is not mended
			list = &c.NewlyFlaky
		case is.Status == outcome.Passed && was.Status == outcome.Failed:
			list = &c.Fixed
		case is.Status == outcome.Passed && was.Status == outcome.Passed && is.MS-was.MS >= max(slowerMS, was.MS*slowerPercent/100):
			list = &c.Slower
		default:
			continue
		}
		*list = append(*list, Change{key, is.Name, was.Status, is.Status, was.MS, is.MS, is.Reason})
	}
	for _, was := range before.Cases {
		if _, left := earlier[Key{was.Path, was.Row}]; left {
			c.Removed = append(c.Removed, Change{Key: Key{was.Path, was.Row}, Name: was.Name, Before: was.Status, BeforeMS: was.MS})
		}
	}
	return c
}

// Group is one of a comparison's lists, by its key in JSON.
type Group struct {
	Name    string
	Changes []Change
}

// Groups returns the lists that are not empty, the gravest first.
func (c Comparison) Groups() (groups []Group) {
	for _, g := range []Group{
		{"newly_failing", c.NewlyFailing}, {"unjudged", c.Unjudged}, {"newly_flaky", c.NewlyFlaky}, {"still_failing", c.StillFailing},
		{"fixed", c.Fixed}, {"slower", c.Slower}, {"added", c.Added}, {"removed", c.Removed},
	} {
		if len(g.Changes) > 0 {
			groups = append(groups, g)
		}
	}
	return groups
}

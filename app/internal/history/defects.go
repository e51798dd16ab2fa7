package history

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"lookglass/internal/atomicfile"
	"lookglass/internal/outcome"
	"lookglass/internal/suggest"
)

// DefectStatus is how far a defect has come.
type DefectStatus string

// The statuses.
const (
	Open   DefectStatus = "open"
	Fixed  DefectStatus = "fixed"
	Closed DefectStatus = "closed"
)

const (
	defectVersion = 1
	// defectsLock keeps a run from being pruned while a defect comes to cite it.
	defectsLock = "defects.lock"
)

// Defect is the record of a case that failed. It is a file of its own, since no run folder could make it again.
type Defect struct {
	Version int          `json:"version"`
	ID      string       `json:"id"`
	Status  DefectStatus `json:"status"`
	Title   string       `json:"title"`
	Created time.Time    `json:"created"`
	Updated time.Time    `json:"updated"`

	Run     string    `json:"run"`
	Started time.Time `json:"started"`
	Case    Key       `json:"case"`
	outcome.Subject
	Machine outcome.Machine `json:"machine"`
	// Steps leads up to the one that failed.
	Steps    []string `json:"steps"`
	Expected string   `json:"expected"`
	Actual   string   `json:"actual"`
	// Evidence starts at Dir, the run's folder.
	Dir      string   `json:"dir"`
	Evidence []string `json:"evidence"`
}

func (s Store) defectFile(id string) string { return filepath.Join(s.Dir, "defects", id+".json") }

var defectID = regexp.MustCompile(`^(?i:D-?)?(\d{1,9})$`)

func defectNumber(id string) (n int) {
	if m := defectID.FindStringSubmatch(id); m != nil {
		n, _ = strconv.Atoi(m[1])
	}
	return n
}

// Defect returns one by its id, as in D-3 or 3.
func (s Store) Defect(id string) (d Defect, err error) {
	path := s.defectFile(fmt.Sprint("D-", defectNumber(id)))
	data, err := os.ReadFile(path)
	if absent(err) {
		return d, fmt.Errorf("there is no defect %q; lookglass defect list shows them", id)
	} else if err != nil {
		return d, err
	}
	switch err := json.Unmarshal(data, &d); {
	case d.Version > defectVersion:
		return d, fmt.Errorf("%s is version %d of the defect format, and this Lookglass reads up to version %d; update Lookglass", path, d.Version, defectVersion)
	case err != nil || d.Run == "":
		return d, fmt.Errorf("%s is damaged; mend or remove it", path)
	}
	if dir := filepath.Join(s.runs(), d.Run); exists(dir) { // the workspace may have moved
		d.Dir = dir
	}
	d.ID = fmt.Sprint("D-", defectNumber(id))
	return d, nil
}

// Defects returns them all, the oldest first.
func (s Store) Defects() ([]Defect, error) {
	files, err := os.ReadDir(filepath.Join(s.Dir, "defects"))
	if err != nil && !absent(err) {
		return nil, err
	}
	all := []Defect{}
	for _, file := range files {
		if id, ok := strings.CutSuffix(file.Name(), ".json"); ok && defectNumber(id) > 0 {
			d, err := s.Defect(id)
			if err != nil {
				return nil, err
			}
			all = append(all, d)
		}
	}
	slices.SortFunc(all, func(a, b Defect) int { return defectNumber(a.ID) - defectNumber(b.ID) })
	return all, nil
}

func (s Store) saveDefect(d *Defect) error {
	d.Updated = time.Now()
	data, _ := json.MarshalIndent(d, "", "  ")
	return atomicfile.Write(s.defectFile(d.ID), data)
}

// Raise makes a record of a case that failed in a run, or returns the one that there is.
func (s Store) Raise(ctx context.Context, r Run, c outcome.Case, title string) (d Defect, err error) {
	err = s.locked(ctx, defectsLock, true, func() error {
		all, err := s.Defects()
		if i := slices.IndexFunc(all, func(d Defect) bool { return d.Run == r.ID && d.Case == Key{c.Path, c.Row} }); i >= 0 {
			d = all[i]
			return nil
		} else if err != nil {
			return err
		} else if !exists(r.Dir) {
			return fmt.Errorf("the run %s has just been pruned", r.ID)
		}
		number := 1
		if len(all) > 0 {
			number += defectNumber(all[len(all)-1].ID)
		}
		d = describe(r, c)
		d.ID, d.Title = fmt.Sprint("D-", number), cmp.Or(title, d.Title)
		return s.saveDefect(&d)
	})
	return d, err
}

func describe(r Run, c outcome.Case) Defect {
	d := Defect{
		Version: defectVersion, Status: Open, Title: c.Name, Created: time.Now(), Run: r.ID, Started: r.Started, Case: Key{c.Path, c.Row},
		Subject: r.Subject, Machine: r.Machine, Steps: []string{}, Actual: c.Reason, Dir: r.Dir,
	}
	steps := c.Steps
	if i := c.Try().Culprit(); i >= 0 {
		steps = steps[:i+1]
		d.Expected, d.Actual = steps[i].Sides()
		d.Evidence = append([]string{steps[i].Screenshot}, steps[i].Files...)
	}
	for i, step := range steps {
		if holdsSteps := i+1 < len(steps) && steps[i+1].Depth > step.Depth && steps[i+1].Phase == step.Phase; !holdsSteps && step.Status != outcome.Skipped {
			d.Steps = append(d.Steps, step.Summary)
		}
	}
	d.Evidence = slices.DeleteFunc(slices.Concat(d.Evidence, c.Files, []string{c.Video}, c.Sources), func(name string) bool { return name == "" })
	return d
}

// SetDefect changes a defect's status.
func (s Store) SetDefect(ctx context.Context, id string, status DefectStatus) (d Defect, err error) {
	if all := []string{string(Open), string(Fixed), string(Closed)}; !slices.Contains(all, string(status)) {
		return d, fmt.Errorf("%q is no status of a defect; %s", status, suggest.Hint(string(status), all))
	} else if d, err = s.Defect(id); err != nil {
		return d, err
	}
	d.Status = status
	err = s.locked(ctx, defectsLock, true, func() error { return s.saveDefect(&d) })
	return d, err
}

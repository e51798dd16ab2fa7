package history

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"lookglass/internal/atomicfile"
	"lookglass/internal/outcome"
)

type fixture struct {
	*testing.T
	Store
	warnings []string
	runs     int
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t}
	folder := "a #% 测试" // signs that mean something in SQLite's file: address
	if runtime.GOOS != "windows" {
		folder += "?"
	}
	f.Store = Store{filepath.Join(t.TempDir(), folder), func(text string) { f.warnings = append(f.warnings, text) }}
	return f
}

func (f *fixture) check(err error) {
	if f.Helper(); err != nil {
		f.Fatal(err)
	}
}

// add writes a run that began so many days ago, with 10 kB of evidence.
func (f *fixture) add(days int, cases ...outcome.Case) Run {
	f.runs++
	r := outcome.Run{SchemaVersion: 1, ID: fmt.Sprint("run", f.runs), Status: outcome.Passed, Finished: true, MS: 100, Cases: cases}
	r.Started, r.Dir = time.Now().AddDate(0, 0, -days), filepath.Join(f.Store.runs(), r.ID)
	for _, c := range cases {
		r.Status = outcome.Worse(r.Status, c.Status)
	}
	data, _ := json.Marshal(r)
	f.check(errors.Join(atomicfile.Write(filepath.Join(r.Dir, outcome.ResultFile), data), atomicfile.Write(filepath.Join(r.Dir, "a", "01.png"), make([]byte, 10_000))))
	return Run{r, r.Status}
}

func (f *fixture) want(ids string) {
	f.Helper()
	entries, err := f.List(f.Context(), Filter{})
	var got []string
	for _, e := range entries {
		got = append(got, e.ID)
	}
	if strings.Join(got, " ") != ids || err != nil {
		f.Errorf("the history has %v, want %s: %v", got, ids, err)
	}
}

func one(path string, status outcome.Status) outcome.Case {
	return outcome.Case{Name: path, Path: path, Status: status}
}

func TestALostOrDamagedDatabaseIsMadeAgain(t *testing.T) {
	for name, harm := range map[string]func([]byte) []byte{
		"emptied":     func([]byte) []byte { return nil },
		"overwritten": func(data []byte) []byte { return bytes.Repeat([]byte("x"), len(data)) },
		"cut short":   func(data []byte) []byte { return data[:6000] },
		"in its rows": func(data []byte) []byte { return append(data[:4096], bytes.Repeat([]byte{7}, len(data)-4096)...) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.add(2)
			f.add(1)
			f.want("run2 run1")
			data, _ := os.ReadFile(f.path())
			f.check(os.WriteFile(f.path(), harm(data), 0o600))
			f.want("run2 run1")
			if aside, _ := filepath.Glob(filepath.Join(filepath.Dir(f.Dir), "*", "history.db.damaged-*[0-9]")); name != "emptied" && (len(aside) != 1 || len(f.warnings) != 1) {
				t.Errorf("it set aside %v, and warned %q", aside, f.warnings)
			}
			f.check(errors.Join(os.Remove(f.path()), os.RemoveAll(filepath.Join(f.Store.runs(), "run1"))))
			f.want("run2")
		})
	}
}

func TestMigrationsAreWholeAndANewerDatabaseIsLeftAlone(t *testing.T) {
	f, released := newFixture(t), migrations
	defer func() { migrations = released }()
	f.add(1)
	f.want("run1")
	tables := func() (n int) {
		f.check(open(t.Context(), f.path(), false, func(db *sql.DB) error {
			return db.QueryRow("SELECT count(*) FROM sqlite_schema, pragma_journal_mode WHERE name = 'later' AND journal_mode = 'wal'").Scan(&n)
		}))
		return n
	}
	migrations = append(slices.Clone(released), "CREATE TABLE later (a NOT NULL); INSERT INTO later VALUES (NULL);")
	_, failure := f.List(t.Context(), Filter{})
	if migrations = released; tables() != 0 || failure == nil {
		t.Error("half of a migration has stayed")
	}
	migrations = append(slices.Clone(released), "CREATE TABLE later (a);")
	if f.want("run1"); tables() != 1 {
		t.Error("it was not migrated")
	}

	migrations = released
	f.add(0)
	before, _ := os.ReadFile(f.path())
	_, err := f.List(t.Context(), Filter{})
	if after, _ := os.ReadFile(f.path()); !errors.Is(err, ErrNewer) || !bytes.Equal(before, after) {
		t.Errorf("a newer database gave %v", err)
	}
}

func TestAResultThatCannotBeReadIsNamedAndKept(t *testing.T) {
	f := newFixture(t)
	for _, text := range []string{`{"schema_version": 2}`, `{"id": `} {
		f.check(atomicfile.Write(filepath.Join(f.add(400).Dir, outcome.ResultFile), []byte(text)))
	}
	f.add(1)
	_, err := f.Prune(t.Context(), Limits{Age: day})
	if said := strings.Join(f.warnings, "\n"); err != nil || !strings.Contains(said, "is version 2") || !strings.Contains(said, "is damaged") || !exists(filepath.Join(f.Store.runs(), "run1")) {
		t.Errorf("it said %s: %v", said, err)
	}
	f.want("run3")
}

func TestPruneSparesDefectsTheNewestAndWhatIsElsewhere(t *testing.T) {
	f := newFixture(t)
	failed := f.add(50, one("a", outcome.Failed))
	for _, days := range []int{40, 5, 4, 3} {
		f.add(days)
	}
	outside, end, err := f.Begin("outside", t.TempDir())
	f.check(errors.Join(err, os.Rename(filepath.Join(f.add(60).Dir, outcome.ResultFile), filepath.Join(outside, outcome.ResultFile))))
	end()
	d, err := f.Raise(t.Context(), failed, failed.Cases[0], "")
	f.check(err)
	prune := func(limits Limits, left string) {
		t.Helper()
		_, err := f.Prune(t.Context(), limits)
		f.check(err)
		f.want(left)
	}
	prune(Limits{Bytes: 1, DryRun: true}, "run5 run4 run3 run2 run1 outside")
	if prune(Limits{Age: 30 * day}, "run5 run4 run3 run1"); !exists(outside) {
		t.Error("a folder outside the workspace was removed")
	}
	f.check(os.Remove(f.path()))
	prune(Limits{Bytes: 35_000}, "run5 run4 run1")
	_, err = f.SetDefect(t.Context(), d.ID, Fixed)
	prune(Limits{Bytes: 1}, "run5 run1")

	saved, _ := os.ReadFile(f.defectFile(d.ID))
	f.check(errors.Join(err, os.WriteFile(f.defectFile(d.ID), saved[:20], 0o600)))
	if _, err := f.Prune(t.Context(), Limits{Bytes: 1}); err == nil {
		t.Error("it pruned though a defect could not be read")
	}
	f.check(os.WriteFile(f.defectFile(d.ID), saved, 0o600))
	_, err = f.SetDefect(t.Context(), "1", Closed)
	f.check(err)
	if prune(Limits{Bytes: 1}, "run5"); !f.PruneDue() || f.PruneDue() {
		t.Error("it is not due exactly once in a day")
	}
}

func TestTrendsTellWaveringFromBreakingAndSinkingFromNoise(t *testing.T) {
	f := newFixture(t)
	verdicts := map[string]string{"blips": "PFPPFPPP", "retried": "PPrPPPPP", "broke": "PPFFFPPP", "skipped": "PSPSPSPP"}
	scores := map[string][]float64{
		"sinking": {1, 1, 0.99, 0.99, 0.97, 0.95, 0.94, 0.92}, "noisy": {1, 0.9, 1, 0.99, 1, 1, 0.85, 1}, "mended": {1, 1, 0.9, 0.9, 0.9, 1, 1, 1}, "by text": {1, 1, 1, 1, 1, 0, 0, 0},
	}
	for i := range 8 {
		var cases []outcome.Case
		for path, all := range verdicts {
			c := one(path, map[byte]outcome.Status{'P': outcome.Passed, 'r': outcome.Passed, 'F': outcome.Failed, 'S': outcome.Skipped}[all[i]])
			c.Flaky = all[i] == 'r'
			cases = append(cases, c)
		}
		for summary, all := range scores {
			step := outcome.Step{Summary: summary, Line: i, Status: outcome.Passed, Layer: "template", Score: all[i]}
			if all[i] == 0 {
				step.Layer, step.Score = "ocr", 1
			}
			at := slices.IndexFunc(cases, func(c outcome.Case) bool { return c.Path == "retried" })
			cases[at].Steps = append(cases[at].Steps, step)
		}
		f.add(10-i, cases...)
	}
	trends, err := f.Trends(t.Context(), Filter{})
	got := fmt.Sprint(len(trends.Runs), trends.PassRate, trends.Flakiest)
	for _, s := range trends.Sinking {
		got += fmt.Sprint(" ", s.Summary, ":", s.Line, s.From, s.To, s.ToLayer)
	}
	if want := "8 0.75 [{{blips 0} blips 8 0 2} {{retried 0} retried 8 1 0}] sinking:7 1 0.94template by text:7 1 1ocr"; got != want || err != nil {
		t.Errorf("got  %s\nwant %s: %v", got, want, err)
	}
}

func TestCompareSortsEachKindOfChange(t *testing.T) {
	var before, after Run
	for name, change := range map[string][2]outcome.Case{
		"newly_failing": {{Status: outcome.Passed}, {Status: outcome.Failed}},
		"still_failing": {{Status: outcome.Failed}, {Status: outcome.Failed}},
		"unjudged":      {{Status: outcome.Failed}, {Status: outcome.Skipped}},
		"fixed":         {{Status: outcome.Failed}, {Status: outcome.Passed}},
		"newly_flaky":   {{Status: outcome.Failed}, {Status: outcome.Passed, Flaky: true}},
		"slower":        {{Status: outcome.Passed, MS: 2000}, {Status: outcome.Passed, MS: 2600}},
		"brief":         {{Status: outcome.Passed, MS: 100}, {Status: outcome.Passed, MS: 400}},
		"long":          {{Status: outcome.Passed, MS: 60_000}, {Status: outcome.Passed, MS: 64_000}},
	} {
		change[0].Path, change[1].Path = name, name
		before.Cases, after.Cases = append(before.Cases, change[0]), append(after.Cases, change[1])
	}
	before.Cases, after.Cases = append(before.Cases, one("removed", outcome.Failed)), append(after.Cases, one("added", outcome.Passed))
	groups := Compare(before, after).Groups()
	if len(groups) != 8 || slices.ContainsFunc(groups, func(g Group) bool { return len(g.Changes) != 1 || g.Changes[0].Path != g.Name }) {
		t.Errorf("got %+v", groups)
	}
}

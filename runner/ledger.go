package runner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"lookglass/internal/atomicfile"
	"lookglass/internal/outcome"
	"lookglass/internal/plan"
	"lookglass/internal/secret"
	"lookglass/internal/version"
	"lookglass/runner/internal/evidence"
)

// ledger is the result that all lanes add to.
type ledger struct {
	vault *secret.Vault
	// writing keeps an older result from replacing a newer one.
	writing sync.Mutex
	closed  bool // once the finished one is on the disk

	mu     sync.Mutex
	result outcome.Run
	// due is when it may next be written, so that a long run does not spend its time on that.
	due     time.Time
	pending *time.Timer
}

// openLedger has each case stand as blocked until its turn is over, which is the truth if this process is killed.
func openLedger(p plan.Run) (l *ledger, turns []turn) {
	l = &ledger{vault: p.Vault, result: outcome.Run{
		SchemaVersion: outcome.SchemaVersion, Status: outcome.Blocked, ID: p.ID, Dir: p.Dir, Started: time.Now(),
		Subject: p.Subject, Version: version.Number, Machine: Describe(nil),
	}}
	folders := map[string]bool{}
	for _, job := range p.Jobs {
		for i, row := range job.Rows {
			c := outcome.Case{Name: job.Name, File: job.File, Path: job.Path, Tags: job.Tags, Status: outcome.Blocked, Reason: "the run ended before this case did"}
			if job.Data != nil {
				c.Row = i + 1
			}
			if job.OnlyRows == nil || slices.Contains(job.OnlyRows, c.Row) {
				turns = append(turns, turn{job, row, len(turns), c, folderFor(c, folders)})
				l.result.Cases = append(l.result.Cases, c)
			}
		}
	}
	return l, turns
}

// folderFor names a case's evidence folder after its file.
func folderFor(c outcome.Case, taken map[string]bool) string {
	base := evidence.SafeName(strings.TrimSuffix(filepath.Base(c.File), filepath.Ext(c.File)))
	if c.Row > 0 {
		base = fmt.Sprintf("%s-row%d", base, c.Row)
	}
	name := base
	for n := 2; taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	taken[strings.ToLower(name)] = true
	return name
}

func (l *ledger) snapshot() outcome.Run {
	l.mu.Lock()
	if !l.result.Finished {
		l.result.MS = time.Since(l.result.Started).Milliseconds()
	}
	r := l.result
	r.Cases = slices.Clone(r.Cases)
	l.mu.Unlock()
	return r.Masked(l.vault.Mask)
}

func (l *ledger) write() error {
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.closed {
		return nil
	}
	start, r := time.Now(), l.snapshot()
	data, err := json.MarshalIndent(r, "", "  ")
	if err == nil {
		err = atomicfile.Write(filepath.Join(r.Dir, outcome.ResultFile), data)
	}
	l.closed = r.Finished && err == nil
	const share = 20 // of the time
	l.change(func(*outcome.Run) { l.due = start.Add(share * time.Since(start)) })
	return err
}

func (l *ledger) change(change func(*outcome.Run)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.result)
}

func (l *ledger) finish() (outcome.Run, error) {
	l.change(func(r *outcome.Run) {
		r.Status, r.Finished, r.MS = outcome.Passed, true, time.Since(r.Started).Milliseconds()
		if l.pending != nil {
			l.pending.Stop()
		}
		for _, c := range r.Cases {
			r.Status = outcome.Worse(r.Status, c.Status)
		}
	})
	err := l.write()
	return l.snapshot(), err
}

// describe adds what a lane has learnt of the machine.
func (l *ledger) describe(m outcome.Machine) {
	l.change(func(r *outcome.Run) {
		if m.Browser = cmp.Or(m.Browser, r.Machine.Browser); m.Scale != 0 {
			r.Machine = m
		}
		r.Machine.Browser = m.Browser
	})
}

// save enters the case as it stands, and has the result written soon.
func (c *caseRun) save() {
	l, result := c.ledger, *c.result
	// A try that has not ended, or could not be judged, undoes no failure.
	if result.Steps = slices.Clone(result.Steps); c.failure != nil && result.Status != outcome.Passed && result.Status != outcome.Failed {
		try := result.Try()
		result = *c.failure
		result.Tries = append(slices.Clone(result.Tries), try)
	}
	l.change(func(r *outcome.Run) {
		if r.Cases[c.index] = result; l.pending == nil {
			l.pending = time.AfterFunc(time.Until(l.due), func() {
				l.change(func(*outcome.Run) { l.pending = nil })
				_ = l.write() // the last one counts
			})
		}
	})
}

package history

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gofrs/flock"

	"lookglass/internal/atomicfile"
	"lookglass/internal/outcome"
)

const (
	// lockFile is held for as long as its run's process lives.
	lockFile = ".lock"
	// linkEnding is that of a file which holds the path of a run's folder outside the workspace.
	linkEnding = ".link"
)

func (s Store) runs() string { return filepath.Join(s.Dir, "runs") }

// Begin makes a run's folder in parent, or in the workspace for "". The run counts as running until end is called.
func (s Store) Begin(id, parent string) (dir string, end func(), err error) {
	if dir = filepath.Join(s.runs(), id); parent != "" {
		dir, err = filepath.Abs(filepath.Join(parent, id))
	}
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return "", nil, err
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	_ = lock.Lock() // where files cannot be locked, it shows as interrupted until it ends
	if filepath.Dir(dir) != s.runs() {
		if err := atomicfile.Write(filepath.Join(s.runs(), id+linkEnding), []byte(dir)); err != nil {
			s.Warn("this run will not be in the history: " + err.Error())
		}
	}
	return dir, func() {
		_ = lock.Unlock()
		_ = os.Remove(lock.Path())
	}, nil
}

func running(dir string) bool {
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Unlock()
	return err == nil && !free
}

// Run is a result as its folder has it.
type Run struct {
	outcome.Run
	// State is its verdict, or Running or Interrupted.
	State outcome.Status `json:"-"`
}

func absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// Read reads the run in a folder, wherever that has been moved to.
func Read(dir string) (r Run, err error) {
	live := running(dir) // first, since a run that ends in between would look interrupted
	path := filepath.Join(dir, outcome.ResultFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return r, err
	}
	switch err := json.Unmarshal(data, &r.Run); {
	case r.SchemaVersion > outcome.SchemaVersion:
		return r, fmt.Errorf("%s is version %d of the result format, and this Lookglass reads up to version %d; update Lookglass", path, r.SchemaVersion, outcome.SchemaVersion)
	case err != nil:
		return r, fmt.Errorf("%s is damaged: %w", path, err)
	case r.ID == "" || outcome.Worse(r.Status, outcome.Passed) != r.Status:
		return r, fmt.Errorf("%s is not the result of a run", path)
	}
	if r.Dir, err = filepath.Abs(dir); r.Finished {
		r.State = r.Status
	} else {
		r.State = map[bool]outcome.Status{true: Running, false: Interrupted}[live]
	}
	return r, err
}

// read is Read for one of the workspace's, which goes by its folder's name.
func (s Store) read(id string) (Run, error) {
	dir := filepath.Join(s.runs(), id)
	if elsewhere, err := os.ReadFile(dir + linkEnding); err == nil {
		dir = string(elsewhere)
	}
	r, err := Read(dir)
	r.ID = id
	return r, err
}

// ids returns those of the folders and links that there are.
func (s Store) ids() (map[string]bool, error) {
	dir, err := os.Open(s.runs())
	if absent(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	ids := make(map[string]bool, len(names))
	for _, name := range names {
		if name[0] != '.' {
			ids[strings.TrimSuffix(name, linkEnding)] = true
		}
	}
	return ids, err
}

func sizeOf(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}

// Series is the same for the runs of a suite, or of the same cases, in one environment.
func Series(r outcome.Run) string {
	parts := []string{r.Suite}
	if r.Suite == "" || r.Partial {
		for _, c := range r.Cases {
			parts = append(parts, c.Path)
		}
		slices.Sort(parts)
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q %q", r.Environment, slices.Compact(parts))))
}

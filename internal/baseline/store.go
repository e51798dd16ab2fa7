package baseline

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"lookglass/internal/atomicfile"
	"lookglass/internal/picture"
	"lookglass/internal/suggest"
)

// Store is a workspace's baselines folder. It reads each picture once, and is safe for concurrent use.
type Store struct {
	Dir    string
	loaded sync.Map // of *Baseline by name
}

// pendingEnding marks a picture that waits for a person's approval.
const pendingEnding = ".pending.png"

// Path returns the file of the named baseline.
func (s *Store) Path(name string) string {
	return filepath.Join(s.Dir, filepath.FromSlash(name)+".png")
}

// PendingPath returns the file in which a new picture for the named baseline waits.
func (s *Store) PendingPath(name string) string {
	return strings.TrimSuffix(s.Path(name), ".png") + pendingEnding
}

// Get returns the named picture to look for.
func (s *Store) Get(name string) (*Baseline, error) {
	if b, ok := s.loaded.Load(name); ok {
		return b.(*Baseline), nil
	}
	b, err := Load(s.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		hint := "save a PNG as " + s.Path(name)
		if nearest := suggest.Nearest(name, s.names()); nearest != "" {
			hint = fmt.Sprintf("did you mean %q?", nearest)
		}
		return nil, fmt.Errorf("there is no baseline %q; %s", name, hint)
	} else if err != nil {
		return nil, err
	}
	s.Offer(name, b)
	return b, nil
}

// Offer makes Get return a picture that need not be saved yet.
func (s *Store) Offer(name string, b *Baseline) { s.loaded.Store(name, b) }

// Has reports whether a file of the named baseline exists.
func (s *Store) Has(name string) bool {
	_, picture := os.Lstat(s.Path(name))
	_, sidecar := os.Lstat(SidecarPath(s.Path(name)))
	return picture == nil || sidecar == nil
}

func (s *Store) names() (names []string) {
	_ = fs.WalkDir(os.DirFS(s.Dir), ".", func(path string, _ fs.DirEntry, _ error) error {
		if name, ok := strings.CutSuffix(path, ".png"); ok && !IsPending(path) {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// Save writes a picture and its sidecar.
func Save(path string, pixels image.Image, sidecar Sidecar) error {
	sidecar.Version = Version
	data, err := json.Marshal(sidecar)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(SidecarPath(path), append(data, '\n')); err != nil {
		return err
	}
	return picture.Write(path, pixels)
}

// IsPending reports whether the file is a picture that waits for approval.
func IsPending(path string) bool { return strings.HasSuffix(path, pendingEnding) }

// Approve makes a pending picture the baseline, and returns the baseline's file.
func Approve(pending string) (string, error) {
	if _, err := Read(pending); err != nil {
		return "", err
	}
	path := strings.TrimSuffix(pending, pendingEnding) + ".png"
	if err := os.Rename(SidecarPath(pending), SidecarPath(path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return path, os.Rename(pending, path)
}

// Discard removes a pending picture, if there is one.
func Discard(pending string) {
	_ = os.Remove(pending)
	_ = os.Remove(SidecarPath(pending))
}

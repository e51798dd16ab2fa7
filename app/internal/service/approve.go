package service

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"lookglass/app/internal/workspace"
	"lookglass/internal/atomicfile"
	"lookglass/internal/baseline"
	"lookglass/internal/flow"
	"lookglass/internal/shape"
	"lookglass/internal/textfile"
)

// Approve accepts a draft case, or pending baselines: by file, by name, or all those in a folder.
// It returns the files that now count.
func (s *Service) Approve(path string) (approved []string, err error) {
	pending := s.pending(path)
	if _, err := os.Stat(path); err == nil && pending == nil && isCaseFile(path) {
		return s.approveCase(path)
	}
	if pending == nil {
		return nil, invalid("nothing waits for approval at "+path, "name a draft case, a pending baseline, or a folder with pending baselines")
	}
	for _, file := range pending {
		done, err := baseline.Approve(file)
		if err != nil {
			return approved, invalid(err.Error(), "")
		}
		approved = append(approved, done)
	}
	return approved, nil
}

func isCaseFile(path string) bool {
	ext := strings.ToLower(filepath.Ext(path))
	return ext == ".yaml" || ext == ".yml" || ext == ".json"
}

func (s *Service) pending(path string) (files []string) {
	w, _ := workspace.Open(s.workspaceDir(path))
	name := strings.TrimSuffix(path, ".png")
	for _, place := range []string{path, (&baseline.Store{}).PendingPath(name), w.Baselines.PendingPath(name)} {
		_ = filepath.WalkDir(place, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && baseline.IsPending(file) {
				files = append(files, file)
			}
			return nil
		})
		if files != nil {
			break
		}
	}
	return files
}

var draftMark = regexp.MustCompile(`(?im)((?:^|[{,])\s*["']?draft["']?\s*:\s*)["']?(?:true|yes|on)\b["']?`)

// approveCase clears a draft's mark and changes nothing else. A case with no mark stands for its pending snapshots.
func (s *Service) approveCase(path string) ([]string, error) {
	text, err := textfile.Read(path, shape.MaxFileSize)
	if err != nil {
		return nil, shape.Problems{shape.FileProblem(path, err)}
	}
	c, problems := flow.Parse(path, text)
	if problems.Fatal() {
		return nil, problems.Tidy()
	}
	if !c.Draft {
		return s.approveSnapshots(path, c)
	}
	if raw, _ := os.ReadFile(path); draftMark.Match(raw) {
		text = string(raw) // its line ends and byte order mark stay too
	}
	for _, at := range draftMark.FindAllStringSubmatchIndex(text, -1) {
		changed := text[:at[3]] + "false" + text[at[1]:]
		if decoded, err := textfile.Decode([]byte(changed)); err == nil {
			if again, problems := flow.Parse(path, decoded); !problems.Fatal() && !again.Draft {
				return []string{path}, atomicfile.Write(path, []byte(changed))
			}
		}
	}
	return nil, invalid(path+": the draft mark could not be changed", "remove it in an editor")
}

func (s *Service) approveSnapshots(path string, c *flow.Case) (approved []string, err error) {
	w, _ := workspace.Open(s.workspaceDir(filepath.Dir(path)))
	for step := range c.AllSteps() {
		if snapshot, ok := step.Action.(*flow.Snapshot); ok {
			pending := w.Baselines.PendingPath(strings.TrimSuffix(snapshot.Name.Raw, ".png"))
			if _, err := os.Stat(pending); err == nil {
				done, err := s.Approve(pending)
				if approved = append(approved, done...); err != nil {
					return approved, err
				}
			}
		}
	}
	if approved == nil {
		return nil, invalid(path+" is not a draft, and none of its snapshots is pending", "")
	}
	return approved, nil
}

package runner

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"lookglass/internal/flow"
	"lookglass/internal/secret"
	"lookglass/runner/internal/evidence"
)

// writtenOut matches a credential that stands in a case itself, up to its value. A run's folder is made to be sent on.
var writtenOut = regexp.MustCompile(`(?i)((?:authorization|` + secret.Name.String() + `)[\w-]*["']?\s*:[ \t]+["']?)[^\s"'{\[][^"'{},\r\n]{7,}`)

// keepSources writes the text of the case and of those that it uses, without the secrets that are known by now.
func (c *caseRun) keepSources() {
	all := []*flow.Case{c.job.Case}
	for _, file := range slices.Sorted(maps.Keys(c.job.Used)) {
		all = append(all, c.job.Used[file])
	}
	c.result.Sources = nil
	for i, one := range all {
		name := path.Join(c.folder, "case.yaml")
		if i > 0 {
			name = path.Join(c.folder, fmt.Sprintf("used-%d-%s.yaml", i, evidence.SafeName(strings.TrimSuffix(filepath.Base(one.File), filepath.Ext(one.File)))))
		}
		c.result.Sources = append(c.result.Sources, name)
		if text := writtenOut.ReplaceAllString(c.Vault.Mask(one.Source), "${1}"+secret.Mask); c.sources[name] != text {
			c.sources[name] = text
			c.evidence.File(name, func() ([]byte, error) { return []byte(text), nil })
		}
	}
}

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

// credential matches a key or a query's name that says its value is secret, and then that value; or else a password before a host.
var credential = regexp.MustCompile(`(?i)((?:authorization|cookie|passw(?:or)?d|token|secret|(?:api|access|private)[-_]?key)[\w-]*["']?(?::[ \t]*|=))` +
	`("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s"'{\[&][^"'{},&\r\n]*)|(://[^/:@\s]*:)([^/@\s]+)(@)`)

// withoutCredentials masks those that are written out in a case, since a run's folder is made to be sent on.
func withoutCredentials(text string) string {
	return credential.ReplaceAllStringFunc(text, func(match string) string {
		m := credential.FindStringSubmatch(match)
		if value := m[2] + m[4]; strings.Contains(value, "{{") || value == "true" || value == "false" {
			return match
		}
		return m[1] + m[3] + secret.Mask + m[5]
	})
}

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
		if text := withoutCredentials(c.Vault.Mask(one.Source)); c.sources[name] != text {
			c.sources[name] = text
			c.evidence.File(name, func() ([]byte, error) { return []byte(text), nil })
		}
	}
}

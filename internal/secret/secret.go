// Package secret finds secrets by name and keeps their values out of whatever is written.
package secret

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/zalando/go-keyring"
)

// service is the name that secrets are filed under in the system's credential store.
const service = "lookglass"

// Mask stands where a secret was.
const Mask = "••••"

// Vault resolves secrets and masks every one that it has met. It is safe for concurrent use.
type Vault struct {
	getenv func(string) (string, bool)

	mu     sync.Mutex
	values map[string]string
	added  map[string]bool
	forms  []string // only ever appended to
}

// NewVault returns a vault that looks in getenv first and the credential store second.
func NewVault(getenv func(string) (string, bool)) *Vault {
	return &Vault{getenv: getenv, values: map[string]string{}, added: map[string]bool{}}
}

// Get returns the named secret, and masks it from now on.
func (v *Vault) Get(name string) (string, error) {
	v.mu.Lock()
	value, ok := v.values[name]
	v.mu.Unlock()
	if ok {
		return value, nil
	}
	if value, _ = v.getenv(name); value == "" {
		var err error
		if value, err = keyring.Get(service, name); err != nil || value == "" {
			return "", fmt.Errorf("the secret %s is not set: set the environment variable %s, "+
				"or keep it in the system's credential store as %s:%s", name, name, service, name)
		}
	}
	v.Add(value)
	v.mu.Lock()
	defer v.mu.Unlock()
	v.values[name] = value
	return value, nil
}

// Name matches the names whose values are secret unless a case says otherwise.
var Name = regexp.MustCompile(`(?i)token|password|secret|key|session|cookie`)

// Add masks value from now on.
func (v *Vault) Add(value string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.added[value] || strings.TrimSpace(value) == "" {
		return
	}
	v.added[value] = true
	for _, form := range forms(value) {
		for reading := range readings(form) {
			// One that is made of escapes must not shrink to something that is found everywhere.
			if len(reading.text) >= min(len(form), shortestForm) && !slices.Contains(v.forms, reading.text) {
				v.forms = append(v.forms, reading.text)
			}
		}
	}
}

// Suspect is Add for a value that nobody has called secret, such as a cookie's. A short one, such as
// "en" or "1", is no credential, and would mask innocent text.
func (v *Vault) Suspect(value string) {
	const shortestCredential = 8
	if len(value) >= shortestCredential {
		v.Add(value)
	}
}

// Mask returns text without the secrets in it. Mask first and shorten afterwards.
func (v *Vault) Mask(text string) string {
	v.mu.Lock()
	forms := v.forms
	v.mu.Unlock()
	if len(forms) == 0 {
		return text
	}
	var spans [][2]int
	for r := range readings(text) {
		for _, form := range forms {
			for from := 0; ; from += len(form) {
				i := strings.Index(r.text[from:], form)
				if from += i; i < 0 {
					break
				}
				spans = append(spans, [2]int{r.origin(from), r.origin(from + len(form))})
			}
		}
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return a[0] - b[0] })
	var out strings.Builder
	end := 0
	for _, span := range spans {
		if span[0] >= end {
			out.WriteString(text[end:span[0]] + Mask)
		}
		end = max(end, span[1])
	}
	return out.String() + text[end:]
}

// Quote shows a program's text in a message: masked first, so that cutting it leaves no part of a secret.
func (v *Vault) Quote(text string) string { return v.QuoteUpTo(text, 200) }

// QuoteUpTo is Quote for at most so many characters.
func (v *Vault) QuoteUpTo(text string, longest int) string {
	head, rest := v.cut(text, longest)
	return strconv.Quote(head) + rest
}

// Clip is QuoteUpTo for text that has its own quotes, as JSON does.
func (v *Vault) Clip(text string, longest int) string {
	head, rest := v.cut(text, longest)
	return strings.Join(strings.Fields(head), " ") + rest
}

func (v *Vault) cut(text string, longest int) (head, rest string) {
	runes := []rune(v.Mask(text))
	if len(runes) > longest {
		return string(runes[:longest]), fmt.Sprintf(" and %d more characters", len(runes)-longest)
	}
	return string(runes), ""
}

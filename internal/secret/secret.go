// Package secret finds secrets by name and keeps their values out of whatever is written.
package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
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

	mu       sync.Mutex
	values   map[string]string
	forms    []string
	replacer *strings.Replacer
}

// NewVault returns a vault that looks in getenv first and the credential store second.
func NewVault(getenv func(string) (string, bool)) *Vault {
	return &Vault{getenv: getenv, values: map[string]string{}, replacer: strings.NewReplacer()}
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

// Add masks value from now on.
func (v *Vault) Add(value string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.forms = append(v.forms, encodings(value)...)
	// Longest first, so that a secret inside another does not leave the other's ends showing.
	slices.SortFunc(v.forms, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	v.forms = slices.Compact(v.forms)
	pairs := make([]string, 0, 2*len(v.forms))
	for _, form := range v.forms {
		pairs = append(pairs, form, Mask)
	}
	v.replacer = strings.NewReplacer(pairs...)
}

// Mask returns text without the secrets in it. Mask first and shorten afterwards.
func (v *Vault) Mask(text string) string {
	v.mu.Lock()
	replacer := v.replacer
	v.mu.Unlock()
	return replacer.Replace(text)
}

// shortestForm keeps a fragment of an encoding from masking innocent text.
const shortestForm = 6

func encodings(value string) []string {
	if strings.TrimSpace(value) == "" {
		return nil
	}
	inJSON, _ := json.Marshal(value)
	unquote := func(s string) string { return s[1 : len(s)-1] }
	forms := []string{
		value, strings.TrimSpace(value), strings.ReplaceAll(value, "\r\n", "\n"),
		unquote(string(inJSON)), unquote(strconv.Quote(value)), unquote(strconv.QuoteToASCII(value)),
		url.QueryEscape(value), url.PathEscape(value), strings.ReplaceAll(url.QueryEscape(value), "+", "%20"),
		html.EscapeString(value), regexp.QuoteMeta(value),
	}
	inHex := hex.EncodeToString([]byte(value))
	derived := []string{inHex, strings.ToUpper(inHex)}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		derived = append(derived, encoding.EncodeToString([]byte(value)))
		// Inside longer base64 a value falls at one of three alignments. Keep the characters that
		// depend on the value alone.
		for lead := range 3 {
			whole := encoding.EncodeToString(append(make([]byte, lead), value...))
			if from, to := (lead*8+5)/6, (lead+len(value))*8/6; from < to {
				derived = append(derived, whole[from:to])
			}
		}
	}
	return append(forms, slices.DeleteFunc(derived, func(s string) bool { return len(s) < shortestForm })...)
}

package flow

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"github.com/theory/jsonpath"
)

// This file has the kinds of text with a syntax of their own, in which a variable must stay a value.
// Their errors never quote the value, which may be a secret.

// Address is an http or https URL.
type Address struct {
	template
	Value *url.URL

	filled int // how many of its variables have been
}

var (
	inAuthority = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://[^/?#]*$`)
	hostForm    = regexp.MustCompile(`^[\pL\pN._:\[\]-]*$`)
)

func (a *Address) escape(before, value string) (string, error) {
	_, rest, _ := strings.Cut(a.Raw, "}}")
	switch a.filled++; {
	case before == "" && strings.HasPrefix(rest, "/"):
		return strings.TrimSuffix(value, "/"), nil
	case before == "":
		return value, nil // it is the start of the address, as {{base_url}} is
	case a.filled == 2 && strings.HasPrefix(a.Raw, "{{") && strings.HasPrefix(rest, "{{") && strings.HasPrefix(value, "/"):
		return value[count(strings.HasSuffix(before, "/")):], nil // a whole path after the base
	case inAuthority.MatchString(before) && (value == "" || value[0] == '/' || hostForm.MatchString(value)):
		return value, nil // a host, a port, or a whole path
	case inAuthority.MatchString(before) && !strings.Contains(a.Raw, "@"):
		return "", errors.New("a variable in the host's name holds other signs than a host has; put a / before it if it is a path")
	case strings.HasSuffix(before, "/") && !strings.ContainsAny(before, "?#") && (value == "." || value == ".."):
		return "", errors.New("a variable in the path is only dots, which would lead to another path")
	}
	return strings.ReplaceAll(url.QueryEscape(value), "+", "%20"), nil
}

func (a *Address) set(text string, _ *Scope) (err error) {
	text = strings.TrimSpace(text)
	if a.Value, err = url.Parse(text); err != nil {
		return fmt.Errorf("%q is not an address: %w", text, errors.Unwrap(err))
	} else if a.Value.Scheme != "http" && a.Value.Scheme != "https" || a.Value.Hostname() == "" {
		return fmt.Errorf("%q is not a whole address; start it with http://, https:// or {{base_url}}", text)
	}
	a.Value.RawQuery = unsafeInQuery.ReplaceAllStringFunc(a.Value.RawQuery, url.PathEscape)
	return nil
}

var unsafeInQuery = regexp.MustCompile(`[^!-~]+`)

// PageAddress is what a browser can open: an Address, a file, or an about or data URL.
type PageAddress struct{ Address }

func (p *PageAddress) set(text string, s *Scope) (err error) {
	if scheme, _, _ := strings.Cut(strings.ToLower(text), ":"); scheme == "file" || scheme == "about" || scheme == "data" {
		p.Value = &url.URL{Scheme: scheme, Opaque: text[len(scheme)+1:]}
		return nil
	}
	if err = p.Address.set(text, s); err == nil {
		return nil
	}
	name, rest := text, ""
	if i := strings.IndexAny(text, "?#"); i >= 0 {
		name, rest = text[:i], text[i:]
	}
	file := Path{template: p.template}
	if name == "" || file.set(name, s) != nil {
		return err
	} else if info, absent := os.Stat(file.Value); absent != nil || info.IsDir() {
		return fmt.Errorf("%w, or name a file that exists", err)
	}
	p.Value, err = url.Parse((&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file.Value), "/")}).String() + rest)
	return err
}

// ParsePageAddress reads an address that a person gave; a file's path starts at the current folder.
func ParsePageAddress(text string) (string, error) {
	var p PageAddress
	if err := p.set(text, nil); err != nil {
		return "", err
	}
	return p.Value.String(), nil
}

// openQuote returns the quote that text ends inside, or 0. With escapes, a backslash guards the next sign.
func openQuote(text string, escapes bool) (quote byte) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && escapes:
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		}
	}
	return quote
}

// Selector is a CSS selector.
type Selector struct{ Text }

func (s *Selector) escape(before, value string) (string, error) {
	if s.whole() {
		return value, nil
	}
	var out strings.Builder
	for i, r := range value {
		startsName := i == 0 && unicode.IsDigit(r) && strings.ContainsAny(before[max(0, len(before)-1):], "#.=")
		if startsName || r < 0x80 && r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			fmt.Fprintf(&out, `\%x `, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String(), nil
}

// XPath is an XPath 1.0 expression.
type XPath struct{ Text }

// XPath has no escapes. So a variable's quote stands as this sign, until its literal is made a concat().
const heldQuote = "\uFDD0"

var (
	bareWord     = regexp.MustCompile(`^[\pL\pN_.-]+$`)
	xpathLiteral = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	errBareWord  = errors.New("a variable outside quotes may hold only a name or a number; put quotes around it")
)

func (x *XPath) escape(before, value string) (string, error) {
	switch quote := openQuote(before, false); {
	case quote != 0:
		return strings.ReplaceAll(value, string(quote), heldQuote), nil
	case x.whole() || bareWord.MatchString(value):
		return value, nil
	}
	return "", errBareWord
}

func (x *XPath) set(text string, _ *Scope) error {
	x.Value = xpathLiteral.ReplaceAllStringFunc(text, func(literal string) string {
		if !strings.Contains(literal, heldQuote) {
			return literal
		}
		return "concat(" + strings.ReplaceAll(literal, heldQuote, map[byte]string{'\'': `',"'",'`, '"': `",'"',"`}[literal[0]]) + ")"
	})
	return nil
}

// JSONPath is an RFC 9535 query.
type JSONPath struct {
	template
	Value *jsonpath.Path
	// Source is the query as text.
	Source string
}

func (p *JSONPath) escape(before, value string) (string, error) {
	switch quote := openQuote(before, true); {
	case quote == '\'':
		return strings.NewReplacer(`\"`, `"`, `\\`, `\\`, `'`, `\'`).Replace(inJSONString(value)), nil
	case quote == '"':
		return inJSONString(value), nil
	case p.whole() || jsonNumber.MatchString(value) || bareWord.MatchString(value) && !strings.Contains(value, "."):
		return value, nil
	}
	return "", errBareWord
}

func (p *JSONPath) set(text string, _ *Scope) (err error) {
	p.Source = strings.TrimSpace(text)
	if p.Value, err = jsonpath.Parse(p.Source); err != nil {
		return fmt.Errorf("%q is not a JSONPath (%w); write it as $.items[0].name, or $['odd-name']", text, err)
	}
	return nil
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`)

// QuoteJSON returns text as a JSON string.
func QuoteJSON(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}

func inJSONString(value string) string {
	quoted := QuoteJSON(value)
	return quoted[1 : len(quoted)-1]
}

// Raw is a body that is written out. Its variables are escaped as its content type requires.
type Raw struct {
	Text
	contentType string
}

var xmlEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&apos;")

func (r *Raw) escape(before, value string) (string, error) {
	switch {
	case r.whole():
	case strings.Contains(r.contentType, "json") && openQuote(before, true) != 0:
		return inJSONString(value), nil
	case strings.Contains(r.contentType, "json") && !json.Valid([]byte(value)):
		return "", errors.New("a variable outside quotes in JSON must be a JSON value, such as a number; put quotes around it")
	case strings.Contains(r.contentType, "xml"):
		return xmlEscaper.Replace(value), nil
	case strings.Contains(r.contentType, "urlencoded"):
		return url.QueryEscape(value), nil
	}
	return value, nil
}

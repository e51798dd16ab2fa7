package flow

import (
	"errors"
	"fmt"
	"math/big"
	"path/filepath"
	"regexp"
	"strings"
	"time"
	"unicode"

	"lookglass/internal/keys"
	"lookglass/internal/shape"
)

// template is text from a case that may hold {{variables}}. The types that embed it get their
// Value from Bind.
type template struct {
	Raw string
	Pos shape.Pos

	bound bool
}

// DecodeNode implements shape.Custom.
func (t *template) DecodeNode(d *shape.Decoder, n *shape.Node, name string) {
	if text, ok := d.Text(n, name); ok {
		t.Raw, t.Pos = text, shape.Pos{File: d.File, Line: n.Line}
	}
}

// Schema implements shape.Custom.
func (*template) Schema(*shape.Generator) *shape.Schema { return shape.AnyScalar() }

func (t *template) source() *template { return t }

func (*template) escape(_, value string) (string, error) { return value, nil }

// whole reports whether the text is one variable and nothing else.
func (t *template) whole() bool {
	at := reference.FindStringSubmatchIndex(t.Raw)
	return at != nil && at[0] == 0 && at[1] == len(t.Raw) && at[2] >= 0
}

// templated is a value that is read from text once its variables are known.
type templated interface {
	source() *template
	// escape makes a variable's value stand for itself in this kind of text, after what comes before it.
	escape(before, value string) (string, error)
	set(text string, s *Scope) error
}

// Text is plain text.
type Text struct {
	template
	Value string
}

func (t *Text) set(text string, _ *Scope) error {
	t.Value = text
	return nil
}

// Pattern is a regular expression.
type Pattern struct {
	template
	Value *regexp.Regexp
}

func (*Pattern) escape(_, value string) (string, error) { return regexp.QuoteMeta(value), nil }

func (p *Pattern) set(text string, _ *Scope) (err error) {
	if p.Value, err = regexp.Compile(text); err != nil {
		return fmt.Errorf("%w; patterns are RE2, so put a backslash before a bracket that stands for itself", err)
	}
	return nil
}

// Decimal is an exact number.
type Decimal struct {
	template
	Value *big.Rat

	text string
}

func (n *Decimal) set(text string, _ *Scope) (err error) {
	n.text = text
	if n.Value, err = parseDecimal(text); err != nil {
		return fmt.Errorf("%q: %w", text, err)
	}
	return nil
}

// Count is a whole number from 0.
type Count struct {
	template
	Value int
}

func (c *Count) set(text string, _ *Scope) (err error) {
	c.Value, err = shape.ParseInt(text, 0, MaxRepeats)
	return err
}

// Span is a length of time.
type Span struct {
	template
	Value time.Duration
}

func (s *Span) set(text string, _ *Scope) (err error) {
	s.Value, err = shape.ParseDuration(text)
	return err
}

// Keys is a chord for the program in front.
type Keys struct {
	template
	Value keys.Chord
}

func (k *Keys) set(text string, _ *Scope) (err error) {
	if k.Value, err = keys.Parse(text); err == nil && k.Value.LeavesProgram() {
		return fmt.Errorf("%s goes to the system, not to the program; use launch, attach or switch to change programs", k.Value)
	}
	return err
}

// Path is a file or folder. Its Value is absolute: a relative one starts at its case's folder.
type Path struct {
	template
	Value string
}

func (p *Path) set(text string, _ *Scope) error {
	name, err := slashes(text)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(name) && filepath.VolumeName(name) == "" && name[0] != filepath.Separator {
		name = filepath.Join(filepath.Dir(p.Pos.File), name)
	}
	p.Value, err = filepath.Abs(name)
	return err
}

// Executable is a Path, or a bare name to look for on the PATH.
type Executable struct{ Path }

func (e *Executable) set(text string, s *Scope) error {
	if text == "" || strings.ContainsAny(text, `/\`) {
		return e.Path.set(text, s)
	}
	e.Value = text
	return nil
}

// BaselineName names a baseline, with forward slashes and no ending.
type BaselineName struct {
	template
	Value string
}

func (p *BaselineName) set(text string, _ *Scope) error {
	name, err := slashes(text)
	if err != nil {
		return err
	}
	if strings.EqualFold(filepath.Ext(name), ".png") {
		name = name[:len(name)-len(".png")]
	}
	if !filepath.IsLocal(name) {
		return fmt.Errorf("%q is not the name of a baseline; name one inside the baselines folder, as in notepad/file-menu", text)
	}
	p.Value = filepath.ToSlash(filepath.Clean(name))
	return nil
}

// ParseBaselineName reads a name that a person gave.
func ParseBaselineName(text string) (string, error) {
	var name BaselineName
	err := name.set(text, nil)
	return name.Value, err
}

// Picture names a baseline to look for, which must exist.
type Picture struct{ BaselineName }

func (p *Picture) set(text string, s *Scope) error {
	if err := p.BaselineName.set(text, s); err != nil || s.checkPicture == nil {
		return err
	}
	return s.checkPicture(p.Value)
}

// slashes reads either slash as this system's.
func slashes(path string) (string, error) {
	if path == "" {
		return "", errors.New("the path is empty")
	}
	if strings.ContainsFunc(path, unicode.IsControl) {
		return "", fmt.Errorf("the path %q holds a control character; quote this with single quotes, "+
			"since in double quotes a backslash is an escape", path)
	}
	return filepath.FromSlash(strings.ReplaceAll(path, `\`, "/")), nil
}

// Package shape reads YAML or JSON into tagged Go structs, reporting every mistake with its line,
// and describes the same structs as a JSON Schema.
package shape

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lookglass/internal/textfile"
)

// Pos is a place in a file. Line is 0 where the whole file is meant.
type Pos struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Problem is one mistake, and what to do about it. A warning does not stop a run.
type Problem struct {
	Pos
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	Warning bool   `json:"warning,omitempty"`
}

func (p Problem) Error() string {
	text := p.Message
	if p.Warning {
		text = "warning: " + text
	}
	if p.File != "" {
		text = p.Pos.String() + ": " + text
	}
	if p.Hint != "" {
		text += "; " + p.Hint
	}
	return text
}

// FileProblem places an error from package textfile.
func FileProblem(file string, err error) Problem {
	if e, ok := errors.AsType[*textfile.Error](err); ok {
		return Problem{Pos: Pos{file, e.Line}, Message: e.Message, Hint: e.Hint}
	}
	return Problem{Pos: Pos{File: file}, Message: "cannot be read: " + err.Error()}
}

// Problems is a list of mistakes, usable as an error.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}

// Fatal reports whether any is more than a warning.
func (ps Problems) Fatal() bool {
	return slices.ContainsFunc(ps, func(p Problem) bool { return !p.Warning })
}

// Tidy returns the problems by file and line, each once.
func (ps Problems) Tidy() Problems {
	seen := map[Problem]bool{}
	tidy := Problems{}
	for _, p := range ps {
		if !seen[p] {
			seen[p] = true
			tidy = append(tidy, p)
		}
	}
	slices.SortStableFunc(tidy, func(a, b Problem) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return tidy
}

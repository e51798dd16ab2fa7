package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unicode"

	"github.com/google/jsonschema-go/jsonschema"

	"lookglass/internal/outcome"
	"lookglass/internal/sight"
)

// This file has the plain formats for other programs.

func (r Report) json(to io.Writer) error { return WriteJSON(to, r.Run.Run, "  ") }

// Schema is that of a run in JSON. It allows further fields, which later versions may add.
func Schema() (*jsonschema.Schema, error) {
	four := 4
	schema, err := jsonschema.For[outcome.Run](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[sight.Box]():      {Type: "array", Items: &jsonschema.Schema{Type: "integer"}, MinItems: &four, MaxItems: &four, Description: "x, y, width and height"},
		reflect.TypeFor[outcome.Status](): {Type: "string", Enum: []any{string(outcome.Passed), string(outcome.Failed), string(outcome.Skipped), string(outcome.Blocked)}},
	}})
	if err != nil {
		return nil, err
	}
	var loosen func(s *jsonschema.Schema)
	loosen = func(s *jsonschema.Schema) {
		if s.AdditionalProperties = nil; s.Items != nil {
			loosen(s.Items)
		}
		for _, property := range s.Properties {
			loosen(property)
		}
	}
	loosen(schema)
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "Lookglass run"
	return schema, nil
}

func (r Report) jsonLines(to io.Writer) error {
	type line struct {
		Type string `json:"type"`
		Run  string `json:"run"`
		Case int    `json:"case,omitempty"` // from 1
	}
	put := func(line any) error { return WriteJSON(to, line, "") }
	// The outer lists hide those that have lines of their own.
	err := put(struct {
		line
		result
		outcome.Tally
		Cases []int `json:"cases,omitempty"`
	}{line: line{"run", r.ID, 0}, result: result(r.Run.Run), Tally: r.Tally()})
	for i, c := range r.Cases {
		if err == nil {
			err = put(struct {
				line
				caseResult
				Steps []int `json:"steps,omitempty"`
			}{line: line{"case", r.ID, i + 1}, caseResult: caseResult(c)})
		}
		for j := 0; j < len(c.Steps) && err == nil; j++ {
			err = put(struct {
				line
				outcome.Step
			}{line{"step", r.ID, i + 1}, c.Steps[j]})
		}
	}
	return err
}

type (
	result     outcome.Run
	caseResult outcome.Case
)

// csv starts with a byte order mark, without which Excel misreads all but ASCII.
func (r Report) csv(to io.Writer) error {
	if _, err := io.WriteString(to, "\ufeff"); err != nil {
		return err
	}
	problems := map[int]problem{}
	for _, p := range r.Problems() {
		problems[p.Index] = p
	}
	out := csv.NewWriter(to)
	out.UseCRLF = true
	_ = out.Write(strings.Fields("run case path row status flaky ms line step expected actual screenshot")) // Error tells
	for i, c := range r.Cases {
		p, row, line, step := problems[i], "", "", outcome.Step{}
		if p.Step != nil {
			step, line = *p.Step, fmt.Sprint(p.Step.Line)
		}
		if c.Row > 0 {
			row = fmt.Sprint(c.Row)
		}
		cells := []string{r.ID, c.Name, c.Path, row, string(c.Status), fmt.Sprint(c.Flaky), fmt.Sprint(c.MS), line, step.Summary, p.Sides().Expected, p.Sides().Actual, step.Screenshot}
		for i, cell := range cells {
			cells[i] = noFormula(Inert(cell))
		}
		_ = out.Write(cells)
	}
	out.Flush()
	return out.Error()
}

// noFormula puts an apostrophe before a sign that would start one. A spreadsheet that parts
// cells at semicolons or tabs starts a cell after each, and after a line end.
func noFormula(cell string) string {
	var out strings.Builder
	start := true
	for _, r := range cell {
		if start && strings.ContainsRune("=+-@＝＋－＠", r) {
			out.WriteByte('\'')
		}
		out.WriteRune(r)
		start = strings.ContainsRune(";\t\r\n", r) || start && (unicode.IsSpace(r) || r == '"')
	}
	return out.String()
}

var (
	annotationText     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer(":", "%3A", ",", "%2C")
)

// annotations writes GitHub's workflow commands. What was not judged is an error, as in JUnit.
func (r Report) annotations(to io.Writer) error {
	property := func(text string) string { return annotationProperty.Replace(annotationText.Replace(Inert(text))) }
	var out strings.Builder
	for _, p := range r.Problems() {
		file, line := p.File, 1
		if p.Step != nil {
			file, line = p.Step.File, p.Step.Line
		}
		fmt.Fprintf(&out, "::%s file=%s,line=%d,title=%s::%s\n", map[bool]string{true: "warning", false: "error"}[p.Flaky],
			property(strings.ReplaceAll(file, `\`, "/")), line, property(r.T(p.Standing)+": "+r.Title(p.Name, p.Row)), annotationText.Replace(Inert(p.Reason)))
	}
	fmt.Fprintf(&out, "::%s title=%s::%s\n", map[bool]string{true: "notice", false: "error"}[r.Finished], property(r.Of()), annotationText.Replace(r.T(r.Standing())+": "+r.Headline()))
	_, err := io.WriteString(to, out.String())
	return err
}

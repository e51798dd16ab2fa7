package flow

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"lookglass/internal/shape"
)

func load(t *testing.T, text string) (*Plan, shape.Problems) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "case.yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(file, Context{Inputs: Inputs{Secret: func(string) (string, error) { return "x", nil }}})
}

const opening = "name: A\nsteps:\n  - attach: A\n  - "

func TestMistakeIsNamedAtItsLine(t *testing.T) {
	for step, want := range map[string]string{
		`click: File`:                                             "write {text: File}",
		`click: {text: Yes, please}`:                              "quote this value",
		`click: {text: [Draft] one}`:                              "quote this value",
		`type: #general`:                                          "quote this value",
		`launch: "C:\Users\app.exe"`:                              "single quotes",
		`launch: "C:\temp\app.exe"`:                               "single quotes",
		`click: {text: A, image: b}`:                              "more than one thing",
		`click: {row: {text: A}}`:                                 "both a row and a column",
		`click: {text: A, nth: 0}`:                                "counts from 1",
		`click: {image: ../outside}`:                              "inside the baselines folder",
		`press: alt+tab`:                                          "goes to the system",
		`switch: other`:                                           "no open program is named",
		`expect: {text: Saved}`:                                   "add in: TARGET",
		`expect: {title: {contains: ""}}`:                         "cannot fail",
		`expect: {title: {matches: ".*"}}`:                        "cannot fail",
		`expect: {visible: {region: [0,0,9,9]}}`:                  "cannot fail",
		`expect: {title: {matches: "("}}`:                         "RE2",
		`expect: {title: {lt: 1e3}}`:                              "plain decimal",
		`expect: {exit_code: 0}`:                                  "put an exec before it",
		`repeat: {steps: [close]}`:                                "exactly one of times, each and until",
		`type: "{{open"`:                                          "not closed",
		`{type: a, press: enter}`:                                 "one action",
		`click: {css: a}`:                                         "css needs the browser",
		`expect: {not: {visible: {text: A, near: {role: link}}}}`: "role needs the browser",
		`extract: {a: {read: url}}`:                               "read: url needs the browser",
		`eval: "1"`:                                               "eval needs the browser",
		`todo: type the name`:                                     "not finished: type the name",
		`expect: {var: {a: 1}}`:                                   "unknown variable",
		`switch: browser`:                                         "put a goto before it",
		`expect: {status: 200}`:                                   "put a request before it",
		`goto: example.com`:                                       "start it with http://",
		`goto: "javascript:go()"`:                                 "start it with http://",
		`request: {url: "http://a", json: {}, body: b}`:           "one body",
		`request: {url: "http://a", json: "{a}"}`:                 "not valid JSON",
		`request: {url: "http://a", headers: {A: "b\nC: d"}}`:     "holds a line end",
		`request: {url: "http://a", max_size: 2 pints}`:           "not a size",
		`type: ` + strings.Repeat("[", 100) + "a":                 "YAML",
	} {
		if _, problems := load(t, opening+step+"\n"); len(problems) != 1 || problems[0].Line != 4 || !strings.Contains(problems.Error(), want) {
			t.Errorf("%s: want one problem on line 4 with %q, got: %v", step, want, problems)
		}
	}
}

func TestLimitsAreRefusedByName(t *testing.T) {
	for want, text := range map[string]string{
		"the limit is 1 MiB":    "name: " + strings.Repeat("a", shape.MaxFileSize),
		"deeper than 64 levels": opening + "expect: " + strings.Repeat("{not: ", 70) + "{title: a}" + strings.Repeat("}", 70),
		"more than 10000 steps": opening + "press: a" + strings.Repeat("\n  - press: a", MaxSteps),
		"has no steps":          "name: A\nsteps: []",
	} {
		if _, problems := load(t, text); !problems.Fatal() || !strings.Contains(problems.Error(), want) {
			t.Errorf("want %q, got: %.300v", want, problems)
		}
	}
}

func TestValueIsTheTextThatWasTyped(t *testing.T) {
	for _, text := range []string{"007", "12.00", "+86138", "no", "null", "0x1F", "1e3", "2027-04-12", "~"} {
		plan, problems := load(t, opening+"type: "+text)
		if problems.Fatal() {
			t.Fatal(problems)
		}
		if step, _ := NewScope(plan.Case, Inputs{}, nil).Bind(plan.Steps[1]); step.Action.(*Type).Value.Value != text {
			t.Errorf("%s became %s", text, step.Action.(*Type).Value.Value)
		}
	}
}

func TestVariableStaysAValueWhereItLands(t *testing.T) {
	vars := Vars{"base": "http://h/api/", "path": "/a/b?c=d", "odd": `a/b&c 'd' "e"`, "n": "7"}
	for step, want := range map[string]string{
		`goto: "{{base}}{{odd}}?q={{odd}}"`:                           `http://h/api/a%2Fb%26c%20%27d%27%20%22e%22?q=a%2Fb%26c%20%27d%27%20%22e%22`,
		`goto: "http://h:{{n}}{{path}}"`:                              `http://h:7/a/b?c=d`,
		`goto: "{{base}}{{path}}"`:                                    `http://h/api/a/b?c=d`,
		`goto: "{{base}}/{{n}}"`:                                      `http://h/api/7`,
		`goto: "http://{{odd}}/"`:                                     `other signs than a host has`,
		`click: {css: "#{{n}} li:nth-child({{n}})[title='{{odd}}']"}`: `#\37  li:nth-child(7)[title='a\2f b\26 c\20 \27 d\27 \20 \22 e\22 ']`,
		`click: {xpath: "//a[.='{{odd}}'][{{n}}]"}`:                   `//a[.=concat('a/b&c ',"'",'d',"'",' "e"')][7]`,
		`click: {xpath: "//a[{{odd}}]"}`:                              `only a name or a number`,
		`extract: {a: {json: "$[?@.a=='{{odd}}'].b[{{n}}]"}}`:         `$[?@.a=='a/b&c \'d\' "e"'].b[7]`,
		`request: {url: "http://h", json: {a: "{{odd}}", b: [007, 12.00, "1", no, null, 9007199254740993]}}`: `{"a":"a/b&c 'd' \"e\"","b":["007",12.00,"1","no",null,9007199254740993]}`,
		`request: {url: "http://h", json: '{"a": "{{odd}}", "n": {{n}} }'}`:                                  `{"a": "a/b&c 'd' \"e\"", "n": 7 }`,
		`request: {url: "http://h", json: '{"a": {{odd}} }'}`:                                                `must be a JSON value`,
		`request: {url: "http://h", headers: {Content-Type: text/xml}, body: "<a>{{odd}}</a>"}`:              `<a>a/b&amp;c &apos;d&apos; &quot;e&quot;</a>`,
	} {
		c, _ := Parse("case.yaml", opening+step)
		bound, problems := NewScope(c, Inputs{Flags: vars}, nil).Bind(c.Steps[1])
		got := problems.Error()
		switch a := bound.Action.(type) {
		case *Goto:
			got += fmt.Sprint(a.URL.Value)
		case *Click:
			if a.CSS != nil {
				got += a.CSS.Value
			} else {
				got += a.XPath.Value
			}
		case *Extract:
			got += (*a)["a"].JSON.Source
		case *Request:
			if a.JSON != nil {
				got += a.JSON.String()
			} else {
				got += a.Body.Raw.Value
			}
		}
		if got != want && (problems == nil || !strings.Contains(got, want)) {
			t.Errorf("%s\n got %s\nwant %s", step, got, want)
		}
	}
}

const everyAction = `
name: All
requires: {scale: 150, os: windows}
handlers: [{when: {title: Tip}, steps: [{press: escape}]}]
steps:
  - launch: {run: a, args: [1], env: {A: b}, window: {contains: A}, as: a, keep: true}
  - attach: {title: {matches: B}, process: b}
  - switch: a
  - click: {image: a, by_text: true, offset: [1, -2], or: [{text: A}]}
    optional: true
    fail_on: {title: Error}
  - double_click: {row: {text: A}, column: {text: B}}
  - right_click: {region: {from: {text: A}, to: {text: B}}}
  - hover: {region: [0, 0, 5, 5]}
  - drag: {from: {text: A, nth: 2}, to: {text: B, below: {text: C}}}
  - press: ctrl+s
  - type: {value: 12, by: keys}
  - fill: {label: A, value: b}
  - select: {label: A, value: b}
  - check: {label: A}
  - uncheck: {text: A}
  - scroll: {direction: up, until: {text: A}}
  - screenshot: a
  - snapshot: {name: a, mask: [{label: A}], tolerant: true}
  - goto: http://a
  - viewport: 800x600
  - tab: {url: {contains: a}}
  - upload: {css: a, frame: {test_id: a}, file: [a, b]}
  - download: {role: link, name: A, to: a}
  - dialog: accept
  - dialog: {answer: a}
  - eval: {script: a, args: {b: 1}, into: c}
  - request: {url: "http://a", query: {a: [1, 2]}, json: {a: [1, null]}, retries: 1, max_size: 1MB}
  - request: {url: "http://a", multipart: {a: b, c: {file: d}}}
  - expect: {status: 200, json: {$.a: [1], $.b: {gt: 1}}, header: {A: b}, duration: {lt: 1s}}
  - exec: {run: a}
  - expect: {any: [{exit_code: 0}, {not: {in: {label: A}, checked: true}}], for: 1s}
  - extract: {a: {in: {label: A}, read: text}}
  - wait: 300ms
  - todo: a
  - use: case.yaml
  - repeat: {times: 2, steps: [{if: {when: {gone: {text: A}}, then: [close]}}]}
`

func TestSchemaAgreesWithTheParser(t *testing.T) {
	schema, err := Schema().Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for text, valid := range map[string]bool{everyAction: true, opening + "clik: {text: A}": false, opening + "click: {txt: A}": false, "name: A": false} {
		var document any
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		data, _ := json.Marshal(document)
		_ = json.Unmarshal(data, &document)
		_, problems := Parse("case.yaml", text)
		if err := schema.Validate(document); (err == nil) != valid || problems.Fatal() == valid {
			t.Errorf("%s\nschema: %v\nparser: %v", text, err, problems)
		}
	}
	c, _ := Parse("case.yaml", everyAction)
	used := map[*Spec]bool{}
	for step := range c.AllSteps() {
		used[step.Spec] = true
	}
	if len(used) != len(Actions) {
		t.Errorf("the sample has %d of %d actions", len(used), len(Actions))
	}
}

var update = flag.Bool("update", false, "write docs/reference.md")

func keyTable(fields []shape.Field) string {
	text := "\n| Key | Meaning |\n|---|---|\n"
	for _, f := range fields {
		doc := f.Doc
		if f.Enum != nil {
			doc = "`" + strings.Join(f.Enum, "`, `") + "`: " + doc
		}
		if f.Only != "" {
			doc += " (" + f.Only + " only)"
		}
		if f.Required {
			doc += " (required)"
		}
		if f.Short {
			doc += "; a bare value sets this"
		}
		text += fmt.Sprintf("| `%s` | %s |\n", f.Name, doc)
	}
	return text
}

func referencePage() string {
	text := "# Case reference\n\nEvery key of the [case format](cases.md). `make docs` writes this page from the table of actions.\n"
	for _, t := range []reflect.Type{
		reflect.TypeFor[Case](), reflect.TypeFor[Requires](), reflect.TypeFor[Handler](), reflect.TypeFor[Options](), reflect.TypeFor[Target](),
		reflect.TypeFor[Checks](), reflect.TypeFor[FileCheck](), reflect.TypeFor[Matcher](), reflect.TypeFor[JSONMatcher](), reflect.TypeFor[Source](),
	} {
		title := map[string]string{"Options": "Beside any action", "FileCheck": "File check", "JSONMatcher": "Matcher of a JSON check", "Source": "Source of an extract"}[t.Name()]
		if title == "" {
			title = t.Name()
		}
		text += "\n## " + title + "\n" + keyTable(shape.Fields(t))
	}
	text += "\n## Actions\n"
	for _, spec := range Actions {
		text += "\n### " + spec.Name + "\n\n" + spec.Doc
		fields, target := spec.Fields(), shape.Fields(reflect.TypeFor[Target]())
		switch {
		case len(fields) >= len(target) && fields[0].Name == target[0].Name:
			text, fields = text+" It takes a [target](#target).", fields[len(target):]
		case spec.Name == "expect":
			text, fields = text+" It takes [checks](#checks).", nil
		case spec.Name == "extract":
			text += " It takes names, each with a [source](#source-of-an-extract)."
		}
		if text += "\n"; len(fields) > 0 {
			text += keyTable(fields)
		}
	}
	return text
}

func TestReferencePageIsCurrent(t *testing.T) {
	const page = "../../docs/reference.md"
	if *update {
		if err := os.WriteFile(page, []byte(referencePage()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if data, err := os.ReadFile(page); err != nil || string(data) != referencePage() {
		t.Errorf("%s is out of date; run make docs (%v)", page, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(everyAction)
	f.Add(opening + "type: {{a}}\n  - click: &a [*a]")
	f.Fuzz(func(t *testing.T, text string) {
		if c, problems := Parse("case.yaml", text); c == nil && !problems.Fatal() {
			t.Error("a file was refused without a reason")
		}
	})
}

// Package convert makes cases of other tools' recordings. What has no counterpart becomes a todo
// step, which keeps the case from running.
package convert

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"lookglass/internal/keys"
	"lookglass/internal/recording"
	"lookglass/internal/secret"
	"lookglass/internal/textfile"
	"lookglass/recorder/internal/script"
)

// Cases converts a file, whose kind it tells by its content. name is for a recording that has none.
func Cases(text, name string) ([]recording.Imported, error) {
	data := []byte(text)
	var kind struct {
		Tests, Steps json.RawMessage
	}
	if err := decode(data, new(json.RawMessage)); err != nil {
		return nil, err
	} else if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		return plainList(data, name)
	}
	switch _ = json.Unmarshal(data, &kind); {
	case kind.Tests != nil:
		return selenium(data)
	case kind.Steps != nil && bytes.Contains(kind.Steps, []byte(`"action"`)) && !bytes.Contains(kind.Steps, []byte(`"type"`)):
		return plainList(kind.Steps, name)
	case kind.Steps != nil:
		return chrome(data, name)
	}
	return nil, errors.New("it is neither a Chrome Recorder export, a Selenium IDE project, nor a list of steps")
}

// decode names the line of a mistake.
func decode(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	line := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return &textfile.Error{Line: line(syntax.Offset), Message: "it is not JSON: " + syntax.Error()}
	} else if unfit, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return &textfile.Error{Line: line(unfit.Offset), Message: fmt.Sprintf("%s cannot be a JSON %s", unfit.Field, unfit.Value)}
	}
	return err
}

// builder gathers one case.
type builder struct {
	recording.Imported
	steps []script.Step
	vars  script.Map
	// place is that of what is being converted.
	place  string
	origin string
	// focus is the selector of what was last clicked or filled.
	focus            string
	opened, checking bool
	secrets          map[string]string
}

func (b *builder) add(action string, value script.Value) {
	if action == "goto" {
		b.opened = true
	} else if !b.opened && !slices.Contains([]string{"viewport", "dialog", "wait", "todo"}, action) {
		b.add("goto", script.Text("about:blank"))
	}
	if target, ok := value.(script.Map); ok && (action == "click" || action == "fill") {
		b.focus = target[0].Value.String()
	} else if action != "press" && action != "type" && action != "expect" && action != "wait" || action == "press" && value.String() == "tab" {
		b.focus = ""
	}
	b.steps, b.checking = append(b.steps, script.Step{Action: action, Value: value}), b.checking || action == "expect"
}

func (b *builder) expect(checks script.Map) { b.add("expect", checks) }

// option adds to the last step.
func (b *builder) option(key string, value script.Value) {
	last := &b.steps[len(b.steps)-1]
	last.Options = last.Options.With(key, value)
}

func (b *builder) gap(format string, args ...any) {
	text := b.place + ": " + fmt.Sprintf(format, args...)
	b.Gaps, b.steps = append(b.Gaps, text), append(b.steps, script.Todo("%s", text))
}

func (b *builder) note(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	b.Notes, b.steps = append(b.Notes, b.place+": "+text), append(b.steps, script.Step{Comment: text})
}

// open goes to an address, which may hold variables. The first site becomes {{base_url}}.
func (b *builder) open(address string) {
	if u, err := url.Parse(address); err == nil && u.Host != "" && b.origin == "" && u.User == nil {
		b.origin, b.vars = u.Scheme+"://"+u.Host, b.vars.With("base_url", script.Template(u.Scheme+"://"+u.Host))
	}
	if rest, ok := strings.CutPrefix(address, b.origin); ok && b.origin != "" && (rest == "" || strings.ContainsAny(rest[:1], "/?#")) {
		address = "{{base_url}}" + rest
	} else if strings.HasPrefix(address, "/") {
		address = "{{base_url}}" + address
	}
	b.add("goto", script.Template(address))
}

var passwordField = regexp.MustCompile(`(?i)passw|pwd|密码`)

// fill keeps what was typed into a password field out of the case.
func (b *builder) fill(target script.Map, value script.Template) {
	if passwordField.MatchString(target.String()) && value != "" && !strings.Contains(string(value), "{{") {
		if b.secrets == nil {
			b.secrets = map[string]string{}
		}
		if b.secrets[string(value)] == "" {
			b.secrets[string(value)] = strings.TrimSuffix(fmt.Sprint("PASSWORD_", len(b.secrets)+1), "_1")
			b.note("the password is left out; set %s", b.secrets[string(value)])
		}
		value = script.Template("{{secret." + b.secrets[string(value)] + "}}")
	}
	b.add("fill", target.With("value", value))
}

// drawn matches the selector of something in which it matters where a click lands.
var drawn = regexp.MustCompile(`(?i)canvas|slider|range|\bmap\b`)

// atPoint deals with a click's place in its target, which a case counts from the middle and not from the corner.
func (b *builder) atPoint(target script.Map, point string) {
	if point != "" && drawn.MatchString(target.String()) {
		b.gap("that was at %s from its corner; give the step an offset from its middle", point)
	} else if point != "" {
		b.note("that was at %s from its corner, and is now at its middle", point)
	}
}

func (b *builder) press(chord string) {
	if parsed, err := keys.Parse(chord); err != nil || parsed.LeavesProgram() {
		b.gap("the key %q cannot be pressed in a page", chord)
	} else {
		b.add("press", script.Text(strings.ToLower(parsed.String())))
	}
}

// pressIn is press in a target, which is clicked first unless the last step was about it.
func (b *builder) pressIn(target script.Map, chord string) {
	if b.focus != target[0].Value.String() {
		b.add("click", target)
	}
	b.press(chord)
}

// scrollBy adds a scroll for each direction that has a distance.
func (b *builder) scrollBy(in script.Map, dx, dy int) {
	for i, by := range []int{dy, dx} {
		scroll := script.Map{}
		if in != nil {
			scroll = script.Of("in", in)
		}
		if direction := [][]string{{"up", "", "down"}, {"left", "", "right"}}[i][1+max(-1, min(by, 1))]; direction != "" {
			b.add("scroll", scroll.With("direction", script.Text(direction)).With("by", script.Number(max(by, -by))))
		}
	}
}

func milliseconds(n int) script.Value {
	if n%1000 == 0 {
		return script.Text(fmt.Sprint(n/1000, "s"))
	}
	return script.Text(fmt.Sprint(n, "ms"))
}

// withFallbacks makes the first of some targets fall back on the next few.
func withFallbacks(targets []script.Map) script.Map {
	const most = 2
	var others script.List
	for _, t := range targets[1:] {
		if t.String() != targets[0].String() && len(others) < most && !slices.ContainsFunc(others, func(o script.Value) bool { return o.String() == t.String() }) {
			others = append(others, t)
		}
	}
	if others == nil {
		return targets[0]
	}
	return targets[0].With("or", others)
}

func (b *builder) finish(from string) recording.Imported {
	if !slices.ContainsFunc(b.steps, func(s script.Step) bool { return s.Action != "" }) {
		b.place = b.Name
		b.gap("it has no steps")
	} else if !b.checking {
		b.Notes = append(b.Notes, b.Name+": it checks nothing, so a run ends skipped; add an expect")
	}
	head := script.Of("name", script.Template(b.Name))
	if b.vars != nil {
		head = head.With("vars", b.vars)
	}
	b.Text = script.Case{Comment: "Imported from " + from + ".", Head: head, Steps: b.steps}.String()
	return b.Imported
}

// shown quotes a step for a message, without what may be a password.
func shown(raw json.RawMessage) string {
	var compact bytes.Buffer
	if _ = json.Compact(&compact, raw); passwordField.Match(raw) {
		return secret.Mask
	}
	return fmt.Sprintf("%.200s", compact.String())
}

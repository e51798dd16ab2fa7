package convert

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"lookglass/internal/recording"
	"lookglass/recorder/internal/script"
)

// scalar is a text, or a number as it was written.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if *s = scalar(data); json.Unmarshal(data, new(json.Number)) == nil && data[0] != '"' {
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

type plainStep struct {
	Action, URL, Selector, Key, Direction string
	Text, Value                           *scalar
	MS, X, Y, Amount, Timeout             float64
}

// plainKeys has the keys that each action reads.
var plainKeys = map[string]string{
	"goto": "url", "expecttext": "text selector", "click": "selector text", "wait": "ms selector", "fill": "selector value text",
	"press": "key selector", "scroll": "selector x y direction amount",
}

func plainList(data []byte, name string) ([]recording.Imported, error) {
	var list []json.RawMessage
	if err := decode(data, &list); err != nil {
		return nil, err
	}
	b := &builder{Imported: recording.Imported{Name: name}}
	for i, raw := range list {
		b.place = fmt.Sprint("step ", i+1)
		var step plainStep
		var given map[string]json.RawMessage
		if json.Unmarshal(raw, &given) != nil || json.Unmarshal(raw, &step) != nil {
			b.gap("%s is not a step, or has a value of the wrong type", shown(raw))
			continue
		}
		step.Action = strings.ToLower(step.Action)
		known := strings.Fields("action timeout " + plainKeys[step.Action])
		unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(given)), func(key string) bool { return slices.Contains(known, strings.ToLower(key)) })
		before := len(b.steps)
		switch {
		case plainKeys[step.Action] == "":
			b.gap("there is no counterpart to %s", shown(raw))
		case len(unknown) > 0:
			b.gap("%s has no counterpart in %s", strings.Join(unknown, ", "), shown(raw))
		case !b.plainStep(step):
			b.gap("%s lacks a value; %s takes %s", shown(raw), step.Action, strings.ReplaceAll(plainKeys[step.Action], " ", ", "))
		case step.Timeout >= 1 && len(b.steps) > before:
			b.option("timeout", milliseconds(int(step.Timeout)))
		}
	}
	return []recording.Imported{b.finish("a list of steps")}, nil
}

// selector reads a CSS selector, or one with Playwright's prefixes.
func selector(text string) script.Map {
	switch engine, rest, _ := strings.Cut(text, "="); {
	case engine == "text" && strings.Trim(rest, `"'`) != rest:
		return script.Of("text", script.Text(strings.Trim(rest, `"'`)))
	case engine == "text":
		return script.Of("text", script.Of("contains", script.Text(rest)))
	case engine == "css" || engine == "xpath":
		return script.Of(engine, script.Text(rest))
	case strings.HasPrefix(text, "//") || strings.HasPrefix(text, "(//"):
		return script.Of("xpath", script.Text(text))
	}
	return script.Of("css", script.Text(text))
}

// plainStep reports whether the step had all that it needs.
func (b *builder) plainStep(s plainStep) bool {
	var target script.Map
	if s.Selector != "" {
		target = selector(s.Selector)
	}
	text := string(*cmp.Or(s.Value, s.Text, new(scalar)))
	switch {
	case s.Action == "goto" && s.URL != "":
		b.open(script.Escape(s.URL))
	case s.Action == "expecttext" && text != "" && target != nil:
		b.expect(script.Of("in", target).With("text", script.Of("contains", script.Text(text))))
	case s.Action == "expecttext" && text != "":
		b.expect(script.Of("visible", script.Of("text", script.Of("contains", script.Text(text)))))
	case s.Action == "click" && target != nil && text != "" && target.Get("text") == nil:
		b.add("click", target.With("text", script.Text(text)))
	case s.Action == "click" && target != nil:
		b.add("click", target)
	case s.Action == "click" && text != "":
		b.add("click", script.Of("text", script.Text(text)))
	case s.Action == "wait" && target != nil:
		b.expect(script.Of("visible", target))
	case s.Action == "wait" && s.MS >= 1:
		b.add("wait", milliseconds(int(s.MS)))
	case s.Action == "wait" && s.MS == 0:
		b.note("a wait of no time is left out")
	case s.Action == "fill" && target != nil && cmp.Or(s.Value, s.Text) != nil:
		b.fill(target, script.Template(script.Escape(text)))
	case s.Action == "press" && s.Key != "" && target != nil:
		b.pressIn(target, s.Key)
	case s.Action == "press" && s.Key != "":
		b.press(s.Key)
	case s.Action == "scroll" && target != nil && s.X == 0 && s.Y == 0 && s.Direction == "" && s.Amount == 0:
		b.add("scroll", script.Of("until", target))
	case s.Action == "scroll" && (s.X != 0 || s.Y != 0):
		b.scrollBy(target, int(s.X), int(s.Y))
	case s.Action == "scroll":
		const screenful = 600
		way, ok := map[string][2]int{"": {0, 1}, "down": {0, 1}, "up": {0, -1}, "left": {-1, 0}, "right": {1, 0}}[s.Direction]
		b.scrollBy(target, way[0]*cmp.Or(int(s.Amount), screenful), way[1]*cmp.Or(int(s.Amount), screenful))
		return ok
	default:
		return false
	}
	return true
}

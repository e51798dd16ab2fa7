package recorder

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"lookglass/internal/baseline"
	"lookglass/internal/sight"
	"lookglass/recorder/internal/script"
)

// shortestHidden keeps a short secret, such as a PIN, from being replaced inside other words.
const shortestHidden = 4

var notInName = regexp.MustCompile(`[^A-Z0-9]+`)

// secret returns the variable for a value, which is named after its field.
func (t *take) secret(value, field, fallback string) script.Template {
	if t.secrets[value] == "" {
		base := strings.Trim(notInName.ReplaceAllString(strings.ToUpper(field), "_"), "_")
		// Some names stand in every environment, and would be taken for it.
		if base == "" || len(base) > 24 || base[0] <= '9' || strings.HasPrefix(base, "LOOKGLASS") || slices.Contains([]string{"USER", "USERNAME", "NAME", "PATH", "HOME", "PWD", "LANG", "LANGUAGE", "MAIL"}, base) {
			base = fallback
		}
		t.secrets[value] = unused(base, "_", func(name string) bool { return slices.Contains(slices.Collect(maps.Values(t.secrets)), name) })
	}
	return script.Template("{{secret." + t.secrets[value] + "}}")
}

// fieldName returns what a target calls its field.
func fieldName(target script.Map) string {
	for _, key := range []string{"label", "name", "placeholder", "test_id"} {
		if text, ok := target.Get(key).(script.Text); ok {
			return string(text)
		}
	}
	return ""
}

// markSecret makes the last entry that is not yet secret one, and scrubs it from all that was saved.
func (t *take) markSecret() {
	for i, step := range slices.Backward(t.steps) {
		text := entered(step)
		if strings.TrimSpace(text) == "" {
			continue
		}
		keys, _ := step.Value.(script.Map)
		variable := t.secret(text, fieldName(keys), "SECRET")
		t.scrub(text, string(variable))
		t.save()
		t.Say(fmt.Sprintf("  step %d is now %s", i+1, string(variable)))
		return
	}
	t.Say("  there is no entry to make secret")
}

// entered returns the text that a step types, unless that holds a secret already.
func entered(step script.Step) string {
	text, _ := step.Value.(script.Text)
	if keys, ok := step.Value.(script.Map); ok {
		text, _ = keys.Get("value").(script.Text)
	}
	if step.Action != "type" && step.Action != "fill" {
		return ""
	}
	return string(text)
}

// withoutSecret puts a variable in place of a value, also where an address has it escaped.
func withoutSecret(step script.Step, value, variable string) script.Step {
	keys, keyed := step.Value.(script.Map)
	switch {
	case entered(step) == value && keyed:
		keys = slices.Clone(keys)
		keys[slices.IndexFunc(keys, func(p script.Pair) bool { return p.Key == "value" })].Value = script.Template(variable)
		step.Value = keys
	case entered(step) == value:
		step.Value = script.Template(variable)
	case len(value) < shortestHidden || slices.Contains([]string{"press", "snapshot", "dialog", "launch"}, step.Action) && !keyed:
	case step.Action == "goto":
		step.Value = script.Replace(script.Replace(step.Value, url.QueryEscape(value), variable), url.PathEscape(value), variable)
		fallthrough
	default:
		step.Value = script.Replace(step.Value, value, variable)
	}
	return step
}

// scrub takes a value out of every step, and removes the pictures that may show it.
func (t *take) scrub(value, variable string) {
	first := slices.IndexFunc(t.steps, func(s script.Step) bool { return entered(s) == value })
	var tainted []string
	for i, step := range t.steps {
		t.steps[i] = withoutSecret(step, value, variable)
		for _, name := range picturesOf(step) {
			if text, ours := t.pictures[name]; ours && (step.Action == "snapshot" && i > first || shows(text, value)) {
				tainted, t.steps[i] = append(tainted, name), script.Todo("a %s was removed here, because its picture may show a secret", step.Action)
			}
		}
	}
	for _, name := range tainted {
		baseline.Discard(t.Baselines.Path(name))
		delete(t.pictures, name)
	}
}

func picturesOf(step script.Step) (names []string) {
	switch v := step.Value.(type) {
	case script.Text:
		if step.Action == "snapshot" || step.Action == "image" {
			return []string{string(v)}
		}
	case script.Map:
		for _, p := range v {
			names = append(names, picturesOf(script.Step{Action: p.Key, Value: p.Value})...)
		}
	}
	return names
}

// shows reports whether a text that was read may be a secret, or a part of one.
func shows(text, secret string) bool {
	text, secret = sight.Fold(text), sight.Fold(secret)
	return strings.Contains(text, secret) || len(text) >= shortestHidden && strings.Contains(secret, text)
}

func (t *take) showsSecret(text string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(t.secrets)), func(secret string) bool { return shows(text, secret) })
}

package convert

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"lookglass/internal/recording"
	"lookglass/recorder/internal/script"
)

// chromeStep is a step of the Chrome DevTools Recorder.
type chromeStep struct {
	Type, URL, Value, Key, Button, Target, Operator, Expression string
	Selectors                                                   []chain
	Frame                                                       []int
	Width, Height, X, Y, Timeout, Duration, OffsetX, OffsetY    float64
	Count                                                       *int
	Visible                                                     *bool
	IsMobile                                                    bool
	Attributes                                                  map[string]string
	Properties                                                  map[string]json.RawMessage
	AssertedEvents                                              []struct{ Type, URL, Title string }
}

// chain is a selector for each shadow root on the way to an element.
type chain []string

func (c *chain) UnmarshalJSON(data []byte) error {
	if *c = make(chain, 1); json.Unmarshal(data, &(*c)[0]) == nil {
		return nil
	}
	return json.Unmarshal(data, (*[]string)(c))
}

type chromeCase struct {
	builder
	held     []string
	tab      string
	mainURL  string
	scrolled map[string][2]int
}

func chrome(data []byte, name string) ([]recording.Imported, error) {
	var file struct {
		Title string
		Steps []json.RawMessage
	}
	if err := decode(data, &file); err != nil {
		return nil, err
	}
	c := &chromeCase{builder: builder{Imported: recording.Imported{Name: cmp.Or(strings.TrimSpace(file.Title), name)}}, tab: "main", scrolled: map[string][2]int{}}
	steps := make([]chromeStep, len(file.Steps)+1)
	unfit := map[int]error{}
	for i, raw := range file.Steps {
		unfit[i] = json.Unmarshal(raw, &steps[i])
	}
	for i, raw := range file.Steps {
		s, next, before := steps[i], steps[i+1], len(c.steps)
		c.place = fmt.Sprintf("step %d (%s)", i+1, s.Type)
		switch {
		case unfit[i] != nil:
			c.gap("%s is not a step, or has a value of the wrong type", shown(raw))
		case s.Type == "click" && next.Type == "change" && s.Selectors != nil && slices.EqualFunc(s.Selectors, next.Selectors, slices.Equal):
			// The fill clicks it, and would close a list that this had opened.
		default:
			if !c.step(s) {
				c.gap("there is no counterpart to %s", shown(raw))
			} else if s.Timeout >= 1 && len(c.steps) > before && c.steps[len(c.steps)-1].Action != "" {
				c.option("timeout", milliseconds(int(s.Timeout)))
			}
			c.asserted(s)
		}
	}
	return []recording.Imported{c.finish("the Chrome DevTools Recorder")}, nil
}

func (c *chromeCase) asserted(s chromeStep) {
	for _, event := range s.AssertedEvents {
		if clear(c.scrolled); c.tab == "main" {
			c.mainURL = cmp.Or(event.URL, c.mainURL)
		}
		if event.Title != "" {
			c.expect(script.Of("title", script.Text(event.Title)))
		} else if address, _, _ := strings.Cut(event.URL, "?"); address != "" && s.Type != "navigate" {
			c.expect(script.Of("url", script.Of("contains", script.Text(strings.TrimPrefix(address, c.origin)))))
		}
	}
}

var (
	ariaSelector   = regexp.MustCompile(`^aria/(.*?)(?:\[role="(\w+)"\])?$`)
	testIDSelector = regexp.MustCompile(`^\[data-(?:testid|test-id|test|cy|qa)=['"]?([\w -]+)['"]?\]$`)
)

// target orders a step's selectors by how well they last.
func (s chromeStep) target() script.Map {
	var ranked [6][]script.Map
	for _, parts := range s.Selectors {
		if len(parts) == 0 {
			continue
		}
		last := parts[len(parts)-1]
		aria, id := ariaSelector.FindStringSubmatch(last), testIDSelector.FindStringSubmatch(last)
		kind, rest, _ := strings.Cut(last, "/")
		put := func(rank int, target script.Map) { ranked[rank] = append(ranked[rank], target) }
		switch {
		case id != nil:
			put(0, script.Of("test_id", script.Text(id[1])))
		case aria != nil && (len(parts) > 1 || aria[1] == ""): // a part of something named, which other selectors say better
		case aria != nil && aria[2] != "":
			put(1, script.Of("role", script.Text(aria[2])).With("name", script.Text(aria[1])))
		case aria != nil && s.Type == "change":
			put(1, script.Of("label", script.Text(aria[1])))
		case aria != nil:
			put(3, script.Of("text", script.Text(aria[1])))
			put(5, script.Of("label", script.Text(aria[1])))
		case kind == "xpath" && len(parts) == 1:
			put(4, script.Of("xpath", script.Text(rest)))
		case kind == "text" && s.Type != "change":
			put(5, script.Of("text", script.Of("contains", script.Text(rest))))
		case kind != "xpath" && kind != "text":
			put(2, script.Of("css", script.Text(strings.ReplaceAll(strings.Join(parts, " "), "pierce/", ""))))
		}
	}
	all := slices.Concat(ranked[:]...)
	if all == nil {
		return nil
	}
	var frame script.Map
	for _, index := range s.Frame {
		frame = inFrame(nthFrame(index), frame)
	}
	return inFrame(withFallbacks(all), frame)
}

func nthFrame(index int) script.Map {
	return script.Of("xpath", script.Text(fmt.Sprintf("(//iframe | //frame)[%d]", index+1)))
}

func inFrame(target, frame script.Map) script.Map {
	if frame == nil {
		return target
	}
	return target.With("frame", frame)
}

// step reports whether it has a counterpart.
func (c *chromeCase) step(s chromeStep) bool {
	if tab := cmp.Or(s.Target, "main"); tab != c.tab && s.Type != "setViewport" && s.Type != "keyUp" {
		c.tab = tab
		address, _, _ := strings.Cut(strings.Replace(tab, "main", c.mainURL, map[bool]int{true: 1}[tab == "main"]), "?")
		c.add("tab", script.Of("url", script.Of("matches", script.Text("^"+regexp.QuoteMeta(strings.TrimSuffix(address, "/"))+`/?([?#]|$)`))))
	}
	target := s.target()
	pointer := map[string]string{"click primary": "click", "click secondary": "right_click", "doubleClick primary": "double_click", "hover primary": "hover"}[s.Type+" "+cmp.Or(s.Button, "primary")]
	switch {
	case s.Type == "setViewport":
		if c.add("viewport", script.Text(fmt.Sprintf("%.0fx%.0f", s.Width, s.Height))); s.IsMobile {
			c.note("only the size of the mobile device is kept")
		}
	case s.Type == "navigate" && s.URL != "":
		c.mainURL = s.URL
		c.open(script.Escape(s.URL))
	case pointer != "" && target != nil:
		c.add(pointer, target)
		if drawn.MatchString(fmt.Sprint(s.Selectors)) {
			c.atPoint(target, fmt.Sprintf("%.0f,%.0f", s.OffsetX, s.OffsetY))
		}
		if s.Duration > 500 {
			c.note("the button was held for %.0f ms there", s.Duration)
		}
	case s.Type == "change" && target != nil:
		c.fill(target, script.Template(script.Escape(s.Value)))
	case s.Type == "keyDown" && slices.Contains([]string{"Control", "Shift", "Alt", "Meta"}, s.Key):
		c.held = append(slices.DeleteFunc(c.held, func(k string) bool { return k == s.Key }), s.Key)
	case s.Type == "keyDown":
		c.press(strings.ReplaceAll(strings.Join(append(slices.Clone(c.held), strings.Replace(s.Key, " ", "space", 1)), "+"), "Meta", "Control"))
	case s.Type == "keyUp":
		c.held = slices.DeleteFunc(c.held, func(k string) bool { return k == s.Key })
	case s.Type == "scroll":
		was := c.scrolled[target.String()]
		c.scrolled[target.String()] = [2]int{int(s.X), int(s.Y)}
		c.scrollBy(target, int(s.X)-was[0], int(s.Y)-was[1])
	case s.Type == "close":
		c.add("close", nil)
	case s.Type == "waitForElement" && target != nil:
		return c.waitFor(s, target)
	default:
		return false
	}
	if pointer != "" && len(c.held) > 0 {
		c.gap("that click was made with %s held", strings.Join(c.held, "+"))
	}
	return true
}

func (c *chromeCase) waitFor(s chromeStep, target script.Map) bool {
	count, checks := *cmp.Or(s.Count, new(1)), script.Of("in", target)
	attributes := script.Map{}
	for _, name := range slices.Sorted(maps.Keys(s.Attributes)) {
		attributes = attributes.With(name, script.Text(s.Attributes[name]))
	}
	if len(attributes) > 0 {
		checks = checks.With("attr", attributes)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		var text string
		key := map[string]string{"value": "value", "innerText": "text", "textContent": "text", "checked": "checked"}[name]
		if text = string(s.Properties[name]); key == "" || key != "checked" && json.Unmarshal(s.Properties[name], &text) != nil {
			return false
		}
		checks = checks.With(key, script.Text(text))
	}
	switch operator := cmp.Or(s.Operator, ">="); {
	case len(checks) > 1 && count != 1:
		return false
	case len(checks) > 1:
	case operator == ">=" && count == 1:
		checks = script.Of("visible", target)
	case operator == "==":
		checks = checks.With("count", script.Number(count))
	case operator == ">=":
		checks = checks.With("count", script.Of("gt", script.Number(count-1)))
	case operator == "<=":
		checks = checks.With("count", script.Of("lt", script.Number(count+1)))
	default:
		return false
	}
	if s.Visible != nil && !*s.Visible {
		checks = script.Of("not", checks)
	}
	c.expect(checks)
	return true
}

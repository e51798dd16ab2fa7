package convert

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"lookglass/internal/recording"
	"lookglass/recorder/internal/script"
)

// command is one of a Selenium IDE test.
type command struct {
	Command, Target, Value, Comment, WindowHandleName string
	Targets                                           [][]string
}

func (c command) String() string {
	if passwordField.MatchString(c.Target) {
		c.Value = ""
	}
	return strings.TrimRight(fmt.Sprintf("%s | %.120s | %.120s", c.Command, c.Target, c.Value), " |")
}

type seleniumCase struct {
	builder
	base     string
	commands []command
	next     int
	frames   []script.Map
	// windows numbers the tabs by their handles, in the order that they opened.
	windows map[string]int
	window  int
	// typed has the variables that hold a script's values, which a case keeps only as text.
	typed map[string]bool
	// acted is where in steps the last input stands, before which the answer to its dialog goes.
	acted int
	depth int
}

func selenium(data []byte) (cases []recording.Imported, err error) {
	var project struct {
		URL   string
		Tests []struct {
			Name     string
			Commands []command
		}
	}
	if err := decode(data, &project); err != nil {
		return nil, err
	}
	for i, test := range project.Tests {
		c := &seleniumCase{base: project.URL, commands: test.Commands, windows: map[string]int{}, window: 1, typed: map[string]bool{}}
		c.Name = cmp.Or(strings.TrimSpace(test.Name), fmt.Sprint("Test ", i+1))
		for c.block(); c.next < len(c.commands); c.block() {
			c.gap("%s ends nothing", c.take())
		}
		cases = append(cases, c.finish("Selenium IDE"))
	}
	return cases, nil
}

func (c *seleniumCase) take() command {
	c.next++
	c.place = fmt.Sprintf("test %q, command %d", c.Name, c.next)
	return c.commands[c.next-1]
}

func (c *seleniumCase) at(names ...string) bool {
	return c.next < len(c.commands) && slices.Contains(names, c.commands[c.next].Command)
}

// block converts commands up to the end of their block.
func (c *seleniumCase) block() {
	for c.next < len(c.commands) && !c.at("end", "else", "elseIf", "repeatIf") {
		switch cmd := c.take(); {
		case cmd.Command == "" || strings.HasPrefix(cmd.Command, "//"):
			if text := strings.TrimSpace(cmd.Comment + " " + cmd.String()); text != "" {
				c.steps = append(c.steps, script.Step{Comment: text})
			}
		case cmd.Command == "if":
			c.branch(cmd)
		case slices.Contains([]string{"times", "while", "forEach", "do"}, cmd.Command):
			c.loop(cmd)
		default:
			if cmd.Comment != "" {
				c.steps = append(c.steps, script.Step{Comment: cmd.Comment})
			}
			if cmd.WindowHandleName != "" {
				c.windows[cmd.WindowHandleName] = slices.Max(slices.AppendSeq([]int{1}, maps.Values(c.windows))) + 1
			}
			if !c.action(cmd) && !c.check(cmd) && !c.store(cmd) {
				c.gap("there is no counterpart to %s", cmd)
			}
		}
	}
}

// inner converts a block into steps of its own.
func (c *seleniumCase) inner(convert func()) []script.Step {
	outer := c.steps
	c.steps, c.depth = nil, c.depth+1
	convert()
	c.depth--
	inner := c.steps
	c.steps, c.acted = outer, len(outer)
	return inner
}

func hasSteps(steps []script.Step) bool {
	return slices.ContainsFunc(steps, func(s script.Step) bool { return s.Action != "" })
}

func (c *seleniumCase) end(names ...string) (last command) {
	if !c.at(names...) {
		c.gap("a block has no end")
		return last
	}
	return c.take()
}

var comparison = regexp.MustCompile(`^\s*\$\{(\w+)\}\s*(===?|!==?|<|>)\s*(?:"([^"\\$]*)"|'([^'\\$]*)'|(-?\d+(?:\.\d+)?|true|false))\s*$`)

// condition converts a comparison of a variable with a constant. For anything else it leaves a gap.
func (c *seleniumCase) condition(cmd command) script.Map {
	m := comparison.FindStringSubmatch(cmd.Target)
	if m == nil || strings.ContainsAny(m[2], "<>") && m[5] == "" {
		c.gap("the condition of %s is JavaScript; write it as a check", cmd)
		return script.Of("title", script.Text("the condition goes here"))
	}
	var matcher script.Value = script.Text(m[3] + m[4] + m[5])
	if key := map[byte]string{'!': "neq", '<': "lt", '>': "gt"}[m[2][0]]; key != "" {
		matcher = script.Of(key, matcher)
	}
	return script.Of("var", script.Of(m[1], matcher))
}

func (c *seleniumCase) branch(cmd command) {
	step := script.Step{Action: "if", Value: script.Of("when", c.condition(cmd))}
	then, otherwise := c.inner(c.block), []script.Step(nil)
	switch {
	case c.at("elseIf"):
		otherwise = c.inner(func() { c.branch(c.take()) })
	case c.at("else"):
		c.take()
		otherwise = c.inner(c.block)
		fallthrough
	default:
		c.end("end")
	}
	for _, b := range []script.Block{{Key: "then", Steps: then}, {Key: "else", Steps: otherwise}} {
		if hasSteps(b.Steps) {
			step.Blocks = append(step.Blocks, b)
		}
	}
	if step.Blocks != nil {
		c.steps = append(c.steps, step)
	}
}

func (c *seleniumCase) loop(cmd command) {
	head := script.Of("times", c.text(cmd.Target))
	switch cmd.Command {
	case "while":
		head = script.Of("until", script.Of("not", c.condition(cmd)))
	case "forEach", "do":
		c.gap("there is no counterpart to %s; the steps of its loop follow", cmd)
		head = script.Of("times", script.Number(1))
	}
	body := c.inner(c.block)
	if c.end("end", "repeatIf"); hasSteps(body) {
		c.steps = append(c.steps, script.Step{Action: "repeat", Value: head, Blocks: []script.Block{{Key: "steps", Steps: body}}})
	}
}

var variable = regexp.MustCompile(`\$\{(\w+)\}`)

func (*seleniumCase) text(text string) script.Template {
	return script.Template(variable.ReplaceAllString(script.Escape(text), "{{$1}}"))
}

var plainName = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

func (c *seleniumCase) locator(text string) script.Map {
	kind, rest, _ := strings.Cut(text, "=")
	quoted := `'` + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(rest) + `'`
	switch {
	case strings.HasPrefix(text, "//") || strings.HasPrefix(text, "(//"):
		return script.Of("xpath", c.text(text))
	case kind == "css" || kind == "xpath":
		return script.Of(kind, c.text(rest))
	case kind == "id" && plainName.MatchString(rest):
		return script.Of("css", script.Text("#"+rest))
	case kind == "id" || kind == "name":
		return script.Of("css", c.text("["+kind+"="+quoted+"]"))
	case kind == "linkText" || kind == "link":
		return script.Of("role", script.Text("link")).With("name", c.text(rest))
	case kind == "partialLinkText":
		return script.Of("role", script.Text("link")).With("name", script.Of("contains", c.text(rest)))
	}
	return nil
}

// target converts a command's locator, or returns nil. With fallbacks, the other recorded ones that do not go by position stand behind it.
func (c *seleniumCase) target(cmd command, fallbacks bool) script.Map {
	all := []script.Map{c.locator(cmd.Target)}
	if all[0] == nil {
		return nil
	}
	for _, other := range cmd.Targets {
		if len(other) == 2 && fallbacks && !strings.Contains(other[1], "position") && !strings.Contains(other[0], ":nth-") && c.locator(other[0]) != nil {
			all = append(all, c.locator(other[0]))
		}
	}
	var frame script.Map
	for _, f := range c.frames {
		frame = inFrame(f, frame)
	}
	return inFrame(withFallbacks(all), frame)
}

var pointerCommands = map[string]string{
	"click": "click", "clickAt": "click", "doubleClick": "double_click", "doubleClickAt": "double_click", "mouseOver": "hover", "check": "check", "uncheck": "uncheck",
}

// action reports whether the command is one that does something, and has a counterpart.
func (c *seleniumCase) action(cmd command) bool {
	target, acted := c.target(cmd, true), len(c.steps)
	kind, rest, _ := strings.Cut(cmd.Target, "=")
	number, notNumber := strconv.Atoi(cmp.Or(cmd.Target, cmd.Value))
	switch name := cmd.Command; {
	case name == "open":
		address := string(c.text(cmd.Target))
		if c.frames = nil; !strings.Contains(address, ":") && !strings.HasPrefix(address, "{{") {
			address = strings.TrimSuffix(c.base, "/") + "/" + strings.TrimPrefix(address, "/")
		}
		c.open(address)
	case pointerCommands[name] != "" && target != nil:
		c.add(pointerCommands[name], target)
		c.atPoint(target, map[bool]string{true: cmd.Value}[strings.HasSuffix(name, "At")])
	case (name == "type" || name == "editContent" && !strings.Contains(cmd.Value, "<")) && target != nil:
		c.fill(target, c.text(cmd.Value))
	case name == "sendKeys" && target != nil:
		c.sendKeys(target, cmd.Value)
	case name == "select" && target != nil && !strings.HasPrefix(cmd.Value, "index=") && !strings.HasPrefix(cmd.Value, "id="):
		c.add("select", target.With("value", c.text(strings.TrimPrefix(strings.TrimPrefix(cmd.Value, "label="), "value="))))
	case name == "dragAndDropToObject" && target != nil && c.locator(cmd.Value) != nil:
		c.add("drag", script.Of("from", target).With("to", c.target(command{Target: cmd.Value}, false)))
	case name == "close":
		c.add("close", nil)
	default:
		acted = c.acted
		switch {
		case name == "pause" && notNumber == nil && number > 0:
			c.add("wait", milliseconds(number))
		case name == "setWindowSize":
			c.add("viewport", script.Text(cmd.Target))
		case name == "selectFrame":
			return c.selectFrame(cmd.Target)
		case name == "storeWindowHandle":
			c.windows[cmd.Target] = c.window
		case name == "selectWindow" && kind == "handle" && c.windows[strings.Trim(rest, "${}")] > 0:
			c.window, c.frames = c.windows[strings.Trim(rest, "${}")], nil
			c.add("tab", script.Of("nth", script.Number(c.window)))
		case name == "echo" || name == "setSpeed" || name == "mouseOut" || name == "debugger":
			c.note("%s needs no step", cmd)
		default:
			return c.dialog(cmd)
		}
	}
	c.acted = acted
	return true
}

func (c *seleniumCase) selectFrame(locator string) bool {
	index, err := strconv.Atoi(strings.TrimPrefix(locator, "index="))
	switch {
	case locator == "relative=top":
		c.frames = nil
	case locator == "relative=parent":
		c.frames = c.frames[:max(0, len(c.frames)-1)]
	case err == nil:
		c.frames = append(c.frames, nthFrame(index))
	case c.locator(locator) != nil:
		c.frames = append(c.frames, c.locator(locator))
	default:
		return false
	}
	return true
}

var keyName = regexp.MustCompile(`\$\{KEY_(\w+)\}`)

func (c *seleniumCase) sendKeys(target script.Map, value string) {
	names := keyName.FindAllStringSubmatch(value, -1)
	for i, text := range keyName.Split(value, -1) {
		if text != "" && passwordField.MatchString(target.String()) {
			c.fill(target, c.text(text))
		} else if text != "" {
			c.pressIn(target, "end")
			c.add("type", script.Of("value", c.text(text)).With("by", script.Text("keys")))
		}
		if i < len(names) && slices.Contains([]string{"CTRL", "CONTROL", "SHIFT", "ALT", "META", "COMMAND"}, names[i][1]) {
			c.gap("sendKeys holds %s; write the chord as a press", names[i][1])
		} else if i < len(names) {
			c.pressIn(target, strings.Replace(names[i][1], "BKSP", "backspace", 1))
		}
	}
}

// dialog moves the answer to before the step that opens the dialog.
func (c *seleniumCase) dialog(cmd command) bool {
	var answer script.Value
	switch strings.TrimPrefix(cmd.Command, "webdriver") {
	case "assertAlert", "ChooseOkOnVisibleConfirmation", "acceptAlert", "acceptConfirmation":
		answer = script.Text("accept")
	case "ChooseCancelOnVisibleConfirmation", "ChooseCancelOnVisiblePrompt", "dismissConfirmation", "dismissPrompt":
		answer = script.Text("dismiss")
	case "AnswerOnVisiblePrompt", "answerPrompt":
		answer = script.Of("answer", c.text(cmd.Target))
	case "chooseOkOnNextConfirmation", "chooseCancelOnNextConfirmation", "chooseCancelOnNextPrompt", "answerOnNextPrompt":
		// A recorded test answers the open dialog with a further command.
		return slices.ContainsFunc(c.commands[c.next:], func(later command) bool { return strings.HasPrefix(later.Command, "webdriver") })
	case "assertConfirmation", "assertPrompt":
	default:
		return false
	}
	acted := min(c.acted, len(c.steps))
	if answer != nil && (acted == 0 || c.steps[acted-1].Action != "dialog") {
		c.steps, c.acted = slices.Insert(c.steps, acted, script.Step{Action: "dialog", Value: answer}), acted+1
	}
	if strings.HasPrefix(cmd.Command, "assert") {
		c.expect(script.Of("dialog", c.text(cmd.Target)))
	}
	return true
}

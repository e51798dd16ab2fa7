package convert

import (
	"regexp"
	"strconv"
	"strings"

	"lookglass/recorder/internal/script"
)

var checkCommand = regexp.MustCompile(`^(?:assert|verify|waitFor)(?:Element)?(Not)?(\w*)$`)

// check reports whether the command is a check, and has a counterpart.
func (c *seleniumCase) check(cmd command) bool {
	m := checkCommand.FindStringSubmatch(cmd.Command)
	if m == nil {
		return false
	}
	negated, subject, target := m[1] != "", m[2], c.target(cmd, false)
	var matcher script.Value = c.text(cmd.Value)
	if negated {
		matcher = script.Of("neq", matcher)
	}
	yes := script.Text(strconv.FormatBool(!negated))
	switch in := script.Of("in", target); {
	case subject == "" && plainName.MatchString(cmd.Target):
		c.expect(script.Of("var", script.Of(cmd.Target, matcher)))
	case subject == "Title" && !negated:
		c.expect(script.Of("title", c.text(cmd.Target)))
	case target == nil:
		return false
	case subject == "Text" || subject == "SelectedLabel":
		c.expect(in.With("text", matcher))
	case subject == "Value" || subject == "SelectedValue":
		c.expect(in.With("value", matcher))
	case subject == "Checked":
		c.expect(in.With("checked", yes))
	case subject == "Editable":
		c.expect(in.With("enabled", yes))
	case subject == "Visible" || subject == "Present":
		c.expect(script.Of(map[bool]string{false: "visible", true: "gone"}[negated], target))
	default:
		return false
	}
	if ms, err := strconv.Atoi(cmd.Value); err == nil && ms > 0 && ms != 10_000 && strings.HasPrefix(cmd.Command, "waitForElement") {
		c.option("timeout", milliseconds(ms))
	}
	if subject == "Present" {
		c.note("present is checked as visible")
	}
	return true
}

// store reports whether the command sets a variable or runs a script, and has a counterpart.
func (c *seleniumCase) store(cmd command) bool {
	name := cmd.Value
	extract := func(source script.Map) bool {
		c.add("extract", script.Of(name, source))
		c.typed[name] = strings.HasSuffix(cmd.Command, "Count")
		return true
	}
	if cmd.Command == "executeScript" || cmd.Command == "runScript" {
		return c.script(cmd)
	} else if !plainName.MatchString(name) {
		return false
	}
	if i := strings.LastIndex(cmd.Target, "@"); cmd.Command == "storeAttribute" && i > 0 && c.locator(cmd.Target[:i]) != nil {
		return extract(script.Of("in", c.target(command{Target: cmd.Target[:i]}, false)).With("attr", script.Text(cmd.Target[i+1:])))
	}
	_, set := c.typed[name]
	switch read := map[string]string{"storeText": "text", "storeValue": "value", "storeElementCount": "count", "storeXpathCount": "count"}[cmd.Command]; {
	case cmd.Command == "storeTitle":
		return extract(script.Of("read", script.Text("title")))
	case read != "" && c.locator(cmd.Target) != nil:
		return extract(script.Of("in", c.target(cmd, false)).With("read", script.Text(read)))
	case cmd.Command != "store":
		return false
	case !set && c.depth == 0 && !variable.MatchString(cmd.Target) && !strings.Contains(cmd.Target, "{{"):
		c.vars = c.vars.With(name, script.Text(cmd.Target))
	default:
		c.add("eval", script.Of("script", script.Text("args[0]")).With("args", script.List{c.text(cmd.Target)}).With("into", script.Text(name)))
	}
	c.typed[name] = false
	return true
}

func (c *seleniumCase) script(cmd command) bool {
	eval, args := script.Of("script", script.Template(variable.ReplaceAllString(cmd.Target, "args.$1"))), script.Map{}
	for _, m := range variable.FindAllStringSubmatch(cmd.Target, -1) {
		if c.typed[m[1]] {
			c.gap("%s reads %s, which a case keeps only as text; write it as an eval that converts it", cmd, m[1])
			return true
		} else if args.Get(m[1]) == nil {
			args = args.With(m[1], c.text(m[0]))
		}
	}
	if c.frames != nil {
		return false // an eval runs in the page, not in a frame
	} else if len(args) > 0 {
		eval = eval.With("args", args)
	}
	if cmd.Value != "" && cmd.Command == "executeScript" {
		eval, c.typed[cmd.Value] = eval.With("into", script.Text(cmd.Value)), true
	}
	c.acted = len(c.steps)
	c.add("eval", eval)
	return true
}

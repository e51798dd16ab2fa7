package recorder

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"lookglass/internal/desktop"
	"lookglass/internal/picture"
	"lookglass/internal/sight"
	"lookglass/recorder/internal/script"
)

// This file has the desktop steps whose form depends on what was under the pointer.

func (c *cutter) click(s spot, button desktop.Button, after frame) {
	v, before := c.look(s), len(c.steps)
	defer func() { c.clickStep = map[bool]int{true: len(c.steps)}[len(c.steps) > before] }()
	// A click on the title bar only brings the window forward, unless it is on one of the bar's buttons.
	if box := v.control.Box; s.at.In(s.window.Caption) && (box.Empty() || v.control.Kind == sight.Nothing || box.Dx() > 3*s.window.Caption.Dy()/2) {
		return
	}
	if button == desktop.Right {
		c.do("right_click", c.targetIn(v, false))
		return
	}
	if (v.control.Kind == sight.CheckBox || v.control.Kind == sight.Caption && s.window.Kind != desktop.Popup) && c.tick(v, after) {
		return
	}
	target := c.targetIn(v, false)
	if c.do("click", target); target.Get("label") != nil && target.Get("offset") == nil {
		c.fieldStep, c.fieldEmpty = len(c.steps), v.control.Content.Dx() <= v.px(2)
	}
}

// again makes the last click a double one. A check box takes that as two.
func (c *cutter) again() {
	switch last := c.last("click", "check", "uncheck"); {
	case last == nil || c.clickStep != len(c.steps):
	case last.Action == "click":
		last.Action = "double_click"
		c.save()
	default:
		c.do(map[string]string{"check": "uncheck", "uncheck": "check"}[last.Action], last.Value)
	}
}

// tick adds a step by the label of a check box that was clicked, or whose label was, and reports
// whether it did. A box that stayed as it was did not take the click, as in a row of a list.
func (c *cutter) tick(v *scene, after frame) bool {
	box := v.control.Box
	texts := []string{v.read(box)}
	if v.control.Kind == sight.CheckBox {
		texts = nil
		for _, run := range v.Screen.Runs() {
			if run.Overlaps(box) && run.Max.X > box.Max.X+box.Dx() { // the box and its label stand close
				texts = append(texts, v.read(image.Rect(box.Max.X+1, run.Min.Y, run.Max.X, run.Max.Y)))
			}
		}
		for _, l := range c.labels(v, box, func(r image.Rectangle) bool { return sight.SameRow(r, box) }) {
			texts = append(texts, l.text)
		}
	}
	state := func(v *scene, target script.Map) (on, seen bool) {
		f := v.find(target, v.FindToggle)
		seen = len(f.Matches) == 1 && f.Doubt() == "" && f.Toggle.Doubt == "" && f.Matches[0].Box.Inset(-v.px(24)).Overlaps(box)
		return f.Toggle.On, seen
	}
	for _, text := range slices.DeleteFunc(texts, func(text string) bool { return text == "" || c.showsSecret(text) }) {
		target := script.Of("label", script.Text(text))
		if was, seen := state(v, target); seen {
			is, seen := state(c.sceneOf(v.spot, after), target)
			if seen && is != was {
				c.do(map[bool]string{true: "check", false: "uncheck"}[is], target)
			}
			return seen && is != was
		}
	}
	return false
}

// area returns a target for the place where the wheel was turned. What is there is about to move, so it gets no picture.
func (c *cutter) area(s spot) script.Map {
	v := c.look(s)
	text := v.read(v.control.Content)
	if target := script.Of("text", script.Text(text)); text != "" && !c.showsSecret(text) && v.finds(target, v.control.Box) {
		return target
	}
	return c.byPlace(v)
}

func (c *cutter) drag(from, to spot) {
	a, b := c.look(from), c.sceneOf(to, to.last())
	// Within one control, as along a slider or through a text, the very points matter.
	exact := a.control.Box == b.control.Box || a.control.Kind == sight.Field
	c.do("drag", script.Of("from", c.targetIn(a, exact)).With("to", c.targetIn(b, exact)))
}

// visible adds a check of what lies in a box, or at a point if that is empty.
func (c *cutter) visible(s spot, box image.Rectangle, byText bool) {
	v := c.sceneOf(s, s.last())
	if v.checked = true; box.Empty() && byText {
		box = v.control.Content
	} else if box.Empty() && v.control.Kind != sight.Nothing {
		box = v.control.Box.Inset(-v.px(2))
	}
	if !byText {
		if target := c.byPicture(v, box); target != nil {
			c.add(script.Expect("visible", target))
		} else {
			c.Say("  no check was added: that picture is flat, shows a secret, or would not be found")
		}
		return
	}
	text := v.read(box)
	for _, matcher := range []script.Value{script.Text(text), script.Of("contains", script.Text(text))} {
		if target := c.narrowed(v, script.Of("text", matcher), box.Inset(-v.px(2)), false); target != nil && strings.TrimSpace(text) != "" {
			c.add(script.Expect("visible", target))
			return
		}
	}
	c.Say("  no check was added: no one line of text could be read there for certain")
}

func (c *cutter) snapshot(f frame) {
	w := f.front()
	box, corners := f.Content(w)
	pixels := picture.Crop(f.Picture(f.Windows), box)
	sidecar := c.sidecar(w, pixels.Rect, f.Scale)
	for _, corner := range corners {
		corner = corner.Sub(pixels.Rect.Min)
		sidecar.Mask = append(sidecar.Mask, []int{corner.Min.X, corner.Min.Y, corner.Dx(), corner.Dy()})
	}
	name := unused(c.folder+"/"+cmp.Or(script.Slug(c.stem()), "case")+"-snapshot", "-", c.Baselines.Has)
	c.keep(name, pixels, sidecar, "")
	c.require("scale", script.Number(f.Scale)) // no pixel may differ
	c.do("snapshot", script.Text(name))
}

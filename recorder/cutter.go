package recorder

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"unicode"

	"lookglass/internal/baseline"
	"lookglass/internal/desktop"
	"lookglass/internal/flow"
	"lookglass/internal/locate"
	"lookglass/internal/picture"
	"lookglass/internal/sight"
	"lookglass/recorder/internal/script"
	"lookglass/vision"
)

// cutter makes the targets of a desktop recording. It tries each as a run would, on the frame that it was made of.
type cutter struct {
	*take
	eye    *vision.Eye
	folder string
	// fieldStep is the number of the step that last clicked a field by its label.
	fieldStep  int
	fieldEmpty bool
	// clickStep is the number of the step that the last click made; 0 if it made none.
	clickStep int
}

func newCutter(t *take, program string) *cutter {
	return &cutter{take: t, eye: vision.NewEye(t.OCRDir), folder: cmp.Or(script.Slug(program), "program")}
}

// scene is a window in one frame, and the control at a point of it.
type scene struct {
	locate.Scene
	spot
	pixels  *image.RGBA
	control sight.Control
	// hovered is set if no frame shows the control without the pointer on it.
	hovered bool
	// checked is set if the target is for a check.
	checked bool
}

func (c *cutter) sceneOf(s spot, f frame) *scene {
	windows := []desktop.Window{s.window}
	if s.window.Kind == desktop.Popup {
		windows = f.popups()
	}
	pixels := f.Picture(windows)
	v := &scene{spot: s, pixels: pixels, Scene: locate.Scene{Screen: c.eye.See(pixels, f.Scale), Scale: f.Scale, Baselines: c.Baselines, Window: f.front().Bounds, Captions: []image.Rectangle{s.window.Caption}}}
	// Menus beside this one must not lend it their rows.
	v.control = c.eye.See(f.Picture([]desktop.Window{s.window}), f.Scale).Control(s.at, s.window.Kind == desktop.Popup)
	return v
}

func (v *scene) px(n int) int { return n * v.Scale / 100 }

// read returns the text in a box, or "" if it is not clear.
func (v *scene) read(box image.Rectangle) string {
	if reading, err := v.Screen.Read(context.Background(), box); err == nil && reading.Doubt == "" && !box.Empty() {
		return locate.Tidy(reading.Text)
	}
	return ""
}

// readAll returns all the texts that a box has a part of.
func (v *scene) readAll(box image.Rectangle) (all string) {
	for _, run := range v.Screen.Runs() {
		if run.Overlaps(box) {
			all += v.read(run)
		}
	}
	return all
}

// look returns the scene before the pointer came onto the control, if the same one was there then.
func (c *cutter) look(s spot) *scene {
	now := c.sceneOf(s, s.last())
	if now.control.Kind == sight.Nothing {
		return now
	}
	// A menu item, a tab or a row lights up well beyond its text.
	own := now.control.Box.Inset(-now.px(8))
	row := image.Rect(s.window.Bounds.Min.X, own.Min.Y, s.window.Bounds.Max.X, own.Max.Y)
	for _, lit := range []image.Rectangle{row, own, now.control.Box} {
		f, ok := s.calm(lit)
		if !ok {
			continue
		}
		calm := c.sceneOf(s, f)
		was, is := cmp.Or(calm.control.Content, calm.control.Box), cmp.Or(now.control.Content, now.control.Box)
		if a, b := calm.read(was), now.read(is); sight.Coincide(was, is) && (a == "" || b == "" || sight.SameText(a, b)) {
			return calm
		}
	}
	now.hovered = true
	return now
}

// finds reports whether a target has exactly one certain match, and that its point lies in a box.
func (v *scene) finds(target script.Map, box image.Rectangle) bool {
	f := v.find(target, v.Find)
	return len(f.Matches) == 1 && f.Doubt() == "" && f.Matches[0].Point.In(box)
}

func (v *scene) find(target script.Map, how func(context.Context, *flow.Target) (locate.Found, error)) (f locate.Found) {
	if t, err := script.Target(target); err == nil {
		f, _ = how(context.Background(), t) // what cannot be looked for is not found
	}
	return f
}

// label is a text near the control.
type label struct {
	text string
	box  image.Rectangle
}

// labels returns some of the texts nearest to a box, among those that keep accepts. Those in its row count as nearer.
func (c *cutter) labels(v *scene, box image.Rectangle, keep func(run image.Rectangle) bool) (labels []label) {
	const most = 6
	distance := func(r image.Rectangle) float64 {
		return math.Hypot(float64(max(r.Min.X-box.Max.X, box.Min.X-r.Max.X, 0))/4, float64(max(r.Min.Y-box.Max.Y, box.Min.Y-r.Max.Y, 0)))
	}
	runs := slices.DeleteFunc(v.Screen.Runs(), func(r image.Rectangle) bool {
		return r.Overlaps(box) || r.Dx() < r.Dy() || r.Dy() < v.px(6) || r.Overlaps(v.window.Caption) || !keep(r)
	})
	slices.SortStableFunc(runs, func(a, b image.Rectangle) int { return cmp.Compare(distance(a), distance(b)) })
	for _, run := range runs[:min(len(runs), 2*most)] {
		// What was typed, or is a number, is likely to be another next time.
		text := strings.TrimRight(v.read(run), ".:：… ")
		if strings.ContainsFunc(text, unicode.IsLetter) && len(labels) < most && !c.showsSecret(text) && !c.wasTyped(text) {
			labels = append(labels, label{text, run})
		}
	}
	return labels
}

func (c *cutter) wasTyped(text string) bool {
	return slices.ContainsFunc(c.steps, func(s script.Step) bool { return len(entered(s)) >= shortestHidden && shows(text, entered(s)) })
}

// offset adds the way from the middle of a box to the point.
func (v *scene) offset(target script.Map, from image.Rectangle) script.Map {
	by := v.at.Sub(sight.Centre(from)).Mul(100).Div(v.Scale)
	return target.With("offset", script.List{script.Number(by.X), script.Number(by.Y)})
}

// target returns the most readable target that finds a spot. With exact, it is the very point, not its control.
func (c *cutter) target(s spot, exact bool) script.Map { return c.targetIn(c.look(s), exact) }

func (c *cutter) targetIn(v *scene, exact bool) script.Map {
	box := v.control.Box
	var target script.Map
	if v.control.Kind == sight.Field {
		// A list that can be typed in opens only by its arrow.
		target, exact = c.byLabel(v), exact || v.at.X > box.Max.X-box.Dy() && !v.control.Content.Empty()
	}
	if target == nil && !v.control.Content.Empty() {
		target = c.byPicture(v, box.Inset(-v.px(map[bool]int{true: 3, false: 2}[v.control.Kind == sight.Caption])))
	}
	switch {
	case target != nil && exact:
		return v.offset(target, box)
	case target != nil:
		return target
	}
	return c.byPlace(v)
}

// byPlace returns a target for the very point: from a text nearby, or else from the window's corner.
func (c *cutter) byPlace(v *scene) script.Map {
	point := image.Rectangle{Min: v.at, Max: v.at}.Inset(-v.px(3))
	for _, l := range c.labels(v, point, func(image.Rectangle) bool { return true }) {
		text := script.Of("text", script.Text(l.text))
		if f := v.find(text, v.Find); len(f.Matches) == 1 && v.finds(v.offset(text, f.Matches[0].Box), point) {
			return v.offset(text, f.Matches[0].Box)
		}
	}
	return v.region(point)
}

func (c *cutter) byLabel(v *scene) script.Map {
	box := v.control.Box
	for _, l := range c.labels(v, box, func(r image.Rectangle) bool { return r.Min.X < box.Max.X && r.Min.Y < box.Max.Y }) {
		if target := script.Of("label", script.Text(l.text)); v.finds(target, box) {
			return target
		}
	}
	return nil
}

// byPicture saves a baseline that finds a box, or returns nil. For one that has twins it tries an
// anchor; then a larger picture; and then its number among them.
func (c *cutter) byPicture(v *scene, box image.Rectangle) script.Map {
	text := v.read(box)
	if c.showsSecret(text) || !v.checked && c.wasTyped(text) && v.control.Kind != sight.Button && v.window.Kind != desktop.Popup {
		return nil
	}
	base := c.folder + "/" + cmp.Or(script.Slug(text), c.nameless(v, box))
	// One that is there already may be of this very control.
	name := unused(base, "-", func(name string) bool {
		return c.Baselines.Has(name) && c.narrowed(v, script.Of("image", script.Text(name)), box, false) == nil
	})
	target := script.Of("image", script.Text(name))
	if c.Baselines.Has(name) {
		c.require("theme", script.Text(c.machine.Theme))
		return c.narrowed(v, target, box, false)
	}
	if byText := script.Of("text", script.Text(text)); v.hovered && strings.ContainsFunc(text, unicode.IsLetter) && v.finds(byText, box) {
		return byText // a picture would hold the hover effect
	}
	try := func(cut image.Rectangle, narrow func() script.Map) script.Map {
		cut = cut.Intersect(v.window.Bounds).Intersect(v.pixels.Rect)
		sidecar := c.sidecar(v.window, cut, v.Scale)
		if at := sight.Centre(box).Sub(cut.Min); !near(at, cut.Size().Div(2), v.Scale/3) {
			sidecar.Click = []int{at.X, at.Y}
		}
		b := baseline.New(v.pixels.SubImage(cut), sidecar)
		text := v.readAll(cut)
		if b.Findable() != nil || c.showsSecret(text) {
			return nil
		}
		c.Baselines.Offer(name, b)
		found := narrow()
		if found != nil {
			c.keep(name, picture.Crop(v.pixels, cut), sidecar, text)
		}
		return found
	}
	found := try(box, func() script.Map { return c.narrowed(v, target, box, false) })
	for _, more := range []int{12, 32} {
		if found == nil && !v.checked {
			found = try(box.Inset(-v.px(more)), func() script.Map { return map[bool]script.Map{true: target}[v.finds(target, box)] })
		}
	}
	if found == nil {
		found = try(box, func() script.Map { return c.narrowed(v, target, box, true) })
	}
	return found
}

// nameless names an icon after the text nearest to it.
func (c *cutter) nameless(v *scene, box image.Rectangle) string {
	for _, l := range c.labels(v, box, func(image.Rectangle) bool { return true }) {
		return "icon-by-" + script.Slug(l.text)
	}
	return "icon"
}

// narrowed returns the target, with an anchor if it needs one to find a box alone, or else with its number; or nil.
func (c *cutter) narrowed(v *scene, target script.Map, box image.Rectangle, byNumber bool) script.Map {
	matches := v.find(target, v.Find).Matches
	nth := 1 + slices.IndexFunc(matches, func(m sight.Match) bool { return m.Point.In(box) })
	switch {
	case nth == 0:
		return nil
	case v.finds(target, box):
		return target
	case v.checked:
		return v.fenced(target, box)
	}
	for _, l := range c.labels(v, box, func(image.Rectangle) bool { return true }) {
		relation := "near"
		if sight.SameRow(l.box, box) {
			relation = map[bool]string{true: "right_of", false: "left_of"}[l.box.Min.X < box.Min.X]
		} else if l.box.Min.X < box.Max.X && box.Min.X < l.box.Max.X {
			relation = map[bool]string{true: "below", false: "above"}[l.box.Min.Y < box.Min.Y]
		}
		if anchored := target.With(relation, script.Of("text", script.Text(l.text))); v.finds(anchored, box) {
			return anchored
		}
	}
	if numbered := target.With("nth", script.Number(nth)); byNumber && v.finds(numbered, box) {
		return numbered
	}
	return nil
}

// fenced keeps a target to the widest region that leaves its twins out. An anchor or a number would
// take a twin once the thing itself had gone, and the check could never fail.
func (v *scene) fenced(target script.Map, box image.Rectangle) script.Map {
	for _, margin := range []int{48, 24, 8} {
		if within := target.With("within", v.region(box.Inset(-v.px(margin)).Intersect(v.Window))); v.finds(within, box) {
			return within
		}
	}
	return nil
}

func (v *scene) region(box image.Rectangle) script.Map {
	var numbers script.List
	for _, n := range []int{box.Min.X - v.Window.Min.X, box.Min.Y - v.Window.Min.Y, box.Dx(), box.Dy()} {
		numbers = append(numbers, script.Number(max(0, n)*100/v.Scale))
	}
	return script.Of("region", numbers)
}

// describe names a spot for a todo.
func (c *cutter) describe(s spot) string {
	v := c.look(s)
	if text := v.read(v.control.Content); text != "" && !c.showsSecret(text) {
		return text
	}
	at := s.at.Sub(s.window.Bounds.Min)
	return fmt.Sprintf("the point %d,%d of the window", at.X, at.Y)
}

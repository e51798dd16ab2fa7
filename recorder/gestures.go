package recorder

import (
	"image"
	"slices"
	"time"

	"lookglass/internal/desktop"
	"lookglass/recorder/internal/script"
)

// gestures joins presses, releases and turns of the wheel into steps.
type gestures struct {
	// down is the press whose release is awaited, and clicked the last one that was a click.
	down, clicked *press
	// after gets the frame that shows what the last click did.
	after     chan frame
	scrolling *press
	notches   image.Point
	// submenus has, for each menu that the pointer opened by resting, where it rested.
	submenus map[desktop.WindowID]spot
}

type press struct {
	desktop.Input
	spot
}

// near reports whether two points are within the slip of a hand.
func near(a, b image.Point, scale int) bool {
	slip := 6 * scale / 100
	return a.Sub(b).In(image.Rect(-slip, -slip, slip+1, slip+1))
}

func (p *program) mouse(in desktop.Input) {
	where, own := p.frames.before(in.Time).spotAt(in.At)
	now := &press{in, where}
	switch scale := where.last().Scale; {
	case in.Kind == desktop.Released && p.down != nil && in.Button == p.down.Button:
		p.release(p.down, now, own)
		p.down = nil
	case in.Kind == desktop.Released:
	case !own:
		if in.Kind == desktop.Pressed && len(where.last().popups()) > 0 { // a click elsewhere closes a menu
			p.begin(where.frames)
			p.take.later(func() { p.take.press("escape") })
		}
	case in.Kind == desktop.Wheeled && len(in.Held) > 0:
		p.begin(where.frames)
		p.take.later(func() {
			if todo := script.Todo("a case cannot turn the wheel with a key held"); p.take.last("todo") == nil || p.take.last("todo").Value != todo.Value {
				p.take.add(todo)
			}
		})
	case in.Kind == desktop.Wheeled:
		if p.scrolling == nil || !near(in.At, p.scrolling.At, 4*scale) || in.Notches.X*p.notches.X+in.Notches.Y*p.notches.Y <= 0 {
			p.begin(where.frames)
			p.scrolling = now
		}
		p.notches = p.notches.Add(in.Notches)
	case p.clicked != nil && in.Button == desktop.Left && p.clicked.Button == desktop.Left && near(in.At, p.clicked.At, scale) &&
		where.window.ID == p.clicked.window.ID && in.Time.Sub(p.clicked.Time) < min(p.stage.DoubleClickTime(), doubleClickTime):
		p.endClick()
		p.clicked = nil
		p.take.later(p.cutter.again)
	default:
		p.begin(where.frames)
		p.down, p.clicked = now, nil
	}
}

// doubleClickTime bounds the system's, which allows for two separate presses of one key of a calculator.
const doubleClickTime = 400 * time.Millisecond

func (p *program) release(down, up *press, own bool) {
	still := near(down.At, up.At, down.last().Scale)
	switch {
	case down.Button == 0 || len(down.Held) > 0:
		p.take.later(func() {
			p.take.add(script.Todo("a case cannot click with the middle button or with a key held, as was done on %s", p.cutter.describe(down.spot)))
		})
	case still:
		p.click(down)
	case own && up.window.Kind == desktop.Popup && up.window.ID != down.window.ID: // through a menu with the button held
		p.click(down)
		up.Button = desktop.Left
		p.click(up)
	case down.At.In(down.window.Caption) || !down.At.In(down.window.Bounds.Inset(4)): // the window was moved or sized
	default:
		if to, seen := down.spotAt(up.At); seen && own && down.Button == desktop.Left {
			p.take.later(func() { p.cutter.drag(down.spot, to) })
		} else {
			p.take.later(func() { p.take.add(script.Todo("a drag from %s cannot be replayed", p.cutter.describe(down.spot))) })
		}
	}
}

func (p *program) click(c *press) {
	var hovers []spot
	for w := c.window; len(hovers) < len(p.submenus) && p.submenus[w.ID].frames != nil; w = hovers[len(hovers)-1].window {
		hovers = append(hovers, p.submenus[w.ID])
	}
	clear(p.submenus)
	p.endClick()
	after := make(chan frame, 1)
	p.clicked, p.after = c, after
	p.take.later(func() {
		for _, hover := range slices.Backward(hovers) {
			p.take.do("hover", p.cutter.target(hover, false))
		}
		p.cutter.click(c.spot, c.Button, <-after)
	})
}

// answerTime is how long a program gets to show what a click did.
const answerTime = 400 * time.Millisecond

func (p *program) endClick() {
	if p.after != nil {
		p.after <- p.frames.last()
		p.after = nil
	}
}

// noticeSubmenu remembers where the pointer was when a menu opened beside another, unless a click or a key opened it.
func (p *program) noticeSubmenu(before frames) {
	if len(before) == 0 {
		return
	}
	now := p.frames.last()
	for _, w := range now.popups() {
		if slices.ContainsFunc(before.last().popups(), func(o desktop.Window) bool { return o.ID == w.ID }) {
			continue
		}
		delete(p.submenus, w.ID)
		where, own := before.before(now.time).spotAt(before.last().pointer)
		clicked := slices.ContainsFunc([]*press{p.down, p.clicked}, func(c *press) bool {
			return c != nil && c.window.ID == where.window.ID && near(image.Pt(0, c.At.Y), image.Pt(0, where.at.Y), 2*now.Scale)
		})
		if own && where.window.Kind == desktop.Popup && !clicked {
			if p.submenus == nil {
				p.submenus = map[desktop.WindowID]spot{}
			}
			p.submenus[w.ID] = where
		}
	}
}

func (p *program) endScrolling() {
	const notch = 50 // as a run counts it
	if p.scrolling == nil {
		return
	}
	where, n := p.scrolling.spot, p.notches
	p.scrolling, p.notches = nil, image.Point{}
	direction := map[image.Point]string{{0, 1}: "down", {0, -1}: "up", {1, 0}: "right", {-1, 0}: "left"}[image.Pt(max(-1, min(n.X, 1)), max(-1, min(n.Y, 1)))]
	p.take.later(func() {
		p.take.do("scroll", script.Of("in", p.cutter.area(where)).With("direction", script.Text(direction)).With("by", script.Number(notch*max(n.X, -n.X, n.Y, -n.Y))))
	})
}

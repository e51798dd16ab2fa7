//go:build linux

package e2e

import (
	"fmt"
	"image"
	"image/color"
	"io"
	"strings"
	"testing"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"lookglass/internal/outcome"
)

// Each target has a colour of its own. The page tells of a press at once, and waits while the test looks at the screen.
const targets = `<title>Targets</title><style>button{position:absolute;width:60px;height:40px;border:0;color:#0000}</style>
<button id="a" style="left:60px;top:50px;background:#00f0a0">A</button><button id="b" style="left:420px;top:260px;background:#00a0f0">B</button>
<script>const watcher = new MutationObserver(() => tell('changed'))
onload = () => watcher.observe(document, {subtree: true, childList: true, attributes: true, characterData: true})
onpointerdown = e => tell('press', e.target.id)
const sheets = () => document.styleSheets.length + document.adoptedStyleSheets.length</script>`

var (
	cursorInk    = color.RGBA{0xe0, 0x00, 0xc0, 0xff}
	targetColour = map[string]color.RGBA{"a": {0x00, 0xf0, 0xa0, 0xff}, "b": {0x00, 0xa0, 0xf0, 0xff}}
)

func init() { xgb.Logger.SetOutput(io.Discard) }

// screenshot reads the X server's own pixels.
func (d *desk) screenshot() *image.RGBA {
	conn, err := xgb.NewConnDisplay(d.output("printenv", "DISPLAY"))
	if err != nil {
		d.Error(err)
		return &image.RGBA{}
	}
	defer conn.Close()
	screen := xproto.Setup(conn).DefaultScreen(conn)
	reply, _ := xproto.GetImage(conn, xproto.ImageFormatZPixmap, xproto.Drawable(screen.Root), 0, 0, screen.WidthInPixels, screen.HeightInPixels, 0xffffffff).Reply()
	shot := image.NewRGBA(image.Rect(0, 0, int(screen.WidthInPixels), int(screen.HeightInPixels)))
	for i := 0; i < len(shot.Pix); i += 4 {
		copy(shot.Pix[i:], []byte{reply.Data[i+2], reply.Data[i+1], reply.Data[i], 0xff})
	}
	return shot
}

func (d *desk) output(name string, args ...string) string {
	out, _ := d.command("timeout", append([]string{fmt.Sprint(patience.Seconds()), name}, args...)...).Output()
	return strings.TrimSpace(string(out))
}

func boxOf(p *image.RGBA, c color.RGBA) (box image.Rectangle) {
	for y := p.Rect.Min.Y; y < p.Rect.Max.Y; y++ {
		for x := p.Rect.Min.X; x < p.Rect.Max.X; x++ {
			if p.RGBAAt(x, y) == c {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return box
}

// watchCursor checks at each press that the pointer's tip is on the middle of the target already.
func (s *site) watchCursor(after func(id string)) {
	s.onTell = func(text string) {
		id, pressed := strings.CutPrefix(text, "press ")
		if !pressed {
			return
		}
		shot := s.screenshot()
		target, pointer := boxOf(shot, targetColour[id]), boxOf(shot, cursorInk)
		if miss := pointer.Min.Sub(target.Min.Add(target.Size().Div(2))); pointer.Empty() || target.Empty() || !miss.In(image.Rect(-2, -2, 5, 5)) {
			s.Errorf("at the press on %s at %v, the pointer was at %v", id, target, pointer)
		}
		if active := s.output("xdotool", "getactivewindow", "getwindowname"); !strings.Contains(active, "Targets") {
			s.Errorf("%q has the focus", active)
		}
		// The system's pointer passes through to the browser. Wine lets it through only to its own windows, which package desktop tests.
		under := func(p image.Point) string {
			_, window, _ := strings.Cut(s.output("xdotool", "mousemove", fmt.Sprint(p.X), fmt.Sprint(p.Y), "getmouselocation", "mousemove", "1919", "1079"), "window:")
			return window
		}
		if on, beside := under(pointer.Min.Add(image.Pt(3, 9))), under(target.Min); !s.wine && (on != beside || on == "") {
			s.Errorf("the pointer is not let through: it is in window %s, not %s", on, beside)
		}
		after(id)
	}
}

const pressBoth = `
  - click: {css: "#a"}
  - click: {css: "#b"}
  - click: {css: "#a"}
  - eval: tell(sheets(), document.querySelectorAll('*').length)
  - expect: {title: Targets}`

func (s *site) moveBrowser(string) {
	s.output("xdotool", "getactivewindow", "windowmove", "--sync", fmt.Sprint(40+31*len(s.heard())), fmt.Sprint(20+17*len(s.heard())))
}

func TestCursorIsAtTheTargetBeforeThePageGetsTheClick(t *testing.T) {
	onBoth(t, func(d *desk) {
		s := serve(d, targets)
		if d.wine {
			s.flags = []string{"--browser", d.chromium("--window-size=900,700", "about:blank")}
		}
		s.watchCursor(s.moveBrowser)
		r := s.run(pressBoth, outcome.Passed)
		s.wantTold("press a", "press b", "press a", "2 11")
		// The last step has no marks, and the pointer rests on the page.
		if last := open(d.T, evidence(r, r.Cases[0].Steps[5].Screenshot)); !boxOf(last, cursorInk).Empty() {
			d.Error("the pointer is in the evidence")
		}
	})
}

func TestCursorHoldsUnderScaleAndZoom(t *testing.T) {
	d := newDesk(t, false).at(150)
	s := serve(d, targets)
	d.write(".lookglass/profiles/zoomed/Default/Preferences", `{"partition": {"default_zoom_level": {"x": 1.2239010857415449}}}`)
	s.watchCursor(s.moveBrowser)
	s.begin("\n  - viewport: 800x500" + goHome + "\n  - eval: tell(devicePixelRatio)" + pressBoth + "\nprofile: zoomed").result(outcome.Passed)
	s.wantTold("1.875", "press a", "press b", "press a", "2 11")
}

func TestTargetThatMovesDuringTheGlideIsAimedAtAgain(t *testing.T) {
	s := serve(newDesk(t, false), targets+`<script>a.onclick = () => setTimeout(() => b.animate({left: ['200px', '200px']}, {fill: 'forwards'}), 250)
b.onclick = e => tell(e.clientX)</script>`)
	s.watchCursor(func(string) {})
	s.run(`
  - click: {css: "#a"}
  - click: {css: "#b"}`+checked, outcome.Passed)
	s.wantTold("press a", "press b", "230")
}

func TestDeadCursorDoesNotStopTheRun(t *testing.T) {
	s := serve(newDesk(t, false), targets)
	s.onTell = func(string) {
		if overlay := s.output("xdotool", "search", "--name", "^LookglassOverlay$"); overlay != "" {
			s.output("xdotool", "windowkill", overlay)
		}
	}
	r := s.run(pressBoth, outcome.Passed)
	if s.wantTold("press a", "press b", "press a", "2 11"); !strings.Contains(r.Cases[0].Steps[2].Detail, "the cursor is no longer shown") {
		t.Errorf("the run does not note it: %+v", r.Cases[0].Steps[2])
	}
}

func TestWithoutCursorAWindowDrawsAsHeadlessDoes(t *testing.T) {
	s := serve(newDesk(t, false), targets+`<p style="margin:400px 0 2000px">Long enough to scroll</p>`)
	s.onTell = func(string) {
		if shot := s.screenshot(); !boxOf(shot, cursorInk).Empty() || boxOf(shot, targetColour["a"]).Empty() {
			t.Error("the pointer shows, or the browser does not")
		}
	}
	s.begin(goHome+"\n  - snapshot: page", "--headless", "--update-baselines").result(outcome.Passed)
	s.begin(goHome+"\n  - snapshot: page\n  - click: {css: '#a'}", "--no-cursor").result(outcome.Passed)
	s.wantTold("press a")
}

//go:build linux

package e2e

import (
	"fmt"
	"image"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"lookglass/internal/sight"
	"lookglass/vision"
)

// tester is a person at a recording or the picker, played by xdotool.
type tester struct {
	*running
	// strip is the corner of the recording strip.
	strip image.Point
}

// The strip's buttons, from the left.
const (
	pauseButton = iota
	titleButton
	pictureButton
	textButton
	snapshotButton
	secretButton
	stopButton
)

func (d *desk) record(name string, args ...string) tester {
	d.Helper()
	t := tester{running: d.lookglass(append([]string{"record", "cases/" + name + ".yaml"}, args...)...)}
	t.waitToPrint("recording; press")
	d.waitFor("the strip", func() bool {
		t.strip = boxOf(d.screenshot(), stripGround).Min
		return t.strip != image.Point{}
	})
	return t
}

func (d *desk) xdotool(args ...any) {
	d.Helper()
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = fmt.Sprint(arg)
	}
	if out, err := d.command("xdotool", words...).CombinedOutput(); err != nil {
		d.Fatalf("xdotool %v: %v: %s", words, err, out)
	}
}

// reaction is a person's pace. It is part of the play, and waits for nothing.
const reaction = 300 * time.Millisecond

func (t tester) move(to image.Point) {
	var from image.Point
	_, _ = fmt.Sscanf(t.output("xdotool", "getmouselocation"), "x:%d y:%d", &from.X, &from.Y)
	var args []any
	for i := 1; i <= 4; i++ {
		at := from.Add(to.Sub(from).Mul(i).Div(4))
		args = append(args, "mousemove", at.X, at.Y, "sleep", 0.02)
	}
	t.xdotool(args...)
	time.Sleep(reaction)
}

func (t tester) clickAt(at image.Point, button int) {
	t.move(at)
	t.xdotool("mousedown", button, "sleep", 0.04, "mouseup", button)
	time.Sleep(reaction)
}

func (t tester) drag(from, to image.Point) {
	t.move(from)
	t.xdotool("mousedown", 1)
	t.move(from.Add(to).Div(2))
	t.move(to)
	t.xdotool("mouseup", 1)
	time.Sleep(reaction)
}

func newEye() *vision.Eye { return vision.NewEye(filepath.Join(repository, "bin", "ocr")) }

// eyes has one for X11 and one for Wine, which remember what they have read.
var eyes = map[bool]func() *vision.Eye{false: sync.OnceValue(newEye), true: sync.OnceValue(newEye)}

// see waits for a text, and returns each place where it is, in reading order.
func (t tester) see(text string) (boxes []image.Rectangle) {
	t.Helper()
	t.waitFor(text+" on the screen", func() bool {
		found, _ := eyes[t.wine]().See(t.screenshot(), t.scale).Text(t.Context(), sight.Label(text))
		for _, m := range found.Matches {
			boxes = append(boxes, m.Box)
		}
		return boxes != nil
	})
	return boxes
}

func (t tester) at(text string) image.Point {
	t.Helper()
	return sight.Centre(t.see(text)[0])
}

func (t tester) click(text string) {
	t.Helper()
	t.clickAt(t.at(text), 1)
}

func (t tester) write(text string) {
	t.xdotool("type", "--delay", 30, text)
	time.Sleep(reaction)
}

func (t tester) keys(chords ...any) {
	t.xdotool(slices.Concat([]any{"key", "--delay", 60}, chords)...)
	time.Sleep(reaction)
}

func (t tester) press(button int) { t.clickAt(t.strip.Add(image.Pt(150+92*button+44, 18)), 1) }

// choose presses one of the strip's checks, and clicks what it is to be about.
func (t tester) choose(button int, at image.Point) {
	t.Helper()
	const prompt = "choose what to check"
	before := strings.Count(read(t.stderr), prompt)
	t.press(button)
	t.waitFor(prompt, func() bool { return strings.Count(read(t.stderr), prompt) > before })
	t.clickAt(at, 1)
}

func (t tester) waitForTitle(part string) {
	t.Helper()
	t.waitFor("the title "+part, func() bool { return strings.Contains(t.output("xdotool", "getactivewindow", "getwindowname"), part) })
	time.Sleep(reaction)
}

// saved waits for the recording to end, and wants its case to hold these parts in this order.
func (t tester) saved(name string, parts ...string) string {
	t.Helper()
	if code := t.wait(); code != 0 {
		t.Fatalf("the recording ended with exit code %d:\n%s", code, read(t.stderr))
	}
	text := read(filepath.Join(t.dir, "cases", name+".yaml"))
	t.Log("\n" + text) // for a person to read
	rest := text
	for _, part := range parts {
		_, after, ok := strings.Cut(rest, part)
		if !ok {
			t.Fatalf("the case lacks %q where it should be\n%s", part, read(t.stderr))
		}
		rest = after
	}
	return text
}

// wantNowhere searches the workspace's cases and baselines, and what was printed.
func (t tester) wantNowhere(texts ...string) {
	t.Helper()
	all := read(t.stdout) + read(t.stderr)
	for _, folder := range []string{"cases", "baselines"} {
		_ = filepath.WalkDir(filepath.Join(t.dir, folder), func(path string, _ fs.DirEntry, _ error) error {
			if !strings.HasSuffix(path, ".log") {
				all += path + read(path)
			}
			return nil
		})
	}
	for _, text := range texts {
		if strings.Contains(all, text) {
			t.Errorf("%q was written", text)
		}
	}
}

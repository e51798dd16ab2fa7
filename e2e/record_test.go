//go:build linux

package e2e

import (
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"lookglass/internal/outcome"
	"lookglass/internal/sight"
	"lookglass/internal/textfile"
)

var stripGround = color.RGBA{0x20, 0x22, 0x28, 0xff}

func (d *desk) replay(name string) *running {
	return d.lookglass("run", "--json", "cases/"+name+".yaml")
}

// wantFile checks a file that a program saved, and removes it for the next replay.
func (d *desk) wantFile(path, content string) {
	d.Helper()
	if text, err := textfile.Read(path, 1<<20); err != nil || strings.TrimSpace(text) != content {
		d.Errorf("%s holds %q: %v", path, text, err)
	}
	_ = os.Remove(path)
}

// window returns the inside of the active window.
func (d *desk) window() image.Rectangle {
	var id string // without one, xwininfo would wait for a click
	d.waitFor("an active window", func() bool { id = d.output("xdotool", "getactivewindow"); return id != "" })
	var at, size image.Point
	for line := range strings.Lines(d.output("xwininfo", "-id", id)) {
		_, _ = fmt.Sscanf(line, " Absolute upper-left X: %d", &at.X)
		_, _ = fmt.Sscanf(line, " Absolute upper-left Y: %d", &at.Y)
		_, _ = fmt.Sscanf(line, " Width: %d", &size.X)
		_, _ = fmt.Sscanf(line, " Height: %d", &size.Y)
	}
	return image.Rectangle{Min: at, Max: at.Add(size)}
}

// afresh keeps a GTK program from its earlier settings.
func (d *desk) afresh() *desk {
	home := d.TempDir()
	return d.with("XDG_CONFIG_HOME=" + home).with("XDG_DATA_HOME=" + home).with("GSETTINGS_BACKEND=memory")
}

func TestRecordsNotepadAndMousepad(t *testing.T) {
	onBoth(t, func(d *desk) {
		program, args := "mousepad", []string{"--launch", "mousepad", "--", "--disable-server"}
		if d.wine {
			program, args = "notepad", []string{"--launch", "notepad.exe"}
		}
		// A program starts in its case's folder, but Wine's dialog opens in the last one that it was in.
		note, typed := filepath.Join(d.dir, "cases", "note.txt"), "note.txt"
		if d.wine {
			note = filepath.Join(d.TempDir(), typed)
			typed = d.native(note)
		}
		p := d.afresh().record("save-note", args...)
		p.write("Dear Adx")
		p.keys("BackSpace")
		p.write("a, {{hi}}!")
		p.click("File")
		p.click("Save as")
		p.waitForTitle("Save As")
		p.write(typed)
		p.keys("Return")
		p.waitForTitle("note.txt")
		p.press(stopButton)
		text := p.saved("save-note", "name: Save note", `type: "Dear Ada, {{{{hi}}!"`, "click: {image: "+program+"/file}", "click: {image: "+program+"/save-as}",
			"expect: {title: Save As}", "press: enter", "expect: {title: ", "note.txt")
		if strings.Contains(text, "wait") || strings.Contains(text, "scale") || strings.Count(text, "click") != 2 {
			d.Error("it has a pause, a scale or a click of the strip")
		}
		d.wantFile(note, "Dear Ada, {{hi}}!")

		// Notepad opens where it was last.
		if d.wine {
			for key, value := range map[string]string{"iWindowPosX": "610", "iWindowPosY": "240"} {
				_ = d.command(filepath.Join(repository, "scripts", "wine"), "reg", "add", `HKCU\Software\Microsoft\Notepad`, "/v", key, "/t", "REG_DWORD", "/d", value, "/f").Run()
			}
			defer d.command(filepath.Join(repository, "scripts", "wine"), "reg", "delete", `HKCU\Software\Microsoft\Notepad`, "/f").Run() //nolint:errcheck // later tests find it anywhere
		}
		r := d.afresh().replay("save-note").result(outcome.Passed)
		if area := r.Cases[0].Steps[0].Area; d.wine && area.Min.X < 600 {
			d.Errorf("the window has not moved: %v", area)
		}
		d.wantFile(note, "Dear Ada, {{hi}}!")
		d.at(150).afresh().replay("save-note").result(outcome.Passed)
		d.wantFile(note, "Dear Ada, {{hi}}!")
	})
}

func TestRecordsAGridOfSimilarButtons(t *testing.T) {
	d := newDesk(t, false)
	p := d.afresh().record("sum", "--launch", "galculator")
	p.move(image.Pt(5, 500))
	w, second := d.window(), p.at("sqrt").Y
	key := func(column, row int) image.Point {
		return image.Pt(w.Min.X+w.Dx()*(2*column+1)/10, second+(w.Max.Y-second)*2*(row-1)/7)
	}
	for _, at := range []image.Point{key(1, 1), key(2, 2), key(3, 2), key(2, 3), key(3, 4), key(2, 1), key(4, 4)} {
		p.clickAt(at, 1)
	}
	p.choose(textButton, image.Pt(w.Max.X-40, w.Min.Y+66))
	p.keys("ctrl+alt+shift+q")
	p.saved("sum", "galculator/8}", "galculator/6}", "galculator/times}", "galculator/3}", "galculator/plus}", "galculator/9}", "galculator/equals}", "expect: {visible: {text: 267}}")
	d.afresh().replay("sum").result(outcome.Passed)
}

func TestRecordsAForm(t *testing.T) {
	onBoth(t, func(d *desk) {
		form := d.open("Orders", "form")
		p := d.record("order", "--attach", "Orders")
		p.click("old name")
		p.keys("ctrl+a")
		p.write("hunter2 two")
		p.press(secretButton)
		p.clickAt(image.Pt(p.at("Open").X, p.at("Code").Y), 1)
		p.write("B7")
		p.click("Gift wrap")
		p.clickAt(sight.Centre(p.see("Open")[1]), 1)
		p.press(pauseButton)
		p.click("Continue")
		p.press(pauseButton)
		p.drag(p.at("Basket"), p.at("Shelf"))
		p.move(p.at("Order 4174"))
		p.xdotool("click", "--repeat", 2, "--delay", 60, 1)
		p.clickAt(p.at("Order 4248"), 3)
		p.xdotool("click", "--repeat", 3, "--delay", 60, 5)
		p.click("Submit")
		p.choose(pictureButton, p.at("Prepare"))
		p.signal(syscall.SIGINT)
		p.saved("order", "attach: Orders", `fill: {label: Name, value: "{{secret.SECRET}}"}`, "fill: {label: Code, value: B7", "check: {label: Gift wrap}",
			"open, right_of: {text: Archive}}", "drag: {from: {image: ", "double_click: ", "right_click: ", "scroll: ", "submit}", "expect: {visible: {image: ")
		p.wantNowhere("hunter2", "continue")
		done := strings.Split(strings.Replace(strings.Join(d.log("Orders"), "\n"), "continue\n", "", 1), "\n")
		form.kill()

		// This field refuses paste, which a recording cannot know.
		path := filepath.Join(d.dir, "cases", "order.yaml")
		d.write("cases/order.yaml", strings.Replace(read(path), "value: B7", "value: B7, by: keys", 1))
		d.open("Orders", "form")
		d.with("SECRET=hunter2 two").replay("order").result(outcome.Passed)
		d.wantLog("Orders", done...)
	})
}

func TestRecordingKeepsOnlyItsProgramsInputAndSurvivesAKill(t *testing.T) {
	onBoth(t, func(d *desk) {
		d.open("Orders", "form")
		p := d.record("short", "--attach", "Orders")
		p.click("Continue")
		other := d.open("Chat", "visitor")
		p.waitForTitle("Chat")
		p.clickAt(sight.Centre(d.window()), 1)
		p.write("private")
		p.keys("Return")
		other.kill()
		p.click("Submit")
		p.waitToPrint("3  click")
		p.kill()
		if text := read(filepath.Join(d.dir, "cases", "short.yaml")); strings.Count(text, "\n  - ") != 3 || !strings.Contains(text, "/continue}\n  - click: {image: ") {
			d.Errorf("the case is\n%s", text)
		}
		again := d.lookglass("record", "cases/short.yaml", "--attach", "Orders")
		if again.wait() != 2 || !strings.Contains(read(again.stderr), "exists already") {
			d.Errorf("a case was not kept from being replaced: %s", read(again.stderr))
		}
	})
}

func TestRecordingAppliesTheLayoutAndDeadKeys(t *testing.T) {
	onBoth(t, func(d *desk) {
		_ = d.command("setxkbmap", "de").Run()
		defer d.command("setxkbmap", "us").Run() //nolint:errcheck // later tests would show it
		d.open("Orders", "form")
		p := d.record("accents", "--attach", "Orders")
		p.click("old name")
		// By their codes, the keys of y, semicolon, equals and e on a US keyboard, and AltGr with q.
		p.keys("ctrl+a", 29, 47)
		p.clickAt(image.Pt(p.at("Open").X, p.at("Code").Y), 1)
		p.keys(21, 26)
		p.xdotool("keydown", 108, "key", 24, "keyup", 108)
		p.click("Submit")
		p.press(stopButton)
		// Wine passes dead keys to an input method, whose text no hook sees.
		p.saved("accents", "fill: {label: Name, value: zö}", map[bool]string{false: "fill: {label: Code, value: é@}", true: `todo: "an input method`}[d.wine])
		d.wantLog("Orders", "submit zö|Athens|é@|010")
	})
}

func TestTypingInAPasswordBoxBecomesASecret(t *testing.T) {
	d := newDesk(t, true) // X11 does not tell
	d.open("Orders", "password")
	p := d.record("sign-in", "--attach", "Orders")
	p.clickAt(image.Pt(p.at("Open").X, p.at("Code").Y), 1)
	p.write("s3cret-pin")
	p.press(titleButton)
	p.press(snapshotButton)
	p.press(stopButton)
	p.saved("sign-in", "scale: 100", `fill: {label: Code, value: "{{secret.CODE}}"}`, "expect: {title: Orders}", "snapshot: probe/sign-in-snapshot")
	p.wantNowhere("s3cret")
}

func TestRecordingThatClosesItsProgramChecksThat(t *testing.T) {
	d := newDesk(t, false)
	p := d.afresh().record("quit", "--launch", "galculator")
	p.keys("ctrl+q")
	text := p.saved("quit", "press: ctrl+q", "expect: {gone: ")
	d.afresh().replay("quit").result(outcome.Passed)
	d.write("cases/quit.yaml", strings.Replace(text, "ctrl+q", "escape", 1)+"    timeout: 500ms\n")
	d.afresh().replay("quit").result(outcome.Failed)
}

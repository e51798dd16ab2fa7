//go:build linux

package e2e

import (
	"encoding/json"
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"lookglass/internal/outcome"
	"lookglass/internal/picture"
)

// gate is a step that waits until the test has done something, and then calls pass.
const gate = `
  - expect: {file: go}
    timeout: 1m`

// midway lets a run attach to the form, has something happen, and lets it go on.
func (d *desk) midway(steps string, happen func()) *running {
	_ = os.Remove(filepath.Join(d.dir, "go"))
	run := d.begin("\n  - attach: Orders" + gate + steps)
	run.waitToPrint("attach Orders")
	happen()
	d.write("go", "")
	return run
}

func TestWindowThatStealsTheFocusGetsNoInput(t *testing.T) {
	onBoth(t, func(d *desk) {
		d.open("Orders", "form")
		for _, step := range []string{"type: secret words", "type: {value: secret words, by: keys}", "press: ctrl+a", "click: {text: Submit}"} {
			var thief *running
			d.midway("\n  - "+step+"\n  - expect: {title: Orders}", func() { thief = d.open("Thief", "thief") }).result(outcome.Blocked, `"Thief"`)
			thief.kill()
			d.wantLog("Thief")
		}
		d.wantLog("Orders")
	})
}

func TestProgramIsBroughtBackOnce(t *testing.T) {
	onBoth(t, func(d *desk) {
		d.open("Orders", "form")
		d.midway(`
  - press: end
  - type: " again"
  - click: {text: Submit}
  - expect: {title: Orders}`, func() { d.open("Visitor", "visitor") }).result(outcome.Passed)
		d.wantLog("Orders", "submit old name again|Athens||010")
		d.wantLog("Visitor")
	})
}

func TestCoveredProgramIsNeitherClickedNorTakenForGone(t *testing.T) {
	onBoth(t, func(d *desk) {
		d.open("Orders", "form")
		for _, step := range []string{"click: {region: [20, 250, 60, 20]}", "click: {text: Submit}", "expect: {gone: {text: Submit}}"} {
			var cover *running
			d.midway("\n  - "+step+"\n    timeout: 500ms", func() { cover = d.open("Cover", "cover") }).result(outcome.Blocked, `"Cover"`)
			cover.kill()
			d.wantLog("Cover")
		}
		d.wantLog("Orders")
	})
}

func TestWrongScaleIsSkippedBeforeAnythingRuns(t *testing.T) {
	onBoth(t, func(d *desk) {
		r := d.at(150).run(launchForm+"\nrequires: {scale: 100, resolution: 1280x720, theme: dark, color_depth: 16}", outcome.Skipped,
			"scale 100%", "150%", "1280x720", "1920x1080", "dark", "light", "color_depth 16")
		if _, err := os.Stat(filepath.Join(d.dir, "Orders.log")); err == nil || len(r.Cases[0].Steps) > 0 {
			d.Error("the program was started")
		}
		d.run(launchForm+"\n  - expect: {title: Orders}\nrequires: {scale: 100, resolution: 1920x1080, theme: light, color_depth: 32}", outcome.Passed)
	})
}

func TestLockedScreenIsSkipped(t *testing.T) {
	d := newDesk(t, false) // Wine has no lock screen
	d.open("Orders", "form")
	d.midway("\n  - type: secret words", func() {
		d.open("Locker", "locker")
		d.waitToLog("Locker", "locked")
	}).result(outcome.Skipped, "locked")
	d.run(launchForm, outcome.Skipped, "the screen is locked")
	d.wantLog("Locker", "locked")
}

const answerTheQuestion = `
handlers:
  - when: {title: Question}
    steps: [{click: {text: OK}}]`

func TestStrayDialogBlocksUnlessAHandlerKnowsIt(t *testing.T) {
	onBoth(t, func(d *desk) {
		const submit = `
  - attach: Orders
  - click: {text: Submit}
  - expect: {title: Orders}`
		d.open("Orders", "modal")
		d.run(submit, outcome.Blocked, `"Question"`, "left open")
		d.wantLog("Orders", "asked")
		r := d.run(submit+answerTheQuestion, outcome.Passed)
		d.wantLog("Orders", "asked", "answered", "submit old name|Athens||010")
		if step := r.Cases[0].Steps[2]; step.Phase != outcome.Handler || step.Action != "click" {
			d.Errorf("the handler's step is not in the result: %+v", step)
		}
	})
}

func TestDialogMidwayIsHandledBlockedOrFailedOn(t *testing.T) {
	onBoth(t, func(d *desk) {
		const ask = launchForm + `
  - click: {text: Ask}
  - click: {text: Submit}
    timeout: 2s`
		d.run(ask, outcome.Blocked, `"Question"`)
		d.run(ask+"\n    fail_on: {visible: {text: Rate this program}}", outcome.Failed, "fail_on")
		_ = os.Remove(filepath.Join(d.dir, "Orders.log"))
		d.run(ask+"\n  - expect: {gone: {text: Rate this program}}"+answerTheQuestion, outcome.Passed)
		d.wantLog("Orders", "asked", "answered", "submit old name|Athens||010")
	})
}

func TestHandlerLeavesTheStepWithItsOwnProgram(t *testing.T) {
	onBoth(t, func(d *desk) {
		d.open("Other", "form")
		const held = launchForm + `
  - expect: {title: Other}
    timeout: 1s
handlers:
  - when: {title: Orders}
    max: 1
    steps: `
		d.run(held+"[{attach: Other}]", outcome.Failed, `it is "Orders"`)
		d.run(held+"[close]", outcome.Blocked, "it closed the program")
	})
}

func TestFalseCheckFailsWithEvidence(t *testing.T) {
	onBoth(t, func(d *desk) {
		r := d.run(launchForm+`
  - click: {text: Submit}
  - expect: {title: {contains: Invoice}}
    timeout: 500ms
  - click: {text: Continue}
cleanup:
  - click: {text: Open, nth: 1}`, outcome.Failed, ".yaml:5:", `"Invoice"`, `"Orders"`)
		d.wantLog("Orders", "submit old name|Athens||010", "open Inbox")
		var saved outcome.Run
		if err := json.Unmarshal([]byte(read(evidence(r, "result.json"))), &saved); err != nil || saved.Status != outcome.Failed || !saved.Finished {
			d.Fatalf("the result file says %q: %v", saved.Status, err)
		}
		for _, step := range saved.Cases[0].Steps {
			shot, err := picture.ReadScreen(evidence(r, step.Screenshot))
			if err != nil {
				d.Fatalf("%s has no screenshot: %v", step.Summary, err)
			}
			if step.Action == "click" {
				if corner := step.Box.Min.Sub(step.Area.Min); shot.RGBAAt(corner.X-2, corner.Y-2) != (color.RGBA{0, 0xb0, 0x40, 0xff}) {
					d.Errorf("the match is not marked on %s", step.Screenshot)
				}
			}
		}
	})
}

func TestCrashIsNoProofOfAbsence(t *testing.T) {
	onBoth(t, func(d *desk) {
		d.run(launchForm+`
  - click: {text: Crash}
  - expect: {gone: {text: Crash}}`, outcome.Failed, "exit code 7")
	})
}

func TestKilledRunLeavesNoHeldButtonOrLock(t *testing.T) {
	onBoth(t, func(d *desk) {
		d.open("Orders", "form")
		run := d.begin(`
  - attach: Orders
  - repeat: {times: 100, steps: [{drag: {from: {text: Basket}, to: {text: Shelf}}}]}`)
		d.waitToLog("Orders", "down Basket")
		run.kill()
		d.waitFor("the button to come up", func() bool { log := d.log("Orders"); return strings.HasPrefix(log[len(log)-1], "up") })

		results, _ := filepath.Glob(filepath.Join(d.dir, ".lookglass", "runs", "*", "result.json"))
		var left outcome.Run
		if err := json.Unmarshal([]byte(read(results[0])), &left); err != nil || left.Finished || left.Status != outcome.Blocked {
			d.Errorf("the killed run's result says %q: %v", left.Status, err)
		}
		d.begin("\n  - attach: Orders\n  - expect: {title: Orders}", "--lock-wait", "0s").result(outcome.Passed)
	})
}

func TestKilledRunLeavesNoHeldKeyAndGivesTheClipboardBack(t *testing.T) {
	onBoth(t, func(d *desk) {
		d.open("Orders", "form")
		d.swapClipboard("the user's own")
		// The field never takes the paste, so the run is killed with its text on the clipboard.
		run := d.begin("\n  - attach: Orders\n  - click: {label: Code}\n  - type: pasted\n    timeout: 1m")
		d.waitToLog("Orders", "refused")
		run.kill()
		d.begin("\n  - expect: {clipboard: the user's own}", "--lock-wait", "0s").result(outcome.Passed)

		run = d.begin("\n  - attach: Orders\n  - click: {label: Name}\n  - repeat: {times: 9999, steps: [{type: {value: ABCDEFGHIJKLMNOPQRSTUVWXYZ, by: keys}}]}")
		run.waitToPrint("type {value")
		run.kill()
		// With Shift still down this would be blocked, or come out in capitals.
		d.run("\n  - attach: Orders\n  - fill: {label: Name, value: quiet, by: keys}\n  - click: {text: Submit}\n  - expect: {title: Orders}", outcome.Passed)
		d.wantLog("Orders", "refused", "submit quiet|Athens||010")
	})
}

func TestSecondRunWaitsForTheDesktop(t *testing.T) {
	onBoth(t, func(d *desk) {
		const second = "\n  - attach: Orders\n  - click: {text: Submit}\n  - expect: {title: Orders}"
		d.open("Orders", "form")
		var waiting *running
		first := d.midway("\n  - click: {text: Continue}", func() {
			d.begin(second, "--lock-wait", "100ms").result(outcome.Blocked, "another Lookglass run")
			waiting = d.begin(second)
			waiting.waitToPrint("waiting up to")
		})
		first.result(outcome.Passed)
		waiting.result(outcome.Passed)
		d.wantLog("Orders", "continue", "submit old name|Athens||010")
	})
}

func TestStopKeyAndInterruptEndARunWithItsEvidence(t *testing.T) {
	onBoth(t, func(d *desk) {
		for reason, stop := range map[string]func(*running){
			"stopped by the user with Ctrl+Alt+Shift+Q": func(*running) { _ = d.command("xdotool", "key", "ctrl+alt+shift+q").Run() },
			"stopped by the user":                       func(p *running) { p.signal(syscall.SIGINT) },
		} {
			_ = os.Remove(filepath.Join(d.dir, "Orders.log"))
			run := d.begin(launchForm + `
  - click: {text: Submit}
  - click: {text: Never there}
    timeout: 1h
cleanup:
  - click: {text: Continue}`)
			run.waitToPrint("click {text: Submit}")
			stop(run)
			r := run.result(outcome.Blocked, reason)
			d.wantLog("Orders", "submit old name|Athens||010")
			if _, err := picture.Read(evidence(r, r.Cases[0].Steps[1].Screenshot)); err != nil {
				d.Error(err)
			}
			// This fails if the form is still open, or a key still down.
			d.run(launchForm+"\n  - attach: Orders\n  - press: tab\n  - expect: {title: Orders}", outcome.Passed)
		}
	})
}

// swapClipboard puts text on the clipboard as another program would, and returns what was there.
func (d *desk) swapClipboard(text string) string {
	d.Helper()
	if d.wine {
		d.start(d.probePath(), "Clipboard.log", text, "clipboard").wait()
		log := d.log("Clipboard")
		return strings.TrimPrefix(log[len(log)-1], "clipboard ")
	}
	paste := func() string {
		out, _ := d.command("xclip", "-selection", "clipboard", "-o").Output()
		return string(out)
	}
	before, xclip := paste(), d.command("xclip", "-selection", "clipboard")
	xclip.Stdin = strings.NewReader(text)
	if err := xclip.Run(); err != nil {
		d.Fatal(err)
	}
	d.waitFor("the clipboard", func() bool { return paste() == text })
	return before
}

func TestPasteRestoresTheClipboardAndSecretsAreWrittenNowhere(t *testing.T) {
	onBoth(t, func(d *desk) {
		const password = "s3cr3t-Pa55"
		own := "the user's own 剪贴板"
		if !d.wine {
			own = strings.Repeat(own, 100_000) // which X11 passes in pieces
		}
		d.swapClipboard(own)
		run := d.with("PASSWORD="+password).begin(launchForm+`
  - fill: {label: Name, value: "{{secret.PASSWORD}}"}
  - click: {text: Submit}
  - click: {label: Code}
  - type: "{{secret.PASSWORD}}"
    timeout: 1s`, "--log", "run.log")
		r := run.result(outcome.Failed, "did not take the pasted text", "by: keys")
		d.wantLog("Orders", "submit "+password+"|Athens||010", "refused")
		if left := d.swapClipboard("-"); left != own {
			d.Errorf("the clipboard holds %.40q", left)
		}
		for _, file := range []string{run.stdout, run.stderr, evidence(r, "result.json"), filepath.Join(d.dir, "run.log")} {
			if text := read(file); text == "" || strings.Contains(text, password) {
				d.Errorf("%s is empty or holds the secret", file)
			}
		}
	})
}

func TestSeveralProgramsAreKeptApart(t *testing.T) {
	onBoth(t, func(d *desk) {
		d.open("Theirs", "form")
		d.run(`
  - launch: {run: "{{probe}}", args: [First.log, First, form], as: first}
  - launch: {run: "{{probe}}", args: [Second.log, Second, form], as: second}
  - press: ctrl+a
  - press: ctrl+c
  - extract: {copied: {read: clipboard}}
  - switch: first
  - fill: {label: Name, value: "{{copied}} 1"}
  - click: {text: Submit}
  - switch: second
  - click: {text: Continue}
  - close: second
  - expect: {title: First}
  - attach: Theirs
  - expect: {title: Theirs}`, outcome.Passed)
		d.wantLog("First", "submit old name 1|Athens||010")
		d.wantLog("Second", "continue")
		d.wantLog("Theirs")
		d.run("\n  - attach: First\n    timeout: 300ms", outcome.Failed, "no such window", `"Theirs"`)
		d.run("\n  - attach: Theirs\n  - expect: {title: Theirs}\n  - close\n  - attach: Theirs\n    timeout: 300ms", outcome.Failed, ":6:")
	})
}

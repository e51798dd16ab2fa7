//go:build linux

package e2e

import (
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"testing"

	"lookglass/internal/baseline"
	"lookglass/internal/outcome"
	"lookglass/internal/picture"
)

const fillTheForm = launchForm + `
  - expect: {in: {label: Name}, text: old name}
  - fill: {label: Name, value: "Ada 世界"}
  - select: {label: Branch, value: Vienna}
  - fill: {label: Code, value: "Zé 007 界😀", by: keys}
  - expect: {in: {label: Gift wrap}, checked: false}
  - check: {label: Gift wrap}
  - check: {text: Gift wrap}
  - uncheck: {text: Express}
  - check: {label: Large}
  - expect: {in: {text: Small}, checked: false}
  - expect: {in: {label: Gift wrap}, checked: true}
  - expect: {in: {label: Branch}, text: Vienna}
  - click: {text: Submit}`

func TestFormIsFilledByItsLabels(t *testing.T) {
	onBoth(t, func(d *desk) {
		d.run(fillTheForm, outcome.Passed)
		d.wantLog("Orders", "submit Ada 世界|Vienna|Zé 007 界😀|101")
	})
}

func TestListIsWorkedByRowsAndColumns(t *testing.T) {
	onBoth(t, func(d *desk) {
		d.run(launchForm+`
  - check: {text: Order 4174}
  - expect: {in: {text: Order 4137}, checked: false}
  - extract: {amount: {in: {row: {text: Order 4211}, column: {text: Amount}}, read: text}}
  - scroll: {in: {text: Order 4137}, until: {text: Order 6061}}
  - expect: {in: {row: {text: Order 6061}, column: {text: City}}, text: Osaka}
  - double_click: {text: Order 6061}
  - right_click: {text: {matches: '^Order'}, above: {text: Order 6061}}
  - fill: {label: Name, value: "{{amount}}"}
  - click: {text: Submit}
  - scroll: {in: {text: Order 6061}, until: {text: Order 9999}}`, outcome.Failed, "the content stopped moving")
		d.wantLog("Orders", "tick Order 4174 1", "activate Order 6061", "menu Order 6024", "submit 263.10|Athens||010")
	})
}

func TestTwinsFailUnlessTheTargetChooses(t *testing.T) {
	onBoth(t, func(d *desk) {
		d.run(launchForm+`
  - expect: {in: {text: Open}, count: 2}
  - click: {text: Open, right_of: {text: Archive}}
  - click: {text: Open, nth: 1}
  - click: {text: Open, near: {text: Prepare}}
  - click: {text: Open, within: {region: {from: {text: Name}, to: {text: Inbox, offset: [200, 8]}}}}
  - click: {text: Delete, or: [{text: Open, above: {text: Prepare}}]}
  - click: {text: Open, right_of: {text: Submit}}
    optional: true
    timeout: 500ms
  - click: {text: Open}
    timeout: 1s`, outcome.Failed, "2 equal matches")
		d.wantLog("Orders", "open Archive", "open Inbox", "open Archive", "open Inbox", "open Archive")
	})
}

func TestDragAndHoverMoveThePointer(t *testing.T) {
	onBoth(t, func(d *desk) {
		d.run(launchForm+`
  - hover: {text: Submit}
  - drag: {from: {text: Basket}, to: {text: Shelf}}
  - expect: {title: Orders}`, outcome.Passed)
		d.wantLog("Orders", "down Basket", "up Shelf")
	})
}

// cut makes baselines of the form's controls, each from around its label, as a tester would.
func (d *desk) cut(margins map[string]image.Point) {
	d.Helper()
	steps, labels := launchForm+"\n  - screenshot: form", []string{}
	for label := range margins {
		steps, labels = steps+fmt.Sprintf("\n  - expect: {visible: {text: %s}}", label), append(labels, label)
	}
	r := d.run(steps, outcome.Passed)
	shot, err := picture.ReadScreen(evidence(r, r.Cases[0].Steps[1].Screenshot))
	if err != nil {
		d.Fatal(err)
	}
	shot.Rect = shot.Rect.Add(image.Rectangle(*r.Cases[0].Steps[1].Area).Min)
	for i, label := range labels {
		box, margin := image.Rectangle(*r.Cases[0].Steps[2+i].Box), margins[label]
		part := picture.Crop(shot, image.Rect(box.Min.X-margin.X, box.Min.Y-margin.Y, box.Max.X+8, box.Max.Y+margin.Y))
		if err := baseline.Save(filepath.Join(d.dir, "baselines", label+".png"), part, baseline.Sidecar{Scale: 100}); err != nil {
			d.Fatal(err)
		}
	}
}

func TestBaselinesMadeAt100PercentWorkAt150(t *testing.T) {
	onBoth(t, func(d *desk) {
		d.cut(map[string]image.Point{"Submit": {8, 5}, "Gift wrap": {26, 5}})
		r := d.at(150).run(launchForm+`
  - click: {image: Gift wrap}
  - expect: {gone: {image: Gift wrap}}
  - expect: {in: {image: Gift wrap}, checked: true}
  - click: {image: Submit}
  - fill: {label: Name, value: Ada}
  - uncheck: {image: Gift wrap}
  - click: {image: Submit}
requires: {scale: 150}`, outcome.Passed)
		d.wantLog("Orders", "submit old name|Athens||110", "submit Ada|Athens||010")
		if hit := r.Cases[0].Steps[4]; hit.Layer != "template" || hit.Score == 0 || hit.FindMS == 0 {
			d.Errorf("the hit is recorded as %+v", hit)
		}
	})
}

func TestStepWaitsForItsTargetAndNotForAProgressBar(t *testing.T) {
	onBoth(t, func(d *desk) {
		d.cut(map[string]image.Point{"Continue": {8, 5}})
		r := d.run(`
  - launch: {run: "{{probe}}", args: [Orders.log, Orders, busy]}
  - click: {text: Prepare}
  - click: {image: Continue}
  - click: {text: Finish}
  - click: {image: Continue}
    timeout: 1s`, outcome.Failed, "looks disabled")
		d.wantLog("Orders", "continue")
		var layers []string
		for _, attempt := range r.Cases[0].Steps[4].Tried {
			layers = append(layers, attempt.Layer)
		}
		if !slices.Equal(layers, []string{"template", "sift", "ocr"}) {
			d.Errorf("the miss reports on %v", layers)
		}
	})
}

func TestSnapshotIsPendingUntilApprovedAndThenExact(t *testing.T) {
	onBoth(t, func(d *desk) {
		const snapshot = `
  - snapshot: {name: form, mask: [{label: Name}]}
    timeout: 2s`
		d.run(launchForm+snapshot, outcome.Skipped, "no baseline yet", "form.pending.png")
		d.run(launchForm+snapshot, outcome.Skipped, "no baseline yet")
		if approve := d.lookglass("approve", "baselines/form.pending.png"); approve.wait() != 0 {
			d.Fatal(read(approve.stderr))
		}
		path := filepath.Join(d.dir, "baselines", "form.png")
		approved := read(path)
		d.run(launchForm+"\n  - type: masked"+snapshot, outcome.Passed)

		const changed = launchForm + "\n  - check: {text: Gift wrap}" + snapshot
		r := d.run(changed, outcome.Failed, "pixels differ")
		for _, file := range r.Cases[0].Steps[2].Files {
			if _, err := picture.Read(evidence(r, file)); err != nil {
				d.Error(file, err)
			}
		}
		if len(r.Cases[0].Steps[2].Files) != 3 || read(path) != approved {
			d.Errorf("a failure must leave three pictures and the baseline as it was: %v", r.Cases[0].Steps[2].Files)
		}
		d.begin(changed, "--update-baselines").result(outcome.Passed)
		d.run(changed, outcome.Passed)
		d.at(150).run(launchForm+snapshot, outcome.Skipped, "100%", "150%")
	})
}

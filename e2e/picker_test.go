//go:build linux

package e2e

import (
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lookglass/internal/baseline"
	"lookglass/internal/outcome"
	"lookglass/internal/picture"
	"lookglass/internal/sight"
)

func (d *desk) pick(args ...string) tester {
	p := tester{running: d.lookglass(append([]string{"baseline"}, args...)...)}
	p.waitToPrint("drag a region")
	d.waitFor("the picker", func() bool { return !boxOf(d.screenshot(), stripGround).Empty() })
	return p
}

func TestPickerSavesWhatIsDragged(t *testing.T) {
	onBoth(t, func(d *desk) {
		d.open("Orders", "form")
		eye := tester{running: &running{desk: d}}
		eye.move(image.Pt(1200, 800))
		twin, submit := eye.see("Open")[0].Inset(-4), eye.see("Submit")[0].Inset(-4)
		screen := d.screenshot()

		p := d.pick("form/submit")
		p.drag(image.Pt(1200, 700), image.Pt(1300, 760))
		p.keys("Return")
		p.waitToPrint("100x60 at 1200,700: This cannot be saved")
		p.drag(twin.Min, twin.Max)
		p.waitToPrint("It matches 2 places")
		d.waitFor("the twin to be shown", func() bool { return !boxOf(d.screenshot(), color.RGBA{0xff, 0x90, 0x00, 0xff}).Empty() })
		_ = picture.Write(filepath.Join(d.dir, "picker.png"), d.screenshot())
		p.drag(submit.Min.Sub(image.Pt(1, 0)), submit.Max.Sub(image.Pt(1, 1)))
		p.keys("Right", "shift+Down")
		p.clickAt(submit.Min.Add(image.Pt(7, 8)), 1)
		if p.keys("Return"); p.wait() != 0 {
			d.Fatal(read(p.stderr))
		}
		b, err := baseline.Read(filepath.Join(d.dir, "baselines", "form", "submit.png"))
		if err != nil {
			d.Fatal(err)
		}
		if !slices.Equal(b.Pixels.Pix, picture.Crop(screen, submit).Pix) || !slices.Equal(b.Click, []int{7, 8}) || b.Scale != 100 || b.Machine.Resolution != "1920x1080" {
			d.Errorf("it saved %v with %+v for %v", b.Pixels.Rect, b.Sidecar, submit)
		}
		d.wantLog("Orders") // nothing reached the program under the picker
		d.run("\n  - attach: Orders\n  - click: {image: form/submit}\n  - expect: {title: Orders}", outcome.Passed)
		d.wantLog("Orders", "submit old name|Athens||010")

		if again := d.lookglass("baseline", "form/submit"); again.wait() != 2 {
			d.Errorf("a baseline was not kept from being replaced: %s", read(again.stderr))
		}
	})
}

func TestPickerWaitsForAMenuAndCanBeCancelled(t *testing.T) {
	onBoth(t, func(d *desk) {
		d = d.at(150)
		d.open("Orders", "form")
		eye := tester{running: &running{desk: d}}
		branch := image.Pt(eye.at("Open").X, eye.at("Branch").Y)
		cancelled := d.pick("nothing")
		cancelled.drag(branch, branch.Add(image.Pt(40, 20)))
		if cancelled.keys("Escape"); cancelled.wait() != 1 || !strings.Contains(read(cancelled.stderr), "nothing was saved") {
			d.Errorf("Esc gave: %s", read(cancelled.stderr))
		}
		if _, err := os.Stat(filepath.Join(d.dir, "baselines", "nothing.png")); err == nil {
			d.Error("a cancelled picture was saved")
		}

		p := tester{running: d.lookglass("baseline", "item", "--delay", "3s")}
		p.waitToPrint("freezes in 3")
		p.clickAt(branch, 1)
		p.waitToPrint("drag a region")
		item := slices.MinFunc(p.see("Cairo"), func(a, b image.Rectangle) int { return a.Min.X - b.Min.X }).Inset(-4)
		if sight.Centre(item).X > branch.X+100 {
			d.Fatal("the open list is not on the frozen screen")
		}
		p.drag(item.Min, item.Max)
		p.keys("Return")
		p.keys("Return") // its twin in the table has been shown
		if p.wait() != 0 {
			d.Fatal(read(p.stderr))
		}
		if b, err := baseline.Read(filepath.Join(d.dir, "baselines", "item.png")); err != nil || b.Scale != 150 || b.Pixels.Rect.Size() != item.Size() {
			d.Errorf("it saved %+v: %v", b, err)
		}
	})
}

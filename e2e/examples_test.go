//go:build linux

package e2e

import (
	"cmp"
	"debug/pe"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tc-hib/winres"
	info "github.com/tc-hib/winres/version"

	"lookglass/internal/outcome"
	"lookglass/internal/textfile"
	"lookglass/internal/version"
)

// examples returns the folder of example cases for this system.
func (d *desk) examples() string {
	return filepath.Join(repository, "cases", map[bool]string{true: "notepad", false: "mousepad"}[d.wine])
}

func (d *desk) wantNote(r outcome.Run, folder string) {
	d.Helper()
	const note = "Hello, 世界"
	if text, err := textfile.Read(evidence(r, folder+"/note.txt"), 1<<20); err != nil || strings.TrimSpace(text) != note {
		d.Errorf("the saved file holds %q: %v", text, err)
	}
}

func TestExamplesSaveANoteByPictureAndByText(t *testing.T) {
	runs, _ := strconv.Atoi(cmp.Or(os.Getenv("LOOKGLASS_RUNS"), "1"))
	onBoth(t, func(d *desk) {
		for range runs {
			r := d.lookglass("run", "--json", "--out", "runs", d.native(d.examples())).result(outcome.Passed)
			d.wantNote(r, "save")
			d.wantNote(r, "save-by-picture")
			for i, layer := range []string{"template", "ocr"} {
				if step := r.Cases[i].Steps[3]; step.Layer != layer {
					d.Errorf("%s was found by %q", step.Summary, step.Layer)
				}
			}
		}
	})
}

func TestExampleByPictureWorksAt150Percent(t *testing.T) {
	onBoth(t, func(d *desk) {
		run := d.at(150).lookglass("run", "--json", "--out", "runs", d.native(filepath.Join(d.examples(), "save-by-picture.yaml")))
		d.wantNote(run.result(outcome.Passed), "save-by-picture")
	})
}

func TestNewWorkspaceWorks(t *testing.T) {
	onBoth(t, func(d *desk) {
		for _, args := range [][]string{{"init", "new one"}, {"doctor", "--workspace", "new one"}, {"check", "new one"}, {"run", "new one"}} {
			if p := d.lookglass(args...); p.wait() != 0 {
				d.Errorf("%v: %s%s", args, read(p.stdout), read(p.stderr))
			}
		}
	})
}

func TestWithoutOCRFilesPicturesWorkAndTextSaysHowToGetThem(t *testing.T) {
	onBoth(t, func(d *desk) {
		bare := d.with("LOOKGLASS_OCR=nowhere")
		byPicture := d.native(filepath.Join(d.examples(), "save-by-picture.yaml"))
		d.wantNote(bare.lookglass("run", "--json", "--out", "runs", byPicture).result(outcome.Passed), "save-by-picture")
		bare.run(launchForm+"\n  - expect: {gone: {text: Submit}}", outcome.Skipped, "OCR", "LOOKGLASS_OCR")
	})
}

func TestCommandsRunWithoutAShell(t *testing.T) {
	d := newDesk(t, true) // the command line's own tests cover Linux
	d.write("echo.bat", "@echo %1\r\n@exit /b 3\r\n")
	d.run(`
  - exec: {run: .\echo.bat, args: [plain]}
  - expect: {exit_code: 3, output: plain}
  - exec: {run: .\echo.bat, args: ["a & echo injected > out.txt"]}`, outcome.Skipped, "batch file")
	if _, err := os.Stat(filepath.Join(d.dir, "out.txt")); err == nil {
		d.Error("an argument was run as a command")
	}
}

func TestWindowsExecutablesCarryTheirResources(t *testing.T) {
	for name, subsystem := range map[string]uint16{"lookglass.exe": pe.IMAGE_SUBSYSTEM_WINDOWS_CUI, "lookglassw.exe": pe.IMAGE_SUBSYSTEM_WINDOWS_GUI} {
		exe := strings.NewReader(read(filepath.Join(repository, "dist", "windows", name)))
		resources, err := winres.LoadFromEXE(exe)
		if err != nil {
			t.Fatal(name, err)
		}
		manifest, err := winres.AppManifestFromXML(resources.Get(winres.RT_MANIFEST, winres.ID(1), winres.LCIDDefault))
		if err != nil || manifest.DPIAwareness != winres.DPIPerMonitorV2 || manifest.ExecutionLevel != winres.AsInvoker {
			t.Errorf("%s has the manifest %+v: %v", name, manifest, err)
		}
		if _, err := resources.GetIcon(winres.ID(1)); err != nil {
			t.Errorf("%s has no icon: %v", name, err)
		}
		details, err := info.FromBytes(resources.Get(winres.RT_VERSION, winres.ID(1), winres.LCIDDefault))
		if err != nil || details.Table().GetMainTranslation()[info.ProductVersion] != version.Number {
			t.Errorf("%s lacks the version: %v", name, err)
		}
		if file, err := pe.NewFile(exe); err != nil || file.OptionalHeader.(*pe.OptionalHeader64).Subsystem != subsystem {
			t.Errorf("%s is for the wrong subsystem: %v", name, err)
		}
	}
}

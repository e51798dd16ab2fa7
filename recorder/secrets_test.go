package recorder

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lookglass/internal/baseline"
	"lookglass/internal/mockup"
	"lookglass/internal/recording"
	"lookglass/recorder/internal/script"
)

func TestMakeSecretScrubsAllThatWasSaved(t *testing.T) {
	dir := t.TempDir()
	studio := recording.Studio{Baselines: &baseline.Store{Dir: dir}, Say: func(string) {}}
	take := &take{Request: recording.Request{Studio: studio, File: filepath.Join(dir, "a.yaml")}, secrets: map[string]string{}, pictures: map[string]string{}}
	for name, text := range map[string]string{"save": "Save", "save-snapshot": "", "hello": "Hello secret"} {
		take.keep(name, mockup.New(20, 20, 100, mockup.Light), baseline.Sidecar{}, text)
	}
	take.do("fill", script.Of("css", script.Text("#secret")).With("value", script.Text("secret")))
	take.do("snapshot", script.Text("save-snapshot"))
	take.do("click", script.Of("image", script.Text("hello")))
	take.do("click", script.Of("image", script.Text("save")))
	take.checkTitle("Hi secret")
	take.do("type", script.Text("secret"))
	take.markSecret()
	take.do("goto", script.Template("{{base_url}}/?a=secret"))
	take.do("type", script.Template("{{secret.SECRET}}"))

	data, _ := os.ReadFile(take.File)
	_, steps, _ := strings.Cut(string(data), "steps:\n")
	const want = `  - fill: {css: "#secret", value: "{{secret.SECRET}}"}
  - todo: "a snapshot was removed here, because its picture may show a secret"
  - todo: "a click was removed here, because its picture may show a secret"
  - click: {image: save}
  - expect: {title: "Hi {{secret.SECRET}}"}
  - type: "{{secret.SECRET}}"
  - goto: "{{base_url}}/?a={{secret.SECRET}}"
  - type: "{{secret.SECRET}}"
`
	if pictures, _ := filepath.Glob(filepath.Join(dir, "*.png")); steps != want || len(pictures) != 1 {
		t.Errorf("it kept %v and\n%s", pictures, steps)
	}
}

package baseline

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"lookglass/internal/mockup"
)

func save(t *testing.T, sidecar Sidecar) string {
	t.Helper()
	page, path := mockup.New(100, 40, 100, mockup.Light), filepath.Join(t.TempDir(), "ok.png")
	if err := Save(path, page.Cut(page.Button(4, 4, "OK")), sidecar); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSidecarComesBackWhole(t *testing.T) {
	want := Sidecar{Version, 150, "dark", "记事本", []int{-5, 7}, []int{3, 4}, [][]int{{0, 0, 4, 4}}, "007", nil, true}
	b, err := Load(save(t, want))
	if err != nil || !reflect.DeepEqual(b.Sidecar, want) {
		t.Fatalf("got %+v: %v", b, err)
	}
	if b.Pixels.NRGBAAt(3, 3).A != 0 || b.Pixels.NRGBAAt(4, 3).A == 0 {
		t.Error("the mask is not applied")
	}
}

func TestUnusableBaselineIsRefusedWithItsCause(t *testing.T) {
	for sidecar, want := range map[string]string{
		`{"version": 2}`:              "version 2 of the sidecar format",
		"{\n" + `"scael": 150}`:       `ok.json:2: unknown key "scael"`,
		"":                            "it is empty",
		`{"click": [1]}`:              "[x, y]",
		`{"mask": [[0, 0, 200, 99]]}`: "it is flat",
	} {
		path := save(t, Sidecar{})
		if err := os.WriteFile(SidecarPath(path), []byte(sidecar), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", sidecar, err)
		}
	}
}

func TestHugePictureIsRefusedByItsHeader(t *testing.T) {
	path := save(t, Sidecar{})
	data, _ := os.ReadFile(path)
	binary.BigEndian.PutUint32(data[16:], 60000)
	binary.BigEndian.PutUint32(data[20:], 60000)
	binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(path); err == nil || !strings.Contains(err.Error(), "60000x60000; the limit") {
		t.Errorf("got %v", err)
	}
}

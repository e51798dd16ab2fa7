package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"lookglass/internal/version"
)

// layers lists folders from the front ends down. A package may import from its own and from later ones.
var layers = [][]string{
	{"app/internal/cli"}, {"app/internal/service"}, {"app/internal/report", "app/internal/notify"}, {"app/internal/history"},
	{"app/internal/workspace"}, {"runner", "recorder"}, {"internal/locate"}, {"browser"}, {"vision"}, {"internal", "assets"},
}

// confined names the only folders that may import each library.
var confined = map[string][]string{
	"gocv.io/x/gocv":                       {"vision/internal/cv", "bench"},
	"github.com/go-rod/rod/lib/proto":      {"browser", "bench"},
	"github.com/ncruces/go-sqlite3/driver": {"app/internal/history"},
	"github.com/yalue/onnxruntime_go":      {"vision/internal/ocr"},
}

func within(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") })
}

func layerOf(path string) int {
	return slices.IndexFunc(layers, func(folders []string) bool { return within(path, folders) })
}

func TestImportsRunOneWay(t *testing.T) {
	err := fs.WalkDir(os.DirFS("."), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			own, ours := strings.CutPrefix(imported, "lookglass/")
			upward := ours && layerOf(own) < layerOf(path)
			pastService := ours && layerOf(path) == 0 && within(own, []string{"runner", "recorder", "browser", "vision"})
			if upward || pastService || confined[imported] != nil && !within(path, confined[imported]) {
				t.Errorf("%s must not import %s", path, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAppMetadataHasTheVersion(t *testing.T) {
	if data, err := os.ReadFile("FyneApp.toml"); err != nil || !strings.Contains(string(data), `Version = "`+version.Number+`"`) {
		t.Errorf("FyneApp.toml lacks version %s: %v", version.Number, err)
	}
}

package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"lookglass/internal/mockup"
	"lookglass/internal/picture"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"lookglass": func() {
		code := Execute(context.Background(), Process{os.Args[1:], os.Stdout, os.Stderr, os.LookupEnv})
		if want := os.Getenv("WANT"); want != strconv.Itoa(code) {
			_, _ = fmt.Fprintf(os.Stderr, "exit code %d, want %s\n", code, want)
			os.Exit(1)
		}
	}})
}

// In a script, "exits N ARG..." runs Lookglass and wants that exit code.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("LOOKGLASS_OCR", filepath.Join(os.Getenv("LOOKGLASS_OCR_FILES"), runtime.GOOS))
			env.Setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv("WANT", args[0])
				ts.Check(ts.Exec("lookglass", args[1:]...))
			},
			"field": field, "resave": resave, "paint": paint,
		},
	})
}

// field PATH VALUE checks a value of the JSON that was printed, as in "field cases.0.status passed".
func field(ts *testscript.TestScript, _ bool, args []string) {
	raw := json.RawMessage(ts.ReadFile("stdout"))
	for key := range strings.SplitSeq(args[0], ".") {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		if i, err := strconv.Atoi(key); err == nil && json.Unmarshal(raw, &list) == nil && i < len(list) {
			raw = list[i]
		} else if ts.Check(json.Unmarshal(raw, &object)); object[key] == nil {
			ts.Fatalf("no %s in %s", key, raw)
		} else {
			raw = object[key]
		}
	}
	var compact bytes.Buffer
	ts.Check(json.Compact(&compact, raw))
	if got := compact.String(); got != args[1] && got != strconv.Quote(args[1]) {
		ts.Fatalf("%s is %s, want %s", args[0], got, args[1])
	}
}

// resave ENCODING FILE... saves files as a Windows editor would, with CRLF.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	encoder := map[string]encoding.Encoding{
		"bom": unicode.UTF8BOM, "utf16": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "gbk": simplifiedchinese.GBK,
	}[args[0]].NewEncoder()
	for _, file := range args[1:] {
		text, err := encoder.String(strings.ReplaceAll(ts.ReadFile(file), "\n", "\r\n"))
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(text), 0o600))
	}
}

// paint FILE WIDTH LABEL... draws a row of buttons, 100 pixels apart.
func paint(ts *testscript.TestScript, _ bool, args []string) {
	width, _ := strconv.Atoi(args[1])
	p := mockup.New(width, 44, 100, mockup.Light)
	for i, label := range args[2:] {
		p.Button(8+100*i, 8, label)
	}
	ts.Check(picture.Write(ts.MkAbs(args[0]), p.RGBA))
}

package runner

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"lookglass/internal/flow"
	"lookglass/internal/textfile"
)

func (w *watch) exitCode(m *flow.Matcher) (finding, error) {
	if w.command == nil {
		return finding{}, errNoCommand
	}
	return w.compare(m, "the exit code", strconv.Itoa(w.command.exitCode), nil), nil
}

func (w *watch) variables(checks map[string]flow.Matcher) finding {
	return together(w.named(checks, "the variable", func(name string) (string, bool) {
		value, err := w.scope.Get(name)
		return value, err == nil
	}, func(string) bool { return false }))
}

func (w *watch) output(m *flow.Matcher) (finding, error) {
	text, err := w.command.printed()
	return w.compare(m, "the output", text, withoutLastLineEnd), err
}

func withoutLastLineEnd(text string) string { return strings.TrimSuffix(textfile.Lines(text), "\n") }

func (w *watch) clipboard(ctx context.Context, m *flow.Matcher) (finding, error) {
	text, err := w.clipboardText(ctx)
	if err != nil {
		return doubtful(blocked("%v", err)), nil
	}
	w.maskShown(nil, "clipboard", text)
	return w.compare(m, "the clipboard", text, textfile.Lines), nil
}

// clipboardText reads the desktop's clipboard, or the own one of a browser without a window.
func (c *caseRun) clipboardText(ctx context.Context) (text string, err error) {
	switch {
	case c.onPage() && c.Headless:
		text, err = c.page.Clipboard(ctx)
	case c.screen.Desktop == nil:
		err = errors.New("there is no display, and so no clipboard")
	default:
		text, err = c.screen.Clipboard(ctx)
	}
	return textfile.Lines(text), err
}

// maxFileText bounds a file whose text is checked.
const maxFileText = 64 << 20

func (w *watch) file(c *flow.FileCheck) finding {
	name := flow.Shorten(c.Path.Value)
	info, err := os.Stat(c.Path.Value)
	switch absent := errors.Is(err, fs.ErrNotExist); {
	case err != nil && !absent:
		return doubtful(skipped("%v", err))
	case c.Exists != nil && !*c.Exists && absent:
		return found(true, name+" does not exist", "")
	case c.Exists != nil && !*c.Exists:
		return found(false, "it does", name+" not to exist")
	case absent:
		return found(false, "it does not", name+" to exist")
	}
	if c.Fresh != nil && *c.Fresh == info.ModTime().Before(w.began) {
		expected := name + " to be written during the case"
		if !*c.Fresh {
			expected = name + " to be older than the case"
		}
		return found(false, "it was written at "+info.ModTime().Format(time.DateTime), expected)
	}
	if c.Text == nil {
		return found(true, name+" exists", "")
	}
	text, err := textfile.Read(c.Path.Value, maxFileText)
	if err != nil {
		return doubtful(skipped("the text of %s cannot be read: %v", name, err))
	}
	return w.compare(c.Text, "the text of "+name, withoutLastLineEnd(text), withoutLastLineEnd)
}

package recorder

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"lookglass/internal/desktop"
	"lookglass/internal/keys"
	"lookglass/internal/textfile"
	"lookglass/recorder/internal/script"
)

// typing joins keys into one entry.
type typing struct {
	entry *entry
	// copied is set once the recording has filled the clipboard itself.
	copied bool
}

type entry struct {
	text   []rune
	window desktop.WindowID
	desktop.Focus
}

func (p *program) key(in desktop.Input) {
	fs := p.frames.before(in.Time)
	now, chord := fs.last(), in.Chord()
	command := slices.ContainsFunc(in.Held, func(k keys.Key) bool { return k != keys.Shift })
	text := in.Text != "" && !command
	// The last frame may be a moment old. A key may close its own window, but text must be seen to have gone to the program.
	if !p.InFront() && (!now.inFront || text && p.ForegroundIsOther()) || chord.LeavesProgram() {
		return
	}
	// A screen locker on X11 takes the keys and leaves the focus where it was.
	if slices.ContainsFunc(now.Covering, func(w desktop.Window) bool { return !w.Framed() && now.front().Bounds.In(w.Bounds) }) {
		return
	}
	p.endClick()
	p.clicked = nil
	clear(p.submenus)
	if sameChord(chord, keys.Chord{keys.Ctrl, "v"}) && !p.copied { // what is on the clipboard now will not be there in a run
		pasted, _ := p.stage.Clipboard(context.Background())
		in.Text, text = textfile.Lines(pasted), pasted != ""
	}
	switch {
	case text && (len(now.popups()) == 0 || p.entry != nil): // in a menu, a letter picks an item
		if p.entry == nil || p.entry.window != now.front().ID {
			p.begin(fs)
			p.entry = &entry{window: now.front().ID}
		}
		focus := p.stage.Focus()
		p.entry.text = append(p.entry.text, []rune(in.Text)...)
		p.entry.Focus = desktop.Focus{Password: p.entry.Password || focus.Password, Composing: p.entry.Composing || focus.Composing, NoCaret: focus.NoCaret}
	case p.entry != nil && len(p.entry.text) > 0 && slices.Equal(chord, keys.Chord{keys.Backspace}):
		p.entry.text = p.entry.text[:len(p.entry.text)-1]
	case in.Key != "":
		p.copied = p.copied || sameChord(chord, keys.Chord{keys.Ctrl, "c"}) || sameChord(chord, keys.Chord{keys.Ctrl, "x"})
		p.begin(fs)
		p.take.later(func() { p.take.press(chord.String()) })
	}
}

func (p *program) endTyping() {
	e := p.entry
	if p.entry = nil; e != nil && len(e.text) > 0 {
		p.take.later(func() { p.enter(e) })
	}
}

// enter adds an entry. After a click on an empty field, or one whose content was selected, the two become a fill.
func (p *program) enter(e *entry) {
	t, text := p.take, string(e.text)
	if e.Composing && !e.Password || strings.ContainsRune(text, unicode.ReplacementChar) {
		t.add(script.Todo("an input method or an unknown key gave text here; replace this with type: and that text"))
		return
	}
	var field script.Map
	if n := p.cutter.fieldStep; n > 0 && (n == len(t.steps) && p.cutter.fieldEmpty || n == len(t.steps)-1 && t.last("press") != nil && t.last("press").Value == script.Text("ctrl+a")) {
		field, t.steps = t.steps[n-1].Value.(script.Map), t.steps[:n-1]
	}
	p.cutter.fieldStep = 0
	var value script.Value = script.Text(text)
	if e.Password {
		value = t.secret(text, fieldName(field), "PASSWORD")
	}
	action, keyed := "type", field.With("value", value)
	if field != nil {
		action = "fill"
	}
	switch {
	case e.NoCaret: // without a caret it may take no paste
		t.do(action, keyed.With("by", script.Text("keys")))
	case field != nil:
		t.do(action, keyed)
	default:
		t.do(action, value)
	}
}

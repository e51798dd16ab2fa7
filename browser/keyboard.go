package browser

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"lookglass/internal/dom"
	"lookglass/internal/keys"
	"lookglass/internal/textfile"
)

// webNames has the named keys whose name on the web is not their own with a capital.
var webNames = map[keys.Key]string{
	keys.Ctrl: "Control", keys.Win: "Meta", "pageup": "PageUp", "pagedown": "PageDown", "left": "ArrowLeft", "up": "ArrowUp",
	"right": "ArrowRight", "down": "ArrowDown", "menu": "ContextMenu", "printscreen": "PrintScreen", "capslock": "CapsLock",
	"numlock": "NumLock", "scrolllock": "ScrollLock",
}

var modifiers = map[keys.Key]struct{ bit, code int }{
	keys.Alt: {input.ModifierAlt, 0x12}, keys.Ctrl: {input.ModifierControl, 0x11}, keys.Shift: {input.ModifierShift, 0x10}, keys.Win: {input.ModifierMeta, 0x5b},
}

// keyEvent describes a key as a US keyboard sends it, with the given modifiers held.
func keyEvent(k keys.Key, held int) proto.InputDispatchKeyEvent {
	e := proto.InputDispatchKeyEvent{Type: proto.InputDispatchKeyEventTypeRawKeyDown, Modifiers: held}
	switch code, named := k.Code(); {
	case k == "space":
		return keyEvent(" ", held)
	case named:
		if e.Key = webNames[k]; e.Key == "" {
			e.Key = keys.Chord{k}.String()
		}
		e.Code, e.WindowsVirtualKeyCode = e.Key, int(code.Virtual)
		if k.Modifier() {
			e.Code, e.WindowsVirtualKeyCode, e.Location = e.Key+"Left", modifiers[k].code, new(1)
		} else if k == keys.Enter {
			e.Text = "\r"
		}
	case k.Rune() >= ' ' && k.Rune() <= '~':
		key := input.Key(k.Rune())
		if shifted, ok := key.Shift(); ok && held&input.ModifierShift != 0 {
			key = shifted
		}
		e.Key, e.Text, e.Code, e.WindowsVirtualKeyCode = key.Info().Key, key.Info().Key, key.Info().Code, key.Info().KeyCode
	default:
		e.Key, e.Text = string(k), string(k)
	}
	if held&^input.ModifierShift != 0 {
		e.Text = ""
	}
	if e.Text != "" {
		e.Type, e.UnmodifiedText = proto.InputDispatchKeyEventTypeKeyDown, e.Text
	}
	return e
}

// Press implements dom.Input.
func (s *session) Press(ctx context.Context, chord keys.Chord) error {
	t, err := s.current(ctx)
	if err != nil {
		return err
	}
	// These belong to the browser's window, which keys for a page do not reach.
	switch chord.String() {
	case "F5", "Ctrl+R", "Ctrl+F5", "Ctrl+Shift+R":
		t.expectDeparture("its reload")
		return proto.PageReload{IgnoreCache: chord.String() == "Ctrl+F5" || len(chord) == 3}.Call(t.with(ctx))
	case "Alt+Left":
		return t.travel(ctx, -1)
	case "Alt+Right":
		return t.travel(ctx, 1)
	}
	held := 0
	for _, k := range chord {
		held |= modifiers[k].bit
		if err == nil {
			err = sent(keyEvent(k, held).Call(t.with(ctx)))
		}
	}
	for _, k := range slices.Backward(chord) {
		e := keyEvent(k, held)
		held &^= modifiers[k].bit
		e.Type, e.Text, e.UnmodifiedText, e.Modifiers = proto.InputDispatchKeyEventTypeKeyUp, "", "", held
		t.post(e) // also after a stop
	}
	return err
}

func (t *tab) travel(ctx context.Context, by int) error {
	history, err := proto.PageGetNavigationHistory{}.Call(t.with(ctx))
	if err != nil {
		return err
	}
	to := history.CurrentIndex + by
	if to < 0 || to >= len(history.Entries) {
		return &dom.Fault{Cause: dom.Wrong, Text: fmt.Sprintf("the tab has no page to go %s to", map[int]string{-1: "back", 1: "forward"}[by])}
	}
	t.expectDeparture(history.Entries[to].URL)
	return proto.PageNavigateToHistoryEntry{EntryID: history.Entries[to].ID}.Call(t.with(ctx))
}

// Focused implements dom.Input.
func (s *session) Focused(ctx context.Context) (dom.Kind, error) {
	type focus struct {
		Kind  dom.Kind
		Frame int
	}
	f, err := s.top(ctx)
	for err == nil && f != nil {
		var at focus
		if at, err = ask[focus](ctx, f, "focused"); at.Frame == 0 {
			return at.Kind, err
		}
		f, err = (&element{frame: f, ref: at.Frame}).enter(ctx)
	}
	return "", err
}

// Enter implements dom.Input. All at once, it comes as from an input method, and needs no clipboard.
func (s *session) Enter(ctx context.Context, text string, byKeys bool) error {
	t, err := s.current(ctx)
	if text = textfile.Lines(text); err != nil {
		return err
	} else if !byKeys {
		return sent(proto.InputInsertText{Text: text}.Call(t.with(ctx)))
	}
	for _, r := range text {
		chord := keys.Chord{keys.Key(r)}
		switch {
		case r == '\n':
			chord = keys.Chord{keys.Enter}
		case r == '\t':
			chord = keys.Chord{keys.Tab}
		case r >= 'A' && r <= 'Z' || strings.ContainsRune(`~!@#$%^&*()_+{}|:"<>?`, r):
			chord = keys.Chord{keys.Shift, keys.Key(r)}
		}
		if err := s.Press(ctx, chord); err != nil {
			return err
		}
	}
	return nil
}

// Clipboard implements dom.Session. Without a window the browser has a clipboard of its own, which
// a page may read only if it is secure. So this pastes it into a tab of its own.
func (s *session) Clipboard(ctx context.Context) (string, error) {
	t, err := s.openTab(ctx)
	if err != nil {
		return "", err
	}
	s.mu.Lock()
	s.opened-- // it is not one of the case's
	s.mu.Unlock()
	defer func() { _ = s.closeTab(context.WithoutCancel(ctx), t) }()
	_, err = run(t.with(ctx), proto.RuntimeEvaluate{Expression: "document.body.appendChild(document.createElement('textarea')).focus()"})
	if err == nil {
		err = proto.InputDispatchKeyEvent{Type: proto.InputDispatchKeyEventTypeRawKeyDown, Commands: []string{"paste"}}.Call(t.with(ctx))
	}
	if err != nil {
		return "", err
	}
	pasted, err := run(t.with(ctx), proto.RuntimeEvaluate{Expression: "document.activeElement.value", ReturnByValue: true})
	return printed{Value: pasted.Value}.String(), err
}

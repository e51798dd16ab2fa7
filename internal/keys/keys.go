// Package keys names keyboard keys and parses chords such as "Ctrl+S".
package keys

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"lookglass/internal/suggest"
)

// Key is a key's name, or the one character that it types, in lower case.
type Key string

// The keys that code refers to by name.
const (
	Ctrl      Key = "ctrl"
	Shift     Key = "shift"
	Alt       Key = "alt"
	Win       Key = "win"
	Enter     Key = "enter"
	Tab       Key = "tab"
	Backspace Key = "backspace"
)

// Code identifies a named key on both systems.
type Code struct {
	Virtual  uint16 // Windows virtual-key code
	Extended bool   // has the E0 scan code prefix; without it, arrows arrive as the numeric pad's
	Keysym   uint32 // X11
}

var codes = func() map[Key]Code {
	m := map[Key]Code{
		Ctrl: {0xa2, false, 0xffe3}, Shift: {0xa0, false, 0xffe1}, Alt: {0xa4, false, 0xffe9}, Win: {0x5b, true, 0xffeb},
		Enter: {0x0d, false, 0xff0d}, Tab: {0x09, false, 0xff09}, Backspace: {0x08, false, 0xff08},
		"escape": {0x1b, false, 0xff1b}, "space": {0x20, false, 0x20},
		"delete": {0x2e, true, 0xffff}, "insert": {0x2d, true, 0xff63},
		"home": {0x24, true, 0xff50}, "end": {0x23, true, 0xff57},
		"pageup": {0x21, true, 0xff55}, "pagedown": {0x22, true, 0xff56},
		"left": {0x25, true, 0xff51}, "up": {0x26, true, 0xff52}, "right": {0x27, true, 0xff53}, "down": {0x28, true, 0xff54},
		"menu": {0x5d, true, 0xff67}, "pause": {0x13, false, 0xff13}, "printscreen": {0x2c, true, 0xff61},
		"capslock": {0x14, false, 0xffe5}, "numlock": {0x90, true, 0xff7f}, "scrolllock": {0x91, false, 0xff14},
	}
	for i := range uint16(24) {
		m[Key(fmt.Sprint("f", i+1))] = Code{0x70 + i, false, 0xffbe + uint32(i)}
	}
	return m
}()

var aliases = map[string]Key{
	"control": Ctrl, "windows": Win, "super": Win, "meta": Win, "return": Enter, "esc": "escape", "del": "delete",
	"ins": "insert", "pgup": "pageup", "pgdn": "pagedown", "apps": "menu", "spacebar": "space", "prtsc": "printscreen",
	"arrowleft": "left", "arrowup": "up", "arrowright": "right", "arrowdown": "down",
	"plus": "+", "minus": "-", "comma": ",", "period": ".",
}

// Code returns the codes of a named key, and false for a character.
func (k Key) Code() (Code, bool) {
	code, ok := codes[k]
	return code, ok
}

// Rune returns the character of a key that has no Code.
func (k Key) Rune() rune {
	r, _ := utf8.DecodeRuneInString(string(k))
	return r
}

// Modifier reports whether the key is held while another is pressed.
func (k Key) Modifier() bool { return k == Ctrl || k == Shift || k == Alt || k == Win }

// Chord is keys that go down in order and come up in reverse.
type Chord []Key

func (c Chord) String() string {
	parts := make([]string, len(c))
	for i, k := range c {
		parts[i] = string(unicode.ToUpper(k.Rune())) + string(k[utf8.RuneLen(k.Rune()):])
	}
	return strings.Join(parts, "+")
}

// LeavesProgram reports whether the system, not the program in front, would act on the chord.
func (c Chord) LeavesProgram() bool {
	has := func(k Key) bool { return slices.Contains(c, k) }
	return has(Win) || has(Alt) && (has(Tab) || has("escape")) || has(Ctrl) && has("escape") ||
		has(Ctrl) && has(Alt) && (has("delete") || has(Backspace))
}

// Parse reads a chord. Letter case does not matter: "Ctrl+S" holds no Shift.
func Parse(text string) (Chord, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, errors.New("no key is named")
	}
	parts := strings.Split(text, "+")
	if n := len(parts); n >= 2 && parts[n-1] == "" && strings.TrimSpace(parts[n-2]) == "" {
		parts = append(parts[:n-2], "+")
	}
	var chord Chord
	for i, part := range parts {
		key, err := parseKey(strings.TrimSpace(part))
		if err != nil {
			return nil, err
		}
		if i < len(parts)-1 && !key.Modifier() {
			return nil, fmt.Errorf("%q cannot be held; only ctrl, shift, alt and win may stand before the last key", part)
		}
		if slices.Contains(chord, key) {
			return nil, fmt.Errorf("%q is named twice", part)
		}
		chord = append(chord, key)
	}
	return chord, nil
}

var spacers = strings.NewReplacer("_", "", " ", "", "-", "")

func parseKey(name string) (Key, error) {
	lower := strings.ToLower(name)
	switch utf8.RuneCountInString(lower) {
	case 0:
		return "", errors.New(`a key is missing beside a "+"`)
	case 1:
		return Key(lower), nil
	}
	joined := spacers.Replace(lower)
	if key, ok := aliases[joined]; ok {
		return key, nil
	}
	if _, ok := codes[Key(joined)]; ok {
		return Key(joined), nil
	}
	hint := "join keys with +, as in ctrl+s; to enter text, use type"
	if nearest := suggest.Nearest(joined, Names()); nearest != "" && !strings.ContainsAny(lower, "- ") {
		hint = fmt.Sprintf("did you mean %q?", nearest)
	}
	return "", fmt.Errorf("unknown key %q; %s", name, hint)
}

// Names lists the named keys in order.
func Names() []string {
	var names []string
	for key := range codes {
		names = append(names, string(key))
	}
	slices.Sort(names)
	return names
}

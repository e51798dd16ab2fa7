package desktop

import (
	"strings"
	"unicode"

	"github.com/jezek/xgb/xproto"
	"golang.org/x/text/encoding/charmap"

	"lookglass/internal/keys"
)

// translate fills in what a key with these symbols means in a state. It reports false for a modifier.
func translate(in *Input, symbols []xproto.Keysym, state uint16) bool {
	const secondGroup, level3, numLock = 0x2000, xproto.ModMask5, xproto.ModMask2
	at := func(column int) uint32 {
		if column < len(symbols) {
			return uint32(symbols[column])
		}
		return 0
	}
	// The columns are two levels of the first layout, two of the second, and then the first one's AltGr levels.
	column := choose(state&level3 != 0 && at(4) != 0, 4, choose(state&secondGroup != 0 && at(2) != 0, 2, 0))
	shifted := state&xproto.ModMaskShift != 0
	if onPad := at(1) >= 0xffaa && at(1) <= 0xffb9; onPad && state&numLock != 0 {
		shifted = !shifted
	}
	symbol := at(column)
	if shifted && at(column+1) != 0 {
		symbol = at(column + 1)
	}
	switch r := runeOf(symbol); {
	case symbol >= 0xffe1 && symbol <= 0xffee, symbol >= 0xfe01 && symbol <= 0xfe13, symbol == 0xff7e, symbol == 0xff7f, symbol == 0:
		return false
	case symbol >= 0xfe50 && symbol <= 0xfe5c:
		in.dead = spacing[[]rune("`´^~¯˘˙¨°˝ˇ¸˛")[symbol-0xfe50]]
	case symbol == 0xff20, symbol > 0xfe5c && symbol <= 0xfe93: // Compose, and the rarer dead keys
		in.Text = string(unicode.ReplacementChar)
	case r != 0:
		if state&xproto.ModMaskLock != 0 && unicode.IsLetter(r) {
			r = choose(shifted, unicode.ToLower(r), unicode.ToUpper(r))
		}
		in.Text, in.Key = string(r), keys.Key(strings.ToLower(string(runeOf(at(0))))) // shortcuts go by the first layout
		if r == ' ' {
			in.Key = "space"
		}
	default:
		in.Key = namedBy(symbol)
	}
	return true
}

func namedBy(symbol uint32) keys.Key {
	pad := map[uint32]keys.Key{
		0xfe20: keys.Tab, 0xff8d: keys.Enter, 0xff95: "home", 0xff96: "left", 0xff97: "up", 0xff98: "right", 0xff99: "down",
		0xff9a: "pageup", 0xff9b: "pagedown", 0xff9c: "end", 0xff9e: "insert", 0xff9f: "delete",
	}
	for _, name := range keys.Names() {
		if keysym(keys.Key(name)) == symbol {
			return keys.Key(name)
		}
	}
	return pad[symbol]
}

// legacySets has the old symbols whose low byte is that of an 8-bit character set.
var legacySets = map[uint32]*charmap.Charmap{
	1: charmap.ISO8859_2, 2: charmap.ISO8859_3, 3: charmap.ISO8859_4, 5: charmap.ISO8859_6, 0xc: charmap.ISO8859_8, 0xd: charmap.Windows874, 0x13: charmap.ISO8859_15,
}

// runeOf returns the character of a symbol, 0 for one that types none, and U+FFFD for one that is not known.
func runeOf(symbol uint32) rune {
	switch set, low := symbol>>8, byte(symbol); {
	case symbol < 0x100, symbol == 0x20ac:
		return rune(symbol)
	case symbol>>24 == 1:
		return rune(symbol & 0xffffff)
	case symbol >= 0xffaa && symbol <= 0xffb9, symbol == 0xffbd:
		return rune(symbol - 0xff80) // the numeric pad
	case symbol >= 0xfd00:
		return 0
	case legacySets[set] != nil:
		return legacySets[set].DecodeByte(low)
	case set == 6 && (low >= 0xc0 || low&0xef == 0xa3 || low&0xec == 0xa4 && low&0xef != 0xa5):
		return charmap.KOI8U.DecodeByte(low)
	case set == 7 && low >= 0xc1 && low&0xde != 0xd2:
		return charmap.ISO8859_7.DecodeByte(low)
	case set == 7 && low >= 0xc1:
		return map[byte]rune{0xd2: 'Σ', 0xf2: 'σ', 0xf3: 'ς'}[low]
	}
	return unicode.ReplacementChar
}

package desktop

import (
	"image"
	"slices"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"lookglass/internal/keys"
)

// InputKind is what a person did.
type InputKind int

// The kinds.
const (
	Moved InputKind = iota
	Pressed
	Released
	Wheeled
	Keyed
)

// Input is one thing that a person did with the mouse or the keyboard, in any program.
type Input struct {
	Kind InputKind
	Time time.Time
	// At is where the pointer was.
	At image.Point
	// Button is 0 for one that is neither left nor right.
	Button Button
	// Notches has right and down positive.
	Notches image.Point
	// Held is the modifiers that were down, and Key is the key itself; "" if it has no name.
	Held keys.Chord
	Key  keys.Key
	// Text is what the key typed, by the layout and the dead keys before it.
	Text string

	dead rune // the accent of a dead key, as a combining mark
}

// Chord is the key with its modifiers.
func (in Input) Chord() keys.Chord { return append(slices.Clone(in.Held), in.Key) }

// Listener reports a person's input.
type Listener struct {
	Inputs <-chan Input
	hooks  *hooks
}

// backlog is room for the moves of several seconds.
const backlog = 8192

// Listen starts to report input. Only one Listener at a time can be open in a process.
func (d *Desktop) Listen() (*Listener, error) {
	inputs := make(chan Input, backlog)
	var accents accents
	hooks, err := d.sys.listenToInput(func(in Input) {
		if in.Kind != Keyed || accents.apply(&in) {
			offer(inputs, in)
		}
	})
	return &Listener{inputs, hooks}, err
}

// Close ends the reports.
func (l *Listener) Close() { l.hooks.close() }

// Seize keeps keys and buttons from every program until release is called; they are still reported.
// The overlay must cover the screen. An open menu closes.
func (l *Listener) Seize(o *Overlay) (release func(), err error) { return l.hooks.seize(o.window) }

// accents holds a dead key until the next one.
type accents struct{ pending rune }

// spacing maps each accent, as it stands alone, to its combining mark.
var spacing = map[rune]rune{
	'`': 0x300, '´': 0x301, '^': 0x302, '~': 0x303, '¯': 0x304, '˘': 0x306, '˙': 0x307, '¨': 0x308, '°': 0x30a, '˝': 0x30b, 'ˇ': 0x30c, '¸': 0x327, '˛': 0x328,
}

func standingAlone(mark rune) string {
	for alone, m := range spacing {
		if m == mark {
			return string(alone)
		}
	}
	return string(unicode.ReplacementChar)
}

// apply joins a key to the accent before it, and reports whether it is to be passed on.
func (a *accents) apply(in *Input) bool {
	mark := a.pending
	a.pending = 0
	switch composed := norm.NFC.String(in.Text + string(mark)); {
	case mark == 0:
		a.pending = in.dead
		return in.dead == 0
	case in.Text == " " || in.dead == mark:
		in.Text = standingAlone(mark)
	case in.Text != "" && len([]rune(composed)) == 1:
		in.Text = composed
	case in.Text != "":
		in.Text = standingAlone(mark) + in.Text
	case in.Key == keys.Backspace:
		return false // it only took the accent back
	}
	return true
}

// Focus is what is known of the control that gets the keys.
type Focus struct {
	Password bool
	// NoCaret is set where the system can tell that there is none, and Composing where an input method is at work.
	NoCaret, Composing bool
}

// Focus describes the control that gets the keys now.
func (d *Desktop) Focus() Focus { return d.sys.focus() }

// DoubleClickTime is how soon a second click makes a double one.
func (d *Desktop) DoubleClickTime() time.Duration { return d.sys.doubleClickTime() }

// ForegroundIsOther reports whether another program's window is in the foreground.
func (p *Program) ForegroundIsOther() bool {
	w := p.d.sys.foreground()
	return w.ID != 0 && !p.owns(w)
}

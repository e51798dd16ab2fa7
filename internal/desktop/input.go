package desktop

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"lookglass/internal/keys"
	"lookglass/internal/pause"
	"lookglass/internal/textfile"
)

// Button is a mouse button by its role, whichever hand the mouse is set for.
type Button uint32

// The buttons.
const (
	Left Button = iota + 1
	Right
)

type eventKind int

const (
	keyEvent     eventKind = iota // Code is the system's
	unicodeEvent                  // Code is a UTF-16 unit; Windows only
	buttonEvent                   // Code is a Button
	moveEvent                     // to At
	wheelEvent                    // At is one notch: right and down are positive
)

// event is one movement of a key or of the mouse. Its fields are exported for the guardian's pipe.
type event struct {
	Kind eventKind
	Code uint32
	Down bool
	At   image.Point
}

// stroke presses the keys or buttons in order and releases them in reverse.
func stroke(downs ...event) []event {
	events := make([]event, 2*len(downs))
	for i, e := range downs {
		events[len(events)-1-i] = e
		e.Down = true
		events[i] = e
	}
	return events
}

func (d *Desktop) send(events []event) error { return d.sendIf(events, func() error { return nil }) }

// sendIf passes events to the system if safe returns nil, telling the guardian first what they may leave held.
func (d *Desktop) sendIf(events []event, safe func() error) error {
	if d.guardian == nil {
		return errors.New("the desktop is not claimed")
	}
	touched, held := slices.Clone(d.held), slices.Clone(d.held)
	for _, e := range events {
		release := e
		if release.Down = false; e.Down {
			touched, held = append(touched, release), append(held, release)
		} else {
			held = slices.DeleteFunc(held, func(h event) bool { return h == release })
		}
	}
	d.guardian.hold(touched)
	err := safe()
	if err != nil {
		held = d.held
	} else if err = d.sys.send(events); err != nil {
		held, _ = nil, d.sys.send(touched)
	}
	d.held = held
	d.guardian.hold(held)
	return err
}

// handsOff waits for a person to let go of modifier keys, which would change what the input means.
func (d *Desktop) handsOff(ctx context.Context) error {
	var key keys.Key
	if !pause.Until(ctx, 2*time.Second, func() bool { key = d.sys.heldModifier(); return key == "" }) {
		return &Intrusion{What: fmt.Sprintf("the %s key is being held down", keys.Chord{key})}
	}
	return nil
}

// Hover moves the pointer onto the spot.
func (p *Program) Hover(ctx context.Context, spot Spot) error {
	if err := p.deliver(ctx, &spot, []event{{Kind: moveEvent, At: spot.Point}}); err != nil {
		return err
	}
	if !pause.Until(ctx, 200*time.Millisecond, func() bool { return p.d.sys.pointer() == spot.Point }) {
		return &Intrusion{What: fmt.Sprintf("the pointer does not stay at %d,%d: the mouse is in use or confined", spot.X, spot.Y)}
	}
	return nil
}

// Pointer returns where the pointer is.
func (d *Desktop) Pointer() image.Point { return d.sys.pointer() }

// hoverTime lets a control notice the pointer before it is pressed.
const hoverTime = 20 * time.Millisecond

func clicks(events []event) bool {
	return slices.ContainsFunc(events, func(e event) bool { return e.Kind == buttonEvent })
}

// pointAndSend moves to the spot and sends events there.
func (p *Program) pointAndSend(ctx context.Context, spot Spot, events []event) error {
	start := time.Now()
	if err := p.d.handsOff(ctx); err != nil {
		return err
	}
	held := time.Since(start) > passing
	if err := p.Hover(ctx, spot); err != nil {
		return err
	}
	if clicks(events) && (held || p.raised.After(start)) {
		return ErrMoved // what was seen is stale by now
	}
	_ = pause.For(ctx, hoverTime)
	return p.deliver(ctx, &spot, append([]event{{Kind: moveEvent, At: spot.Point}}, events...))
}

// DoubleClickWait is how long a click at the point must wait, lest it join the last one as a double click.
func (d *Desktop) DoubleClickWait(at image.Point) time.Duration {
	const reach = 12 // pixels; the systems' own is 4 or 5 at 100%
	if apart := at.Sub(d.lastClickAt); max(apart.X, -apart.X, apart.Y, -apart.Y) > reach {
		return 0
	}
	return max(0, time.Until(d.lastClick.Add(d.sys.doubleClickTime()+30*time.Millisecond)))
}

// Click clicks the spot, once or twice.
func (p *Program) Click(ctx context.Context, spot Spot, button Button, times int) error {
	err := p.pointAndSend(ctx, spot, slices.Repeat(stroke(event{Kind: buttonEvent, Code: uint32(button)}), times))
	if err == nil {
		p.d.lastClick, p.d.lastClickAt = time.Now(), spot.Point
	}
	return err
}

// Wheel turns the wheel over the spot by notches: right and down are positive.
func (p *Program) Wheel(ctx context.Context, spot Spot, direction image.Point, notches int) error {
	return p.pointAndSend(ctx, spot, slices.Repeat([]event{{Kind: wheelEvent, At: direction}}, notches))
}

// Drag moves from one spot to another with the left button held, slowly enough for programs to follow.
func (p *Program) Drag(ctx context.Context, from, to Spot) error {
	const moves, pace = 20, 15 * time.Millisecond
	down, up := event{Kind: buttonEvent, Code: uint32(Left), Down: true}, event{Kind: buttonEvent, Code: uint32(Left)}
	if err := p.pointAndSend(ctx, from, []event{down}); err != nil {
		return err
	}
	var err error
	for i := 1; i <= moves && err == nil; i++ {
		if err = pause.For(ctx, pace); err == nil {
			err = p.d.send([]event{{Kind: moveEvent, At: from.Add(to.Sub(from.Point).Mul(i).Div(moves))}})
		}
	}
	if err == nil {
		err = pause.For(ctx, 4*pace)
	}
	if err == nil {
		// The drag itself may have moved the window, or put a picture of its own under the pointer.
		if err = p.attempt(&to, []event{up}); errors.Is(err, ErrMoved) {
			err = p.attempt(nil, []event{up})
		}
	}
	if err != nil { // drop it where it came from
		_ = p.d.send([]event{{Kind: moveEvent, At: from.Point}, up})
	}
	return err
}

// Press presses a chord. Keys go by their meaning, whatever the layout.
func (p *Program) Press(ctx context.Context, chord keys.Chord) error {
	downs, err := p.d.sys.chordEvents(chord)
	if err != nil {
		return err
	}
	if err := p.d.handsOff(ctx); err != nil {
		return err
	}
	return p.deliver(ctx, nil, stroke(downs...))
}

// Type enters text as key events, checking before each that the program is still in front.
func (p *Program) Type(ctx context.Context, text string) error {
	if err := p.d.handsOff(ctx); err != nil {
		return err
	}
	// On X11 a character that the layout lacks borrows a spare key, which keeps its meaning until
	// the program has read it.
	giveBack := func() {
		if len(p.d.sys.borrowed()) > 0 {
			p.Quiet(ctx, 2*time.Second)
			p.d.sys.giveBack(p.d.sys.borrowed())
			p.d.guardian.borrow(nil)
		}
	}
	defer giveBack()
	for _, r := range textfile.Lines(text) {
		events, ok := p.d.sys.runeEvents(r)
		if !ok {
			giveBack()
			if events, ok = p.d.sys.runeEvents(r); !ok {
				return errors.New("the keyboard has no key for one of the characters, and no spare key; enter the text by paste")
			}
		}
		p.d.guardian.borrow(p.d.sys.borrowed())
		if err := p.deliver(ctx, nil, events); err != nil {
			return err
		}
	}
	return nil
}

// controlKeys are the characters that are typed by a named key.
var controlKeys = map[rune]keys.Key{'\n': keys.Enter, '\t': keys.Tab, '\b': keys.Backspace}

var errHotKeyTaken = errors.New("another program has it as its hot key")

func noSuchKey(key keys.Key) error {
	return fmt.Errorf("this keyboard layout has no key %q; to enter text, use type", string(key))
}

// appendNew appends the events that list lacks, as when two keys of a chord need Shift.
func appendNew(list []event, events ...event) []event {
	for _, e := range events {
		if !slices.Contains(list, e) {
			list = append(list, e)
		}
	}
	return list
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

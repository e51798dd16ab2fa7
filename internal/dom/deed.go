package dom

import "context"

// Recorder reports what a person does in a session's tabs.
type Recorder interface {
	// Record leaves dialogs and file choosers to the person from now on. Call it before the first Go.
	Record(ctx context.Context) (<-chan Deed, error)
	// Pick makes the person's next click choose something to check, or its text, and keeps that click from the page.
	Pick(text bool)
}

// Deed is one thing that a person did.
type Deed struct {
	// Action is that of a step; or, if Picked, the key of a check; or "modified" or "several" for what no step can do.
	Action string
	Picked bool
	// Tab is as it was just before.
	Tab        Tab `json:"-"`
	Target, To *Locator
	// Hovers is what the pointer rested on to reveal the target, in order.
	Hovers []Locator
	// Value is a text, a chord, an address, or accept or dismiss; Answer is what a prompt was given.
	Value  string
	Answer *string
	Secret bool
	// Field and Document are the same for each change of one field.
	Field    int
	Document string
	Files    []string `json:"-"`
}

// Locator is the ways to an element that were unique at the time, the most readable first.
type Locator struct {
	Ways   []Way
	Frame  *Locator
	Offset *[2]int
}

// Way is one target.
type Way struct {
	By             By
	Selector, Name string
	// Part is set if Name is only a part of the element's text.
	Part   bool
	Within *Way
}

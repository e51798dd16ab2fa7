package sight

import "image"

// ControlKind is what a control looks like.
type ControlKind int

// The kinds. A Caption is a text or an icon without a frame, and a CheckBox may be a radio button or a switch.
const (
	Nothing ControlKind = iota
	Caption
	Button
	Field
	CheckBox
)

// Control is what lies at a point. Box is around its frame, and Content around its text or icon.
type Control struct {
	Kind         ControlKind
	Box, Content image.Rectangle
}

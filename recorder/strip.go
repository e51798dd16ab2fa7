package recorder

import (
	"fmt"
	"image"
	"image/color"

	"lookglass/internal/desktop"
	"lookglass/internal/mockup"
)

// button is one of the strip's.
type button int

const (
	noButton button = iota
	pauseButton
	titleButton
	pictureButton
	textButton
	snapshotButton
	secretButton
	stopButton
)

// The strip's lengths at 100%. Its buttons follow the grip, which says how the recording stands.
const gripWidth, buttonWidth, stripHeight = 150, 92, 36

// strip shows that recording is on. It never takes the focus, and can be dragged by its grip.
type strip struct {
	window *desktop.Overlay
	err    error
	scale  int
	box    image.Rectangle
	web    bool

	shown   string // what it was last drawn for
	pressed *image.Point
}

// openStrip puts it at the top of the subject's monitor, or at the foot if it would cover the subject there.
func openStrip(d *desktop.Desktop, subject image.Rectangle, web bool) *strip {
	m := d.MonitorOf(subject)
	s := &strip{scale: m.Scale, web: web}
	size := image.Pt(gripWidth+int(stopButton)*buttonWidth, stripHeight).Mul(m.Scale).Div(100)
	s.box = image.Rectangle{Max: size}.Add(image.Pt((m.Bounds.Min.X+m.Bounds.Max.X-size.X)/2, m.Bounds.Min.Y))
	const taskBar = 56
	if foot := s.box.Add(image.Pt(0, m.Bounds.Dy()-size.Y-taskBar*m.Scale/100)); web || s.box.Overlaps(subject) {
		s.box = foot
	}
	if s.window, s.err = desktop.OpenPanel(); s.err == nil {
		s.show(false, 0)
	}
	return s
}

func (s *strip) show(paused bool, steps int) {
	state := fmt.Sprint(paused, steps, s.box)
	if s.err != nil || state == s.shown {
		return
	}
	s.shown = state
	dark := mockup.Theme{Ground: color.RGBA{0x20, 0x22, 0x28, 0xff}, Face: color.RGBA{0x38, 0x3c, 0x46, 0xff}, Border: color.RGBA{0x50, 0x56, 0x62, 0xff}, Ink: color.White}
	p := mockup.New(s.box.Dx(), s.box.Dy(), s.scale, dark)
	status, lamp, pause := "Recording", color.RGBA{0xf0, 0x30, 0x30, 0xff}, "Pause"
	if paused {
		status, lamp, pause = "Paused", color.RGBA{0xe0, 0xa0, 0x20, 0xff}, "Resume"
	}
	for _, part := range [][4]int{{14, 12, 6, 12}, {11, 15, 12, 6}, {12, 13, 10, 10}} {
		p.Fill(part[0], part[1], part[2], part[3], lamp)
	}
	p.Text(31, 10, fmt.Sprintf("%s · %d", status, steps))
	for i, label := range []string{pause, "Check title", map[bool]string{false: "Check picture", true: "Check visible"}[s.web], "Check text", "Snapshot", "Make secret", "Stop"} {
		if button(i+1) == stopButton {
			p.Face = color.RGBA{0xb0, 0x24, 0x24, 0xff}
		}
		p.Button(gripWidth+i*buttonWidth, 4, label)
	}
	p.Rect = s.box
	s.err = s.window.Show(p.RGBA)
}

// hide takes it off the screen until it is next shown.
func (s *strip) hide() {
	if s.shown = ""; s.err == nil {
		s.err = s.window.Hide()
	}
}

// take reports whether an input is the strip's own, and which button it has clicked.
func (s *strip) take(in desktop.Input) (clicked button, own bool) {
	at := func(p image.Point) button {
		if x := (p.X-s.box.Min.X)*100/s.scale - gripWidth; p.In(s.box) && x >= 0 {
			return min(button(1+x/buttonWidth), stopButton)
		}
		return noButton
	}
	switch {
	case s.err != nil || in.Kind == desktop.Keyed:
		return noButton, false
	case in.Kind == desktop.Pressed && in.At.In(s.box):
		s.pressed = &in.At
	case s.pressed == nil:
		return noButton, in.Kind == desktop.Wheeled && in.At.In(s.box)
	case in.Kind == desktop.Released:
		if at(*s.pressed) == at(in.At) && in.Button == desktop.Left {
			clicked = at(in.At)
		}
		s.pressed = nil
	case at(*s.pressed) == noButton:
		s.box, s.pressed = s.box.Add(in.At.Sub(*s.pressed)), &in.At
	}
	return clicked, true
}

func (s *strip) close() {
	if s.hide(); s.err == nil {
		s.window.Close()
	}
}

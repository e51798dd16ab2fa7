// Package dom is what the runner may ask of a browser. Boxes and points are pixels of a screenshot
// of the viewport: CSS pixels times the page's scale, also inside frames.
package dom

import (
	"context"
	"image"
	"io"
	"regexp"
	"time"

	"lookglass/internal/desktop"
	"lookglass/internal/flow"
	"lookglass/internal/har"
	"lookglass/internal/keys"
)

// Launch says which browser to use, and how.
type Launch struct {
	// Use is a program's name or path, or the debugging address of a running browser; "" for the installed one.
	Use      string
	Headless bool
	// Profile is the folder of a named profile; "" for a fresh one in each session.
	Profile string
	Args    []string
	Network flow.Network
}

var address = regexp.MustCompile(`^(https?|wss?)://|^[\w.-]+:\d+$`)

// Attaches reports whether it is of a browser that is running already.
func (l Launch) Attaches() bool { return address.MatchString(l.Use) }

// Browser is a running browser.
type Browser interface {
	// Open starts a session with one empty tab. Its traffic goes to log. With a screen, it shows a cursor there.
	Open(ctx context.Context, log *har.Log, screen *desktop.Desktop) (Session, error)
	Alive() bool
	// Product is its name and version, or "".
	Product() string
	// Print writes a page as a PDF, at the size that the page's style gives.
	Print(ctx context.Context, html string, to io.Writer) error
	// Close ends a browser that was launched, and leaves one that was attached to.
	Close(ctx context.Context)
}

// Session is one case's tabs. It is for one goroutine at a time.
type Session interface {
	Input
	Recorder
	// Patience sets how long the page may take to answer one call.
	Patience(time.Duration)
	// Go opens an address, and returns once its document has begun to arrive. It waits that long for it.
	Go(ctx context.Context, address string, wait time.Duration) error
	// Resize sets the viewport, in CSS pixels.
	Resize(ctx context.Context, size image.Point) error
	Tabs(ctx context.Context) ([]Tab, error)
	// Switch makes a tab current and brings it to the front; "" stands for the current one.
	Switch(id string)
	CloseTab(ctx context.Context) error
	// Answer sets the answer to the next dialog. Without a text, a prompt keeps its own.
	Answer(accept bool, text *string)
	Eval(ctx context.Context, e *flow.Eval) (result *string, err error)
	Clipboard(ctx context.Context) (string, error)

	// Look returns the current tab's page as it is now.
	Look(ctx context.Context) (Page, error)
	// Capture takes a screenshot of the viewport, or of the whole page.
	Capture(ctx context.Context, wholePage bool) (*Shot, error)
	// Glimpse is Capture of the viewport for another goroutine. It changes nothing.
	Glimpse(ctx context.Context) (*Shot, error)
	// Still holds animations and hides the caret, until resume is called.
	Still(ctx context.Context) (resume func(), err error)
	Outline(ctx context.Context) (string, error)
	// News returns what has happened since it was last called.
	News() News
	// Close closes the tabs, and completes the log.
	Close(ctx context.Context)
}

// Input goes to the current tab, as trusted events.
type Input interface {
	// Glide moves the cursor to a point, and reports whether it was shown there.
	Glide(ctx context.Context, to image.Point) bool
	// HideCursor takes the cursor off the screen until it next moves.
	HideCursor(ctx context.Context)
	Hover(ctx context.Context, at Spot) error
	// Down presses a button, and holds it until Up. Both it and Click return a Changing fault if the page got nothing.
	Down(ctx context.Context, at Spot) error
	// Up drags to a spot and releases the button. Without a spot it calls the drag off.
	Up(ctx context.Context, at *Spot) error
	Click(ctx context.Context, at Spot, button desktop.Button, times int) error
	// Wheel turns by so many CSS pixels, and then describes how far what is under the spot has scrolled.
	Wheel(ctx context.Context, at Spot, by image.Point) (position string, err error)
	Press(ctx context.Context, chord keys.Chord) error
	// Focused returns the kind of control that has the focus.
	Focused(ctx context.Context) (Kind, error)
	Enter(ctx context.Context, text string, byKeys bool) error
	// Choose calls open, and gives files to the file chooser that it opens.
	Choose(ctx context.Context, files []string, open func() error) error
	// Download calls start, waits for the download that it begins, and gives keep the file and the name it came by.
	Download(ctx context.Context, start func() error, keep func(file, name string) error) error
}

// Tab is a tab or a pop-up.
type Tab struct {
	ID, Title, URL string
	// Number counts from 1 in the order that they opened.
	Number int
}

// News is what a page did by itself.
type News struct {
	// Notes is about dialogs, tabs and the cursor.
	Notes []string
	// Errors is what went to the console as one.
	Errors []string
	// Stray is set if a dialog came that had no answer.
	Stray *Fault
	// Spare is set while an answer waits for its dialog.
	Spare bool
}

// Page is a tab's document at one moment.
type Page struct {
	Frame
	Title, URL string
	// Dialog is the message of the session's last one, or nil.
	Dialog *string
	Status int
	// Parsed is set once the document has all arrived, and Loaded once its pictures and frames have too.
	Parsed, Loaded bool
	// Failure is the browser's word for why it shows an error page, or "".
	Failure  string
	Scale    float64
	Viewport image.Rectangle
}

// Frame is a document to search.
type Frame interface {
	// Find returns the elements that answer a query, hidden ones too.
	Find(ctx context.Context, q Query) ([]Element, error)
	// TextIn returns the text in a box.
	TextIn(ctx context.Context, box image.Rectangle) (string, error)
}

// By is a way to find elements.
type By string

// The ways. With ByToken, an element's names are its id and classes.
const (
	ByText        By = "text"
	ByLabel       By = "label"
	ByPlaceholder By = "placeholder"
	ByRole        By = "role"
	ByTestID      By = "test_id"
	ByCSS         By = "css"
	ByXPath       By = "xpath"
	ByToken       By = "token"
)

// Query is what to find.
type Query struct {
	By By
	// Selector is the CSS, XPath or role; for a role, "" stands for any control.
	Selector string
	// Name, if not nil, must hold for one of an element's names, which then all hold Needle. Whole says that one is Needle.
	Name   func(string) bool
	Needle string
	Whole  bool
	// Text, if not nil, must hold for its text.
	Text   func(string) bool
	Within Element
}

// Sighting is where an element was when it was found.
type Sighting struct {
	// ID is the same each time that it is found in its document.
	ID    int
	Box   image.Rectangle
	Names []string
	// Inert is set behind a modal dialog, and Field for what takes a value.
	Shown, Inert, Field bool
}

// Element is an element, or a run of text in one. Once the page has replaced it, its methods return a Changing fault.
type Element interface {
	Sighting() Sighting
	// Describe names it for a message, by role and name.
	Describe(ctx context.Context) string
	Read(ctx context.Context) (State, error)
	// Aim scrolls to it if need be.
	Aim(ctx context.Context, how Aiming) (Aim, error)
	// Enter returns the frame that it is, or nil if it is none.
	Enter(ctx context.Context) (Frame, error)
	// Cells returns those in its row that lie under a heading, and false if the two are not of a table.
	Cells(ctx context.Context, heading Element) ([]Element, bool, error)
	// Focus reports whether it has the focus, after giving it that if need be, and whether it holds nothing.
	Focus(ctx context.Context) (focused, empty bool, err error)
	// Set gives a Picker its value, and reports whether it took it.
	Set(ctx context.Context, value string) (bool, error)
	// Pick chooses an option of a Menu that has just been clicked.
	Pick(ctx context.Context, option Option) error
	// Give gives files to a File field.
	Give(ctx context.Context, files []string) error
}

// State is what can be read of an element, or of the control that it stands for.
type State struct {
	Text       string
	Attributes map[string]string
	Enabled    bool
	// Value is nil without a field.
	Value    *string
	Password bool
	// Toggle is "on", "off" or "mixed"; or "" without one.
	Toggle  string
	Radio   bool
	Options []Option
}

// Option is one of a select element's.
type Option struct {
	Label, Value     string
	Selected, Usable bool
}

// Purpose is what an element is aimed at for.
type Purpose string

// The purposes. To hover over or see it, it need not be enabled.
const (
	ToClick  Purpose = "click"
	ToHover  Purpose = "hover"
	ToSee    Purpose = "see"
	ToFill   Purpose = "fill"
	ToToggle Purpose = "toggle"
	ToSelect Purpose = "select"
	ToUpload Purpose = "upload"
)

// Aiming says how to aim.
type Aiming struct {
	Purpose Purpose `json:"purpose"`
	// Offset is in CSS pixels from the centre.
	Offset *[2]int `json:"offset"`
	// Stay forbids scrolling.
	Stay bool `json:"stay"`
}

// Kind is a kind of native control; "" for anything else.
type Kind string

// The kinds.
const (
	Text     Kind = "text"
	Password Kind = "password"
	Picker   Kind = "picker" // of a date, a colour or a number in a range
	Menu     Kind = "menu"   // a select element that drops down
	List     Kind = "list"   // one that is always open
	File     Kind = "file"
)

// Spot is where input goes.
type Spot struct {
	image.Point
	// On, if not nil, is what a press must land on.
	On Element
}

// Aim is the outcome of aiming.
type Aim struct {
	Spot
	Box image.Rectangle
	// Exact is Box before rounding, to tell the slowest movement by.
	Exact [4]float64
	// Control is the element that the purpose is about.
	Control Element
	Kind    Kind
	Role    string
	// Trouble says why it cannot take input, or is "". Covered is set if that is only what lies over it.
	Trouble string
	Covered bool
}

// Fault is an error that the page, not Lookglass, is the cause of.
type Fault struct {
	Cause Cause
	Text  string
}

func (f *Fault) Error() string { return f.Text }

// Cause is a kind of Fault.
type Cause int

// The causes.
const (
	// Changing is a page that changed under a call. Nothing was sent to it, and another look may succeed.
	Changing Cause = iota
	// Unreachable is an address that did not answer.
	Unreachable
	// Wrong is a page that hung, crashed, threw, or did not do what the step expects.
	Wrong
	// Unsafe is a stray dialog, a browser that was closed, or input that went astray.
	Unsafe
)

package browser

import (
	"context"
	"image"
	"math"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"lookglass/internal/dom"
	"lookglass/internal/keys"
	"lookglass/internal/pause"
)

type element struct {
	frame    *frame
	ref      int
	sighting dom.Sighting
}

// description is what an element is, and what it is called.
type description struct{ Kind, Name string }

func (s *session) describe(d description) string {
	kind := s.log.Vault.Mask(d.Kind)
	if d.Name == "" {
		return kind
	}
	return kind + " " + s.log.Vault.QuoteUpTo(d.Name, 60)
}

// Sighting implements dom.Element.
func (e *element) Sighting() dom.Sighting { return e.sighting }

// Describe implements dom.Element.
func (e *element) Describe(ctx context.Context) string {
	d, err := ask[description](ctx, e.frame, "describe", e.ref)
	if err != nil {
		return "an element"
	}
	return e.frame.tab.session.describe(d)
}

// Read implements dom.Element.
func (e *element) Read(ctx context.Context) (dom.State, error) {
	return ask[dom.State](ctx, e.frame, "read", e.ref)
}

// Cells implements dom.Element.
func (e *element) Cells(ctx context.Context, heading dom.Element) (cells []dom.Element, ok bool, err error) {
	if heading.(*element).frame.id != e.frame.id {
		return nil, false, nil
	}
	all, err := ask[[]candidate](ctx, e.frame, "cell", e.ref, heading.(*element).ref)
	for _, c := range all {
		cells = append(cells, e.frame.element(c))
	}
	return cells, all != nil, err
}

// placement is where a frame lies in its parent, and what is at a point of it.
type placement struct {
	Origin  [2]float64
	Zoom    float64
	Outside bool
	Cover   *description
}

func (f *frame) place(p placement) {
	parent := f.owner.frame
	f.origin, f.zoom = [2]float64{parent.origin[0] + parent.zoom*p.Origin[0], parent.origin[1] + parent.zoom*p.Origin[1]}, parent.zoom*p.Zoom
}

// object returns a handle for calls that take a node.
func (e *element) object(ctx context.Context) (id proto.RuntimeRemoteObjectID, release func(), err error) {
	node, err := e.frame.call(ctx, false, "node", e.ref)
	return node.ObjectID, func() { e.frame.target.post(proto.RuntimeReleaseObject{ObjectID: node.ObjectID}) }, err
}

// Enter implements dom.Element.
func (e *element) Enter(ctx context.Context) (dom.Frame, error) {
	f, err := e.enter(ctx)
	if f == nil || err != nil {
		return nil, err
	}
	switch page, err := ask[document](ctx, f, "page"); {
	case err != nil:
		return nil, err
	case page.Failure != "":
		return nil, &dom.Fault{Cause: dom.Changing, Text: "its frame shows the browser's error page: " + page.Failure}
	case page.State == "loading":
		return nil, &dom.Fault{Cause: dom.Changing, Text: "its frame is still loading"}
	}
	return f, nil
}

func (e *element) enter(ctx context.Context) (*frame, error) {
	p, err := ask[*placement](ctx, e.frame, "frameAt", e.ref)
	if p == nil {
		return nil, err
	}
	id, release, err := e.object(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	about, err := proto.DOMDescribeNode{ObjectID: id}.Call(e.frame.target.with(ctx))
	if err != nil || about.Node.FrameID == "" {
		return nil, err
	}
	f := &frame{tab: e.frame.tab, id: about.Node.FrameID, owner: e}
	f.place(*p)
	return f, f.enter(ctx, e.frame.target)
}

// follow carries a point of the frame out to the page, measuring each frame anew, and says what is in its way.
func (f *frame) follow(ctx context.Context, point [2]float64) (trouble string, covered bool, err error) {
	if f.owner == nil {
		return "", false, nil
	}
	p, err := ask[placement](ctx, f.owner.frame, "frameAt", f.owner.ref, point)
	if err != nil {
		return "", false, err
	}
	trouble, covered, err = f.owner.frame.follow(ctx, [2]float64{p.Origin[0] + p.Zoom*point[0], p.Origin[1] + p.Zoom*point[1]})
	switch f.place(p); {
	case p.Outside:
		return "its frame cannot be scrolled into view", false, err
	case p.Cover != nil:
		return "its frame is covered by " + f.tab.session.describe(*p.Cover), true, err
	}
	return trouble, covered, err
}

// Aim implements dom.Element.
func (e *element) Aim(ctx context.Context, how dom.Aiming) (aim dom.Aim, err error) {
	f := e.frame
	// Only the frames around it can tell that it is out of view in them.
	for _, align := range []string{"", "center"} {
		found, err := ask[struct {
			Rect          [4]float64
			Point         [2]float64
			Face, Control int
			Kind          dom.Kind
			Role, Trouble string
			Cover         *description
		}](ctx, f, "aim", e.ref, how, align)
		if err != nil {
			return aim, err
		}
		aim = dom.Aim{Control: &element{frame: f, ref: found.Control}, Kind: found.Kind, Role: found.Role, Trouble: found.Trouble}
		if found.Cover != nil {
			aim.Trouble, aim.Covered = "it is covered by "+f.tab.session.describe(*found.Cover), true
		}
		own := aim.Trouble != "" || aim.Kind == dom.File && how.Purpose == dom.ToUpload
		if !own {
			if aim.Trouble, aim.Covered, err = f.follow(ctx, found.Point); err != nil {
				return aim, err
			}
		}
		x, y := f.pixels(found.Point)
		aim.Point, aim.Box = image.Pt(int(math.Floor(x)), int(math.Floor(y))), f.box(found.Rect)
		aim.Exact = [4]float64{x, y, found.Rect[2] - found.Rect[0], found.Rect[3] - found.Rect[1]}
		if found.Face != 0 {
			aim.On = &element{frame: f, ref: found.Face}
		}
		if own || aim.Trouble == "" || how.Stay {
			break
		}
	}
	return aim, f.tab.departing(f.id)
}

// Focus implements dom.Element.
func (e *element) Focus(ctx context.Context) (focused, empty bool, err error) {
	state, err := ask[[2]bool](ctx, e.frame, "focus", e.ref)
	return state[0], state[1], err
}

// Set implements dom.Element.
func (e *element) Set(ctx context.Context, value string) (bool, error) {
	return ask[bool](ctx, e.frame, "set", e.ref, value)
}

// Pick implements dom.Element. The open list is not part of the page, so no click reaches it; keys do,
// and the page then sees one change, as from a person.
func (e *element) Pick(ctx context.Context, wanted dom.Option) (err error) {
	s := e.frame.tab.session
	if !pause.Until(ctx, 2*time.Second, func() bool {
		var open *bool // nil in a browser that cannot tell
		open, err = ask[*bool](ctx, e.frame, "isOpen", e.ref)
		return err != nil || open == nil || *open
	}) {
		return &dom.Fault{Cause: dom.Wrong, Text: "it was clicked, and its list did not open"}
	}
	state, readErr := e.Read(ctx)
	option := slices.IndexFunc(state.Options, func(o dom.Option) bool { return o.Value == wanted.Value && o.Label == wanted.Label && o.Usable })
	if err != nil || readErr != nil || option < 0 {
		return &dom.Fault{Cause: dom.Wrong, Text: "its list changed when it was clicked"}
	}
	presses := []keys.Key{"home"}
	from := slices.IndexFunc(state.Options, func(o dom.Option) bool { return o.Usable })
	if now := slices.IndexFunc(state.Options, func(o dom.Option) bool { return o.Selected }); now >= 0 && now < option && state.Options[now].Usable {
		presses, from = nil, now
	}
	for _, o := range state.Options[from+1 : option+1] {
		if o.Usable {
			presses = append(presses, "down")
		}
	}
	for _, key := range append(presses, keys.Enter) {
		if err := s.Press(ctx, keys.Chord{key}); err != nil {
			return err
		}
	}
	// A page that is leaving has taken the choice.
	var picked *string
	pause.Until(ctx, time.Second, func() bool {
		if err = e.frame.tab.departing(e.frame.id); err == nil {
			picked, err = ask[*string](ctx, e.frame, "picked")
		}
		return err != nil || picked != nil || state.Options[option].Selected
	})
	if err == nil && !state.Options[option].Selected && (picked == nil || *picked != wanted.Value) {
		return &dom.Fault{Cause: dom.Unsafe, Text: "its list did not take the option; the page may have changed it while it was open"}
	}
	return sent(err)
}

// Give implements dom.Element.
func (e *element) Give(ctx context.Context, files []string) error {
	state, err := e.Read(ctx)
	if _, several := state.Attributes["multiple"]; err != nil {
		return err
	} else if !several && len(files) > 1 {
		return errOneFile
	}
	id, release, err := e.object(ctx)
	if err != nil {
		return err
	}
	defer release()
	return sent(proto.DOMSetFileInputFiles{Files: files, ObjectID: id}.Call(e.frame.target.with(ctx)))
}

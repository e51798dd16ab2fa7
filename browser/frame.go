package browser

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"image"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/go-rod/rod/lib/proto"

	"lookglass/internal/dom"
)

//go:embed page/*.js
var scripts embed.FS

// library makes the object whose methods ask calls. A world keeps it, so that its listeners are added once.
var library = sync.OnceValue(func() string {
	files, _ := scripts.ReadDir("page")
	var source strings.Builder
	for _, file := range files {
		data, _ := scripts.ReadFile("page/" + file.Name())
		source.Write(data)
	}
	return "globalThis[Symbol.for('lookglass')] ??= (() => {'use strict';\n" + source.String() + "})()"
})

const worldName = "lookglass"

// world is the library in one document.
type world struct {
	target *target
	object proto.RuntimeRemoteObjectID
}

// frame is a document, and where it lay in the viewport when it was entered.
type frame struct {
	tab *tab
	id  proto.PageFrameID
	world
	owner *element // nil for the page itself
	// A point p of it lies at origin + zoom*p in the page, in CSS pixels.
	origin [2]float64
	zoom   float64
}

func (s *session) top(ctx context.Context) (*frame, error) {
	t, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	f := &frame{tab: t, id: t.frameID, zoom: 1}
	return f, f.enter(ctx, t.target)
}

// enter finds the frame's library, or makes it. in is the target of its parent.
func (f *frame) enter(ctx context.Context, in *target) error {
	if err := f.tab.departing(f.id); err != nil {
		return err // a call would be held until the new document has come
	}
	f.tab.conn.mu.Lock()
	if remote := f.tab.remote[f.id]; remote != nil {
		in = remote
	}
	f.world = f.tab.worlds[f.id]
	f.tab.conn.mu.Unlock()
	if f.target == in {
		return nil
	}
	made, err := proto.PageCreateIsolatedWorld{FrameID: f.id, WorldName: worldName}.Call(in.with(ctx))
	if err != nil {
		return err
	}
	result, err := run(in.with(ctx), proto.RuntimeEvaluate{Expression: library(), ContextID: made.ExecutionContextID})
	if err == nil {
		f.world = world{in, result.ObjectID}
		f.remember(f.world)
	}
	return err
}

func (f *frame) remember(w world) {
	f.tab.conn.mu.Lock()
	defer f.tab.conn.mu.Unlock()
	f.tab.worlds[f.id] = w
}

type remoteObject struct {
	ObjectID proto.RuntimeRemoteObjectID
	Value    json.RawMessage
}

// thrown is a script's exception.
type thrown struct{ exception }

func (t *thrown) Error() string { return strings.SplitN(t.String(), "\n    at ", 2)[0] }

// run sends a request that runs a script.
func run(c caller, request proto.Request) (remoteObject, error) {
	var reply struct {
		Result           remoteObject
		ExceptionDetails *exception
	}
	data, err := c.Call(c.ctx, "", request.ProtoReq(), request)
	if err == nil {
		err = json.Unmarshal(data, &reply)
	}
	if err == nil && reply.ExceptionDetails != nil {
		err = &thrown{*reply.ExceptionDetails}
	}
	return reply.Result, err
}

// functionCall is Runtime.callFunctionOn, with arguments that are any JSON.
type functionCall struct {
	Object        proto.RuntimeRemoteObjectID `json:"objectId"`
	Function      string                      `json:"functionDeclaration"`
	Arguments     []argument                  `json:"arguments"`
	ReturnByValue bool                        `json:"returnByValue"`
	AwaitPromise  bool                        `json:"awaitPromise"`
}

type argument struct {
	Value any `json:"value"`
}

func (functionCall) ProtoReq() string { return "Runtime.callFunctionOn" }

const askFunction = "function (method, args) { return this.ask(method, args) }"

func (f *frame) call(ctx context.Context, byValue bool, method string, args ...any) (remoteObject, error) {
	result, err := run(f.target.with(ctx), functionCall{
		Object: f.object, Function: askFunction,
		Arguments: []argument{{method}, {args}}, ReturnByValue: byValue, AwaitPromise: true,
	})
	if e, ok := errors.AsType[*thrown](err); ok {
		if _, why, bad := strings.Cut(e.Error(), "lookglass:selector "); bad {
			return result, errors.New(why)
		} else if strings.Contains(e.Error(), "lookglass:replaced") {
			return result, errReplaced
		}
		// A document that is being taken apart can fail any call.
		return result, &dom.Fault{Cause: dom.Changing, Text: "the page could not be read: " + e.Error()}
	} else if changing(err) {
		f.remember(world{})
	}
	return result, err
}

// ask calls a method of the library.
func ask[T any](ctx context.Context, f *frame, method string, args ...any) (value T, err error) {
	result, err := f.call(ctx, true, method, args...)
	if err == nil && result.Value != nil {
		err = json.Unmarshal(result.Value, &value)
	}
	return value, err
}

// pixels turns a point of the frame into one of a screenshot, and css does the reverse.
func (f *frame) pixels(p [2]float64) (x, y float64) {
	scale := f.tab.session.pixelRatio()
	return scale * (f.origin[0] + f.zoom*p[0]), scale * (f.origin[1] + f.zoom*p[1])
}

func (f *frame) css(x, y float64) [2]float64 {
	scale := f.tab.session.pixelRatio()
	return [2]float64{(x/scale - f.origin[0]) / f.zoom, (y/scale - f.origin[1]) / f.zoom}
}

func (f *frame) box(rect [4]float64) image.Rectangle {
	left, top := f.pixels([2]float64(rect[:2]))
	right, bottom := f.pixels([2]float64(rect[2:]))
	return image.Rect(int(math.Round(left)), int(math.Round(top)), int(math.Round(right)), int(math.Round(bottom)))
}

// candidate is an element as the library lists it.
type candidate struct {
	Ref                 int
	Names               []string
	Text                string
	Rect                [4]float64
	Shown, Inert, Field bool
	// Parent is the number, from 1, of the candidate whose text holds this one's.
	Parent int
}

func (f *frame) element(c candidate) *element {
	return &element{f, c.Ref, dom.Sighting{ID: c.Ref, Box: f.box(c.Rect), Names: c.Names, Shown: c.Shown, Inert: c.Inert, Field: c.Field}}
}

// Find implements dom.Frame.
func (f *frame) Find(ctx context.Context, q dom.Query) (found []dom.Element, err error) {
	query := struct {
		Kind     dom.By `json:"kind"`
		Selector string `json:"selector"`
		Needle   string `json:"needle"`
		Whole    bool   `json:"whole"`
		WithText bool   `json:"withText"`
		Within   int    `json:"within"`
	}{Kind: q.By, Selector: q.Selector, Needle: q.Needle, Whole: q.Whole, WithText: q.Text != nil}
	if within, ok := q.Within.(*element); ok && within.frame.id == f.id {
		query.Within = within.ref
	} else if ok {
		return nil, errors.New("within names something in another frame; put frame beside within, not inside it")
	}
	all, err := ask[[]candidate](ctx, f, "find", query)
	// Of texts that lie inside one another, the innermost that shows is the match.
	outer := make([]bool, len(all))
	for i, c := range slices.Backward(all) {
		matches := (q.Name == nil || slices.ContainsFunc(c.Names, q.Name)) && (q.Text == nil || q.Text(c.Text))
		if matches && !outer[i] {
			found = append(found, f.element(c))
		}
		if c.Parent > 0 && (outer[i] || matches && c.Shown) {
			outer[c.Parent-1] = true
		}
	}
	slices.Reverse(found)
	return found, err
}

// TextIn implements dom.Frame.
func (f *frame) TextIn(ctx context.Context, box image.Rectangle) (string, error) {
	from, to := f.css(float64(box.Min.X), float64(box.Min.Y)), f.css(float64(box.Max.X), float64(box.Max.Y))
	return ask[string](ctx, f, "textIn", append(from[:], to[:]...))
}

package browser

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"lookglass/internal/dom"
)

// conn is the socket to a browser. One goroutine takes its events, and never waits for the browser.
type conn struct {
	socket *cdp.WebSocket
	client *cdp.Client
	root   *target

	// mu guards all that events change, in the sessions and their tabs too.
	mu       sync.Mutex
	targets  map[proto.TargetSessionID]*target
	sessions []*session
}

// target is the browser itself, a tab, or a frame that lives in another process than its parent.
type target struct {
	conn    *conn
	id      proto.TargetSessionID
	frameID proto.PageFrameID
	tab     *tab // nil for the browser
	// gone is closed when it is, or when it has crashed.
	gone    chan struct{}
	crashed bool
}

var autoAttach = proto.TargetSetAutoAttach{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: true}

func dial(ctx context.Context, address string) (*conn, error) {
	ctx, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	c := &conn{socket: &cdp.WebSocket{}, targets: map[proto.TargetSessionID]*target{}}
	connected := make(chan error, 1)
	go func() { connected <- c.socket.Connect(ctx, address, map[string][]string{"Host": {"localhost"}}) }() // its handshake knows no context
	select {
	case err := <-connected:
		if err != nil {
			return nil, fmt.Errorf("cannot connect to the browser: %w", err)
		}
	case <-ctx.Done():
		return nil, fmt.Errorf("cannot connect to the browser: %w", context.Cause(ctx))
	}
	c.client, c.root = cdp.New().Start(messages{c.socket}), &target{conn: c, gone: make(chan struct{})}
	go func() {
		defer close(c.root.gone)
		for event := range c.client.Event() {
			c.mu.Lock()
			c.dispatch(event)
			c.mu.Unlock()
		}
	}()
	return c, nil
}

// messages drops pings and closing frames, as from a gateway, on which rod's client would panic.
type messages struct{ *cdp.WebSocket }

func (m messages) Read() ([]byte, error) {
	for {
		if data, err := m.WebSocket.Read(); err != nil || bytes.HasPrefix(data, []byte(`{"`)) && bytes.HasSuffix(data, []byte("}")) {
			return data, err
		}
	}
}

func (c *conn) close() {
	_ = c.socket.Close()
	<-c.root.gone
}

func ended(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// decode reads as much of an event as is understood; browsers add to the protocol all the time.
func decode[T any](event *cdp.Event) (value T) {
	_ = json.Unmarshal(event.Params, &value)
	return value
}

func (c *conn) dispatch(event *cdp.Event) {
	from := c.targets[proto.TargetSessionID(event.SessionID)]
	switch {
	case event.Method == "Target.attachedToTarget":
		c.attached(from, decode[proto.TargetAttachedToTarget](event))
	case event.Method == "Target.detachedFromTarget":
		id := decode[proto.TargetDetachedFromTarget](event).SessionID
		if t := c.targets[id]; t != nil {
			delete(c.targets, id)
			t.tab.lose(t)
		}
	case from != nil:
		from.tab.handle(from, event)
	case strings.HasPrefix(event.Method, "Browser.download"):
		for _, s := range c.sessions {
			s.downloadNews(decode[downloadEvent](event))
		}
	}
}

// attached sets up a new target, which waits for that. Nothing here waits for it in turn: a tab
// without an opener answers no call until it runs.
func (c *conn) attached(parent *target, e proto.TargetAttachedToTarget) {
	t, info := &target{conn: c, id: e.SessionID, frameID: proto.PageFrameID(e.TargetInfo.TargetID), gone: make(chan struct{})}, e.TargetInfo
	owner := slices.IndexFunc(c.sessions, func(s *session) bool { return s.owns(info) })
	switch {
	case parent != nil && info.Type == "iframe":
		t.tab = parent.tab
		t.tab.remote[t.frameID] = t
	case parent == nil && info.Type == "page" && info.Subtype == "" && owner >= 0:
		c.sessions[owner].adopt(t, info)
	}
	if t.tab != nil {
		c.targets[t.id] = t
		t.tab.setUp(t)
	}
	t.post(proto.RuntimeRunIfWaitingForDebugger{})
	if t.tab == nil {
		if parent == nil {
			parent = c.root
		}
		// Detaching lets it run too, if the call above has not been dealt with by then.
		parent.post(proto.TargetDetachFromTarget{SessionID: t.id})
	}
}

var never = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

// post sends requests in order, and waits for no answer.
func (t *target) post(requests ...proto.Request) {
	for _, r := range requests {
		_, _ = t.conn.client.Call(never, string(t.id), r.ProtoReq(), r)
	}
}

// caller is a target as rod's proto package calls it.
type caller struct {
	*target
	ctx      context.Context
	patience time.Duration
}

// leastPatience keeps a short timeout from taking a busy machine for a hung page.
const leastPatience = 5 * time.Second

func (t *target) with(ctx context.Context) caller {
	if t.tab == nil {
		return caller{t, ctx, startWait}
	}
	return caller{t, ctx, t.tab.session.wait()}
}

var (
	errHung     = &dom.Fault{Cause: dom.Wrong, Text: "the page does not answer; a script may keep it busy"}
	errCrashed  = &dom.Fault{Cause: dom.Wrong, Text: "the page crashed"}
	errClosed   = &dom.Fault{Cause: dom.Unsafe, Text: "the browser was closed"}
	errReplaced = &dom.Fault{Cause: dom.Changing, Text: "the page keeps replacing it"}
)

// Call implements proto.Client. A call ends with its target, which would never answer it.
func (c caller) Call(_ context.Context, _, method string, params any) ([]byte, error) {
	if c.ctx.Err() != nil {
		return nil, context.Cause(c.ctx)
	}
	ctx, cancel := context.WithTimeout(c.ctx, c.patience)
	defer cancel()
	go func() {
		select {
		case <-c.gone:
		case <-c.conn.root.gone:
		case <-ctx.Done():
		}
		cancel()
	}()
	result, err := c.conn.client.Call(ctx, string(c.id), method, params)
	refusal, refused := errors.AsType[*cdp.Error](err)
	switch {
	case err == nil:
		return result, nil
	case c.ctx.Err() != nil:
		return nil, context.Cause(c.ctx)
	case c.tab != nil && ended(c.gone) && c.crashed:
		return nil, errCrashed
	case refused && isStale(refusal.Message), c.tab != nil && ended(c.gone):
		return nil, errReplaced
	case refused:
		return nil, fmt.Errorf("the browser refused %s: %s", method, refusal.Message)
	case errors.Is(err, context.DeadlineExceeded):
		return nil, errHung
	}
	return nil, errClosed
}

// isStale reports whether a refusal says that a document, frame or tab has just gone.
func isStale(message string) bool {
	return slices.ContainsFunc([]string{
		"Cannot find context", "Cannot find default execution context", "Could not find object", "Execution context was destroyed",
		"navigated or closed", "No frame", "Frame with the given", "Session with given id", "Not attached to an active page",
		"Promise was collected", "Unable to capture screenshot", "No target with given id", "No node", "Target closed",
	}, func(part string) bool { return strings.Contains(message, part) })
}

func changing(err error) bool {
	fault, ok := errors.AsType[*dom.Fault](err)
	return ok && fault.Cause == dom.Changing
}

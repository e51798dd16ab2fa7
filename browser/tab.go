package browser

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"lookglass/internal/dom"
	"lookglass/internal/pause"
)

type tab struct {
	*target
	session  *session
	targetID proto.TargetTargetID
	number   int
	// size is what its viewport was last set to.
	size image.Point

	// conn.mu guards the rest.
	popup, inFront bool // a pop-up keeps the size that it was opened with
	remote         map[proto.PageFrameID]*target
	worlds         map[proto.PageFrameID]world
	leaving        map[proto.PageFrameID]departure
	status         int
	// asked is set, for the recorder, once the page or Lookglass has asked for the next navigation.
	asked bool
	// sized is set when the page has asked for a window with a size, which is then the next to open.
	sized bool
}

// departure is a navigation that has been asked for, and has not yet replaced the document.
type departure struct {
	url     string
	request proto.NetworkRequestID
	// until bounds one that has no request yet: a mailto: link never gets any.
	until time.Time
}

const toStart = 500 * time.Millisecond

// expectDeparture is for a navigation that the browser, not the page, is about to start.
func (t *tab) expectDeparture(url string) {
	t.conn.mu.Lock()
	defer t.conn.mu.Unlock()
	t.leaving[t.frameID] = departure{url: url, until: time.Now().Add(toStart)}
}

func newTab(s *session, t *target, info *proto.TargetTargetInfo) *tab {
	made := &tab{
		target: t, session: s, targetID: info.TargetID, number: s.opened,
		remote: map[proto.PageFrameID]*target{}, worlds: map[proto.PageFrameID]world{}, leaving: map[proto.PageFrameID]departure{},
	}
	if opener := s.tabWith(info.OpenerID); opener != nil {
		made.popup, opener.sized = opener.sized, false
	}
	return made
}

// setUp readies the tab, or one of its frames, before that runs.
func (t *tab) setUp(part *target) {
	t.session.frames[part.frameID] = true
	part.post(proto.PageEnable{}, proto.RuntimeEnable{}, proto.LogEnable{}, proto.NetworkEnable{MaxPostDataSize: new(1 << 18)},
		proto.PageSetInterceptFileChooserDialog{Enabled: true}, autoAttach)
	if proxy := t.session.Network.Proxy; proxy != nil && proxy.Value.User != nil && t.session.process != nil {
		part.post(proto.FetchEnable{HandleAuthRequests: true})
	}
	if t.session.recorder != nil {
		t.session.recorder.setUp(part)
	}
	if part == t.target {
		// It then draws, and has the focus, whatever window is in front.
		part.post(proto.EmulationSetFocusEmulationEnabled{Enabled: true})
	}
}

func (t *tab) lose(part *target) {
	if !ended(part.gone) {
		close(part.gone)
	}
	s := t.session
	if i := slices.Index(s.tabs, t); part == t.target && i >= 0 {
		if s.tabs = slices.Delete(s.tabs, i, i+1); i == len(s.tabs) && i > 0 {
			s.tabs[i-1].inFront = false
			s.note("the tab closed, and the one before it is current")
		}
	} else if t.remote[part.frameID] == part {
		delete(t.remote, part.frameID)
	}
}

func (t *tab) handle(from *target, event *cdp.Event) {
	if r := t.session.recorder; r != nil && r.handle(from, event) {
		return
	}
	switch domain, _, _ := strings.Cut(event.Method, "."); domain {
	case "Page":
		t.handlePage(from, event)
	case "Network":
		t.handleNetwork(event)
	case "Runtime", "Log":
		t.session.handleConsole(event)
	case "Fetch":
		t.session.signInToProxy(from, event)
	case "Inspector":
		if event.Method == "Inspector.targetCrashed" && !ended(from.gone) {
			from.crashed = true
			close(from.gone)
		}
	}
}

func (t *tab) handlePage(from *target, event *cdp.Event) {
	switch s := t.session; event.Method {
	case "Page.frameAttached":
		s.frames[decode[struct{ FrameID proto.PageFrameID }](event).FrameID] = true
	case "Page.frameRequestedNavigation":
		if e := decode[proto.PageFrameRequestedNavigation](event); e.Disposition == proto.PageClientNavigationDispositionCurrentTab {
			t.leaving[e.FrameID] = departure{url: e.URL, until: time.Now().Add(toStart)}
		}
	case "Page.frameNavigated":
		id := decode[struct {
			Frame struct{ ID proto.PageFrameID }
		}](event).Frame.ID
		delete(t.leaving, id)
		delete(t.worlds, id)
	case "Page.navigatedWithinDocument", "Page.frameDetached":
		id := decode[struct{ FrameID proto.PageFrameID }](event).FrameID
		if t.leaving[id].request == "" || event.Method == "Page.frameDetached" {
			delete(t.leaving, id)
		}
		if event.Method == "Page.frameDetached" {
			delete(t.worlds, id)
		}
	case "Page.windowOpen":
		t.sized = slices.ContainsFunc(decode[proto.PageWindowOpen](event).WindowFeatures, func(f string) bool { return strings.HasPrefix(f, "width=") })
	case "Page.javascriptDialogOpening":
		from.post(s.answerTo(decode[proto.PageJavascriptDialogOpening](event)))
	case "Page.fileChooserOpened":
		e := decode[proto.PageFileChooserOpened](event)
		select {
		case s.chooser <- chooser{from, e}:
		default:
			s.note("a file chooser was kept from opening; use upload")
		}
	}
}

type answer struct {
	accept bool
	text   *string
}

// answerTo answers at once, since a dialog stops its page.
func (s *session) answerTo(d proto.PageJavascriptDialogOpening) (reply proto.PageHandleJavaScriptDialog) {
	about := fmt.Sprintf("the %s %s", d.Type, s.log.Vault.Quote(d.Message))
	if s.lastDialog = &d.Message; d.Type == proto.PageDialogTypeBeforeunload {
		about = "the question whether to leave the page"
	}
	switch {
	case s.answer != nil:
		if reply.Accept, reply.PromptText = s.answer.accept, d.DefaultPrompt; s.answer.text != nil {
			reply.PromptText = *s.answer.text
		}
		s.answer = nil
	case d.Type == proto.PageDialogTypeBeforeunload:
		reply.Accept = true // the step that is leaving was asked to
	case s.news.Stray == nil:
		s.news.Stray = &dom.Fault{Cause: dom.Unsafe, Text: about + " had no answer, and was dismissed; put dialog: accept or dialog: dismiss before the step that opens it"}
		return reply
	}
	s.note("%s %s", map[bool]string{true: "accepted", false: "dismissed"}[reply.Accept], about)
	return reply
}

// departing returns a fault while a frame's document is about to be replaced.
func (t *tab) departing(id proto.PageFrameID) error {
	if d := locked(t.session, func() departure { return t.leaving[id] }); d.request != "" || time.Now().Before(d.until) {
		return &dom.Fault{Cause: dom.Changing, Text: "the page is still waiting for " + t.session.log.Vault.Quote(d.url)}
	}
	return nil
}

// resize fits the window around the viewport. Only if the screen is too small for that is the size
// emulated, which makes every screenshot lay the page out twice more.
func (t *tab) resize(ctx context.Context, size image.Point) error {
	const settling = 300 * time.Millisecond
	fits := func() bool {
		inner, err := run(t.with(ctx), proto.RuntimeEvaluate{Expression: "innerWidth + 'x' + innerHeight", ReturnByValue: true})
		return err == nil && printed{Value: inner.Value}.String() == fmt.Sprintf("%dx%d", size.X, size.Y)
	}
	if t.size != (image.Point{}) {
		t.post(proto.EmulationClearDeviceMetricsOverride{})
	}
	window, err := proto.BrowserGetWindowForTarget{TargetID: t.targetID}.Call(t.conn.root.with(ctx))
	if err == nil { // browsers before version 140 lack this call
		_, err = t.conn.root.with(ctx).Call(ctx, "", "Browser.setContentsSize", map[string]int{"windowId": int(window.WindowID), "width": size.X, "height": size.Y})
	}
	if err != nil || !pause.Until(ctx, settling, fits) {
		err = proto.EmulationSetDeviceMetricsOverride{Width: size.X, Height: size.Y}.Call(t.with(ctx))
	}
	if err == nil {
		t.size = size
	}
	return err
}

// Go implements dom.Session.
func (s *session) Go(ctx context.Context, address string, wait time.Duration) error {
	t, err := s.current(ctx)
	if err != nil {
		return err
	}
	s.mu.Lock()
	t.status = 0
	s.mu.Unlock()
	result, err := proto.PageNavigate{URL: address}.Call(caller{t.target, ctx, wait})
	switch {
	case errors.Is(err, errHung):
		t.post(proto.PageStopLoading{})
		return &dom.Fault{Cause: dom.Unreachable, Text: fmt.Sprintf("it did not answer within %s", wait)}
	case err != nil:
		return err
	case result.ErrorText == "" || strings.HasSuffix(result.ErrorText, "ERR_HTTP_RESPONSE_CODE_FAILURE"):
		return nil
	case strings.HasSuffix(result.ErrorText, "ERR_ABORTED"):
		return &dom.Fault{Cause: dom.Wrong, Text: "it gave no page to show: it is a download, it has no content, or the page before kept the tab"}
	case strings.Contains(result.ErrorText, "ERR_CERT"):
		return fmt.Errorf("the certificate is not trusted: %s; add its authority to the system, or set insecure: true under network", result.ErrorText)
	case strings.Contains(result.ErrorText, "PROXY") || strings.Contains(result.ErrorText, "TUNNEL") || strings.Contains(result.ErrorText, "DISCONNECTED") || strings.Contains(result.ErrorText, "CLIENT_AUTH"):
		return fmt.Errorf("this machine cannot reach it: %s", result.ErrorText)
	case slices.ContainsFunc([]string{"REDIRECT", "EMPTY_RESPONSE", "INVALID_RESPONSE", "RESPONSE_HEADERS"}, func(part string) bool { return strings.Contains(result.ErrorText, part) }):
		return &dom.Fault{Cause: dom.Wrong, Text: "it gave no page to show: " + result.ErrorText}
	}
	return &dom.Fault{Cause: dom.Unreachable, Text: "it cannot be reached: " + result.ErrorText}
}

// document is what a frame says of itself.
type document struct {
	Title, URL, State, Failure string
	Scale                      float64
	Size                       [2]float64
}

// Look implements dom.Session.
func (s *session) Look(ctx context.Context) (dom.Page, error) {
	f, err := s.top(ctx)
	if err != nil {
		return dom.Page{}, err
	}
	page, err := ask[document](ctx, f, "page")
	if err == nil { // that answer came after any news of leaving
		err = f.tab.departing(f.id)
	}
	if err != nil {
		return dom.Page{}, err
	}
	s.scale.Store(&page.Scale)
	return dom.Page{
		Frame: f, Title: page.Title, URL: page.URL, Status: locked(s, func() int { return f.tab.status }), Failure: page.Failure,
		Dialog: locked(s, func() *string { return s.lastDialog }),
		Parsed: page.State != "loading", Loaded: page.State == "complete", Scale: page.Scale, Viewport: f.box([4]float64{0, 0, page.Size[0], page.Size[1]}),
	}, nil
}

package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"lookglass/internal/dom"
	"lookglass/internal/pause"
)

// recorder turns what the pages report into deeds. That needs calls to the browser, so events queue work for a goroutine of its own.
type recorder struct {
	session *session
	queue   chan func(context.Context)
	deeds   chan dom.Deed
	stop    context.CancelFunc

	// conn.mu guards these.
	contexts map[proto.PageFrameID]scriptContext
	parents  map[proto.PageFrameID]proto.PageFrameID
	prompt   proto.PageJavascriptDialogOpening

	// These belong to the goroutine.
	frames  map[proto.PageFrameID]*dom.Locator
	tabs    map[*tab]dom.Tab
	entries map[*tab][2]int // the index and the id of each one's entry in its history
	newest  map[*tab]int    // the greatest id that each has had
	acted   time.Time
}

// scriptContext is a frame's isolated world.
type scriptContext struct {
	*target
	id proto.RuntimeExecutionContextID
}

const askLibrary = "globalThis[Symbol.for('lookglass')].ask"

// Record implements dom.Recorder.
func (s *session) Record(ctx context.Context) (<-chan dom.Deed, error) {
	const backlog = 4096
	r := &recorder{
		session: s, queue: make(chan func(context.Context), backlog), deeds: make(chan dom.Deed, backlog),
		contexts: map[proto.PageFrameID]scriptContext{}, parents: map[proto.PageFrameID]proto.PageFrameID{},
		frames: map[proto.PageFrameID]*dom.Locator{}, tabs: map[*tab]dom.Tab{}, entries: map[*tab][2]int{}, newest: map[*tab]int{},
	}
	t, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	ctx, r.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.mu.Lock()
	s.recorder, t.asked = r, true
	r.setUp(t.target)
	s.mu.Unlock()
	go func() {
		for {
			select {
			case work := <-r.queue:
				work(ctx)
			case <-ctx.Done():
				return
			}
		}
	}()
	return r.deeds, nil
}

type pageEnable struct {
	FileChoosers bool `json:"enableFileChooserOpenedEvent"`
}

func (pageEnable) ProtoReq() string { return "Page.enable" }

func (*recorder) setUp(part *target) {
	part.post(proto.PageSetInterceptFileChooserDialog{}, pageEnable{true}, proto.RuntimeAddBinding{Name: "lookglassReport", ExecutionContextName: worldName},
		proto.PageAddScriptToEvaluateOnNewDocument{Source: "(" + library() + ").ask('record')", WorldName: worldName, RunImmediately: true})
}

func (r *recorder) later(work func(context.Context)) {
	select {
	case r.queue <- work:
	default:
	}
}

// Pick implements dom.Recorder.
func (s *session) Pick(text bool) {
	s.recorder.tellAll(map[bool]string{true: "{text: true}", false: "{}"}[text])
}

func (r *recorder) tellAll(mode string) {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	for _, c := range r.contexts {
		c.post(proto.RuntimeEvaluate{Expression: askLibrary + "('pick', [" + mode + "])", ContextID: c.id})
	}
}

// handle reports whether the event is the recorder's alone.
func (r *recorder) handle(from *target, event *cdp.Event) bool {
	switch t := from.tab; event.Method {
	case "Runtime.executionContextCreated":
		c := decode[struct {
			Context struct {
				ID      proto.RuntimeExecutionContextID
				Name    string
				AuxData struct{ FrameID proto.PageFrameID }
			}
		}](event).Context
		if c.Name == worldName {
			r.contexts[c.AuxData.FrameID] = scriptContext{from, c.ID}
		}
	case "Runtime.bindingCalled":
		e := decode[proto.RuntimeBindingCalled](event)
		for id, c := range r.contexts {
			if c == (scriptContext{from, e.ExecutionContextID}) {
				r.later(func(ctx context.Context) { r.reported(ctx, c, id, e.Payload) })
			}
		}
	case "Page.frameAttached":
		e := decode[struct{ FrameID, ParentFrameID proto.PageFrameID }](event)
		r.parents[e.FrameID] = e.ParentFrameID
	case "Page.frameRequestedNavigation":
		e := decode[proto.PageFrameRequestedNavigation](event)
		t.asked = t.asked || e.FrameID == t.frameID && e.Disposition == proto.PageClientNavigationDispositionCurrentTab
	case "Page.frameNavigated", "Page.navigatedWithinDocument":
		e := decode[struct {
			FrameID proto.PageFrameID
			Frame   struct{ ID proto.PageFrameID }
		}](event)
		if asked := t.asked; e.FrameID+e.Frame.ID == t.frameID {
			t.asked = false
			r.later(func(ctx context.Context) { r.arrived(ctx, t, asked, e.FrameID != "") })
		}
	case "Page.javascriptDialogOpening":
		r.prompt = decode[proto.PageJavascriptDialogOpening](event)
		return true
	case "Page.javascriptDialogClosed":
		e := decode[proto.PageJavascriptDialogClosed](event)
		deed := dom.Deed{Action: "dialog", Value: map[bool]string{true: "accept", false: "dismiss"}[e.Result || r.prompt.Type == proto.PageDialogTypeAlert]}
		if e.Result && r.prompt.Type == proto.PageDialogTypePrompt && e.UserInput != r.prompt.DefaultPrompt {
			deed.Answer = &e.UserInput
		}
		if !e.Result || r.prompt.Type != proto.PageDialogTypeBeforeunload { // a run leaves by itself
			r.later(func(context.Context) { r.send(t, deed) })
		}
	case "Page.downloadWillBegin":
		t.asked = false
		r.later(func(context.Context) { r.send(t, dom.Deed{Action: "download"}) })
	case "Page.fileChooserOpened":
		e := decode[proto.PageFileChooserOpened](event)
		c := r.contexts[e.FrameID]
		r.later(func(ctx context.Context) { _, _ = c.askAbout(ctx, e.BackendNodeID, "watch") })
		return true
	}
	return false
}

// askAbout calls a method of the library with a node.
func (c scriptContext) askAbout(ctx context.Context, node proto.DOMBackendNodeID, method string) (remoteObject, error) {
	if c.target == nil {
		return remoteObject{}, errReplaced
	}
	resolved, err := proto.DOMResolveNode{BackendNodeID: node, ExecutionContextID: c.id}.Call(c.with(ctx))
	if err != nil {
		return remoteObject{}, err
	}
	return run(c.with(ctx), functionCall{
		Object: resolved.Object.ObjectID, Function: "function (method) { return " + askLibrary + "(method, [this]) }", Arguments: []argument{{method}}, ReturnByValue: true,
	})
}

func (r *recorder) send(t *tab, deed dom.Deed) {
	deed.Tab = r.tabs[t]
	deed.Tab.ID, deed.Tab.Number = string(t.targetID), t.number
	select {
	case r.deeds <- deed:
	default:
	}
}

func (r *recorder) reported(ctx context.Context, from scriptContext, id proto.PageFrameID, payload string) {
	var report struct {
		dom.Deed
		Page *dom.Tab
	}
	if json.Unmarshal([]byte(payload), &report) != nil {
		return
	}
	deed, t := report.Deed, from.tab
	if report.Page != nil {
		r.tabs[t] = *report.Page
	}
	// A frame's own target is worked out as the pointer enters it, since a click may remove it.
	if _, known := r.frames[id]; id != t.frameID && (deed.Action == "enter" || !known) {
		r.locateFrame(ctx, id, t)
	}
	if deed.Picked || deed.Action == "unpick" {
		r.tellAll("null")
	}
	if deed.Action == "enter" || deed.Action == "unpick" {
		return
	}
	for i := range deed.Hovers {
		deed.Hovers[i].Frame = r.frames[id]
	}
	for _, l := range []*dom.Locator{deed.Target, deed.To} {
		if l != nil {
			if l.Frame = r.frames[id]; len(l.Ways) == 0 || id != t.frameID && l.Frame == nil {
				deed.Target = nil
			}
		}
	}
	for i := 0; deed.Action == "upload" && i == len(deed.Files); i++ {
		if path := from.file(ctx, deed.Field, i); path != "" {
			deed.Files = append(deed.Files, path)
		}
	}
	if r.acted = time.Now(); deed.Action != "upload" || deed.Files != nil {
		r.send(t, deed)
	}
}

// file returns the path of one of a field's files, which no script can read; or "".
func (c scriptContext) file(ctx context.Context, field, i int) string {
	arguments, _ := json.Marshal([]int{field, i})
	file, err := run(c.with(ctx), proto.RuntimeEvaluate{Expression: askLibrary + "('file', " + string(arguments) + ")", ContextID: c.id})
	if err != nil || file.ObjectID == "" {
		return ""
	}
	if info, err := (proto.DOMGetFileInfo{ObjectID: file.ObjectID}).Call(c.with(ctx)); err == nil {
		return info.Path
	}
	return ""
}

// locateFrame works out the chain of targets that leads to a frame. Where it cannot, the last one that it found stays.
func (r *recorder) locateFrame(ctx context.Context, id proto.PageFrameID, t *tab) {
	parent := locked(r.session, func() proto.PageFrameID { return r.parents[id] })
	around := locked(r.session, func() scriptContext { return r.contexts[parent] })
	if around.target == nil {
		return
	}
	if parent != t.frameID {
		r.locateFrame(ctx, parent, t)
	}
	owner, err := proto.DOMGetFrameOwner{FrameID: id}.Call(around.with(ctx))
	if err != nil {
		return
	}
	l := &dom.Locator{Frame: r.frames[parent]}
	if ways, err := around.askAbout(ctx, owner.BackendNodeID, "ways"); err == nil && json.Unmarshal(ways.Value, l) == nil && len(l.Ways) > 0 && (parent == t.frameID || l.Frame != nil) {
		l.Ways, r.frames[id] = l.Ways[:1], l
	}
}

// arrived tells from the tab's history whether the person got there by the browser's own controls.
func (r *recorder) arrived(ctx context.Context, t *tab, asked, sameDocument bool) {
	var history *proto.PageGetNavigationHistoryResult
	var err error
	pause.Until(ctx, time.Second, func() bool { history, err = proto.PageGetNavigationHistory{}.Call(t.with(ctx)); return !changing(err) })
	if err != nil || history.CurrentIndex >= len(history.Entries) {
		return
	}
	entry, was := history.Entries[history.CurrentIndex], r.entries[t]
	r.entries[t] = [2]int{history.CurrentIndex, entry.ID}
	typed := slices.Contains([]string{"typed", "address_bar", "generated", "keyword", "auto_bookmark"}, string(entry.TransitionType))
	newest := entry.ID > r.newest[t]
	r.newest[t] = max(r.newest[t], entry.ID)
	switch scripted := time.Since(r.acted) < 500*time.Millisecond; { // a page's own script can go back too
	case asked, strings.HasPrefix(entry.URL, "chrome"), strings.HasPrefix(entry.URL, "edge"), entry.URL == "about:blank":
	case newest && typed && !(sameDocument && scripted):
		r.send(t, dom.Deed{Action: "goto", Value: cmp.Or(entry.UserTypedURL, entry.URL)})
	case newest || scripted:
	case entry.ID == was[1] && !sameDocument:
		r.send(t, dom.Deed{Action: "press", Value: "f5"})
	case entry.ID != was[1]:
		for range max(history.CurrentIndex-was[0], was[0]-history.CurrentIndex) {
			r.send(t, dom.Deed{Action: "press", Value: map[bool]string{true: "alt+left", false: "alt+right"}[history.CurrentIndex < was[0]]})
		}
	}
}

package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"lookglass/internal/desktop"
	"lookglass/internal/dom"
	"lookglass/internal/har"
	"lookglass/internal/pause"
)

// defaultViewport is the same with and without a window, so that both see the same page.
var defaultViewport = image.Pt(1280, 800)

type session struct {
	*browser
	log      *har.Log
	patience atomic.Int64 // a time.Duration
	pointer  pointer
	// context is a fresh profile, which lives in memory alone; "" for the browser's own.
	context proto.BrowserBrowserContextID
	// scale is that of the last look.
	scale atomic.Pointer[float64]
	// capturing keeps two screenshots apart, since the browser fails one of them.
	capturing sync.Mutex

	// conn.mu guards the rest.
	tabs       []*tab // the current one last
	opened     int
	recorder   *recorder // nil unless a person is being recorded
	lastDialog *string
	wanted     []proto.TargetTargetID
	viewport   image.Point // zero leaves an attached browser's as it is
	answer     *answer
	news       dom.News
	chooser    chan chooser
	downloads  downloads
	traffic    traffic
	// frames has every frame that the tabs have had, to tell whose a download is.
	frames map[proto.PageFrameID]bool
	// challenged is the last request that the proxy's password was given for; a second time it was wrong.
	challenged proto.FetchRequestID
}

// Open implements dom.Browser.
func (b *browser) Open(ctx context.Context, log *har.Log, screen *desktop.Desktop) (dom.Session, error) {
	if b.Headless {
		screen = nil
	}
	s := &session{browser: b, log: log, pointer: pointer{screen: screen}, traffic: traffic{}, frames: map[proto.PageFrameID]bool{}}
	s.Patience(startWait)
	s.scale.Store(new(1.0))
	if b.process != nil && b.Profile == "" {
		made, err := proto.TargetCreateBrowserContext{DisposeOnDetach: true}.Call(b.root.with(ctx))
		if err != nil {
			return nil, err
		}
		s.context = made.BrowserContextID
	}
	var err error
	if b.process != nil {
		s.viewport = defaultViewport
		s.downloads.dir, err = os.MkdirTemp(b.process.temp, "downloads-")
		s.catchDownloads(true)
	}
	b.mu.Lock()
	b.sessions = append(b.sessions, s)
	b.mu.Unlock()
	var t *tab
	if err == nil {
		_, err = s.openTab(ctx)
	}
	if err == nil {
		t, err = s.current(ctx)
	}
	if err == nil { // a tab that is sent somewhere before it has answered once can crash
		_, err = run(t.with(ctx), proto.RuntimeEvaluate{Expression: "0"})
	}
	if err != nil {
		s.Close(ctx)
		return nil, err
	}
	return s, nil
}

// owns reports whether a new tab is this session's. In an attached browser the user's own are left alone.
func (s *session) owns(info *proto.TargetTargetInfo) bool {
	switch {
	case s.tabWith(info.TargetID) != nil:
		return false
	case s.context != "":
		return info.BrowserContextID == s.context
	}
	return slices.Contains(s.wanted, info.TargetID) || s.tabWith(info.OpenerID) != nil
}

func (s *session) tabWith(id proto.TargetTargetID) *tab {
	if i := slices.IndexFunc(s.tabs, func(t *tab) bool { return t.targetID == id }); i >= 0 {
		return s.tabs[i]
	}
	return nil
}

// adopt takes a new tab, which does not become the current one.
func (s *session) adopt(t *target, info *proto.TargetTargetInfo) {
	s.opened++
	t.tab = newTab(s, t, info)
	for _, other := range s.tabs {
		other.inFront = false
	}
	s.tabs = slices.Insert(s.tabs, 0, t.tab)
	if info.OpenerID != "" {
		s.note("a new tab opened")
	}
}

func (s *session) note(format string, args ...any) {
	const most = 20
	if len(s.news.Notes) < most {
		s.news.Notes = append(s.news.Notes, fmt.Sprintf(format, args...))
	}
}

// locked runs read where events cannot come between.
func locked[T any](s *session, read func() T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return read()
}

func (s *session) openTab(ctx context.Context) (*tab, error) {
	made, err := proto.TargetCreateTarget{URL: "about:blank", BrowserContextID: s.context}.Call(s.root.with(ctx))
	if err != nil {
		return nil, err
	}
	if s.context == "" { // it was let go, as any tab that nobody had asked for
		s.mu.Lock()
		s.wanted = append(s.wanted, made.TargetID)
		s.mu.Unlock()
		if _, err := (proto.TargetAttachToTarget{TargetID: made.TargetID, Flatten: true}).Call(s.root.with(ctx)); err != nil {
			return nil, err
		}
	}
	var t *tab
	if !pause.Until(ctx, startWait, func() bool { t = locked(s, func() *tab { return s.tabWith(made.TargetID) }); return t != nil }) {
		return nil, errors.New("the browser opened no tab")
	}
	return t, nil
}

// current returns the current tab, in front of the others and at its size.
func (s *session) current(ctx context.Context) (*tab, error) {
	s.mu.Lock()
	if len(s.tabs) == 0 || !s.Alive() {
		s.mu.Unlock()
		return nil, errClosed
	}
	t := s.tabs[len(s.tabs)-1]
	raise, size := !t.inFront, s.viewport
	t.inFront = true
	s.mu.Unlock()
	if raise {
		t.post(proto.PageBringToFront{})
	}
	if size != t.size && !t.popup {
		return t, t.resize(ctx, size)
	}
	return t, nil
}

// Patience implements dom.Session.
func (s *session) Patience(d time.Duration) { s.patience.Store(int64(max(d, leastPatience))) }

func (s *session) wait() time.Duration { return time.Duration(s.patience.Load()) }

func (s *session) pixelRatio() float64 { return *s.scale.Load() }

// Resize implements dom.Session.
func (s *session) Resize(ctx context.Context, size image.Point) error {
	s.mu.Lock()
	s.viewport = size
	s.mu.Unlock()
	t, err := s.current(ctx)
	if err != nil || t.size == size {
		return err
	}
	return t.resize(ctx, size)
}

// Tabs implements dom.Session.
func (s *session) Tabs(ctx context.Context) (list []dom.Tab, err error) {
	all, err := proto.TargetGetTargets{}.Call(s.root.with(ctx))
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, info := range all.TargetInfos {
		if t := s.tabWith(info.TargetID); t != nil {
			list = append(list, dom.Tab{ID: string(info.TargetID), Title: info.Title, URL: info.URL, Number: t.number})
		}
	}
	return list, nil
}

// Switch implements dom.Session.
func (s *session) Switch(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.tabWith(proto.TargetTargetID(id)); t != nil {
		s.tabs = append(slices.DeleteFunc(s.tabs, func(o *tab) bool { return o == t }), t)
	}
	for _, t := range s.tabs {
		t.inFront = false
	}
}

// CloseTab implements dom.Session. An empty tab takes the place of the last.
func (s *session) CloseTab(ctx context.Context) error {
	t, err := s.current(ctx)
	if err == nil && locked(s, func() int { return len(s.tabs) }) == 1 {
		_, err = s.openTab(ctx)
	}
	if err != nil {
		return err
	}
	return s.closeTab(ctx, t)
}

func (s *session) closeTab(ctx context.Context, t *tab) error {
	s.mu.Lock()
	s.tabs = slices.DeleteFunc(s.tabs, func(o *tab) bool { return o == t })
	s.mu.Unlock()
	_, err := proto.TargetCloseTarget{TargetID: t.targetID}.Call(s.root.with(ctx))
	return err
}

// Answer implements dom.Session.
func (s *session) Answer(accept bool, text *string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = &answer{accept, text}
}

// News implements dom.Session.
func (s *session) News() (news dom.News) {
	s.mu.Lock()
	defer s.mu.Unlock()
	news, s.news = s.news, dom.News{}
	news.Spare = s.answer != nil
	return news
}

// Close implements dom.Session.
func (s *session) Close(ctx context.Context) {
	s.pointer.close()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), map[bool]time.Duration{false: leastPatience, true: 200 * time.Millisecond}[ctx.Err() != nil])
	defer cancel()
	if s.Profile != "" {
		s.keepCookies(ctx)
	}
	s.mu.Lock()
	tabs := slices.Clone(s.tabs)
	s.sessions = slices.DeleteFunc(s.sessions, func(o *session) bool { return o == s })
	s.traffic.flush(s.log)
	if s.recorder != nil {
		s.recorder.stop()
	}
	s.mu.Unlock()
	if s.context != "" {
		s.root.post(proto.TargetDisposeBrowserContext{BrowserContextID: s.context})
		return
	}
	for _, t := range tabs {
		_ = s.closeTab(ctx, t) // it may have gone
	}
}

// keepCookies gives session cookies a date, since most sign-ins would otherwise end with the browser.
func (s *session) keepCookies(ctx context.Context) {
	const kept = 30 * 24 * time.Hour
	type cookie struct {
		Name     string  `json:"name"`
		Value    string  `json:"value"`
		Domain   string  `json:"domain"`
		Path     string  `json:"path"`
		Secure   bool    `json:"secure"`
		HTTPOnly bool    `json:"httpOnly"`
		SameSite string  `json:"sameSite,omitempty"`
		Expires  float64 `json:"expires"`
		// Partition is of a shape that differs between versions.
		Partition json.RawMessage `json:"partitionKey,omitempty"`
	}
	var jar struct {
		Cookies []cookie `json:"cookies"`
	}
	data, err := s.root.with(ctx).Call(ctx, "", "Storage.getCookies", struct{}{})
	if err != nil || json.Unmarshal(data, &jar) != nil {
		return
	}
	jar.Cookies = slices.DeleteFunc(jar.Cookies, func(c cookie) bool { return c.Expires > 0 })
	for i := range jar.Cookies {
		jar.Cookies[i].Expires = float64(time.Now().Add(kept).Unix())
	}
	_, _ = s.root.with(ctx).Call(ctx, "", "Storage.setCookies", jar) // at worst the next run signs in again
}

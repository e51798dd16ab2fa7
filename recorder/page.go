package recorder

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lookglass/browser"
	"lookglass/internal/desktop"
	"lookglass/internal/dom"
	"lookglass/internal/har"
	"lookglass/internal/secret"
	"lookglass/recorder/internal/script"
)

// page records what a person does in a browser.
type page struct {
	take    *take
	browser dom.Browser
	session dom.Session
	deeds   <-chan dom.Deed
	paused  bool
	// last is the tab of the last deed.
	last dom.Tab

	// The rest belongs to the take's goroutine.
	origin string
	// tabs has what is known of each. A run opens none by hand, so one that was shares the place of the tab before it.
	tabs  map[string]dom.Tab
	place map[string]string
	shown map[string]string // by place: the tab whose page a run has there
	tab   string
	// field tells which one the last fill was into.
	field string
}

func openPage(ctx context.Context, t *take) (_ *page, err error) {
	p := &page{take: t, tabs: map[string]dom.Tab{}, place: map[string]string{}, shown: map[string]string{}}
	if p.browser, err = browser.Start(ctx, t.Browser.Launch(t.Profile, false)); err != nil {
		return nil, err
	}
	if p.session, err = p.browser.Open(ctx, &har.Log{Vault: secret.NewVault(nil)}, nil); err == nil {
		p.deeds, err = p.session.Record(ctx)
	}
	if err == nil {
		if err = p.session.Go(ctx, t.URL, openWait); err != nil {
			err = fmt.Errorf("%s: %w", t.URL, err)
		}
	}
	if err != nil {
		p.close(ctx)
		return nil, err
	}
	t.later(func() { p.open(t.URL) })
	return p, nil
}

func (p *page) close(ctx context.Context) {
	if p.session != nil {
		p.session.Close(ctx)
	}
	p.browser.Close(ctx)
}

func (*page) input(desktop.Input)     {}
func (*page) bounds() image.Rectangle { return image.Rectangle{} }

func (p *page) settle() {
	for len(p.deeds) > 0 {
		if deed := <-p.deeds; !p.paused || deed.Picked {
			p.last = deed.Tab
			p.take.later(func() { p.add(deed) })
		}
	}
}

func (p *page) tick(ctx context.Context) bool {
	p.settle()
	tabs, err := p.session.Tabs(ctx)
	return len(tabs) > 0 || err != nil && p.browser.Alive()
}

func (p *page) pause(_ context.Context, paused bool) { p.paused = paused }

// current returns the tab that the person last worked in, or the one that it left if that has closed.
func (p *page) current(ctx context.Context) (dom.Tab, bool) {
	tabs, _ := p.session.Tabs(ctx)
	if len(tabs) == 0 {
		return p.last, false
	}
	return slices.MinFunc(tabs, func(a, b dom.Tab) int {
		return map[bool]int{false: a.Number}[a.ID == p.last.ID] - map[bool]int{false: b.Number}[b.ID == p.last.ID]
	}), true
}

func (p *page) check(ctx context.Context, kind button) {
	tab, _ := p.current(ctx)
	switch t := p.take; kind {
	case titleButton:
		t.later(func() { p.turnTo(tab); p.checkPage(tab) })
	case snapshotButton:
		t.later(func() {
			p.turnTo(tab)
			name := unused(cmp.Or(script.Slug(t.stem()), "case")+"/page", "-", func(name string) bool {
				return t.Baselines.Has(name) || slices.ContainsFunc(t.steps, func(s script.Step) bool { return s.Action == "snapshot" && s.Value == script.Text(name) })
			})
			t.add(script.Step{Action: "snapshot", Value: script.Text(name), Comment: "The first run saves this picture, for lookglass approve."})
		})
	default:
		p.session.Pick(kind == textButton)
		t.later(func() { t.Say("  choose what to check") })
	}
}

// checkPage checks the title, or the address of a page that has none; the browser then gives that as its title.
func (p *page) checkPage(tab dom.Tab) {
	if tab.Title != "" && !strings.Contains(tab.URL, tab.Title) {
		p.take.checkTitle(tab.Title)
	} else {
		address, _, _ := strings.Cut(tab.URL, "?") // a query may hold a secret, or be another next time
		p.take.add(script.Expect("url", script.Of("contains", p.address(address))))
	}
}

func (p *page) finish(ctx context.Context) {
	// What the last click opened may still be on its way.
	const lastNews = 300 * time.Millisecond
	time.Sleep(lastNews)
	p.settle()
	tab, open := p.current(ctx)
	p.take.later(func() {
		if !open {
			p.take.add(script.Todo("the browser was closed before a last check could be read; put an expect here"))
			return
		}
		if p.turnTo(tab); p.take.last("expect", "snapshot") == nil {
			p.checkPage(tab)
		}
	})
	p.close(ctx)
}

// address writes one on the first site by {{base_url}}.
func (p *page) address(address string) script.Value {
	if u, err := url.Parse(address); err == nil && u.Host != "" && p.origin == "" && u.User == nil {
		p.origin = u.Scheme + "://" + u.Host
		p.take.vars = script.Of("base_url", script.Text(p.origin))
	}
	if rest, ok := strings.CutPrefix(address, p.origin); ok && p.origin != "" && (rest == "" || strings.ContainsAny(rest[:1], "/?#")) {
		return script.Template("{{base_url}}" + script.Escape(rest))
	}
	return script.Text(address)
}

func (p *page) open(address string) {
	p.take.title = ""
	p.take.do("goto", p.address(address))
}

// turnTo adds the steps that make a tab the current one.
func (p *page) turnTo(tab dom.Tab) {
	if p.tabs[tab.ID] = tab; p.place[tab.ID] == "" {
		p.place[tab.ID], p.shown[tab.ID] = tab.ID, tab.ID
	}
	place := p.place[tab.ID]
	if p.tab != "" && p.place[p.tab] != place {
		which := script.Of("title", script.Text(p.tabs[p.shown[place]].Title))
		for id, other := range p.tabs {
			if own := p.tabs[p.shown[place]]; id != own.ID && other.Title == own.Title || own.Title == "" {
				which = script.Of("nth", script.Number(p.tabs[place].Number))
			}
		}
		p.take.title = p.tabs[p.shown[place]].Title
		p.take.do("tab", which)
	}
	if p.tab = tab.ID; p.shown[place] != tab.ID {
		p.shown[place] = tab.ID
		p.open(tab.URL)
	}
}

func way(w dom.Way) script.Map {
	var name script.Value = script.Text(w.Name)
	if w.Part {
		name = script.Of("contains", name)
	}
	target := script.Of(string(w.By), name)
	switch {
	case w.By == dom.ByRole && w.Name != "":
		target = script.Of("role", script.Text(w.Selector)).With(map[bool]string{false: "name", true: "text"}[w.Part], name)
	case w.Selector != "":
		target = script.Of(string(w.By), script.Text(w.Selector))
	}
	if w.Within != nil {
		target = target.With("within", way(*w.Within))
	}
	return target
}

// targetOf writes the best way to an element, and the others as its fallbacks.
func targetOf(l *dom.Locator, extra ...script.Pair) script.Map {
	target := append(way(l.Ways[0]), extra...)
	if l.Offset != nil {
		target = target.With("offset", script.List{script.Number(l.Offset[0]), script.Number(l.Offset[1])})
	}
	if l.Frame != nil {
		target = target.With("frame", targetOf(l.Frame))
	}
	var others script.List
	for _, w := range l.Ways[1:] {
		others = append(others, way(w))
	}
	if others != nil && l.Offset == nil {
		target = target.With("or", others)
	}
	return target
}

func (p *page) add(d dom.Deed) {
	t := p.take
	switch {
	case d.Action == "goto":
		if p.place[d.Tab.ID] == "" && p.tab != "" {
			p.place[d.Tab.ID] = p.place[p.tab]
			p.shown[p.place[p.tab]] = d.Tab.ID
		}
		p.turnTo(d.Tab)
		p.open(d.Value)
		return
	case d.Action == "dialog":
		p.answer(d)
		return
	case d.Action == "download" || d.Action == "upload" && d.Target == nil:
		p.amendClick(d)
		return
	case d.Action == "fill" && d.Document+fmt.Sprint(d.Field) == p.field && t.last("fill") != nil:
		p.dropFill()
	default:
		if p.turnTo(d.Tab); t.title == "" { // the page that a goto opened needs no check of its own
			t.title = d.Tab.Title
		}
		t.noticeTitle(d.Tab.Title)
	}
	if d.Action != "press" && (d.Target == nil || len(d.Target.Ways) == 0) {
		t.add(script.Todo("a %s was made on something that no target could be found for", d.Action))
		return
	}
	for _, hover := range d.Hovers {
		t.do("hover", targetOf(&hover))
	}
	p.act(d)
}

// dropFill takes back the last step, to make it again with more text.
func (p *page) dropFill() {
	t := p.take
	value := t.last("fill").Value.(script.Map).Get("value").String()
	t.dropLast()
	// The start of a password is no secret of its own.
	for text, name := range t.secrets {
		if strings.Contains(value, "secret."+name+"}}") && !slices.ContainsFunc(t.steps, func(s script.Step) bool { return strings.Contains(fmt.Sprint(s.Value), "secret."+name+"}}") }) {
			delete(t.secrets, text)
		}
	}
}

func (p *page) act(d dom.Deed) {
	t := p.take
	value := script.Pair{Key: "value", Value: script.Text(d.Value)}
	switch d.Action {
	case "press":
		t.press(d.Value)
	case "fill", "select", "check", "uncheck":
		// A run goes to the field by itself.
		for last := t.last("press", "click"); last != nil && (last.Value.String() == "tab" && last.Action == "press" || last.Value.String() == targetOf(d.Target).String()); last = t.last("press", "click") {
			t.dropLast()
		}
		if p.field = d.Document + fmt.Sprint(d.Field); d.Secret && d.Value != "" {
			value.Value = t.secret(d.Value, fieldName(targetOf(d.Target)), "PASSWORD")
		}
		if d.Action == "check" || d.Action == "uncheck" {
			t.do(d.Action, targetOf(d.Target))
		} else {
			t.do(d.Action, targetOf(d.Target, value))
		}
	case "double_click":
		for i := 0; i < 2 && t.last("click") != nil && t.last("click").Value.String() == targetOf(d.Target).String(); i++ {
			t.dropLast()
		}
		t.do(d.Action, targetOf(d.Target))
	case "drag":
		t.do("drag", script.Of("from", targetOf(d.Target)).With("to", targetOf(d.To)))
	case "upload":
		t.do("upload", targetOf(d.Target, p.files(d.Files)))
	case "visible":
		d.Target.Ways = d.Target.Ways[:1] // a fallback would let something else in its place pass
		t.add(script.Expect("visible", targetOf(d.Target)))
	case "text", "value", "checked":
		t.do("expect", script.Of("in", targetOf(d.Target)).With(d.Action, value.Value))
	case "several":
		t.add(script.Todo("a case cannot choose several options at once, as was done in %s", targetOf(d.Target)))
	case "modified":
		t.add(script.Todo("a case cannot click with the middle button or with a key held, as was done on %s", targetOf(d.Target)))
	default:
		t.do(d.Action, targetOf(d.Target))
	}
}

// files writes those inside the workspace from the case's folder, so that they travel with it.
func (p *page) files(paths []string) script.Pair {
	dir, _ := filepath.Abs(filepath.Dir(p.take.File))
	workspace, _ := filepath.Abs(filepath.Dir(p.take.Baselines.Dir))
	var list script.List
	for _, path := range paths {
		if inside, err := filepath.Rel(workspace, path); err == nil && filepath.IsLocal(inside) {
			path, _ = filepath.Rel(dir, path)
		}
		list = append(list, script.Text(filepath.ToSlash(path)))
	}
	if len(list) == 1 {
		return script.Pair{Key: "file", Value: list[0]}
	}
	return script.Pair{Key: "file", Value: list}
}

// amendClick makes the last click what it turned out to be.
func (p *page) amendClick(d dom.Deed) {
	t := p.take
	click := t.last("click")
	if click == nil {
		t.add(script.Todo("a file's %s came here without a click", d.Action))
		return
	}
	target, more := click.Value.(script.Map), script.Pair{Key: "to", Value: script.Template("{{run.dir}}/")}
	if t.dropLast(); d.Action == "upload" {
		more = p.files(d.Files)
	}
	// It reads better before the fallbacks.
	at := len(target) - len(map[bool]script.Map{true: target[:1]}[target.Get("or") != nil])
	t.do(d.Action, slices.Insert(slices.Clone(target), at, more))
}

// answer puts a dialog's answer before the step that opened it.
func (p *page) answer(d dom.Deed) {
	t := p.take
	step := script.Step{Action: "dialog", Value: script.Text(d.Value)}
	if d.Answer != nil {
		step.Value = script.Of("answer", script.Text(*d.Answer))
	}
	opener := t.steps[len(t.steps)-1]
	if n := len(t.steps); n > 1 && t.steps[n-2].Action == "dialog" {
		t.add(script.Todo("a second dialog came here, and a case can answer only one for each step"))
		return
	}
	t.dropLast()
	t.add(step)
	t.steps = append(t.steps, opener)
	t.save()
}

//go:build linux

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"lookglass/internal/outcome"
)

const checked = "\n  - expect: {url: {contains: '://'}}"

func TestPageFormIsFilledWithRealEvents(t *testing.T) {
	s := headless(t, `<title>Order</title><form action="/sent" method="post">
<label>Name * <input name="name" value="old"></label> <label for="n">Note:</label><textarea id="n" name="note"></textarea>
<input name="find" placeholder="Search…" onkeydown="tell(event.key, event.code)"> <input type="date" name="day" aria-label="Day">
<table><tr><td>Code<td><input name="code" value="gone"></table>
<label>City <select name="city"><option>Athens<option disabled>Berlin<optgroup label="Far"><option hidden>Cairo<option value="osa">Osaka</optgroup></select></label>
<select name="size" size="3" aria-label="Size"><option>S<option>M<option>L</select>
<label><input type="checkbox" name="gift" style="display:none">Gift wrap</label> <label><input type="checkbox" name="news" checked>News</label>
<input type="radio" name="pay" value="cash" checked> Cash <input type="radio" name="pay" value="card"> Card
<button>Send</button></form>
<script>for (const type of ['click', 'input', 'change', 'keydown']) addEventListener(type, e => e.isTrusted || e.target.type == 'date' || tell('untrusted', type))
$('[name=city]').onchange = e => tell('city', e.target.value)</script>`)
	s.HandleFunc("/sent", func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		s.tell("%v", r.PostForm)
		time.Sleep(300 * time.Millisecond) // the old page must not be checked meanwhile
		_, _ = io.WriteString(w, "<!doctype html><title>Thanks</title>Thank you")
	})
	s.run(`
  - fill: {label: name, value: "Ada 世界 😀"}
  - fill: {role: textbox, name: Note, value: "one\ntwo"}
  - fill: {label: Code, value: ""}
  - type: "007"
  - click: {placeholder: Search}
  - type: {value: "é!", by: keys}
  - press: left
  - fill: {label: Day, value: 2027-04-12}
  - select: {label: City, value: Osaka}
  - select: {label: City, value: osa}
  - select: {label: Size, value: M}
  - check: {label: Gift wrap}
  - check: {text: Gift wrap}
  - uncheck: {role: checkbox, name: News}
  - check: {label: Card}
  - expect: {in: {label: Name}, value: "Ada 世界 😀", enabled: true, attr: {name: name, disabled: {exists: false}}}
  - expect: {in: {label: Gift wrap}, checked: true}
  - expect: {in: {label: City}, text: Osaka, value: osa}
  - click: {role: button, name: Send}
  - if: {when: {title: Order}, then: [{expect: {title: the old page was looked at}}]}
  - expect: {title: Thanks, url: {matches: '/sent$'}, gone: {text: Send}}`, outcome.Passed)
	s.wantTold("é ", "Shift ShiftLeft", "! Digit1", "ArrowLeft ArrowLeft", "city osa",
		"map[city:[osa] code:[007] day:[2027-04-12] find:[é!] gift:[on] name:[Ada 世界 😀] note:[one\r\ntwo] pay:[card] size:[M]]")
}

func TestPageTargetsAreFoundAndNarrowed(t *testing.T) {
	s := headless(t, `<table id="t"><thead><tr><th>Firm<th>Amount<th>Paid<th></thead>
<tr><td><b>ACME</b> Holdings<td class="sum">12.00<td><input type="checkbox" id="p1"><td><button id="o1">Open</button>
<tr><td>ACME<td class="sum">7.50<td><input type="checkbox" id="p2"><td><button id="o2" data-testid="second">Open</button>
<tr><td>O'Neil "Jr"<td class="sum">1.00<td><td></table>
<ul><li id="milk">Milk <button id="x">Delete</button></ul> <a id="far" href="#end" style="display:block;margin-top:3000px">The end…</a>
<button hidden>Open</button><input type="hidden" id="h" value="INV-42">
<script>for (const type of ['click', 'dblclick', 'contextmenu']) addEventListener(type, e => e.detail == 2 && type == 'click' || tell(type, e.target.id || e.target.textContent))</script>`)
	s.run(`
  - click: {text: acme}
  - click: {text: Open, right_of: {text: ACME}}
  - click: {text: Open, nth: 1}
  - click: {role: button, within: {role: row, name: {contains: Holdings}}}
  - click: {test_id: second}
  - click: {css: button, text: Delete}
  - click: {text: Milk}
  - click: {xpath: "//td[.='{{who}}']"}
  - click: {css: "#nothing", or: [{text: Open, above: {test_id: second}}]}
  - click: {text: ACME, offset: [0, -25]}
  - check: {row: {text: ACME}, column: {text: Paid}}
  - double_click: {css: "#o1"}
  - right_click: {text: Open, near: {text: "7.50"}}
  - click: {text: Absent}
    optional: true
    timeout: 100ms
  - expect: {in: {row: {text: ACME Holdings}, column: {text: Amount}}, text: 12.00}
  - expect: {in: {region: {from: {text: ACME}, to: {text: "7.50"}}}, text: ACME 7.50}
  - expect: {in: {text: Open}, count: 2}
  - extract: {n: {in: {css: "#h"}, read: value, matches: 'INV-(\d+)'}, to: {in: {role: link}, attr: href}, sums: {in: {css: .sum}, read: count}}
  - click: {text: The end}
  - extract: {at: {read: url}}
  - eval: {script: "tell(...args)", args: ["{{n}}", "{{to}}", "{{sums}}", "{{who}}"]}
  - expect: {url: "{{base_url}}/#end"}
vars: {who: O'Neil "Jr"}`, outcome.Passed)
	s.wantTold("click ACME", "click o2", "click o1", "click o1", "click o2", "click x", "click milk", `click O'Neil "Jr"`, "click o1", "click ACME Holdings",
		"click p2", "click o1", "dblclick o1", "contextmenu o2", "click far", `42 #end 3 O'Neil "Jr"`)
}

func TestPageStepWaitsUntilItsTargetIsReady(t *testing.T) {
	s := headless(t, `<button id="a" hidden>Late</button> <button id="b" disabled>Disabled</button> <button id="c">Covered</button>
<button id="d" style="position:relative;left:0">Sliding</button> <p id="twins"><button id="e">Twin</button><button id="f">Twin</button></p>
<div id="veil" style="position:fixed;inset:0" hidden></div><script>
const soon = change => setTimeout(change, 300)
soon(() => a.hidden = false)
const next = {
  a() { soon(() => b.disabled = false) },
  b() { veil.hidden = false; soon(() => veil.hidden = true) },
  c() { d.animate({left: '400px'}, {duration: 600, fill: 'forwards'}) },
  d() { tell(getComputedStyle(d).left); soon(() => e.remove()) },
  f() { history.pushState(0, '', '/done'); soon(() => { document.title = 'Done'; twins.remove() }) },
}
onclick = event => { tell(event.target.id); next[event.target.id]() }</script>`)
	s.run(`
  - click: {text: Late}
  - click: {text: Disabled}
  - click: {text: Covered}
  - click: {text: Sliding}
  - click: {text: Twin}
  - expect: {url: "{{base_url}}/done", title: Done, gone: {text: Twin}}
  - press: alt+left
  - expect: {url: "{{base_url}}/"}`, outcome.Passed)
	s.wantTold("a", "b", "c", "d", "400px", "f")
}

func TestPageTimeoutSaysWhatWasWrong(t *testing.T) {
	s := headless(t, `<title>Shop</title><button>Save changes</button><button disabled>Pay</button><button hidden>Ghost</button>
<button>Open</button><button>Open</button><input aria-label="Total" readonly><label><input type="checkbox" onclick="return false">Stuck</label>
<span style="position:relative"><button>Under</button><div id="veil" style="position:absolute;inset:-9px"></div></span>
<button style="position:relative;animation:run 3s linear infinite">Runner</button><style>@keyframes run{from{top:0}to{top:300px}}</style>
<select aria-label="City"><option>Athens<option>Berlin</select><iframe title="Help" srcdoc="<button>Inner</button>"></iframe>
<button id="dodger" style="position:absolute;top:500px">Dodger</button><button id="trap" style="position:absolute;top:500px" hidden>Trap it</button>
<script>onmousedown = e => e.target.closest('label, input') || tell(e.target.textContent)
dodger.onmouseover = () => trap.hidden = false</script>`)
	s.each(goHome,
		fails("click: {role: button, name: Save change}", "not found after 600ms", `nearest: button "Save changes"`),
		fails("click: {css: '#vail'}", `nearest: div#veil`),
		fails("click: {text: Pay}", "it is disabled"),
		fails("click: {text: Ghost}", "not visible"),
		fails("click: {text: Open}", "2 equal matches", `matches: button "Open"`),
		fails("click: {text: Under}", "covered by div#veil"),
		fails("click: {text: Runner}", "keeps moving"),
		fails("click: {text: Inner}", `inside the iframe "Help"`),
		fails("click: {text: Dodger}", `covered by button "Trap it"`),
		fails("fill: {label: Total, value: 1}", "read-only"),
		fails("type: lost", "no text field has the focus"),
		fails("check: {label: Stuck}", "but is not checked"),
		fails("select: {label: City, value: Oslo}", `no option "Oslo"`, "Athens, Berlin"),
		fails("expect: {in: {text: Pay}, enabled: true}", "it is disabled"),
		fails("expect: {not: {in: {css: '#none'}, value: a}}", "not found"),
		fails("tab: {title: Other}", `open tabs: "Shop"`),
		fails("eval: \"throw new Error('boom')\"", "Error: boom"),
		ends(outcome.Skipped, "click: {css: 'a[['}", "not a valid selector"),
	)
	s.wantTold()
}

func TestPressThatWouldMissIsSwallowed(t *testing.T) {
	// Whenever the pointer moves, another button flickers over the target, so that some presses find it there after every check has passed.
	s := headless(t, `<button id="keep" style="position:absolute">Keep</button><button id="drop" style="position:absolute;width:90px" hidden>Drop</button>
<script>let until = 0
const {port1, port2} = new MessageChannel
port1.onmessage = () => { drop.hidden = performance.now() > until || Math.random() < .5; if (performance.now() <= until || !drop.hidden) port2.postMessage(0) }
onmousemove = () => { until = performance.now() + 30; port2.postMessage(0) }
for (const type of ['mousedown', 'click']) document.addEventListener(type, e => { until = 0; drop.hidden = true; tell(type, e.target.id) })</script>`)
	s.run("\n  - repeat: {times: 8, steps: [{click: {text: Keep}, timeout: 1m}]}"+checked, outcome.Passed)
	s.wantTold(slices.Repeat([]string{"mousedown keep", "click keep"}, 8)...)
}

func TestShadowRootsAndFramesAreEntered(t *testing.T) {
	s := headless(t, `<x-card><span slot="t">Slotted</span></x-card><x-button>Plain text</x-button>
<iframe id="same" src="/frame" style="transform:scale(.8);margin:40px"></iframe><div style="height:1500px"></div>
<iframe id="cross" src="OTHER/outer" width="600" height="400" style="border:9px solid;padding:7px"></iframe><script>
const define = (name, html) => customElements.define(name, class extends HTMLElement { connectedCallback() { this.attachShadow({mode: 'open'}).innerHTML = html } })
define('x-button', '<button onclick="tell(`+"`x-button`"+`)"><slot></slot></button>')
define('x-field', '<label>Deep <input class="deep" oninput="tell(`+"`deep`"+`, value)"></label>')
define('x-card', '<button class="go" onclick="tell(`+"`card`"+`)"><slot name="t"></slot></button><x-field></x-field>')</script>`)
	s.page("/frame", `<label>Card <input oninput="tell(location.hostname, value)"></label><div style="height:700px"></div><button onclick="tell('pay', location.hostname)">Pay</button>`)
	s.page("/outer", `<h1>Outer</h1><select aria-label="Month" onchange="tell(value)"><option>Jan<option>Feb</select><iframe title="Inner" src="/frame"></iframe>`)
	s.run(`
  - click: {text: Slotted}
  - click: {css: x-card > .go}
  - click: {xpath: "//button[@class='go']"}
  - click: {role: button, name: Plain text}
  - fill: {css: x-card x-field .deep, value: a}
  - fill: {label: Card, frame: {css: "#same"}, value: "1"}
  - click: {text: Pay, frame: {css: "#same"}}
  - select: {label: Month, frame: {css: "#cross"}, value: Feb}
  - fill: {label: Card, frame: {css: iframe, frame: {css: "#cross"}}, value: "2"}
  - type: "3"
  - click: {text: Absent, frame: {css: iframe, frame: {css: "#cross"}}, or: [{text: Pay}]}
  - expect: {in: {role: heading, frame: {css: "#cross"}}, text: Outer}`, outcome.Passed)
	s.wantTold("card", "card", "card", "x-button", "deep a", "127.0.0.1 1", "pay 127.0.0.1", "Feb", "localhost 2", "localhost 23", "pay localhost")
}

func TestTabsPopUpsAndDialogs(t *testing.T) {
	s := headless(t, `<title>Home</title><a href="OTHER/help" target="_blank" rel="noopener">Help</a>
<button onclick="open('/sign', 'sign', 'width=400,height=300')">Sign in</button>
<button onclick="tell(confirm('Delete it?'))">Delete</button> <button onclick="tell(prompt('Name?', 'Bo'))">Rename</button>
<button onclick="navigator.clipboard.writeText('copied 文字')">Copy</button>`)
	s.page("/help", `<title>Help</title><button onclick="tell('helped', innerWidth)">OK</button>`)
	s.page("/sign", `<title>Sign</title><button onclick="opener.tell('signed'); window.close()">OK</button>`)
	s.run(`
  - viewport: 900x700
  - click: {text: Help}
  - tab: {url: {contains: /help}}
  - click: {text: OK}
  - close
  - click: {text: Sign in}
  - tab: {title: Sign}
  - click: {text: OK}
  - expect: {title: Home}
  - dialog: accept
  - click: {text: Delete}
  - dialog: dismiss
  - click: {text: Delete}
  - dialog: {answer: Ada}
  - click: {text: Rename}
  - dialog: accept
  - click: {text: Rename}
  - click: {text: Copy}
  - expect: {clipboard: copied 文字}
  - click: {text: Delete}`, outcome.Blocked, `the confirm "Delete it?" had no answer`)
	s.wantTold("helped 900", "signed", "true", "false", "Ada", "Bo", "false")
}

func TestUploadsAndDownloads(t *testing.T) {
	s := headless(t, `<script>const report = async e => { for (const f of e.target.files) tell(f.name, await f.text()) }</script>
<input type="file" id="hidden" multiple hidden onchange="report(event)">
<button onclick="Object.assign(document.createElement('input'), {type: 'file', onchange: report}).click()">Attach</button>
<a href="/report">Report</a> <a href="/report" target="_blank">In a tab</a>`)
	s.HandleFunc("/report", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="sales.csv"`)
		_, _ = io.WriteString(w, "a,b\n")
	})
	s.write("one.txt", "1")
	s.write("二.txt", "2")
	s.run(`
  - upload: {css: "#hidden", file: [one.txt, 二.txt]}
  - download: {text: Report, to: got/mine.csv}
  - upload: {text: Attach, file: one.txt}
  - download: {text: In a tab, to: got/}
  - expect: {file: {path: got/mine.csv, text: "a,b", fresh: true}}`, outcome.Passed)
	s.wantTold("one.txt 1", "二.txt 2", "one.txt 1")
	if got := read(filepath.Join(s.dir, "got", "sales.csv")); got != "a,b\n" {
		t.Errorf("the second download holds %q", got)
	}
}

func TestWidgetsThatPagesDrawThemselves(t *testing.T) {
	s := headless(t, `<style>#menu ul{display:none;margin:0} #menu:hover ul{display:block} .box{display:inline-block;width:90px;height:50px;border:1px solid}</style>
<div contenteditable aria-label="Story" id="story"><p>Old <b>words</b></p></div><p>Vienna</p>
<div role="combobox" aria-label="Branch" onclick="setTimeout(() => list.hidden = false, 200)">Pick one</div>
<div id="list" hidden onclick="tell(event.target.textContent); hidden = true"><div>Graz</div><div>Vienna</div></div>
<button role="switch" aria-checked="false" onclick="ariaChecked = 'true'; tell('dark')">Dark</button>
<div class="box" draggable="true" ondragstart="event.dataTransfer.setData('text', 'apple')">Apple</div>
<div class="box" ondragover="event.preventDefault()" ondrop="tell('dropped', event.dataTransfer.getData('text'))">Basket</div>
<div class="box" onpointerdown="window.held = 1">Knob</div><div class="box" onpointerup="tell('slid', held)">End</div>
<div id="feed" style="height:120px;overflow:auto"></div><div id="menu">Account<ul><li onclick="tell('out')">Sign out</ul></div>
<button onclick="ask.showModal()">Remove</button><dialog id="ask"><button onclick="tell('removed'); ask.close()">Remove</button></dialog>
<script>story.onbeforeinput = e => tell(e.inputType)
let n = 0
const more = () => { for (let i = 0; i < 10 && n < 40; i++) feed.insertAdjacentHTML('beforeend', '<p onclick="tell(textContent)">Item ' + ++n) }
more(); feed.onscroll = () => feed.scrollTop + 130 > feed.scrollHeight && setTimeout(more, 150)</script>`)
	s.run(`
  - fill: {label: Story, value: New words}
  - expect: {in: {label: Story}, text: New words, value: New words}
  - select: {label: Branch, value: Vienna}
  - check: {role: switch, name: Dark}
  - drag: {from: {text: Apple}, to: {text: Basket}}
  - drag: {from: {text: Knob}, to: {text: End}}
  - scroll: {in: {css: "#feed"}, by: 60}
  - eval: tell(feed.scrollTop)
  - scroll: {in: {css: "#feed"}, until: {text: Item 35}}
  - click: {text: Item 35}
  - hover: {text: Account}
  - click: {text: Sign out}
  - click: {text: Remove}
  - click: {text: Remove}
  - scroll: {in: {css: "#feed"}, until: {text: Item 41}}`, outcome.Failed, "the content stopped moving")
	s.wantTold("insertText", "Vienna", "dark", "dropped apple", "slid 1", "60", "Item 35", "out", "removed")
}

func TestHandlerClearsWhatCoversAPage(t *testing.T) {
	s := headless(t, `<button onclick="tell('bought'); document.body.append('Sold out')">Buy</button>
<div style="position:fixed;inset:0;background:#0008"><button onclick="tell('agreed'); parentNode.remove()" style="margin:200px">Agree</button></div>`)
	s.run(`
  - click: {text: Buy}
  - expect: {visible: {text: Thank you}}
    fail_on: {visible: {text: Sold out}}
handlers:
  - when: {visible: {role: button, name: Agree}}
    steps: [{click: {text: Agree}}]`, outcome.Failed, "fail_on")
	s.wantTold("agreed", "bought")
}

func TestPictureIsFoundOnACanvas(t *testing.T) {
	s := headless(t, `<div style="height:1200px"></div><canvas id="c" width="400" height="100"></canvas>
<div id="cut" style="position:absolute;top:1218px;left:18px;width:100px;height:44px;pointer-events:none"></div><script>
const g = c.getContext('2d'), labels = location.search ? ['Stop', 'Pause', 'Play'] : ['Play']
g.font = '16px "DejaVu Sans"'
labels.forEach((label, i) => { g.strokeRect(14.5 + 120*i, 14.5, 90, 34); g.fillText(label, 36 + 120*i, 37) })
c.onclick = e => tell(labels[Math.floor(e.offsetX / 120)])</script>`)
	s.begin(goHome+"\n  - snapshot: {name: play, in: {css: '#cut'}}", "--update-baselines").result(outcome.Passed)
	r := s.begin(`
  - goto: "{{base_url}}/?all"
  - click: {image: play, within: {css: canvas}}
  - expect: {in: {image: play}, text: Play}`).result(outcome.Passed)
	if s.wantTold("Play"); r.Cases[0].Steps[1].Layer != "template" {
		t.Errorf("it was found by %q", r.Cases[0].Steps[1].Layer)
	}
}

func TestPageSnapshotStillsAnimationsAndTheCaret(t *testing.T) {
	s := headless(t, `<style>@keyframes spin{to{rotate:1turn}} @keyframes fade{from{opacity:0}}</style>
<div id="card" style="width:400px"><p id="spin" style="width:40px;animation:spin 1s linear infinite">Wait</p><p style="animation:fade 60s">Price <b id="price">9</b></p>
<input autofocus><p id="clock"></p></div><div style="height:1500px"></div><p>Foot</p>
<script>setInterval(() => clock.textContent = Math.random(), 20); if (location.search) price.textContent = 8</script>`)
	const shots = `
  - expect: {in: {css: "#clock"}, text: {not_empty: true}}
  - snapshot: {name: card, in: {css: "#card"}, mask: [{css: "#clock"}]}
    timeout: 1s
  - wait: 530ms
  - snapshot: {name: card, in: {css: "#card"}, mask: [{css: "#clock"}]}
    timeout: 1ms
  - snapshot: {name: all, full_page: true, mask: [{css: "#clock"}]}
  - eval: "tell(spin.getAnimations()[0].playbackRate)"`
	s.run(shots, outcome.Skipped, "there is no baseline yet")
	if p := s.lookglass("approve", "baselines"); p.wait() != 0 {
		t.Fatal(read(p.stderr))
	}
	s.run(shots, outcome.Passed)
	s.wantTold("1", "1")
	if all := open(t, filepath.Join(s.dir, "baselines", "all.png")); all.Rect.Dy() < 1500 {
		t.Errorf("the whole page is %v", all.Rect)
	}
	r := s.begin("\n  - goto: '{{base_url}}/?cheaper'"+shots).result(outcome.Failed, "pixels differ")
	open(t, evidence(r, r.Cases[0].Steps[2].Files[2]))
}

func TestEvalTakesValuesAndGivesOne(t *testing.T) {
	s := headless(t, `<script>const app = {total: 12}</script>`)
	s.run(`
  - eval: {script: app.total, into: a}
  - eval: {script: "const r = await fetch('/'); return {status: r.status, got: args.x}", args: {x: "{{odd}}"}, into: b}
  - eval: {script: "(a, b) => tell(a, b)", args: ["{{a}}", "{{b}}"]}`+checked+`
vars: {odd: "'); tell('injected"}`, outcome.Passed)
	s.wantTold(fmt.Sprintf(`12 {"status":200,"got":%q}`, "'); tell('injected"))
}

func TestPageThatBreaksIsNoProofOfAbsence(t *testing.T) {
	s := headless(t, `<a href="/broken">Broken</a><button onclick="setTimeout(() => { for (;;); })">Hang</button>`)
	s.HandleFunc("/broken", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	s.each(goHome,
		fails("click: {text: Broken}\n  - expect: {gone: {text: Broken}}", "error page"),
		fails("click: {text: Hang}\n  - expect: {gone: {text: Other}}", "does not answer"),
		ends(outcome.Passed, strings.TrimPrefix(checked, "\n  - ")),
	)
}

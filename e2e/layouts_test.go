//go:build linux

package e2e

import (
	"io"
	"net/http"
	"testing"

	"lookglass/internal/outcome"
)

// These pages are built as common libraries and old sites build theirs.

func TestTextThatIsCutOffIsNotVisible(t *testing.T) {
	s := headless(t, `<style>html, body{height:100%; overflow-x:hidden; margin:0}</style><button onclick="tell('top')">Top</button>
<form>Order<div style="max-height:0; overflow:hidden"><p>Saved well</p></div><p style="position:fixed; translate:200vw">Sent off</p></form>
<button onclick="tell('close')">×<span style="position:absolute; width:1px; height:1px; overflow:hidden">Close</span></button>
<div role="dialog"><div style="position:fixed; left:400px; top:9px"><button onclick="tell('in')">OK</button></div></div><button>OK</button>
<button style="display:block; margin-top:3000px" onclick="tell('foot')">Foot</button>`)
	s.run(`
  - expect: {gone: {text: {contains: Saved}}, in: {css: form}, text: Order}
  - expect: {gone: {text: {contains: Sent}}, visible: {role: dialog}}
  - click: {text: OK, within: {role: dialog}}
  - click: {text: {contains: Close}}
  - click: {text: Foot}
  - click: {text: Top}`, outcome.Passed)
	s.wantTold("in", "close", "foot", "top")
}

func TestPressKeepsToItsOwnControl(t *testing.T) {
	s := headless(t, `<label><input type="checkbox" hidden onchange="tell('agreed')">I agree to <a href="#" onclick="tell('link')">the terms of this shop</a> here</label>
<div id="row" style="width:300px" onclick="tell('row')">Order 1 <button style="width:170px" onclick="tell('deleted')">Delete</button></div>
<input aria-label="Mail" onblur="error.hidden = false"><p id="error" hidden style="height:90px">Odd address</p><div><button onclick="tell('sent')">Send</button></div>
<select aria-label="City" onfocus="add(new Option('Aden'), 0)" onchange="tell(value); selectedIndex = 0"><option>Bern<option>Cork</select>
<span id="age">Age</span><div id="v" role="combobox" aria-labelledby="age v" onclick="tell('age')">Ten</div>
<div>News <input type="checkbox" onchange="tell('news')"><br>Terms <input type="checkbox"></div>`)
	s.run(`
  - check: {label: {contains: I agree}}
  - click: {css: "#row"}
  - fill: {label: Mail, value: a}
  - click: {text: Send}
  - select: {label: City, value: Cork}
  - click: {label: Age}
  - check: {label: Terms}
    timeout: 300ms`, outcome.Failed, "not found")
	s.wantTold("agreed", "row", "sent", "Cork", "age")
}

func TestTwinsAroundADialogThatThePageDraws(t *testing.T) {
	s := headless(t, `<main aria-hidden="true"><button>Delete</button></main>
<div style="position:fixed; inset:0"><div role="dialog" aria-modal="true" style="margin:99px"><button onclick="tell('deleted')">Delete</button><button>OK</button></div></div>
<button style="position:fixed; top:300px">OK</button>`)
	s.run("\n  - click: {text: Delete}\n  - click: {text: OK}\n    timeout: 300ms", outcome.Failed, "2 equal matches")
	s.wantTold("deleted")
}

func TestOldAndBrokenFrames(t *testing.T) {
	s := headless(t, `<iframe id="old" src="/old"></iframe><iframe id="broken" src="/broken"></iframe>`)
	s.HandleFunc("/old", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<html><input type="button" value="Go" onclick="parent.tell(document.compatMode)">`)
	})
	s.HandleFunc("/broken", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	s.run(`
  - click: {text: Go, frame: {css: "#old"}}
  - expect: {gone: {text: Go, frame: {css: "#broken"}}}
    timeout: 500ms`, outcome.Failed, "error page")
	s.wantTold("BackCompat")
}

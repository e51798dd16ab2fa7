//go:build linux

package e2e

import (
	"fmt"
	"image"
	"image/color"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"lookglass/internal/outcome"
	"lookglass/internal/sight"
)

// tinted gives each element that is marked @N a ground of its own, by which the tester sees it.
func tinted(html string) string {
	return regexp.MustCompile(`@(\d+)`).ReplaceAllString(html, `style="background:rgb(200,250,$1);border:0;min-width:24px;min-height:24px;appearance:none"`)
}

func (t tester) tint(n uint8) image.Point {
	t.Helper()
	var box image.Rectangle
	t.waitFor(fmt.Sprint("element ", n), func() bool {
		box = boxOf(t.screenshot(), color.RGBA{200, 250, n, 0xff})
		return !box.Empty()
	})
	return sight.Centre(box)
}

func (t tester) tap(n uint8) {
	t.Helper()
	t.clickAt(t.tint(n), 1)
}

// Its ids are others at each visit.
const shop = `<title>Shop</title><style>nav ul{display:none;margin:0} nav:hover ul{display:block} nav{width:200px;position:absolute;left:600px;top:10px}</style>
<p><label>Email</label> <input @1 name="x"> <label>Password</label> <input @2 type="password">
<p><label>Size</label> <select @3><option>Small<option>Medium<option>Large</select> <label>Gift wrap</label> <input @4 type="checkbox">
<p><coupon-box></coupon-box>
<table><tr><td>Lamp<td><button @7 onclick="tell('remove lamp')">Remove</button><tr><td>Desk<td><button @8 onclick="tell('remove desk', confirm('Sure?'))">Remove</button></table>
<nav><button @9>Account</button><ul><li><a @10 href="#orders" onclick="tell('orders')">My orders</a></ul></nav>
<iframe title="Payment" src="OTHER/pay"></iframe>
<p><button @13 onclick="tell('order', ...[...document.querySelectorAll('input, select')].map(e => e.type == 'checkbox' ? e.checked : e.value)); state.textContent = 'Order placed'">Place order</button>
<p @14 role="status" id="state">Empty</p>
<script>
for (const label of document.querySelectorAll('label')) label.htmlFor = label.nextElementSibling.id = 'mui-' + Math.floor(100 + 9e5 * Math.random())
for (const button of document.querySelectorAll('button')) button.id = ':r' + Math.random().toString(36).slice(2) + ':'
const root = $('coupon-box').attachShadow({mode: 'open'})
root.innerHTML = '<input @5 placeholder="Coupon"> <button @6 data-testid="apply">Apply</button>'
root.lastChild.onclick = () => tell('coupon', root.firstChild.value)
</script>`

func TestRecordsAWebApp(t *testing.T) {
	s := serve(newDesk(t, false), tinted(shop))
	s.page("/pay", tinted(`<input @11 aria-label="Card holder"><button @12 onclick="tell('pay', $('input').value)">Pay</button>`))
	p := s.record("order", "--url", s.server.URL)
	p.tap(1)
	p.write("adx")
	p.keys("BackSpace")
	p.write("a@example.com")
	p.keys("Tab")
	p.write("pa55-word")
	p.tap(3)
	p.keys("Down", "Down", "Return")
	p.tap(4)
	p.tap(5)
	p.write("TEN")
	p.tap(6)
	p.tap(8)
	p.keys("Return")
	p.move(p.tint(9))
	p.tap(10)
	p.tap(11)
	p.write("Ada L")
	p.tap(12)
	p.tap(13)
	p.choose(textButton, p.tint(14))
	p.press(stopButton)
	text := p.saved("order", `goto: "{{base_url}}`, "fill: {role: textbox, name: Email, value: ada@example.com", `value: "{{secret.PASSWORD}}"`, "select: {role: combobox, name: Size, value: Large",
		"check: {role: checkbox, name: Gift wrap", "Coupon, value: TEN", "click: {test_id: apply, or: [{role: button, name: Apply}", "dialog: accept",
		"click: {role: button, name: Remove, within: {role: row, ", "hover: {role: button, name: Account}", "name: My orders", "frame: {", "name: Pay, frame: {", "Place order", "text: Order placed}")
	if strings.Contains(text, "mui-") || strings.Contains(text, ":r") {
		t.Error("a generated id was recorded")
	}
	p.wantNowhere("pa55")
	done := []string{"coupon TEN", "remove desk true", "orders", "pay Ada L", "order ada@example.com pa55-word Large true"}
	s.wantTold(done...)
	s.with("PASSWORD=pa55-word").lookglass("run", "--json", "--headless", "cases/order.yaml").result(outcome.Passed)
	s.wantTold(done...)
}

const board = `<title>Board</title><p @1 draggable="true">Fix the lamp</p><p @2 ondragover="event.preventDefault()" ondrop="tell('dropped')">Done</p>
<p><button @3 onclick="$('[type=file]').click()">Attach</button><input type="file" hidden onchange="this.files[0].text().then(text => tell('file', text))">
<p><button @4 onclick="tell('named', prompt('Name?'))">Rename</button> <a @5 href="/help" target="_blank" rel="noopener">Help</a>
<p><input @6 aria-label="Search" onkeydown="if (event.key == 'Enter' && !event.isComposing) tell('search', value)">
<textarea @10 aria-label="Chat" onkeydown="if (event.key == 'Enter') { event.preventDefault(); tell('say', value); value = '' }"></textarea>
<button @7 onclick="const field = $('[aria-label=Search]'); field.dispatchEvent(new Event('keydown', {bubbles: true}))" ondblclick="tell('twice')">Star</button>`

func TestRecordsTabsDragsUploadsAndAddresses(t *testing.T) {
	s := serve(newDesk(t, false), tinted(board))
	s.page("/help", tinted(`<title>Help</title><button @8 onclick="tell('thanks')">Thanks</button>`))
	s.page("/done", tinted(`<title>All done</title><button @9 onclick="tell('bye')">Bye</button>`))
	s.write("files/plan.txt", "the plan")
	p := s.record("board", "--url", s.server.URL)
	p.drag(p.tint(1), p.tint(2))
	p.tap(3)
	p.waitForTitle("Open File")
	clip := s.command("xclip", "-selection", "clipboard")
	clip.Stdin = strings.NewReader(filepath.Join(s.dir, "files", "plan.txt"))
	if err := clip.Run(); err != nil {
		t.Fatal(err)
	}
	p.keys("ctrl+l", "ctrl+v")
	p.keys("alt+o")
	s.waitFor("the file", func() bool { return len(s.heard()) == 2 })
	p.tap(4)
	p.write("Plan B")
	p.keys("Return")
	p.tap(6)
	p.write("lamp")
	p.keys("Return")
	p.tap(10)
	p.xdotool("type", "--delay", 60, "one\rtwo\r")
	p.move(p.tint(7))
	p.xdotool("click", "--repeat", 2, "--delay", 60, 1)
	p.tap(5)
	p.tap(8)
	p.keys("ctrl+l")
	p.write(s.server.URL + "/done")
	p.keys("Return")
	p.tap(9)
	p.press(stopButton)
	p.saved("board", "drag: {from: {text: Fix the lamp", "to: {text: Done", "upload: {role: button, name: Attach, file: ../files/plan.txt", "dialog: {answer: Plan B}", "name: Rename",
		"value: lamp", "press: enter", "double_click: {role: button, name: Star", "name: Help", "tab: {title: Help}", "name: Thanks", `goto: "{{base_url}}/done"`, "name: Bye", "expect: {title: All done}")
	done := []string{"dropped", "file the plan", "named Plan B", "search lamp", "say one", "say two", "twice", "thanks", "bye"}
	s.wantTold(done...)
	s.lookglass("run", "--json", "--headless", "cases/board.yaml").result(outcome.Passed)
	s.wantTold(done...)
}

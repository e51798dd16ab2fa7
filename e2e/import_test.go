//go:build linux

package e2e

import (
	"strings"
	"testing"

	"lookglass/internal/outcome"
)

func TestImportedRecordingsReplay(t *testing.T) {
	s := headless(t, `<title>Sign in</title><form onsubmit="tell(user.value, password.value); document.title = out.textContent = 'Hello ' + user.value; return false">
<input id="user" aria-label="User"><input id="password" type="password"><button>Go</button></form><p id="out"></p>
<p style="margin-top:2000px"><button id="foot" onclick="tell('foot')">Foot</button>`)
	for name, text := range map[string]string{
		"plain.json": `[{"action":"goto","url":"HOME/"},{"action":"fill","selector":"#user","value":"{{ada}}"},{"action":"fill","selector":"#password","value":"open-sesame"},
{"action":"press","key":"Enter"},{"action":"expectText","text":"Hello {{ada}}"},{"action":"wait","ms":20},{"action":"scroll","y":900},{"action":"click","selector":"#foot"}]`,
		"chrome.json": `{"title":"Sign in","steps":[{"type":"setViewport","width":900,"height":600},{"type":"navigate","url":"HOME/","assertedEvents":[{"type":"navigation","title":"Sign in"}]},
{"type":"click","selectors":[["aria/User"],["#user"]]},{"type":"change","value":"{{ada}}","selectors":[["aria/User"],["#user"]]},{"type":"change","value":"open-sesame","selectors":["#password"]},
{"type":"keyDown","key":"Enter"},{"type":"keyUp","key":"Enter"},{"type":"waitForElement","selectors":["#out"],"properties":{"innerText":"Hello {{ada}}"}},{"type":"click","selectors":[["aria/Foot[role=\"button\"]"]]}]}`,
		"ide.side": `{"url":"HOME","tests":[{"name":"Sign in","commands":[{"command":"open","target":"/"},{"command":"store","target":"{{ada}}","value":"who"},{"command":"type","target":"id=user","value":"${who}"},
{"command":"type","target":"id=password","value":"open-sesame"},{"command":"sendKeys","target":"id=password","value":"${KEY_ENTER}"},{"command":"assertText","target":"css=#out","value":"Hello ${who}"},{"command":"click","target":"xpath=//button[@id='foot']"}]}]}`,
	} {
		s.write(name, strings.ReplaceAll(text, "HOME", s.server.URL))
		out := "cases/" + strings.ReplaceAll(name, ".", "-") + ".yaml"
		p := tester{running: s.lookglass("import", name, "--out", out)}
		if p.wait() != 0 {
			t.Fatal(name, read(p.stderr))
		}
		p.wantNowhere("sesame")
		s.with("PASSWORD=open-sesame").lookglass("run", "--json", "--headless", out).result(outcome.Passed)
		s.wantTold("{{ada}} open-sesame", "foot")
	}
}

//go:build linux

package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"lookglass/internal/outcome"
)

func TestNotificationsAreRetriedAndChangeNoVerdict(t *testing.T) {
	s := headless(t, "")
	s.desk = s.with("HOOK=" + s.server.URL + "/slack/T0-hidden").with("BOT=12:bot-hidden").with("TOKEN=hook-hidden")
	s.write("lookglass.yaml", strings.ReplaceAll(`notify:
  - {webhook: HOME/hook, headers: {Authorization: "Bearer {{secret.TOKEN}}"}}
  - {slack: "{{secret.HOOK}}", when: change}
  - {telegram: {token: "{{secret.BOT}}", chat: "-100", server: HOME}, when: change}
  - {webhook: HOME/never, suites: [other]}
  - {slack: "{{secret.UNSET}}"}
suites: {other: {}}`, "HOME", s.server.URL))
	s.write("a.yaml", "name: <!channel> *a*\nsteps: [{exec: {run: test, args: [-e, there]}}, {expect: {exit_code: 0}}]")
	var hooked atomic.Int32
	var down atomic.Bool
	hear := func(w http.ResponseWriter, r *http.Request) {
		var got struct {
			Text, Status, Previous string
			Chat                   string `json:"chat_id"`
		}
		body, _ := io.ReadAll(r.Body)
		switch _ = json.Unmarshal(body, &got); {
		case down.Load():
			http.Error(w, "no such path: "+r.URL.Path, map[bool]int{true: 500, false: 404}[r.URL.Path == "/hook"])
		case r.URL.Path == "/hook" && hooked.Add(1) == 1:
			w.WriteHeader(http.StatusTooManyRequests)
		case r.URL.Path == "/hook":
			s.tell("hook %s %s>%s", r.Header.Get("Authorization"), got.Previous, got.Status)
		default:
			s.tell("%s %s %s", r.URL.Path, got.Chat, strings.Split(got.Text, "\n")[0])
		}
	}
	s.HandleFunc("/", hear)
	run := func(want outcome.Status, told ...string) *running {
		t.Helper()
		p := s.lookglass("run", "--json", "a.yaml")
		p.result(want)
		slices.Sort(s.told)
		s.wantTold(told...)
		return p
	}
	run(outcome.Failed, "/bot12:bot-hidden/sendMessage -100 Lookglass: <!channel> *a* failed: 0 of 1 passed, 1 failed",
		"/slack/T0-hidden  Lookglass: &lt;!channel&gt; *a* failed: 0 of 1 passed, 1 failed", "hook Bearer hook-hidden >failed")
	run(outcome.Failed, "hook Bearer hook-hidden failed>failed")

	s.write("there", "")
	down.Store(true)
	p := run(outcome.Passed)
	record := read(filepath.Join(p.result(outcome.Passed).Dir, "notifications.json"))
	var deliveries []struct {
		Delivered bool
		Tries     int
	}
	_ = json.Unmarshal([]byte(record), &deliveries)
	if len(deliveries) != 4 || deliveries[0].Tries != 3 || deliveries[1].Tries != 1 || strings.Count(read(p.stderr), "notification was not delivered") != 4 {
		t.Errorf("%s\n%s", record, read(p.stderr))
	}
	if all := record + read(p.stdout) + read(p.stderr); strings.Contains(all, "hidden") {
		t.Errorf("a secret was written:\n%s", all)
	}

	// The change that was lost is told next time.
	down.Store(false)
	run(outcome.Passed, "/bot12:bot-hidden/sendMessage -100 Lookglass: <!channel> *a* passed: 1 of 1 passed",
		"/slack/T0-hidden  Lookglass: &lt;!channel&gt; *a* passed: 1 of 1 passed", "hook Bearer hook-hidden passed>passed")
}

package notify

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"time"

	"lookglass/app/internal/workspace"
	"lookglass/internal/outcome"
)

// Message is what a webhook gets.
type Message struct {
	SchemaVersion int            `json:"schema_version"`
	ID            string         `json:"id"`
	Status        outcome.Status `json:"status"`
	// Previous is the status of the run before, of the same cases.
	Previous outcome.Status `json:"previous,omitempty"`
	outcome.Subject
	outcome.Tally
	Started time.Time `json:"started"`
	MS      int64     `json:"ms"`
	Host    string    `json:"host"`
	Dir     string    `json:"dir"`
	// Problems has the first few cases that did not pass.
	Problems []Problem `json:"problems"`
	Text     string    `json:"text"`
}

// Problem is a case that did not pass.
type Problem struct {
	Name   string         `json:"name"`
	Path   string         `json:"path"`
	Row    int            `json:"row,omitempty"`
	Status outcome.Status `json:"status"`
	Reason string         `json:"reason"`
}

// About makes the message for a run. name stands for its cases if it is not of a suite.
func About(r outcome.Run, name string, previous outcome.Status) Message {
	// Together they stay under Telegram's 4,096 units, even in characters that take two.
	const mostProblems = 5
	m := Message{outcome.SchemaVersion, r.ID, r.Status, previous, r.Subject, r.Tally(), r.Started, r.MS, r.Machine.Host, r.Dir, []Problem{}, ""}
	subject := r.Subject
	subject.Suite = cmp.Or(r.Suite, name)
	if name = subject.Label(); r.Environment != "" {
		name += " on " + r.Environment
	}
	if m.Text = fmt.Sprintf("Lookglass: %.100s %s", name, r.Status); previous != "" && previous != r.Status {
		m.Text += fmt.Sprintf(" (was %s)", previous)
	}
	m.Text += ": " + m.Tally.String()
	for _, status := range []outcome.Status{outcome.Failed, outcome.Blocked, outcome.Skipped} {
		for _, c := range r.Cases {
			if c.Status == status && len(m.Problems) < mostProblems {
				m.Problems = append(m.Problems, Problem{c.Name, c.Path, c.Row, c.Status, c.Reason})
				m.Text += fmt.Sprintf("\n• %.80s: %s: %.240s", oneLine(c.Name), c.Status, oneLine(c.Reason))
			}
		}
	}
	m.Text += fmt.Sprintf("\nRun %s on %s", r.ID, r.Machine.Host)
	return m
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

var slackText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// to returns the address and the body for a channel. Neither chat is given markup, so a case's text cannot call on anyone or hide a link.
func (m Message) to(c workspace.Channel) (address *url.URL, body []byte) {
	var payload any
	switch {
	case c.Slack != nil:
		address, payload = c.Slack.Value, struct {
			Text   string `json:"text"`
			Markup bool   `json:"mrkdwn"`
			Unfurl bool   `json:"unfurl_links"`
		}{Text: slackText.Replace(m.Text)}
	case c.Telegram != nil:
		type preview struct {
			Disabled bool `json:"is_disabled"`
		}
		if address = (&url.URL{Scheme: "https", Host: "api.telegram.org", Path: "/"}); c.Telegram.Server != nil {
			address = c.Telegram.Server.Value
		}
		address, payload = address.JoinPath("bot"+c.Telegram.Token.Value, "sendMessage"), struct {
			Chat    string  `json:"chat_id"`
			Text    string  `json:"text"`
			Preview preview `json:"link_preview_options"`
		}{c.Telegram.Chat.Value, strings.ReplaceAll(m.Text, "@", "@\u2060"), preview{true}}
	default:
		address, payload = c.Webhook.Value, m
	}
	body, _ = json.Marshal(payload)
	return address, body
}

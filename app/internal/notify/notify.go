// Package notify tells a webhook, Slack or Telegram that a run has ended.
package notify

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"lookglass/app/internal/workspace"
	"lookglass/internal/pause"
)

// Delivery is how one notification went.
type Delivery struct {
	// To is webhook, slack or telegram.
	To        string `json:"to"`
	Delivered bool   `json:"delivered"`
	Tries     int    `json:"tries"`
	Error     string `json:"error,omitempty"`
}

// Kind names where a channel goes to.
func Kind(c workspace.Channel) string {
	switch {
	case c.Slack != nil:
		return "slack"
	case c.Telegram != nil:
		return "telegram"
	}
	return "webhook"
}

// Fingerprint tells a channel from the others, by its address as the settings write it.
func Fingerprint(c workspace.Channel) string {
	written := ""
	if c.Telegram != nil {
		written = c.Telegram.Token.Raw + " " + c.Telegram.Chat.Raw
	} else {
		written = cmp.Or(c.Slack, c.Webhook).Raw
	}
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(written)))
}

const (
	mostTries = 3
	// answerWait bounds one try, and longestPause what a server may ask for between two.
	answerWait   = 10 * time.Second
	longestPause = 30 * time.Second
	firstPause   = 500 * time.Millisecond
)

// Send tries again after no answer, a 408, a 429 or a 5xx. mask is applied to what a server says.
func Send(ctx context.Context, transport http.RoundTripper, c workspace.Channel, m Message, mask func(string) string) Delivery {
	// A redirect would turn the POST into a GET, whose success says nothing.
	client := http.Client{Transport: transport, Timeout: answerWait, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	address, body := m.to(c)
	d := Delivery{To: Kind(c)}
	for wait := firstPause; ; wait *= 4 {
		d.Tries++
		again, asked, err := post(ctx, &client, address, c, body, mask)
		if d.Delivered, d.Error = err == nil, ""; err != nil {
			d.Error = mask(err.Error())
		}
		if !again || d.Tries == mostTries || pause.For(ctx, min(max(wait, asked), longestPause)) != nil {
			return d
		}
	}
}

func post(ctx context.Context, client *http.Client, address *url.URL, c workspace.Channel, body []byte, mask func(string) string) (again bool, wait time.Duration, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return false, 0, errors.New("its address is not valid")
	}
	request.Header.Set("Content-Type", "application/json")
	for _, h := range c.Headers {
		request.Header.Set(h.Name, h.Value.Value)
	}
	response, err := client.Do(request)
	if err != nil { // without the address, which is the credential
		return true, 0, fmt.Errorf("%s: %w", address.Host, cmp.Or(errors.Unwrap(err), err))
	}
	defer response.Body.Close()
	code := response.StatusCode
	if code/100 == 2 {
		return false, 0, nil
	}
	said, _ := io.ReadAll(io.LimitReader(response.Body, 1<<16))
	var telegram struct {
		Parameters struct {
			RetryAfter int `json:"retry_after"`
		}
	}
	_ = json.Unmarshal(said, &telegram)
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	text := mask(string(said))
	if len(address.Path) > 1 {
		text = strings.ReplaceAll(text, address.Path, "/…")
	}
	return code >= 500 || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout, time.Duration(min(max(seconds, telegram.Parameters.RetryAfter), 3600)) * time.Second,
		fmt.Errorf("%s answered %d %s: %.200q", address.Host, code, http.StatusText(code), strings.TrimSpace(text))
}

// Package har keeps a case's HTTP traffic, and writes it as a HAR 1.2 file without its secrets.
package har

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"lookglass/internal/secret"
	"lookglass/internal/sight"
	"lookglass/internal/version"
)

// Limits on what is kept. A body is kept whole or not at all, since a cut could halve a secret.
const (
	MaxEntries = 5000
	maxBody    = 256 << 10
	maxBodies  = 4 << 20 // masking takes time, also after a stop
)

// Exchange is a request and what became of it.
type Exchange struct {
	Started           time.Time
	Took              time.Duration
	Method, URL       string
	Protocol          string
	Status            int // 0 without a response
	Request, Response Message
	Error             string
}

// Message is a request's or a response's content.
type Message struct {
	Header http.Header
	// Body is nil where it is not known; Size is its length all the same.
	Body []byte
	Size int
}

// Log is safe for concurrent use.
type Log struct {
	Vault *secret.Vault

	mu        sync.Mutex
	exchanges []Exchange
	kept      int // bytes of bodies
	dropped   int
}

// Add records an exchange. The credentials in its headers are secrets from now on.
func (l *Log) Add(e Exchange) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, m := range []*Message{&e.Request, &e.Response} {
		l.Vault.SuspectHeaders(m.Header)
		if m.Size = max(m.Size, len(m.Body)); m.Size > maxBody || l.kept > maxBodies || !utf8.Valid(m.Body) || bytes.IndexByte(m.Body, 0) >= 0 {
			m.Body = nil
		}
		l.kept += len(m.Body)
	}
	if l.exchanges = append(l.exchanges, e); len(l.exchanges) > MaxEntries { // the latest are nearest to a failure
		l.exchanges, l.dropped = l.exchanges[1:], l.dropped+1
	}
}

// Empty reports whether nothing was recorded.
func (l *Log) Empty() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.exchanges) == 0
}

// The parts of the file.
type (
	pair struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	}
	content struct {
		Size     int    `json:"size"`
		MimeType string `json:"mimeType"`
		Text     string `json:"text"`
		Comment  string `json:"comment,omitempty"`
	}
	message struct {
		HTTPVersion string `json:"httpVersion"`
		Cookies     []pair `json:"cookies"`
		Headers     []pair `json:"headers"`
		HeadersSize int    `json:"headersSize"`
		BodySize    int    `json:"bodySize"`
	}
	entry struct {
		Started time.Time `json:"startedDateTime"`
		Time    float64   `json:"time"`
		Request struct {
			Method string `json:"method"`
			URL    string `json:"url"`
			message
			Query    []pair   `json:"queryString"`
			PostData *content `json:"postData,omitempty"`
		} `json:"request"`
		Response struct {
			Status     int    `json:"status"`
			StatusText string `json:"statusText"`
			message
			Content     content `json:"content"`
			RedirectURL string  `json:"redirectURL"`
			Error       string  `json:"_error,omitempty"`
		} `json:"response"`
		Cache   struct{} `json:"cache"`
		Timings struct {
			Send    float64 `json:"send"`
			Wait    float64 `json:"wait"`
			Receive float64 `json:"receive"`
		} `json:"timings"`
	}
)

// Encode returns the file. Call it last, when every secret is known.
func (l *Log) Encode() ([]byte, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var file struct {
		Log struct {
			Version string `json:"version"`
			Creator struct {
				Name    string `json:"name"`
				Version string `json:"version"`
			} `json:"creator"`
			Entries []entry `json:"entries"`
			Comment string  `json:"comment,omitempty"`
		} `json:"log"`
	}
	file.Log.Version, file.Log.Creator.Name, file.Log.Creator.Version = "1.2", "Lookglass", version.Number
	slices.SortStableFunc(l.exchanges, func(a, b Exchange) int { return a.Started.Compare(b.Started) })
	for _, e := range l.exchanges {
		file.Log.Entries = append(file.Log.Entries, l.entry(e))
	}
	if l.dropped > 0 {
		file.Log.Comment = fmt.Sprintf("%d earlier requests are left out", l.dropped)
	}
	return json.MarshalIndent(file, "", " ")
}

func (l *Log) entry(e Exchange) (out entry) {
	out.Started, out.Time, out.Timings.Wait = e.Started, sight.Milliseconds(e.Took), sight.Milliseconds(e.Took)
	request, response := &out.Request, &out.Response
	request.Method, request.URL, request.message, request.Query = l.Mask(e.Method), l.Mask(e.URL), l.message(e.Request, e.Protocol), []pair{}
	if _, query, ok := strings.Cut(request.URL, "?"); ok {
		values, _ := url.ParseQuery(query)
		request.Query = pairs(values, func(_, value string) string { return value })
	}
	if e.Request.Size > 0 {
		request.PostData = new(l.content(e.Request))
	}
	response.Status, response.StatusText, response.message = e.Status, http.StatusText(e.Status), l.message(e.Response, e.Protocol)
	response.Content, response.RedirectURL, response.Error = l.content(e.Response), l.Mask(e.Response.Header.Get("Location")), l.Mask(e.Error)
	return out
}

func pairs(values map[string][]string, shown func(name, value string) string) []pair {
	list := []pair{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, value := range values[name] {
			list = append(list, pair{name, shown(name, value)})
		}
	}
	return list
}

func (l *Log) message(m Message, protocol string) message {
	headers := pairs(m.Header, func(name, value string) string {
		if secret.Header(name) {
			return secret.Mask
		}
		return l.Mask(value)
	})
	for i := range headers {
		headers[i].Name = l.Vault.Mask(headers[i].Name)
	}
	return message{HTTPVersion: cmp.Or(protocol, "HTTP/1.1"), Cookies: []pair{}, Headers: headers, HeadersSize: -1, BodySize: m.Size}
}

func (l *Log) content(m Message) content {
	c := content{Size: m.Size, MimeType: l.Mask(m.Header.Get("Content-Type")), Text: l.Mask(string(m.Body))}
	if m.Body == nil && m.Size > 0 {
		c.Comment = "the body is not kept"
	}
	return c
}

// secretFields match a field whose name says that it is secret, up to its value and then that value:
// in a query or form, in JSON, in a multipart body, and before a host.
var secretFields = sync.OnceValue(func() (list []*regexp.Regexp) {
	name := `[\w.%-]{0,40}(?:` + secret.Name.String() + `)[\w.%-]{0,40}`
	for _, form := range []string{`((?:^|[?&#])` + name + `=)[^&#\s"'<]+`, `("` + name + `"\s*:\s*")(?:[^"\\]|\\.)+`, `( name="` + name + `"\r\n\r\n)[^\r]+`, `(^\w+://[^/:@]*:)[^/@]+(@)`} {
		list = append(list, regexp.MustCompile(form))
	}
	return list
})

// Mask hides the known secrets, and what a case never read but is named as one.
func (l *Log) Mask(text string) string {
	if text = l.Vault.Mask(text); secret.Name.MatchString(text) || strings.Contains(text, "@") {
		for _, field := range secretFields() {
			text = field.ReplaceAllString(text, "${1}"+secret.Mask+"${2}")
		}
	}
	return text
}

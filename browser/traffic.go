package browser

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"lookglass/internal/har"
)

// traffic holds each request's chain of redirects. Its cookies come in events of their own, in no
// fixed order with the rest, so a chain goes to the log only when it has been over for a while.
type traffic map[proto.NetworkRequestID]*chain

type chain struct {
	hops           []har.Exchange
	sent, received []http.Header
	touched        time.Time
	over           bool
}

// headers is how the protocol writes them: a repeated one has a value on each line.
type headers map[string]string

func (h headers) parsed() http.Header {
	out := http.Header{}
	for name, lines := range h {
		for value := range strings.SplitSeq(lines, "\n") {
			out.Add(name, value)
		}
	}
	return out
}

type response struct {
	Status   int
	Protocol string
	Headers  headers
}

// networkEvent has the fields of all the events that are read.
type networkEvent struct {
	RequestID proto.NetworkRequestID
	FrameID   proto.PageFrameID
	Type      proto.NetworkResourceType
	Request   struct {
		URL, Method, PostData string
		Headers               headers
	}
	Response, RedirectResponse *response
	Headers                    headers
	EncodedDataLength          float64
	ErrorText                  string
}

func (t *tab) handleNetwork(event *cdp.Event) {
	s, name := t.session, strings.TrimPrefix(event.Method, "Network.")
	if !strings.HasPrefix(name, "requestWillBeSent") && !strings.HasPrefix(name, "responseReceived") && !strings.HasPrefix(name, "loadingF") {
		return
	}
	e := decode[networkEvent](event)
	switch {
	case name == "requestWillBeSent" && e.Type == proto.NetworkResourceTypeDocument:
		t.leaving[e.FrameID] = departure{url: e.Request.URL, request: e.RequestID}
	case name == "responseReceived" && e.Type == proto.NetworkResourceTypeDocument && e.FrameID == t.frameID && e.Response != nil:
		t.status = e.Response.Status
	case strings.HasPrefix(name, "loadingF"):
		for id, d := range t.leaving {
			if d.request == e.RequestID {
				delete(t.leaving, id)
			}
		}
	}
	s.traffic.record(name, e)
	// They are secrets from now on, not only once they are in the log.
	s.log.Vault.SuspectHeaders(e.Headers.parsed())
	const settled, crowded = 2 * time.Second, 200
	if len(s.traffic) > crowded && strings.HasPrefix(name, "loadingF") {
		for id, c := range s.traffic {
			if (c.over || c.hops == nil) && time.Since(c.touched) > settled {
				c.log(s.log)
				delete(s.traffic, id)
			}
		}
	}
}

func (t traffic) record(name string, e networkEvent) {
	c := cmp.Or(t[e.RequestID], &chain{})
	t[e.RequestID], c.touched = c, time.Now()
	last := &har.Exchange{}
	if len(c.hops) > 0 {
		last = &c.hops[len(c.hops)-1]
	}
	if r := cmp.Or(e.Response, e.RedirectResponse); r != nil {
		last.Status, last.Protocol, last.Response.Header, last.Took = r.Status, r.Protocol, r.Headers.parsed(), time.Since(last.Started)
	}
	switch name {
	case "requestWillBeSent":
		if strings.HasPrefix(e.Request.URL, "http") {
			request := har.Message{Header: e.Request.Headers.parsed(), Body: []byte(e.Request.PostData)}
			c.hops = append(c.hops, har.Exchange{Started: time.Now(), Method: e.Request.Method, URL: e.Request.URL, Request: request, Error: "it had not ended"})
			last.Error = ""
		}
	case "requestWillBeSentExtraInfo":
		c.sent = append(c.sent, e.Headers.parsed())
	case "responseReceivedExtraInfo":
		c.received = append(c.received, e.Headers.parsed())
	case "loadingFinished", "loadingFailed":
		c.over, last.Took, last.Error, last.Response.Size = true, time.Since(last.Started), e.ErrorText, int(e.EncodedDataLength)
	}
}

func (c *chain) log(to *har.Log) {
	for i, hop := range c.hops {
		// A hop that came from the cache has none, and then it is not known whose the others are.
		if len(c.sent) == len(c.hops) {
			hop.Request.Header = c.sent[i]
		}
		if len(c.received) == len(c.hops) {
			hop.Response.Header = c.received[i]
		}
		to.Add(hop)
	}
}

func (t traffic) flush(to *har.Log) {
	for _, c := range t {
		c.log(to)
	}
	clear(t)
}

// signInToProxy lets each request go on, and gives the proxy, and no site, its password.
func (s *session) signInToProxy(from *target, event *cdp.Event) {
	e := decode[struct {
		RequestID     proto.FetchRequestID
		AuthChallenge *proto.FetchAuthChallenge
	}](event)
	if e.AuthChallenge == nil {
		from.post(proto.FetchContinueRequest{RequestID: e.RequestID})
		return
	}
	reply := &proto.FetchAuthChallengeResponse{Response: proto.FetchAuthChallengeResponseResponseCancelAuth}
	if user := s.Network.Proxy.Value.User; e.AuthChallenge.Source == proto.FetchAuthChallengeSourceProxy && s.challenged != e.RequestID {
		s.challenged, reply.Response, reply.Username = e.RequestID, proto.FetchAuthChallengeResponseResponseProvideCredentials, user.Username()
		reply.Password, _ = user.Password()
	}
	from.post(proto.FetchContinueWithAuth{RequestID: e.RequestID, AuthChallengeResponse: reply})
}

// printed is a value that a page gave to the console, or threw.
type printed struct {
	Value       json.RawMessage
	Description string
}

func (p printed) String() string {
	text := string(p.Value)
	_ = json.Unmarshal(p.Value, &text) // anything but a string stays JSON
	return cmp.Or(p.Description, text)
}

type exception struct {
	Text      string
	Exception printed
}

func (e exception) String() string { return cmp.Or(e.Exception.String(), e.Text) }

func (s *session) handleConsole(event *cdp.Event) {
	const most = 200 // between two steps
	e := decode[struct {
		Type             string
		Args             []printed
		ExceptionDetails *exception
		Entry            struct{ Level, Text, URL string }
	}](event)
	var text string
	switch {
	case len(s.news.Errors) >= most:
	case e.ExceptionDetails != nil:
		text = "uncaught: " + e.ExceptionDetails.String()
	case e.Type == "error" || e.Type == "assert":
		for _, arg := range e.Args {
			text += fmt.Sprint(arg, " ")
		}
	case e.Entry.Level == "error" && !strings.HasSuffix(e.Entry.URL, "/favicon.ico"):
		text = e.Entry.Text + " " + e.Entry.URL
	}
	if text != "" {
		s.news.Errors = append(s.news.Errors, strings.TrimSpace(text))
	}
}

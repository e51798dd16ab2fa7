package exchange

import (
	"bytes"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/htmlindex"
)

// Response is the last of a request's chain of redirects.
type Response struct {
	Status    int
	Header    http.Header
	Body      []byte
	Took      time.Duration
	Redirects int

	cookies []*http.Cookie // the latest last
	parsed  *document
}

// HeaderValue returns a header's values, joined.
func (r *Response) HeaderValue(name string) (string, bool) {
	values := r.Header.Values(name)
	return strings.Join(values, ", "), values != nil
}

// Cookie returns a cookie that was set on the way to the response, or is held for its address.
func (r *Response) Cookie(name string) (string, bool) {
	for _, c := range slices.Backward(r.cookies) {
		if c.Name == name {
			return c.Value, c.MaxAge > 0 || c.MaxAge == 0 && (c.Expires.IsZero() || c.Expires.After(time.Now()))
		}
	}
	return "", false
}

// Text returns the body, decoded by its charset.
func (r *Response) Text() string {
	body := r.Body
	_, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if encoding, err := htmlindex.Get(parameters["charset"]); err == nil {
		body, _ = encoding.NewDecoder().Bytes(body) // what is not of the charset is replaced
	}
	return string(bytes.TrimPrefix(body, []byte("\uFEFF")))
}

// Transient reports whether the status asks for another try, and how long to wait if it says so.
func (r *Response) Transient() (again bool, after time.Duration) {
	if seconds, err := strconv.ParseUint(r.Header.Get("Retry-After"), 10, 31); err == nil {
		after = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(r.Header.Get("Retry-After")); err == nil {
		after = time.Until(at)
	}
	return slices.Contains([]int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}, r.Status), after
}

// Package exchange sends a case's HTTP requests, and reads values out of the responses.
package exchange

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptrace"
	"net/url"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/net/publicsuffix"

	"lookglass/internal/flow"
	"lookglass/internal/har"
)

const (
	defaultMaxSize   = 16 << 20
	defaultRedirects = 10
	// connectWait is how long a service may take to accept a connection before it counts as unreachable.
	connectWait = 4 * time.Second
)

// Client holds one case's cookies.
type Client struct {
	network flow.Network
	tls     *tls.Config
	jar     *cookiejar.Jar
	log     *har.Log
}

// TLS reads the files that the settings name.
func TLS(n flow.Network) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: n.Insecure}
	if n.CAFile != nil {
		pem, err := os.ReadFile(n.CAFile.Value)
		if err != nil {
			return nil, fmt.Errorf("%s: ca_file: %w", n.CAFile.Pos, err)
		}
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			config.RootCAs = x509.NewCertPool()
		}
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s: ca_file holds no certificate; export it in PEM form, which Windows calls Base-64", n.CAFile.Pos)
		}
	}
	if n.ClientCert != nil {
		pair, err := tls.LoadX509KeyPair(n.ClientCert.Value, cmp.Or(n.ClientKey, n.ClientCert).Value)
		if err != nil {
			return nil, fmt.Errorf("%s: client_cert: %w", n.ClientCert.Pos, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// NewClient returns a client without cookies, which records its traffic in log.
func NewClient(n flow.Network, log *har.Log) (*Client, error) {
	config, err := TLS(n)
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List})
	return &Client{network: n, tls: config, jar: jar, log: log}, err
}

// Transport returns one that goes by the settings, for traffic that is no case's.
func Transport(n flow.Network) (*http.Transport, error) {
	config, err := TLS(n)
	return &http.Transport{Proxy: (&Client{network: n}).proxy, TLSClientConfig: config, DisableKeepAlives: true}, err
}

// Failure is a request that brought no whole response.
type Failure struct {
	Kind FailureKind
	text string
}

// FailureKind says whose doing a Failure is.
type FailureKind int

// The kinds.
const (
	// Unreachable is a service to which no connection could be made.
	Unreachable FailureKind = iota
	// Broken is an answer that came late, in part or not at all.
	Broken
	// Circling is more redirects than allowed.
	Circling
	// Unreadable is a body beyond the limit, or in an unknown encoding.
	Unreadable
)

func (f *Failure) Error() string { return f.text }

// Do sends a request once, and follows its redirects.
func (c *Client) Do(ctx context.Context, r *flow.Request, timeout time.Duration) (*Response, error) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := build(limited, r)
	if err != nil {
		return nil, err
	}
	// A transport of its own has no old connection, on which Go would send a request twice unasked.
	transport := &http.Transport{
		Proxy: c.proxy, DialContext: (&net.Dialer{Timeout: connectWait}).DialContext, TLSClientConfig: c.tls.Clone(), ForceAttemptHTTP2: true, DisableCompression: true,
	}
	transport.TLSClientConfig.InsecureSkipVerify = c.network.Insecure || r.Insecure
	defer transport.CloseIdleConnections()
	hops := &recorder{next: transport, log: c.log, limit: cmp.Or(r.MaxSize, c.network.MaxSize, defaultMaxSize)}
	client := http.Client{Transport: hops, Jar: c.jar, CheckRedirect: redirects(r)}
	start := time.Now()
	response, err := client.Do(request)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, hops.explain(errors.Unwrap(err), limited.Err() != nil, timeout)
	}
	defer response.Body.Close()
	return &Response{
		Status: response.StatusCode, Header: response.Header, Body: hops.body, Took: time.Since(start), Redirects: hops.count - 1,
		cookies: append(c.jar.Cookies(response.Request.URL), hops.cookies...),
	}, nil
}

func (c *Client) proxy(r *http.Request) (*url.URL, error) {
	switch {
	case c.network.Bypasses(r.URL.Hostname()):
		return nil, nil
	case c.network.Proxy != nil:
		return c.network.Proxy.Value, nil
	}
	return http.ProxyFromEnvironment(r)
}

func redirects(r *flow.Request) func(*http.Request, []*http.Request) error {
	most := *cmp.Or(r.Redirects, new(defaultRedirects))
	return func(next *http.Request, before []*http.Request) error {
		switch {
		case most == 0:
			return http.ErrUseLastResponse
		case len(before) > most:
			return &Failure{Circling, fmt.Sprintf("it was redirected more than %d times, last to %s", most, next.URL.Redacted())}
		}
		if next.URL.Host != before[0].URL.Host || next.URL.Scheme != before[0].URL.Scheme {
			dropCredentials(next.Header)
		}
		return nil
	}
}

// recorder reads each response of a chain of redirects, and puts it in the log.
type recorder struct {
	next  http.RoundTripper
	log   *har.Log
	limit flow.Size

	count     int
	cookies   []*http.Cookie
	connected atomic.Bool
	host      string // of the last hop
	body      []byte
}

func (h *recorder) RoundTrip(r *http.Request) (*http.Response, error) {
	h.count, h.host = h.count+1, r.URL.Host
	e := har.Exchange{Started: time.Now(), Method: r.Method, URL: r.URL.String(), Request: har.Message{Header: r.Header.Clone()}}
	if r.GetBody != nil {
		body, _ := r.GetBody() // of bytes in memory
		e.Request.Body, _ = io.ReadAll(body)
	}
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { h.connected.Store(true) }}
	response, err := h.next.RoundTrip(r.WithContext(httptrace.WithClientTrace(r.Context(), trace)))
	if err == nil {
		h.body, err = decoded(response, int64(h.limit)+1)
		_ = response.Body.Close()
		response.Body, h.cookies = http.NoBody, append(h.cookies, response.Cookies()...)
		e.Status, e.Protocol, e.Response = response.StatusCode, response.Proto, har.Message{Header: response.Header, Size: len(h.body)}
		if len(h.body) > int(h.limit) {
			err = &Failure{Unreadable, fmt.Sprintf("the body is larger than %s, which is the limit; raise max_size", h.limit)}
		}
	}
	if e.Took = time.Since(e.Started); err != nil {
		e.Error, response = err.Error(), nil
	} else {
		e.Response.Body = h.body
	}
	h.log.Add(e)
	return response, err
}

func (h *recorder) explain(err error, late bool, timeout time.Duration) *Failure {
	if own, ok := errors.AsType[*Failure](err); ok {
		return own
	}
	kind := Broken
	if !h.connected.Load() {
		kind = Unreachable
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted:
		return &Failure{kind, fmt.Sprintf("%s is not trusted: %v; name its authority as ca_file in the settings, or add insecure: true", h.host, err)}
	case late && kind == Broken:
		return &Failure{kind, fmt.Sprintf("%s sent no whole response within %s", h.host, timeout)}
	case kind == Broken:
		return &Failure{kind, fmt.Sprintf("%s sent no whole response: %v", h.host, err)}
	}
	return &Failure{kind, fmt.Sprintf("%s cannot be reached: %v", h.host, err)}
}

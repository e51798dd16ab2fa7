// Package browser drives Edge, Chrome or Chromium over the DevTools protocol. It only acts and
// reads: waiting and verdicts are the runner's.
package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"lookglass/internal/dom"
)

// browser is a connection, and the process at its other end if that is ours.
type browser struct {
	*conn
	dom.Launch
	process *launched // nil when attached
	product string
}

// Start launches a browser, or attaches to one. It never downloads any.
func Start(ctx context.Context, l dom.Launch) (dom.Browser, error) {
	b := &browser{Launch: l}
	var socket string
	var err error
	if l.Attaches() {
		if l.Profile != "" {
			return nil, fmt.Errorf("the case names a profile, and the browser at %s has its own", l.Use)
		}
		socket, err = socketAt(ctx, l.Use)
	} else {
		b.process, socket, err = launch(ctx, l)
	}
	if err == nil {
		b.conn, err = dial(ctx, socket)
	}
	if err == nil {
		err = autoAttach.Call(b.root.with(ctx))
	}
	var about *proto.BrowserGetVersionResult
	if err == nil {
		about, err = proto.BrowserGetVersion{}.Call(b.root.with(ctx))
	}
	if err != nil {
		b.Close(ctx)
		return nil, err
	}
	if b.product = about.Product; b.process == nil { // the cursor is for a window on this screen
		b.Headless = strings.Contains(about.UserAgent, "Headless") || !isLocal.MatchString(socket)
	}
	return b, nil
}

// Installed returns the program that Start would launch for a name, or for "".
func Installed(use string) (string, error) {
	if (dom.Launch{Use: use}).Attaches() {
		return use, nil
	}
	return program(use)
}

var isLocal = regexp.MustCompile(`^wss?://(localhost|127\.[\d.]+|\[::1\])[:/]`)

// answerWait is how long a running browser may take to accept a connection.
const answerWait = 3 * time.Second

// socketAt asks a browser's debugging port for its socket.
func socketAt(ctx context.Context, address string) (string, error) {
	if strings.HasPrefix(address, "ws") && strings.Contains(address, "://") {
		return address, nil
	} else if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(address, "/")+"/json/version", nil)
	if err != nil {
		return "", err
	}
	// A browser answers only to an IP address or to localhost, and no proxy knows the way to it.
	if net.ParseIP(request.URL.Hostname()) == nil {
		request.Host = "localhost"
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", fmt.Errorf("no browser answers at %s: %w; start one with --remote-debugging-port", address, err)
	}
	defer response.Body.Close()
	var about struct{ WebSocketDebuggerURL string }
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&about)
	socket, err := url.Parse(about.WebSocketDebuggerURL)
	if err != nil || socket.Path == "" {
		return "", fmt.Errorf("what answers at %s is not a browser's debugging port", address)
	}
	socket.Host = request.URL.Host
	return socket.String(), nil
}

// Product implements dom.Browser.
func (b *browser) Product() string { return b.product }

// Alive implements dom.Browser.
func (b *browser) Alive() bool { return !ended(b.root.gone) }

// Close implements dom.Browser.
func (b *browser) Close(ctx context.Context) {
	if b.conn != nil && b.process != nil && b.Profile != "" {
		// A named profile is written out only by an orderly end, which a stop cuts short.
		wait := 10 * time.Second
		if ctx.Err() != nil {
			wait = 400 * time.Millisecond
		}
		b.root.post(proto.BrowserClose{})
		select {
		case <-b.process.Done():
		case <-time.After(wait):
		}
	}
	if b.conn != nil {
		b.conn.close()
	}
	if b.process != nil {
		b.process.end()
	}
}

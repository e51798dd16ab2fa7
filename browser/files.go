package browser

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"lookglass/internal/dom"
)

// chooser is a file chooser that was kept from opening.
type chooser struct {
	from *target
	proto.PageFileChooserOpened
}

var errOneFile = &dom.Fault{Cause: dom.Wrong, Text: "it takes only one file"}

// receive waits for the page to do something in answer to an input.
func receive[T any](ctx context.Context, s *session, from chan T, otherwise string) (value T, err error) {
	select {
	case value = <-from:
	case <-time.After(s.wait()):
		err = &dom.Fault{Cause: dom.Wrong, Text: otherwise + " within " + s.wait().String()}
	case <-s.root.gone:
		err = errClosed
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	return value, err
}

// listen has events go to a new channel, until stop is called.
func listen[T any](s *session, field *chan T) (c chan T, stop func()) {
	set := func(to chan T) {
		s.mu.Lock()
		defer s.mu.Unlock()
		*field = to
	}
	c = make(chan T, 1)
	set(c)
	return c, func() { set(nil) }
}

// Choose implements dom.Input.
func (s *session) Choose(ctx context.Context, files []string, open func() error) error {
	opened, stop := listen(s, &s.chooser)
	defer stop()
	if err := open(); err != nil {
		return err
	}
	c, err := receive(ctx, s, opened, "it was clicked, and no file chooser opened")
	if err != nil {
		return err
	} else if c.Mode == proto.PageFileChooserOpenedModeSelectSingle && len(files) > 1 {
		return errOneFile
	}
	return sent(proto.DOMSetFileInputFiles{Files: files, BackendNodeID: c.BackendNodeID}.Call(c.from.with(ctx)))
}

// downloads follows the first download that begins while a step waits for one.
type downloads struct {
	dir          string
	guid         string
	begun, ended chan downloadEvent
}

type downloadEvent struct {
	GUID, SuggestedFilename, State string
	FrameID                        proto.PageFrameID
}

func (s *session) downloadNews(e downloadEvent) {
	d := &s.downloads
	switch {
	case e.FrameID != "" && d.begun != nil && d.guid == "" && s.frames[e.FrameID]:
		d.guid = e.GUID
		d.begun <- e
	case e.GUID == d.guid && d.ended != nil && len(d.ended) == 0 && (e.State == "completed" || e.State == "canceled"):
		d.ended <- e
	}
}

// catchDownloads keeps downloads out of the user's folder, or gives an attached browser its own ways back.
func (s *session) catchDownloads(catch bool) {
	request := proto.BrowserSetDownloadBehavior{Behavior: proto.BrowserSetDownloadBehaviorBehaviorDefault, BrowserContextID: s.context}
	if catch {
		request.Behavior, request.DownloadPath, request.EventsEnabled = proto.BrowserSetDownloadBehaviorBehaviorAllowAndName, s.downloads.dir, true
	}
	s.root.post(request)
}

// Download implements dom.Input.
func (s *session) Download(ctx context.Context, start func() error, keep func(file, name string) error) (err error) {
	if s.process == nil {
		if s.downloads.dir, err = os.MkdirTemp("", "lookglass-downloads-"); err != nil {
			return err
		}
		defer os.RemoveAll(s.downloads.dir)
		s.catchDownloads(true)
		defer s.catchDownloads(false)
	}
	s.mu.Lock()
	s.downloads.guid = ""
	s.mu.Unlock()
	ended, stop := listen(s, &s.downloads.ended)
	defer stop()
	begun, stop := listen(s, &s.downloads.begun)
	defer stop()
	if err := start(); err != nil {
		return err
	}
	first, err := receive(ctx, s, begun, "it was clicked, and no download began")
	if err != nil {
		return err
	}
	last, err := receive(ctx, s, ended, "the download did not finish")
	if err != nil {
		return err
	} else if last.State != "completed" {
		return &dom.Fault{Cause: dom.Wrong, Text: "the download broke off"}
	}
	file := filepath.Join(s.downloads.dir, filepath.Base(first.GUID))
	defer os.RemoveAll(file)
	return keep(file, filepath.Base(first.SuggestedFilename))
}

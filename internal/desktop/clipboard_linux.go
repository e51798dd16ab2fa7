package desktop

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/text/encoding/charmap"
)

// selection is the clipboard's content while this process owns it.
type selection struct {
	notices chan xgb.Event

	mu       sync.Mutex
	clips    []clip
	readers  chan<- int
	replaced func()
}

// take makes this process the clipboard's owner.
func (s *system) take(clips []clip, readers chan<- int, replaced func()) error {
	s.selection.mu.Lock()
	s.selection.clips, s.selection.readers, s.selection.replaced = clips, readers, replaced
	s.selection.mu.Unlock()
	owner := choose(len(clips) > 0, s.own, xproto.WindowNone)
	xproto.SetSelectionOwner(s.conn, owner, s.atom("CLIPBOARD"), xproto.TimeCurrentTime)
	if s.owner("CLIPBOARD") != s.own && owner == s.own {
		return ErrClipboardBusy
	}
	return nil
}

func (s *system) offerText(_ context.Context, text string) (<-chan int, error) {
	in := func(target, kind, data string) clip {
		return clip{Format: uint32(s.atom(target)), Type: uint32(s.atom(kind)), Bits: 8, Data: []byte(data)}
	}
	clips := []clip{
		in("UTF8_STRING", "UTF8_STRING", text), in("text/plain;charset=utf-8", "text/plain;charset=utf-8", text), in("TEXT", "UTF8_STRING", text),
		in(historyHint, historyHint, "secret"),
	}
	if latin, err := charmap.ISO8859_1.NewEncoder().String(text); err == nil {
		clips = append(clips, in("STRING", "STRING", latin))
	}
	readers := make(chan int, 16)
	return readers, s.take(clips, readers, nil)
}

// historyHint asks clipboard managers not to keep the content.
const historyHint = "x-kde-passwordManagerHint"

// restoreClipboard calls released once the content no longer depends on this process.
func (s *system) restoreClipboard(clips []clip, released func()) error {
	if len(clips) == 0 {
		defer released()
		return s.take(nil, nil, nil)
	}
	return s.take(clips, nil, released)
}

func (s *system) loseSelection(e xproto.SelectionClearEvent) {
	if e.Selection != s.atom("CLIPBOARD") || s.owner("CLIPBOARD") == s.own {
		return
	}
	s.selection.mu.Lock()
	replaced := s.selection.replaced
	s.selection.replaced = nil
	s.selection.mu.Unlock()
	// When the guardian takes over, there is nobody left to tell, and that does no harm.
	if replaced != nil {
		replaced()
	}
}

func (s *system) serveSelection(e xproto.SelectionRequestEvent) {
	s.selection.mu.Lock()
	clips, readers := s.selection.clips, s.selection.readers
	s.selection.mu.Unlock()
	notice := xproto.SelectionNotifyEvent{Time: e.Time, Requestor: e.Requestor, Selection: e.Selection, Target: e.Target}
	property := choose(e.Property == xproto.AtomNone, e.Target, e.Property)
	i := slices.IndexFunc(clips, func(c clip) bool { return c.Format == uint32(e.Target) })
	switch {
	case e.Selection != s.atom("CLIPBOARD"):
	case e.Target == s.atom("TARGETS"):
		targets := make([]byte, 4*len(clips)+4)
		xgb.Put32(targets, uint32(e.Target))
		for i, c := range clips {
			xgb.Put32(targets[4*i+4:], c.Format)
		}
		notice.Property = s.put(e.Requestor, property, clip{Type: xproto.AtomAtom, Bits: 32, Data: targets})
	case i >= 0:
		notice.Property = s.put(e.Requestor, property, clips[i])
	}
	xproto.SendEvent(s.conn, false, e.Requestor, 0, string(notice.Bytes()))
	if i >= 0 && readers != nil && e.Target != s.atom(historyHint) {
		offer(readers, s.pidOf(e.Requestor))
	}
}

// put writes a property in pieces that each fit a request.
func (s *system) put(w xproto.Window, property xproto.Atom, c clip) xproto.Atom {
	xproto.ChangeProperty(s.conn, xproto.PropModeReplace, w, property, xproto.Atom(c.Type), c.Bits, 0, nil)
	for piece := range slices.Chunk(c.Data, 128<<10) {
		xproto.ChangeProperty(s.conn, xproto.PropModeAppend, w, property, xproto.Atom(c.Type), c.Bits, uint32(len(piece)*8/int(c.Bits)), piece)
	}
	return property
}

func (s *system) saveClipboard(ctx context.Context) ([]clip, error) {
	switch s.owner("CLIPBOARD") {
	case xproto.WindowNone:
		return nil, nil
	case s.own:
		s.selection.mu.Lock()
		defer s.selection.mu.Unlock()
		return s.selection.clips, nil
	}
	list, err := s.fetch(ctx, s.atom("TARGETS"))
	if err != nil {
		return nil, err
	}
	targets := words(list.Data)
	if len(targets) == 0 {
		targets = []uint32{uint32(s.atom("UTF8_STRING"))}
	}
	hasPNG := slices.Contains(targets, uint32(s.atom("image/png")))
	commands := []string{"TARGETS", "MULTIPLE", "TIMESTAMP", "SAVE_TARGETS", "DELETE", "INSERT_SELECTION", "INSERT_PROPERTY"}
	var clips []clip
	for _, target := range targets {
		name, err := xproto.GetAtomName(s.conn, xproto.Atom(target)).Reply()
		// Toolkits offer a picture in a dozen lesser formats, each slow to make.
		if err != nil || name == nil || slices.Contains(commands, name.Name) ||
			hasPNG && strings.HasPrefix(name.Name, "image/") && name.Name != "image/png" && name.Name != "image/svg+xml" {
			continue
		}
		c, err := s.fetch(ctx, xproto.Atom(target))
		if err != nil {
			return nil, err
		}
		if c.Bits != 0 {
			clips = append(clips, c)
		}
	}
	return clips, nil
}

func (s *system) clipboardText(ctx context.Context) (string, error) {
	c, err := s.fetch(ctx, s.atom("UTF8_STRING"))
	if err != nil || c.Bits != 0 {
		return strings.ToValidUTF8(string(c.Data), "\uFFFD"), err
	}
	if c, err = s.fetch(ctx, xproto.AtomString); err != nil {
		return "", err
	}
	return charmap.ISO8859_1.NewDecoder().String(string(c.Data))
}

// fetch asks the clipboard's owner for one format. A refusal gives a clip with no Bits.
func (s *system) fetch(ctx context.Context, target xproto.Atom) (clip, error) {
	for len(s.selection.notices) > 0 {
		<-s.selection.notices
	}
	property := s.atom("_LOOKGLASS_CLIP")
	xproto.ConvertSelection(s.conn, s.own, s.atom("CLIPBOARD"), target, property, xproto.TimeCurrentTime)
	c := clip{Format: uint32(target)}
	for inPieces := false; ; {
		select {
		case <-ctx.Done():
			return c, context.Cause(ctx)
		case <-time.After(clipboardWait):
			return c, ErrClipboardBusy
		case event := <-s.selection.notices:
			if e, ok := event.(xproto.SelectionNotifyEvent); ok && e.Property == xproto.AtomNone {
				return c, nil
			} else if e, changed := event.(xproto.PropertyNotifyEvent); changed && (!inPieces || e.State != xproto.PropertyNewValue) {
				continue
			}
		}
		reply, err := xproto.GetProperty(s.conn, true, s.own, property, xproto.GetPropertyTypeAny, 0, 1<<28).Reply()
		switch {
		case err != nil || reply == nil:
			return c, ErrClipboardBusy
		case reply.Type == s.atom("INCR"):
			inPieces = true
		default:
			c.Type, c.Bits, c.Data = uint32(reply.Type), reply.Format, append(c.Data, reply.Value...)
			if !inPieces || len(reply.Value) == 0 {
				return c, nil
			}
		}
	}
}

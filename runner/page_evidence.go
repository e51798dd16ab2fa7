package runner

import (
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	"lookglass/internal/pause"
)

// evidenceContext bounds the gathering of evidence from a page that may hang. After a stop it is brief.
func evidenceContext(ctx context.Context) (context.Context, context.CancelFunc) {
	wait := 3 * time.Second
	if ctx.Err() != nil {
		wait = 200 * time.Millisecond
	}
	limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), wait)
	if ctx.Err() != nil {
		return limited, cancel
	}
	release := context.AfterFunc(ctx, cancel)
	return limited, func() { release(); cancel() }
}

// capturePage makes what the page shows now the step's screenshot. A page that is between two documents gets a moment.
func (s *stepRun) capturePage(ctx context.Context) (err error) {
	ctx, cancel := evidenceContext(ctx)
	defer cancel()
	for {
		if s.pageShot, err = s.page.Capture(ctx, false); changing(err) == nil || pause.For(ctx, fastestPace) != nil {
			return err
		}
	}
}

// explain adds to a failed step the nearest candidates for its target, and an outline of the page.
func (s *stepRun) explain(ctx context.Context) {
	if ctx.Err() != nil {
		return
	}
	ctx, cancel := evidenceContext(ctx)
	defer cancel()
	if s.sought != nil && s.record.Tried == nil {
		if l, err := s.aside().lookAtPage(ctx); err == nil {
			s.record.Tried = l.Nearest(ctx, s.sought)
		}
	}
	if outline, err := s.page.Outline(ctx); err == nil {
		name := path.Join(s.folder, fmt.Sprintf("%02d-outline.txt", s.number))
		s.record.Files, s.texts[name] = append(s.record.Files, name), outline
	}
}

// maxConsole bounds the lines of a case's console errors.
const maxConsole = 1000

// writeTexts writes the evidence that may hold secrets, now that all of them are known.
func (c *caseRun) writeTexts() {
	if len(c.console) > 0 {
		name := path.Join(c.folder, "console.txt")
		if len(c.console) > maxConsole {
			c.console = append(c.console[:maxConsole], fmt.Sprintf("and %d more", len(c.console)-maxConsole))
		}
		c.result.Files, c.texts[name] = append(c.result.Files, name), strings.Join(c.console, "\n")+"\n"
	}
	for name, text := range c.texts {
		c.evidence.File(name, func() ([]byte, error) { return []byte(c.traffic.Mask(text)), nil })
	}
	if !c.traffic.Empty() {
		name := path.Join(c.folder, "network.har")
		c.result.Files = append(c.result.Files, name)
		c.evidence.File(name, c.traffic.Encode)
	}
}

package runner

import (
	"context"
	"image"
	"path"
	"path/filepath"

	"lookglass/internal/outcome"
	"lookglass/runner/internal/video"
)

func (c *caseRun) videoName() string { return path.Join(c.folder, "video.avi") }

// film turns the video to what the case is working with: its page, or else the screen.
func (c *caseRun) film() {
	if !c.Video || c.page == nil && !(c.job.Desktop && c.screen.claimed) {
		return
	}
	if c.video == nil {
		var size image.Point
		if c.job.Desktop {
			size = c.screen.Bounds().Size()
		}
		c.video = video.Start(filepath.Join(c.Dir, c.videoName()), size)
	}
	if page, screen := c.page, c.screen.Desktop; page != nil && (c.onPage() || !c.job.Desktop) {
		c.video.Follow(func(ctx context.Context) (*image.RGBA, error) {
			shot, err := page.Glimpse(ctx)
			if err != nil {
				return nil, err
			}
			return shot.Pixels()
		})
	} else {
		c.video.Follow(func(context.Context) (*image.RGBA, error) { return screen.Capture(screen.Bounds()) })
	}
}

// endVideo comes before the case's programs are closed. A video that is lost changes no verdict, since the screenshots are the evidence.
func (c *caseRun) endVideo() {
	if c.video == nil {
		return
	}
	if err := c.video.Stop(); err != nil {
		c.Emit(outcome.Notice{Text: "there is no video: " + err.Error()})
	} else {
		c.result.Video = c.videoName()
	}
}

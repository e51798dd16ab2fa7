package match

import (
	"context"
	"image"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"lookglass/vision/internal/cv"
	"lookglass/vision/internal/marks"
	"lookglass/vision/internal/raster"
)

// Screen is a screenshot, and what is worked out from it when it is first needed.
type Screen struct {
	Pixels *image.RGBA
	Scale  float64 // 1 at 100%

	pyramid  []*image.Gray // each half the size of the one before
	page     *marks.Page
	features []cv.Feature
}

// level returns the screen in grey, halved n times. Only level 0 has the screen's coordinates.
func (s *Screen) level(n int) *image.Gray {
	if s.pyramid == nil {
		s.pyramid = []*image.Gray{raster.Gray(s.Pixels, s.Pixels.Rect)}
	}
	for len(s.pyramid) <= n {
		s.pyramid = append(s.pyramid, cv.Halve(s.pyramid[len(s.pyramid)-1]))
	}
	return s.pyramid[n]
}

// Page returns the screen taken apart.
func (s *Screen) Page() *marks.Page {
	if s.page == nil {
		s.page = marks.Segment(s.level(0), s.Scale)
	}
	return s.page
}

// keypoints returns those of the parts of the screen that show anything.
func (s *Screen) keypoints(ctx context.Context) ([]cv.Feature, error) {
	const side, overlap = 512, 48
	if s.features != nil {
		return s.features, nil
	}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	all := []cv.Feature{}
	for _, region := range s.Page().Regions(s.Page().Px(12)) {
		for _, tile := range marks.Tiles(region, side, overlap) {
			group.Go(func() error {
				if err := context.Cause(ctx); err != nil {
					return err
				}
				found := cv.Features(s.level(0).SubImage(tile).(*image.Gray))
				mu.Lock()
				defer mu.Unlock()
				all = append(all, found...)
				return nil
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b cv.Feature) int { return slices.Compare(a.Descriptor, b.Descriptor) })
	s.features = all
	return all, nil
}

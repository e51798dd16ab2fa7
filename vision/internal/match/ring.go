package match

import (
	"image"
	"image/color"
	"image/draw"

	"lookglass/internal/picture"
	"lookglass/vision/internal/marks"
	"lookglass/vision/internal/raster"
)

// withoutRing returns the screen with the nearest ring around the candidate's content, and all
// outside it, painted over. A focus ring can be drawn so close that it runs into the parts.
func (h *hearing) withoutRing() (surface, bool) {
	if h.runs == nil {
		return surface{}, false
	}
	page, ground := h.plain.page, h.tone(marks.Around(h.runs)).ground
	content := h.candidate.box.Map(h.rect, marks.Around(h.runs)).Round()
	reach := page.Px(6)
	// It lies close to the picture's edge. A line further in is a stroke of something else.
	outer, inner := h.candidate.box.Round().Inset(-reach), h.candidate.box.Round().Inset(reach+1)
	drift := 1
	if !h.literal {
		drift += content.Dx() / 12
	}
	// A line, solid or dotted, has ink all along it.
	isLine := func(r image.Rectangle) bool {
		step, longest, gap := image.Pt(1, 0), 0, 0
		if r.Dx() == 1 {
			step = image.Pt(0, 1)
		}
		for at := r.Min; at.In(r) && r.In(page.Gray.Rect); at = at.Add(step) {
			if gap++; raster.Abs(float64(page.Gray.GrayAt(at.X, at.Y).Y)-ground.brightness()) > 36 {
				gap = 0
			}
			longest = max(longest, gap)
		}
		return r.In(page.Gray.Rect) && longest <= page.Px(2)
	}
	row := func(y int) image.Rectangle {
		return image.Rect(content.Min.X+content.Dy()/3, y, content.Max.X-content.Dy()/3, y+1)
	}
	// The line nearest to the content that has plain ground on its inner side.
	nearest := func(line func(int) image.Rectangle, from, to, step int) (int, bool) {
		for at := from; (to-at)*step >= 0; at += step {
			if isLine(line(at)) && !isLine(line(at-step)) {
				return at, true
			}
		}
		return 0, false
	}
	top, hasTop := nearest(row, min(content.Min.Y-1, inner.Min.Y), outer.Min.Y, -1)
	bottom, hasBottom := nearest(row, max(content.Max.Y, inner.Max.Y), outer.Max.Y, 1)
	if !hasTop || !hasBottom {
		return surface{}, false
	}
	// The upright strokes of letters do not reach from one to the other.
	column := func(x int) image.Rectangle { return image.Rect(x, top+(bottom-top)/8+1, x+1, bottom-(bottom-top)/8) }
	left, hasLeft := nearest(column, min(content.Min.X-1, inner.Min.X+drift), outer.Min.X-drift, -1)
	right, hasRight := nearest(column, max(content.Max.X-drift/2, inner.Max.X-drift), outer.Max.X+drift, 1)
	// Where both lines run on past a side, that side is a tall letter of a longer label.
	runsOn := func(from, to int) bool {
		return isLine(image.Rect(from, top, to, top+1)) && isLine(image.Rect(from, bottom, to, bottom+1))
	}
	if !hasLeft || !hasRight || runsOn(right+1, right+2*reach) || runsOn(left-2*reach, left) {
		return surface{}, false
	}
	inside := image.Rect(left+1, top+1, right, bottom)
	cleared := picture.Crop(h.plain.rgba, page.Gray.Rect)
	fill := image.NewUniform(color.RGBA{byte(ground[0]), byte(ground[1]), byte(ground[2]), 0xff})
	picture.Outline(cleared, inside, max(cleared.Rect.Dx(), cleared.Rect.Dy()), fill)
	// Round corners reach a little way in.
	for _, corner := range []image.Point{inside.Min, {inside.Max.X, inside.Min.Y}, {inside.Min.X, inside.Max.Y}, inside.Max} {
		draw.Draw(cleared, image.Rectangle{Min: corner, Max: corner}.Inset(-page.Px(1)), fill, image.Point{}, draw.Src)
	}
	return newSurface(cleared, cleared.Rect, page.Scale), true
}

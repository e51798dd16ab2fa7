package form

import (
	"image"
	"slices"

	"lookglass/internal/sight"
	"lookglass/vision/internal/marks"
)

// ControlAt returns what a person who clicks at a point is clicking. In a menu, the whole row stands for its label.
func ControlAt(page *marks.Page, at image.Point, menu bool) sight.Control {
	runs := page.Runs()
	if menu {
		row := slices.DeleteFunc(runs, func(r image.Rectangle) bool {
			return at.Y < r.Min.Y-page.Px(7) || at.Y >= r.Max.Y+page.Px(7) || r.Dy() < page.Px(5)
		})
		slices.SortStableFunc(row, func(a, b image.Rectangle) int { return apart(a, at).Y - apart(b, at).Y })
		row = slices.DeleteFunc(slices.Clone(row), func(r image.Rectangle) bool { return !sight.SameRow(r, row[0]) })
		// Its label is the first thing that is longer than an icon. A palette has none.
		slices.SortFunc(row, func(a, b image.Rectangle) int { return a.Min.X - b.Min.X })
		if i := slices.IndexFunc(row, func(r image.Rectangle) bool { return 2*r.Dx() > 3*r.Dy() }); i >= 0 {
			return sight.Control{Kind: sight.Caption, Box: row[i], Content: row[i]}
		}
		runs = page.Runs()
	}
	frame := frameAround(page, at, image.Rectangle{})
	// Selected text has a frame of its own, inside that of its field.
	if outer := frameAround(page, at, frame); !frame.Empty() && outer.Dy() <= page.Px(44) && outer.Dx() > frame.Dx()+outer.Dy() && frame.Min.X-outer.Min.X <= page.Px(12) && frame.Dy() <= page.Px(22) {
		return sight.Control{Kind: sight.Field, Box: outer, Content: frame}
	}
	inside := slices.DeleteFunc(slices.Clone(runs), func(r image.Rectangle) bool { return !sight.Centre(r).In(frame) })
	content := marks.Around(inside)
	oneLine := frame.Dy() <= page.Px(72) && content.Dy() <= page.Px(40) && len(page.Lines(inside)) <= 2
	left, right := content.Min.X-frame.Min.X, frame.Max.X-content.Max.X
	if box := Toggles(page, image.Rectangle{Min: at, Max: at}.Inset(-page.Px(8))); len(box) == 1 && !(oneLine && frame.Dx() < 3*frame.Dy() && frame.Dy() > box[0].Dy()+page.Px(4)) {
		return sight.Control{Kind: sight.CheckBox, Box: box[0], Content: box[0]}
	}
	switch {
	case frame.Empty():
	case oneLine && len(page.Lines(inside)) == 1 && max(left-right, right-left) <= max(page.Px(6), frame.Dx()/8):
		return sight.Control{Kind: sight.Button, Box: frame, Content: content}
	case frame.Dy() <= page.Px(44) && frame.Dx() > 2*frame.Dy() && len(inside) <= 3 && frame.Dx() < page.Gray.Rect.Dx()-page.Px(12):
		return sight.Control{Kind: sight.Field, Box: frame, Content: content}
	}
	var nearest image.Rectangle
	for _, r := range runs {
		d, least := apart(r, at), apart(nearest, at)
		if d.X <= page.Px(10) && d.Y <= page.Px(7) && max(r.Dx(), r.Dy()) > page.Px(4) && r.Dy() <= page.Px(96) && (nearest.Empty() || d.X+2*d.Y < least.X+2*least.Y) {
			nearest = r
		}
	}
	if nearest.Empty() {
		return sight.Control{Kind: sight.Nothing, Box: frame}
	}
	return sight.Control{Kind: sight.Caption, Box: nearest, Content: nearest}
}

func apart(r image.Rectangle, p image.Point) image.Point {
	return image.Pt(max(r.Min.X-p.X, p.X-r.Max.X+1, 0), max(r.Min.Y-p.Y, p.Y-r.Max.Y+1, 0))
}

// frameAround returns the smallest frame that holds a point and is well wider than inner, with its round corners.
func frameAround(page *marks.Page, at image.Point, inner image.Rectangle) (best image.Rectangle) {
	all := slices.Clone(page.Frames)
	for _, box := range frames(page, image.Rectangle{Min: page.Gray.Rect.Min, Max: at.Add(image.Pt(page.Px(12), 1))}) {
		for y, reach := sight.Centre(box).Y, 0; reach <= page.Px(12); reach++ {
			if page.Crossed(image.Rect(box.Min.X-reach-1, y-1, box.Min.X-reach, y+2), image.Pt(1, 0)) == 1 {
				box.Min.X, box.Max.X = box.Min.X-reach, box.Max.X+reach
				break
			}
		}
		all = append(all, box)
	}
	for _, box := range all {
		if at.In(box) && box.Dx() > inner.Dx()*5/4 && (best.Empty() || sight.Area(box) < sight.Area(best)) {
			best = box
		}
	}
	return best
}

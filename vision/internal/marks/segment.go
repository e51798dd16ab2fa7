// Package marks takes a picture of a user interface apart: into straight rules, such as frames and
// underlines, and the marks between them, which are letters and icons. It goes by edges, so light
// on dark is the same to it as dark on light.
package marks

import (
	"encoding/binary"
	"image"
	"slices"

	"lookglass/vision/internal/raster"
)

const (
	// edgeStep is the least step in brightness that is an edge. A white field on a grey dialog makes 15.
	edgeStep = 12
	// ruleLength, at 100%, is longer than the strokes of text and the sides of a check box.
	ruleLength = 22
	// ruleWobble is how much the brightness may change from one pixel of a rule to the next.
	ruleWobble = 6
)

// What a pixel differs from, and whether that is part of a rule.
const (
	edgeRight byte = 1 << iota
	edgeBelow
	ruleDown
	ruleAcross

	anyEdge = edgeRight | edgeBelow
	anyRule = ruleDown | ruleAcross
)

// Page is a picture taken apart.
type Page struct {
	// Gray is the picture without dotted focus rectangles and text cursors.
	Gray  *image.Gray
	Scale float64
	Marks []image.Rectangle
	// Frames is those without rules: dashed ones, and small ones with round corners.
	Frames []image.Rectangle
	// Across and Down are the rules: each is the row or column just before an edge.
	Across, Down []image.Rectangle

	flags *image.Gray
	runs  []image.Rectangle
}

// Segment takes g apart, and may change it. scale is 1 at 100%.
func Segment(g *image.Gray, scale float64) *Page {
	p := &Page{Gray: g, Scale: scale, flags: image.NewGray(g.Rect)}
	if g.Rect.Dx() < 2 || g.Rect.Dy() < 2 {
		return p
	}
	p.findEdges(g.Rect)
	for _, dotted := range p.eraseFocus() {
		p.findEdges(dotted.Inset(-2).Intersect(g.Rect))
	}
	p.findRules()
	for _, c := range components(p.flags, anyEdge) {
		// An edge lies on the pixel before it.
		box := image.Rectangle{Min: c.Min.Add(image.Pt(1, 1)), Max: c.Max}
		if c.Min.X == g.Rect.Min.X {
			box.Min.X--
		}
		if c.Min.Y == g.Rect.Min.Y {
			box.Min.Y--
		}
		if !box.Empty() && !p.joinsRules(c) {
			p.Marks = append(p.Marks, box)
		}
	}
	for _, m := range p.Marks {
		if p.surrounds(m, p.Marks) {
			p.Frames = append(p.Frames, m)
		}
	}
	p.Marks = slices.DeleteFunc(p.Marks, func(m image.Rectangle) bool { return slices.Contains(p.Frames, m) })
	p.findDividers()
	p.runs = p.Group(p.Marks)
	for i, run := range p.runs {
		if p.eraseCaret(run) {
			p.runs[i] = Around(p.Clusters(run, 1))
		}
	}
	p.runs = slices.DeleteFunc(p.runs, image.Rectangle.Empty)
	return p
}

// findDividers turns the short lines between column headings into rules. Such a line stands clear,
// and reaches both above and below a letter beside it, as no stroke of a text does.
func (p *Page) findDividers() {
	all := slices.Clone(p.Marks)
	p.Marks = slices.DeleteFunc(p.Marks, func(bar image.Rectangle) bool {
		if bar.Dx() > p.Px(1)+1 || bar.Dy() < p.Px(14) {
			return false
		}
		beside := slices.ContainsFunc(all, func(m image.Rectangle) bool {
			return m.Overlaps(bar.Inset(-bar.Dy())) && m.Dy() >= p.Px(5) && m.Min.Y >= bar.Min.Y+2 && m.Max.Y <= bar.Max.Y-2
		})
		clearance := image.Rect(bar.Min.X-p.Px(3), bar.Min.Y, bar.Max.X+p.Px(3), bar.Max.Y)
		if !beside || slices.ContainsFunc(all, func(m image.Rectangle) bool { return m != bar && m.Overlaps(clearance) }) {
			return false
		}
		for y := bar.Min.Y; y < bar.Max.Y; y++ {
			raster.Row(p.flags, bar, y)[0] |= ruleDown
		}
		return true
	})
}

// surrounds reports whether a mark is a frame around a label or an icon.
func (p *Page) surrounds(frame image.Rectangle, marks []image.Rectangle) bool {
	if frame.Dx() < p.Px(ruleLength) || frame.Dy() < p.Px(13) {
		return false
	}
	for x := frame.Min.X + frame.Dx()/3; x < frame.Max.X-frame.Dx()/3; x += 2 {
		if !p.has(image.Rect(x, frame.Min.Y-1, x+2, frame.Min.Y+1), anyEdge) || !p.has(image.Rect(x, frame.Max.Y-2, x+2, frame.Max.Y), anyEdge) {
			return false
		}
	}
	held := slices.DeleteFunc(slices.Clone(marks), func(m image.Rectangle) bool { return !m.In(frame.Inset(1)) })
	inside := Around(held)
	// Letters that touch the frame are one mark with it, and would go with it.
	for x, y := frame.Min.X+frame.Dy()/3, frame.Min.Y+frame.Dy()/2; x < frame.Max.X-frame.Dy()/3; x++ {
		if p.Edge(x, y) && !slices.ContainsFunc(held, func(m image.Rectangle) bool { return image.Pt(x, y).In(m.Inset(-1)) }) {
			return false
		}
	}
	button := min(frame.Dx(), frame.Dy()) > p.Px(24) && !inside.Empty() && p.Closed(frame)
	return button || 2*inside.Dx() > 3*inside.Dy() && inside.Dy() >= p.Px(6)
}

// Px converts a length at 100%.
func (p *Page) Px(length float64) int { return max(1, raster.Round(length*p.Scale)) }

// Edge reports whether the pixel differs from the one to its right or the one below.
func (p *Page) Edge(x, y int) bool { return p.flags.GrayAt(x, y).Y != 0 }

func word(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

func (p *Page) findEdges(r image.Rectangle) {
	g := p.Gray
	raster.Bands(r, func(band image.Rectangle) {
		for y := band.Min.Y; y < band.Max.Y; y++ {
			rest := image.Rect(band.Min.X, y, g.Rect.Max.X, y+1)
			row, below, flags := raster.Row(g, rest, y), raster.Row(g, rest, min(y+1, g.Rect.Max.Y-1)), raster.Row(p.flags, band, y)
			clear(flags)
			for x := 0; x < len(flags); x++ {
				for x+9 <= len(row) && word(row[x:]) == word(row[x+1:]) && word(row[x:]) == word(below[x:]) {
					x += 8
				}
				if x >= len(flags) {
					break
				}
				if x+1 < len(row) && raster.Abs(int(row[x])-int(row[x+1])) >= edgeStep {
					flags[x] = edgeRight
				}
				if raster.Abs(int(row[x])-int(below[x])) >= edgeStep {
					flags[x] |= edgeBelow
				}
			}
		}
	})
}

// eachRun calls visit with each stretch of a row whose pixels have one of the bits.
func eachRun(row []byte, bits byte, visit func(from, to int)) {
	wide := uint64(bits) * 0x0101010101010101
	for x := 0; x < len(row); x++ {
		for x+8 <= len(row) && word(row[x:])&wide == 0 {
			x += 8
		}
		from := x
		for x < len(row) && row[x]&bits != 0 {
			x++
		}
		if x > from {
			visit(from, x)
		}
	}
}

// findRules turns long, even edges into rules. The top and the foot of a word are long, but not even.
func (p *Page) findRules() {
	g, r, length := p.Gray, p.Gray.Rect, p.Px(ruleLength)
	even := func(i, previous, beside int) bool {
		return raster.Abs(int(g.Pix[i])-int(g.Pix[previous])) <= ruleWobble &&
			raster.Abs(int(g.Pix[i+beside])-int(g.Pix[previous+beside])) <= ruleWobble
	}
	keep := func(rules *[]image.Rectangle, rule image.Rectangle, edge, as byte) {
		if max(rule.Dx(), rule.Dy()) < length {
			return
		}
		*rules = append(*rules, rule)
		for y := rule.Min.Y; y < rule.Max.Y; y++ {
			row := raster.Row(p.flags, rule, y)
			for x := range row {
				row[x] = row[x]&^edge | as
			}
		}
	}
	columns := make([]struct{ from, to int }, r.Dx())
	endColumn := func(x int) {
		keep(&p.Down, image.Rect(x, columns[x].from, x+1, columns[x].to).Add(r.Min), edgeRight, ruleDown)
	}
	for y := range r.Dy() {
		flags := raster.Row(p.flags, r, r.Min.Y+y)
		eachRun(flags, edgeBelow, func(from, to int) {
			for x := from + 1; x <= to && to-from >= length; x++ {
				if i := y*g.Stride + x; x == to || !even(i, i-1, g.Stride) {
					keep(&p.Across, image.Rect(from, y, x, y+1).Add(r.Min), edgeBelow, ruleAcross)
					from = x
				}
			}
		})
		eachRun(flags, edgeRight, func(from, to int) {
			for x := from; x < to; x++ {
				if i := y*g.Stride + x; y == 0 || columns[x].to != y || !even(i, i-g.Stride, 1) {
					endColumn(x)
					columns[x].from = y
				}
				columns[x].to = y + 1
			}
		})
	}
	for x := range columns {
		endColumn(x)
	}
}

func (p *Page) has(r image.Rectangle, bits byte) bool {
	r = r.Intersect(p.flags.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for _, flags := range raster.Row(p.flags, r, y) {
			if flags&bits != 0 {
				return true
			}
		}
	}
	return false
}

// joinsRules reports whether a component is the rest of a frame: a corner, a short side, a speck.
// A letter that merely touches a rule stands over it, and has a body.
func (p *Page) joinsRules(c image.Rectangle) bool {
	near := c.Inset(-2)
	if !p.has(near, anyRule) {
		return false
	}
	thin := p.Px(2) + 2
	top, bottom := image.Rect(near.Min.X, near.Min.Y, near.Max.X, c.Min.Y+2), image.Rect(near.Min.X, c.Max.Y-2, near.Max.X, near.Max.Y)
	if c.Dy() <= thin || c.Dx() <= thin && (p.has(near, ruleDown) || p.has(top, ruleAcross) && p.has(bottom, ruleAcross)) {
		return true
	}
	// A rule that ends at the component, at one of its corners, turns into it.
	for _, level := range []image.Rectangle{top, bottom} {
		left, right := level, level
		left.Max.X, right.Min.X = c.Min.X+1, c.Max.X-1
		middle := image.Rect(c.Min.X+c.Dx()/2, level.Min.Y, c.Min.X+c.Dx()/2+1, level.Max.Y)
		if p.has(left, ruleAcross) != p.has(right, ruleAcross) && (!p.has(middle, ruleAcross) || p.has(near, ruleDown) && c.Dx() < 2*c.Dy()) {
			return true
		}
	}
	return false
}

// EdgeIn reports whether any pixel of r is an edge.
func (p *Page) EdgeIn(r image.Rectangle) bool { return p.has(r, anyEdge|anyRule) }

// Crossed returns the share of r's length along which an edge lies across the given direction.
func (p *Page) Crossed(r image.Rectangle, direction image.Point) float64 {
	met := 0
	if direction.X == 0 {
		for x := r.Min.X; x < r.Max.X; x++ {
			if p.has(image.Rect(x, r.Min.Y, x+1, r.Max.Y), edgeBelow|ruleAcross) {
				met++
			}
		}
		return float64(met) / float64(max(1, r.Dx()))
	}
	for y := r.Min.Y; y < r.Max.Y; y++ {
		if p.has(image.Rect(r.Min.X, y, r.Max.X, y+1), edgeRight|ruleDown) {
			met++
		}
	}
	return float64(met) / float64(max(1, r.Dy()))
}

// Closed reports whether an edge runs along the middle of each side of a box, as of a square, a circle or a pill.
func (p *Page) Closed(box image.Rectangle) bool {
	c, w, h := box.Min.Add(box.Size().Div(2)), max(2, box.Dx()/6), max(2, box.Dy()/6)
	down, across := image.Pt(0, 1), image.Pt(1, 0)
	return p.Crossed(image.Rect(c.X-w, box.Min.Y-1, c.X+w, box.Min.Y+1), down) == 1 &&
		p.Crossed(image.Rect(c.X-w, box.Max.Y-2, c.X+w, box.Max.Y), down) == 1 &&
		p.Crossed(image.Rect(box.Min.X-1, c.Y-h, box.Min.X+1, c.Y+h), across) == 1 &&
		p.Crossed(image.Rect(box.Max.X-2, c.Y-h, box.Max.X, c.Y+h), across) == 1
}

package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"lookglass/bench/internal/lookup"
	"lookglass/internal/atomicfile"
	"lookglass/internal/picture"
)

//go:embed page.js
var pageScript string

type control struct {
	Kind  string `json:"kind"`
	Label string `json:"label"`
	Icon  string `json:"icon"`
	On    bool   `json:"on"`
	Twin  bool   `json:"twin"`
}

func (c control) toggles() bool {
	return c.Kind == "checkbox" || c.Kind == "radio" || c.Kind == "switch"
}

type page struct {
	Theme    theme     `json:"theme"`
	Font     string    `json:"font"`
	Chinese  string    `json:"chinese"`
	FontSize int       `json:"fontSize"`
	IconSize int       `json:"iconSize"`
	BoxSize  int       `json:"boxSize"`
	Gap      int       `json:"gap"`
	Prose    string    `json:"prose"`
	Controls []control `json:"controls"`
}

type state struct {
	Name string `json:"name"`
	X    int    `json:"x"`
	Y    int    `json:"y"`
	Hide int    `json:"hide"` // of each pair, the one that is absent
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// newPage draws lots for page n. Its controls stand in pairs, and then come three twins.
func newPage(m material, n int, r *rand.Rand) (page, error) {
	p := page{
		Theme: m.themes[n%len(m.themes)], Font: m.fonts[n%len(m.fonts)], Chinese: pick(r, m.chinese...), Prose: m.filler,
		FontSize: pick(r, 12, 13, 14, 15, 16), IconSize: pick(r, 16, 18, 20, 24), BoxSize: pick(r, 13, 16, 18), Gap: pick(r, 14, 18, 22),
	}
	labels, icons, options := r.Perm(len(m.labels)), r.Perm(len(m.icons)), r.Perm(len(m.options))
	for i, kind := range []string{"button", "button", "button", "item", "item"} {
		for _, label := range m.labels[labels[i]] {
			p.Controls = append(p.Controls, control{Kind: kind, Label: label})
		}
	}
	for i, kind := range []string{"tool", "tool", "bare", "bare", "button"} {
		for _, name := range m.icons[icons[i]] {
			svg, err := os.ReadFile(filepath.Join(os.Getenv("LOOKGLASS_BENCH_FILES"), m.iconDir, name+".svg"))
			if err != nil {
				return p, err
			}
			p.Controls = append(p.Controls, control{Kind: kind, Icon: string(svg), Label: map[string]string{"button": "Apply"}[kind]})
		}
	}
	for i, kind := range []string{"checkbox", pick(r, "radio", "switch")} {
		for _, label := range m.options[options[i]] {
			p.Controls = append(p.Controls, control{Kind: kind, Label: label, On: r.IntN(2) == 0})
		}
	}
	for range 3 {
		p.Controls = append(p.Controls, control{Kind: "button", Label: m.repeated, Twin: true})
	}
	return p, nil
}

type generator struct {
	tab    *rod.Page
	dir    string
	random *rand.Rand
	cases  []lookup.Case
}

// shoot renders a state on a screen of 1920x1080, and returns it with the controls' boxes in its pixels.
func (g *generator) shoot(p page, s state, scale int) (*image.RGBA, []image.Rectangle, error) {
	factor := float64(scale) / 100
	s.X, s.Y = 8+g.random.IntN(1920*100/scale-900), 8+g.random.IntN(max(1, 1080*100/scale-480))
	err := g.tab.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: 1920 * 100 / scale, Height: 1080 * 100 / scale, DeviceScaleFactor: factor})
	if err != nil {
		return nil, nil, err
	}
	drawn, err := g.tab.Eval("(page, state) => (\n"+pageScript+")(page, state)", p, s)
	if err != nil {
		return nil, nil, err
	}
	var boxes []image.Rectangle
	for _, r := range drawn.Value.Arr() {
		at := func(i int) int { return int(r.Arr()[i].Num()*factor + 0.5) }
		boxes = append(boxes, image.Rect(at(0), at(1), at(2), at(3)))
	}
	data, err := g.tab.Screenshot(false, &proto.PageCaptureScreenshot{OptimizeForSpeed: true})
	if err != nil {
		return nil, nil, err
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, nil, err
	}
	return (*image.RGBA)(picture.Plain(decoded)), boxes, nil
}

// addPage cuts each control at one scale, and asks for it in every state at that scale and at another.
func (g *generator) addPage(p page, n int) error {
	made, other := 100, []int{125, 150, 175, 200}[n/3%4]
	if n%3 == 2 {
		made, other = other, pick(g.random, 100, 100, max(100, other-50))
	}
	shot, boxes, err := g.shoot(p, state{Name: "plain"}, made)
	if err != nil {
		return err
	}
	imageOf := func(i int) string { return fmt.Sprintf("baselines/%d-%d.png", n, i) }
	for i, box := range boxes {
		if err := picture.Write(filepath.Join(g.dir, imageOf(i)), picture.Crop(shot, box.Inset(-2*made/100))); err != nil {
			return err
		}
	}
	for _, scale := range []int{made, other} {
		for _, s := range []state{{Name: "plain"}, {Name: "hover"}, {Name: "focus"}, {Name: "disabled"}, {Name: "toggled"}, {Name: "absent"}, {Name: "absent", Hide: 1}} {
			screen := fmt.Sprintf("screens/%d@%d-%s%d.png", n, scale, s.Name, s.Hide)
			if shot, boxes, err = g.shoot(p, s, scale); err == nil {
				err = picture.Write(filepath.Join(g.dir, screen), shot)
			}
			if err != nil {
				return err
			}
			for i, c := range p.Controls[:len(p.Controls)-2] {
				g.ask(lookup.Case{Screen: screen, ScreenScale: scale, Image: imageOf(i), ImageScale: made}, c, i, s, boxes[i])
			}
		}
	}
	return nil
}

// ask adds the look-ups for one control on one screen.
func (g *generator) ask(l lookup.Case, c control, i int, s state, box image.Rectangle) {
	l.Kind, l.Expect, l.Box = s.Name, "found", []int{box.Min.X, box.Min.Y, box.Dx(), box.Dy()}
	switch {
	case c.Twin && s.Name == "plain":
		l.Kind, l.Expect, l.Box = "twins", "ambiguous", nil
	case c.Twin, s.Name == "toggled" && !c.toggles(), s.Name == "absent" && i%2 != s.Hide:
		return
	case s.Name == "disabled" || s.Name == "toggled" || s.Name == "absent":
		l.Expect, l.Box = "none", nil
	}
	byText := lookup.Case{Kind: "text", Screen: l.Screen, ScreenScale: l.ScreenScale, Text: c.Label, Expect: l.Expect, Box: l.Box}
	switch {
	case l.Kind == "plain" && l.ScreenScale == l.ImageScale:
		l.Kind = "same"
	case l.Kind == "plain" && l.ScreenScale < l.ImageScale:
		l.Kind = "scaled-down"
	case l.Kind == "plain":
		l.Kind = "scaled"
	case l.ScreenScale != l.ImageScale:
		l.Kind += "-scaled"
	}
	g.add(l)
	if c.Label != "" && c.Icon == "" && !c.Twin && (s.Name == "plain" || s.Name == "absent") {
		if s.Name == "absent" {
			byText.Kind = "text-absent"
		}
		g.add(byText)
	}
}

func (g *generator) add(l lookup.Case) {
	l.ID = len(g.cases) + 1
	g.cases = append(g.cases, l)
}

func generate(m material, pages int, dir string) error {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		return err
	}
	start := launcher.New().Bin(chromium).Leakless(false).NoSandbox(os.Geteuid() == 0)
	address, err := start.Launch()
	if err != nil {
		return err
	}
	defer start.Cleanup()
	defer start.Kill()
	browser := rod.New().NoDefaultDevice().ControlURL(address)
	if err := browser.Connect(); err != nil {
		return err
	}
	g := &generator{dir: dir, random: rand.New(rand.NewPCG(m.seed, 0))}
	if g.tab, err = browser.Page(proto.TargetCreateTarget{}); err != nil {
		return err
	}
	for n := range pages {
		p, err := newPage(m, n, g.random)
		if err == nil {
			err = g.addPage(p, n)
		}
		if err != nil {
			return err
		}
	}
	var lines bytes.Buffer
	for _, l := range g.cases {
		if err := json.NewEncoder(&lines).Encode(l); err != nil {
			return err
		}
	}
	return atomicfile.Write(filepath.Join(dir, lookup.File), lines.Bytes())
}

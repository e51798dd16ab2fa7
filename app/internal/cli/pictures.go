package cli

import (
	"errors"
	"fmt"
	"image"
	"strings"

	"github.com/spf13/cobra"

	"lookglass/app/internal/service"
	"lookglass/internal/shape"
	"lookglass/internal/sight"
)

// scaleFlag is a display scale in percent.
type scaleFlag int

func (*scaleFlag) String() string { return "" }
func (*scaleFlag) Type() string   { return "percent" }

func (s *scaleFlag) Set(text string) error {
	percent, err := shape.ParseInt(strings.TrimSuffix(text, "%"), 50, 500)
	*s = scaleFlag(percent)
	return err
}

func (c *cli) findCommand() *cobra.Command {
	var request service.FindRequest
	cmd := &cobra.Command{
		Use: "find (--image PNG | --text TEXT)", Short: "Find a picture or a label once, on the desktop or on a screenshot",
		Example: "  lookglass find --text \"Save as\"\n  lookglass find --screen shot.png --screen-scale 150 --image save.png --image-scale 100",
		Args:    takes(0, 0, "only flags"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			finding, err := c.service.Find(cmd.Context(), request)
			if _, bad := errors.AsType[shape.Problems](err); bad {
				return err
			} else if err != nil {
				c.say(c.Stderr, "%v", err)
				c.exit = exitUnjudged
			} else if finding.Status != service.Found {
				c.exit = exitFailed
			}
			if c.json {
				c.printJSON(struct {
					envelope
					service.Finding
				}{versioned, finding})
			} else if err == nil {
				c.printFinding(finding)
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Screen, "screen", "", "search this `PNG` instead of the desktop")
	flags.StringVar(&request.Image, "image", "", "the `PNG`, or the baseline's name, to find")
	flags.StringVar(&request.Text, "text", "", "the whole `label` to find")
	flags.BoolVar(&request.ByText, "by-text", false, "let the picture be found by its text alone, as in another theme")
	flags.Var((*scaleFlag)(&request.ScreenScale), "screen-scale", "the screen's scale; the desktop's own, or 100 for a file, when absent")
	flags.Var((*scaleFlag)(&request.ImageScale), "image-scale", "the scale that the picture was made at; its sidecar's, or else the screen's, when absent")
	return cmd
}

func (c *cli) printFinding(f service.Finding) {
	switch f.Status {
	case service.Found:
		c.say(c.Stdout, "found at %d,%d by %s, score %.2f, in %.0f ms", f.X, f.Y, f.Layer, f.Score, f.MS)
		return
	case service.Ambiguous:
		c.say(c.Stdout, "ambiguous:")
		for _, m := range f.Matches {
			c.say(c.Stdout, "  %-9s %.2f at %d,%d", m.Layer, m.Score, m.X, m.Y)
		}
		if f.Doubt != "" {
			c.say(c.Stdout, "  and       %s", f.Doubt)
		}
	default:
		c.say(c.Stdout, "not found:")
		for _, a := range f.Tried {
			c.say(c.Stdout, "  %-9s %s", a.Layer, a.Saw)
		}
	}
}

// masksFlag gathers --mask X,Y,WIDTH,HEIGHT.
type masksFlag []image.Rectangle

func (*masksFlag) String() string { return "" }
func (*masksFlag) Type() string   { return "X,Y,W,H" }

func (m *masksFlag) Set(text string) error {
	var x, y, w, h int
	if _, err := fmt.Sscanf(strings.ReplaceAll(text, " ", "")+"\n", "%d,%d,%d,%d\n", &x, &y, &w, &h); err != nil || w <= 0 || h <= 0 {
		return errors.New("write it as X,Y,WIDTH,HEIGHT in pixels, as in 10,20,120,16")
	}
	*m = append(*m, image.Rect(x, y, x+w, y+h))
	return nil
}

func (c *cli) diffCommand() *cobra.Command {
	var request service.DiffRequest
	cmd := &cobra.Command{
		Use: "diff A B", Short: "Compare two pictures; the exit code is 1 if they differ",
		Example: "  lookglass diff expected.png actual.png --out difference.png", Args: takes(2, 2, "two PNG files"),
		RunE: func(_ *cobra.Command, args []string) error {
			request.Files = [2]string(args)
			d, err := c.service.Diff(request)
			if err != nil {
				return err
			}
			document := struct {
				envelope
				Status      string      `json:"status"`
				Pixels      int         `json:"pixels"`
				Antialiased int         `json:"antialiased"`
				Regions     []sight.Box `json:"regions"`
				SizeChanged bool        `json:"size_changed"`
				Sizes       [2][2]int   `json:"sizes"`
			}{versioned, "same", d.Pixels, d.Forgiven, []sight.Box{}, d.Resized(), [2][2]int{{d.Sizes[0].X, d.Sizes[0].Y}, {d.Sizes[1].X, d.Sizes[1].Y}}}
			for _, r := range d.Regions {
				document.Regions = append(document.Regions, sight.Box(r))
			}
			if d.Pixels > 0 {
				document.Status, c.exit = "different", exitFailed
			}
			if c.json {
				c.printJSON(document)
			} else {
				c.say(c.Stdout, "%s", d)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&request.Out, "out", "", "write a picture of the difference to this `PNG`")
	cmd.Flags().BoolVar(&request.Tolerant, "tolerant", false, "ignore anti-aliasing; otherwise no pixel may differ")
	cmd.Flags().Var((*masksFlag)(&request.Masks), "mask", "leave out a rectangle; may be repeated")
	return cmd
}

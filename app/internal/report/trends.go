package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"lookglass/app/internal/history"
	"lookglass/internal/outcome"
	"lookglass/internal/version"
)

// Trends writes a page with its charts in it. of names the suite or the environment, or is "".
func Trends(t history.Trends, of string, w Words, to io.Writer) error {
	return pages().ExecuteTemplate(to, "trends.html", trendsPage{t, w, joined(" · ", w.T("trends"), of), version.Number})
}

type trendsPage struct {
	history.Trends
	Words
	Of, Version string
}

// chart is bars over time. Its lengths are percent of its size, so that its text keeps its own on a phone.
type chart struct {
	Name, First, Last string
	Bars              []bar
	// Levels names the top, the middle and the foot.
	Levels [3]string
}

type bar struct {
	X, Y, Width, Height float64
	Status              outcome.Status
	Tip                 string
}

func (p trendsPage) chart(name string, levels [3]string, stack func(history.Entry) (parts []bar)) chart {
	c, width := chart{Name: p.T(name), Levels: levels}, 80/float64(max(len(p.Runs), 10))
	pitch := (100 - width) / float64(max(len(p.Runs)-1, 1)) // the last bar stands over the last date
	for i, e := range p.Runs {
		foot := 100.0
		for _, b := range stack(e) {
			if foot -= b.Height; b.Height > 0 {
				b.X, b.Y, b.Width = float64(i)*pitch, foot, width
				b.Tip = fmt.Sprintf("%s: %s, %s", p.Moment(e.Started), p.Sum(e.Tally), p.Span(e.MS))
				c.Bars = append(c.Bars, b)
			}
		}
		if c.Last = e.Started.Format("2006-01-02"); i == 0 {
			c.First = c.Last
		}
	}
	return c
}

// Charts has the pass rate and the time of each run.
func (p trendsPage) Charts() []chart {
	longest := int64(2)
	for _, e := range p.Runs {
		longest = max(longest, e.MS)
	}
	return []chart{
		p.chart("pass_rate", [3]string{"100%", "50%", "0"}, func(e history.Entry) (parts []bar) {
			for _, c := range counts(e.Tally) {
				parts = append(parts, bar{Status: c.Status, Height: 100 * float64(c.N) / float64(e.Total)})
			}
			return parts
		}),
		p.chart("run_time", [3]string{p.Span(longest), p.Span(longest / 2), "0"}, func(e history.Entry) []bar {
			return []bar{{Height: 100 * float64(e.MS) / float64(longest)}}
		}),
	}
}

// Standings is the legend.
func (trendsPage) Standings() []count {
	return counts(outcome.Tally{Passed: 2, Flaky: 1, Failed: 1, Blocked: 1, Skipped: 1})
}

// Spark returns the points of a line through scores, in a box of 120 by 28.
func (trendsPage) Spark(scores []float64) string {
	low, high := slices.Min(scores), slices.Max(scores)
	var points strings.Builder
	for i, score := range scores {
		fmt.Fprintf(&points, "%.1f,%.1f ", 120*float64(i)/float64(len(scores)-1), 28*(high-score)/max(high-low, 0.01))
	}
	return points.String()
}

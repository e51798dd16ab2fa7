package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"lookglass/app/internal/history"
	"lookglass/app/internal/report"
	"lookglass/app/internal/workspace"
	"lookglass/internal/outcome"
	"lookglass/internal/shape"
)

// table prints rows in columns. Each cell stays on its line.
func (c *cli) table(rows [][]string) {
	var out strings.Builder
	columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			_, _ = io.WriteString(columns, strings.Join(strings.Fields(cell), " ")+"\t")
		}
		_, _ = io.WriteString(columns, "\n")
	}
	_ = columns.Flush() // into memory
	for line := range strings.Lines(out.String()) {
		c.say(c.Stdout, "%s", strings.TrimRight(line, " \n"))
	}
}

func filterFlags(cmd *cobra.Command, f *history.Filter, most int) {
	cmd.Flags().StringVar(&f.Suite, "suite", "", "only the runs of this `suite`")
	cmd.Flags().StringVar(&f.Environment, "env", "", "only the runs in this `environment`")
	cmd.Flags().IntVar(&f.Most, "last", most, "only so many of the newest `runs`; 0 for all")
}

func (c *cli) historyCommand() *cobra.Command {
	var filter history.Filter
	cmd := &cobra.Command{
		Use: "history", Short: "List runs, the newest first", Example: "  lookglass history --suite smoke --status failed", Args: takes(0, 0, "no arguments"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			entries, err := c.service.History(cmd.Context(), filter)
			switch {
			case err != nil:
				return err
			case c.json:
				c.printJSON(struct {
					envelope
					Runs []history.Entry `json:"runs"`
				}{versioned, entries})
			case len(entries) == 0:
				c.say(c.Stdout, "no runs")
			default:
				rows := [][]string{{"RUN", "STATUS", "CASES", "TIME", "SUITE", "ENV"}}
				for _, e := range entries {
					rows = append(rows, []string{e.ID, string(e.Status), e.Tally.String(), seconds(e.MS), e.Label(), e.Environment})
				}
				c.table(rows)
			}
			return nil
		},
	}
	filterFlags(cmd, &filter, 20)
	cmd.Flags().StringVar((*string)(&filter.Status), "status", "", "only the runs with this `status`, which may also be interrupted or running")
	return cmd
}

func (c *cli) compareCommand() *cobra.Command {
	out := output{formats: []string{"text", "md"}}
	cmd := &cobra.Command{
		Use: "compare [[BEFORE] AFTER]", Short: "Show what is newly failing, fixed or slower",
		Long:    "Show what is newly failing, fixed or slower. AFTER is the last run unless it is given, and BEFORE the run of the\nsame cases before that. The exit code is 1 if a case newly fails, else 3 if one is no longer judged.",
		Example: "  lookglass compare\n  lookglass compare k3f9 last --format md --out comment.md", Args: takes(0, 2, "up to two runs"), PreRunE: out.check,
		RunE: func(cmd *cobra.Command, args []string) error {
			args = append([]string{"", ""}, args...)[len(args):]
			comparison, err := c.service.Compare(cmd.Context(), args[0], args[1])
			switch {
			case err != nil:
				return err
			case len(comparison.NewlyFailing) > 0:
				c.exit = exitFailed
			case len(comparison.Unjudged) > 0:
				c.exit = exitUnjudged
			}
			return c.put(out, struct {
				envelope
				history.Comparison
			}{versioned, comparison}, func(to io.Writer) error { return report.Comparison(comparison, out.words, to) }, func() { c.showComparison(comparison, out.words) })
		},
	}
	out.flags(cmd)
	return cmd
}

func (c *cli) showComparison(comparison history.Comparison, w report.Words) {
	var rows [][]string
	for i, side := range []history.Brief{comparison.Before, comparison.After} {
		rows = append(rows, []string{w.T([]string{"before", "after"}[i]), side.ID, w.T(side.Status), w.Sum(side.Tally)})
	}
	if c.table(rows); comparison.Groups() == nil {
		c.say(c.Stdout, "\n%s", w.T("unchanged"))
	}
	for _, g := range comparison.Groups() {
		c.say(c.Stdout, "\n%s:", w.T(g.Name))
		for _, change := range g.Changes {
			if c.say(c.Stdout, "  %s: %s", change.Path, w.Title(change.Name, change.Row)); g.Name == "slower" {
				c.say(c.Stdout, "    %s -> %s", seconds(change.BeforeMS), seconds(change.AfterMS))
			} else if change.Reason != "" {
				c.say(c.Stdout, "    %s", change.Reason)
			}
		}
	}
}

func (c *cli) trendsCommand() *cobra.Command {
	var filter history.Filter
	out := output{formats: []string{"text", "html"}}
	cmd := &cobra.Command{
		Use: "trends", Short: "Show the pass rate, the time, the flakiest cases, and steps whose match score is sinking",
		Example: "  lookglass trends --suite nightly --out trends.html", Args: takes(0, 0, "no arguments"), PreRunE: out.check,
		RunE: func(cmd *cobra.Command, _ []string) error {
			trends, err := c.service.Trends(cmd.Context(), filter)
			if err != nil {
				return err
			}
			return c.put(out, struct {
				envelope
				history.Trends
			}{versioned, trends}, func(to io.Writer) error {
				return report.Trends(trends, strings.TrimSpace(filter.Suite+" "+filter.Environment), out.words, to)
			}, func() { c.showTrends(trends, out.words) })
		},
	}
	filterFlags(cmd, &filter, 200)
	out.flags(cmd)
	return cmd
}

func (c *cli) showTrends(t history.Trends, w report.Words) {
	const most = 10
	if len(t.Runs) == 0 {
		c.say(c.Stdout, "no runs")
		return
	}
	var signs strings.Builder
	for _, e := range t.Runs[max(0, len(t.Runs)-60):] {
		if e.Status == outcome.Passed && e.Flaky > 0 {
			e.Status = ""
		}
		signs.WriteString(map[outcome.Status]string{outcome.Passed: ".", outcome.Failed: "F", outcome.Skipped: "S", outcome.Blocked: "B", "": "~"}[e.Status])
	}
	c.table([][]string{{w.T("runs"), fmt.Sprint(len(t.Runs), " ", signs.String())}, {w.T("pass_rate"), w.Percent(t.PassRate)}, {w.T("median_time"), w.Span(t.MedianMS)}})
	c.say(c.Stdout, "\n%s: %s", w.T("sinking"), w.T(map[bool]string{true: "none", false: "sinking_why"}[len(t.Sinking) == 0]))
	for _, s := range t.Sinking {
		c.say(c.Stdout, "  %s:%d: %s: %s %.2f -> %s %.2f", s.Path, s.Line, s.Summary, s.FromLayer, s.From, s.ToLayer, s.To)
	}
	c.say(c.Stdout, "\n%s", strings.TrimSpace(w.T("flakiest")+": "+map[bool]string{true: w.T("none")}[len(t.Flakiest) == 0]))
	for _, f := range t.Flakiest[:min(most, len(t.Flakiest))] {
		c.say(c.Stdout, "  %s: %s: %d / %d", f.Path, w.Title(f.Name, f.Row), f.Retried+f.Blips, f.Runs)
	}
	if len(t.Flakiest) > most {
		c.say(c.Stdout, "  %s", w.T("more", len(t.Flakiest)-most))
	}
}

// ageFlag is a length of time that may be in days.
type ageFlag time.Duration

func (ageFlag) String() string { return "" }
func (ageFlag) Type() string   { return "age" }

func (a *ageFlag) Set(text string) error {
	age, err := shape.ParseDuration(text)
	*a = ageFlag(age)
	return err
}

func (c *cli) pruneCommand() *cobra.Command {
	var limits history.Limits
	cmd := &cobra.Command{
		Use: "prune", Short: "Remove old runs, but not the evidence of a defect",
		Long:    "Remove old runs, but not the newest, nor the evidence of a defect that is not closed. Without a limit it goes by\nthe retention in lookglass.yaml, as a run does once a day.",
		Example: "  lookglass prune --age 30d --size 2GB --dry-run", Args: takes(0, 0, "no arguments"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			pruned, err := c.service.Prune(cmd.Context(), limits)
			if err != nil {
				return err
			} else if c.json {
				c.printJSON(struct {
					envelope
					DryRun bool `json:"dry_run"`
					history.Pruned
				}{versioned, limits.DryRun, pruned})
				return nil
			}
			c.say(c.Stdout, "%s %s of %s, leaving %s", map[bool]string{false: "removed", true: "would remove"}[limits.DryRun],
				counted(len(pruned.Removed), "run"), workspace.Bytes(pruned.Freed), workspace.Bytes(pruned.Left))
			if len(pruned.Held) > 0 {
				c.say(c.Stdout, "kept for defects: %s", strings.Join(pruned.Held, ", "))
			}
			return nil
		},
	}
	cmd.Flags().Var((*ageFlag)(&limits.Age), "age", "remove runs older than this, as in 30d")
	cmd.Flags().Var((*workspace.Bytes)(&limits.Bytes), "size", "remove the oldest runs until the rest take no more, as in 2GB")
	cmd.Flags().Lookup("size").DefValue = ""
	cmd.Flags().BoolVar(&limits.DryRun, "dry-run", false, "only say what would be removed")
	return cmd
}

package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lookglass/app/internal/service"
	"lookglass/internal/flow"
	"lookglass/internal/outcome"
	"lookglass/internal/shape"
)

// varsFlag gathers --var NAME=VALUE.
type varsFlag flow.Vars

func (varsFlag) String() string { return "" }
func (varsFlag) Type() string   { return "NAME=VALUE" }

func (v varsFlag) Set(text string) error {
	name, value, ok := strings.Cut(text, "=")
	if !ok {
		return errors.New("write it as NAME=VALUE")
	}
	v[name] = value
	return flow.CheckName(name)
}

func selectionFlags(cmd *cobra.Command, s *service.Selection) {
	s.Vars = flow.Vars{}
	cmd.Flags().StringVar(&s.Environment, "env", "", "take variables from this `environment` of lookglass.yaml")
	cmd.Flags().Var(varsFlag(s.Vars), "var", "set a variable; may be repeated")
}

func (c *cli) checkCommand() *cobra.Command {
	var selection service.Selection
	cmd := &cobra.Command{
		Use: "check PATH...", Short: "Find the mistakes in cases without running them", Example: "  lookglass check cases",
		Args: takes(1, -1, "case files or folders"),
		RunE: func(_ *cobra.Command, args []string) error {
			selection.Paths = args
			checked := c.service.Check(selection)
			switch {
			case checked.Problems.Fatal():
				return checked.Problems
			case c.json:
				c.printJSON(struct {
					envelope
					Status string `json:"status"`
					service.Checked
				}{versioned, "valid", checked})
			default:
				for _, warning := range checked.Problems {
					c.say(c.Stderr, "%v", warning)
				}
				c.say(c.Stdout, "%s checked: no mistakes", counted(len(checked.Files), "case"))
			}
			return nil
		},
	}
	selectionFlags(cmd, &selection)
	return cmd
}

func (c *cli) runCommand() *cobra.Command {
	var request service.RunRequest
	cmd := &cobra.Command{
		Use: "run PATH...", Short: "Run cases, or folders of them",
		Long:    "Run cases, or folders of them. The exit code is 0 if all passed, 1 if one failed, 2 if nothing ran\nbecause of a mistake, and 3 if one was skipped or blocked.",
		Example: "  lookglass run cases/notepad/save.yaml\n  lookglass run cases --env staging --var user=ada", Args: takes(1, -1, "case files or folders"),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Paths = args
			progress := newProgress(c)
			result, err := c.service.Run(cmd.Context(), request, func(e outcome.Event) {
				progress.show(e)
				logEvent(c.log, e)
			})
			if _, bad := errors.AsType[shape.Problems](err); bad {
				return err
			}
			c.exit = map[outcome.Status]int{outcome.Failed: exitFailed, outcome.Skipped: exitUnjudged, outcome.Blocked: exitUnjudged}[result.Status]
			if err != nil {
				c.say(c.Stderr, "%v", err)
				if c.exit == exitPassed {
					c.exit = exitUnjudged
				}
			}
			if c.json {
				c.printJSON(result)
			} else {
				c.say(c.Stdout, "%s\nevidence: %s", tally(result), flow.Shorten(result.Dir))
			}
			return nil
		},
	}
	selectionFlags(cmd, &request.Selection)
	cmd.Flags().StringVar(&request.Out, "out", "", "make the run's folder in this `folder`, instead of .lookglass/runs")
	cmd.Flags().DurationVar(&request.LockWait, "lock-wait", 5*time.Minute, "how long to wait for another run to leave the desktop")
	cmd.Flags().BoolVar(&request.UpdateBaselines, "update-baselines", false, "make what each snapshot sees its baseline")
	cmd.Flags().BoolVar(&request.Headless, "headless", false, "run the browser without a window")
	cmd.Flags().StringVar(&request.Browser, "browser", "", "use this `browser`: edge, chrome, chromium, a program's path, or a debugging address")
	cmd.Flags().BoolVar(&request.NoCursor, "no-cursor", false, "do not draw the gliding pointer over the browser")
	return cmd
}

func tally(r outcome.Run) string {
	counts := map[outcome.Status]int{}
	for _, c := range r.Cases {
		counts[c.Status]++
	}
	text := fmt.Sprintf("%s: %d of %d passed", r.Status, counts[outcome.Passed], len(r.Cases))
	for _, status := range []outcome.Status{outcome.Failed, outcome.Blocked, outcome.Skipped} {
		if counts[status] > 0 {
			text += fmt.Sprintf(", %d %s", counts[status], status)
		}
	}
	return text + " in " + seconds(r.MS)
}

func seconds(ms int64) string { return fmt.Sprintf("%.1fs", float64(ms)/1000) }

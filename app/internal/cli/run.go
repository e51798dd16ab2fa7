package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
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
	cmd.Flags().StringVar(&s.Suite, "suite", "", "take the cases of this `suite` of lookglass.yaml")
	cmd.Flags().StringSliceVar(&s.Tags, "tag", nil, "take only cases with one of these `tags`")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			s.Paths = args
		} else if !slices.ContainsFunc([]string{"suite", "tag", "failed"}, cmd.Flags().Changed) || s.Suite == "" && cmd.Flags().Changed("suite") {
			return takes(1, -1, "case files or folders, or a --suite")(cmd, args)
		}
		return nil
	}
}

func (c *cli) checkCommand() *cobra.Command {
	var selection service.Selection
	cmd := &cobra.Command{
		Use: "check PATH...", Short: "Find the mistakes in cases without running them", Example: "  lookglass check cases",
		RunE: func(*cobra.Command, []string) error {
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
	var parallel, retries int
	cmd := &cobra.Command{
		Use: "run PATH...", Short: "Run cases, or folders of them",
		Long: "Run cases, or folders of them. The exit code is 0 if all passed, 1 if one failed, 2 if nothing ran\nbecause of a mistake, and 3 if one was skipped or blocked.",
		Example: "  lookglass run cases/notepad/save.yaml\n  lookglass run cases --env staging --var user=ada\n" +
			"  lookglass run --suite smoke --retries 1 --report html,junit\n  lookglass run --failed",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("parallel") {
				request.Parallel = &parallel
			}
			if cmd.Flags().Changed("retries") {
				request.Retries = &retries
			}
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
			c.showRun(result)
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
	cmd.Flags().BoolVar(&request.Failed, "failed", false, "run what did not pass in the last run")
	cmd.Flags().StringVar(&request.Confirm, "confirm", "", "the `name` of the environment, if it is protected or holds a live payment key")
	cmd.Flags().IntVar(&parallel, "parallel", 1, "run so many browser and HTTP cases at once, without windows")
	cmd.Flags().IntVar(&retries, "retries", 0, "try a failed case again so often; one that then passes is flaky")
	cmd.Flags().BoolVar(&request.Video, "video", false, "record each case's screen or page")
	cmd.Flags().StringSliceVar(&request.Reports, "report", nil, "write reports in these `formats` into the run's folder: "+formatNames())
	cmd.Flags().BoolVar(&request.NoNotify, "no-notify", false, "send no notifications")
	localeFlag(cmd, &request.Locale)
	return cmd
}

func (c *cli) showRun(r service.Ran) {
	// GitHub reads annotations from either stream.
	if annotations, err := os.ReadFile(r.Reports["github"]); err == nil {
		_, _ = c.Stderr.Write(annotations)
	}
	if c.json {
		c.printJSON(r)
		return
	}
	c.say(c.Stdout, "%s: %s in %s\nevidence: %s", r.Status, r.Tally(), seconds(r.MS), flow.Shorten(r.Dir))
	for _, format := range slices.Sorted(maps.Keys(r.Reports)) {
		c.say(c.Stdout, "report: %s", flow.Shorten(r.Reports[format]))
	}
}

func seconds(ms int64) string { return fmt.Sprintf("%.1fs", float64(ms)/1000) }

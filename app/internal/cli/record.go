package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"lookglass/app/internal/service"
	"lookglass/internal/recording"
	"lookglass/internal/shape"
)

func (c *cli) tell(line string) { c.say(c.Stderr, "%s", line) }

// unable deals with an error that is not the user's mistake, and returns one that is.
func (c *cli) unable(err error) error {
	if _, bad := errors.AsType[shape.Problems](err); bad {
		return err
	}
	status := "skipped"
	if c.exit = exitUnjudged; errors.Is(err, recording.ErrCancelled) {
		status, c.exit = "cancelled", exitFailed
	}
	if c.say(c.Stderr, "%v", err); c.json {
		c.printJSON(struct {
			envelope
			Status string `json:"status"`
			Reason string `json:"reason"`
		}{versioned, status, err.Error()})
	}
	return nil
}

func (c *cli) baselineCommand() *cobra.Command {
	var request service.CutRequest
	cmd := &cobra.Command{
		Use: "baseline NAME", Short: "Drag a region of the screen, and save it as a picture to look for",
		Example: "  lookglass baseline notepad/save-as --delay 3s", Args: takes(1, 1, "the baseline's name"),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Name = args[0]
			picked, err := c.service.Cut(cmd.Context(), request, c.tell)
			switch {
			case err != nil:
				return c.unable(err)
			case c.json:
				c.printJSON(struct {
					envelope
					Status string `json:"status"`
					recording.Picked
				}{versioned, "saved", picked})
			default:
				c.say(c.Stdout, "saved %s", picked.File)
			}
			return nil
		},
	}
	cmd.Flags().DurationVar(&request.Delay, "delay", 0, "count down so long first, to open a menu")
	cmd.Flags().BoolVar(&request.Force, "force", false, "replace a baseline of that name")
	return cmd
}

func (c *cli) recordCommand() *cobra.Command {
	var request service.RecordRequest
	cmd := &cobra.Command{
		Use: "record CASE (--launch PROGRAM [-- ARG...] | --attach TITLE | --url URL)", Short: "Do a flow once by hand, and get a case that replays it",
		Example: "  lookglass record cases/save.yaml --launch notepad.exe\n  lookglass record cases/order.yaml --url https://shop.example.com",
		Args:    takes(1, -1, "the new case's file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Case, request.Args = args[0], args[1:]
			result, err := c.service.Record(cmd.Context(), request, c.tell)
			if err != nil {
				return c.unable(err)
			} else if c.json {
				c.printJSON(struct {
					envelope
					Status string `json:"status"`
					recording.Result
				}{versioned, "saved", result})
				return nil
			}
			c.say(c.Stdout, "saved %s: %s, %s", result.File, counted(result.Steps, "step"), counted(len(result.Baselines), "new baseline"))
			if len(result.Secrets) > 0 {
				c.say(c.Stdout, "set %s in the environment or the credential store", strings.Join(result.Secrets, ", "))
			}
			if result.Todo > 0 {
				c.say(c.Stdout, "finish its %s before it can run", counted(result.Todo, "todo step"))
			}
			c.say(c.Stdout, "next: lookglass run %s", result.File)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Launch, "launch", "", "start this `program`, and record it")
	flags.StringVar(&request.Attach, "attach", "", "record the open window whose `title` holds this")
	flags.StringVar(&request.URL, "url", "", "open this `address` in a browser, and record that")
	flags.StringVar(&request.Browser, "browser", "", "use this `browser`, as for run")
	flags.StringVar(&request.Profile, "profile", "", "use this `named` browser profile, here and in the case")
	flags.BoolVar(&request.Force, "force", false, "replace a case of that name")
	return cmd
}

func (c *cli) importCommand() *cobra.Command {
	var request service.ImportRequest
	cmd := &cobra.Command{
		Use: "import FILE --out CASE", Short: "Convert a Chrome Recorder export, a Selenium IDE project or a JSON list of steps",
		Long:    "Convert a Chrome Recorder export, a Selenium IDE project or a JSON list of steps. The exit code is 1 if\nsomething could not be converted; the case then has a todo step there, and is refused until that is mended.",
		Example: "  lookglass import checkout.side --out cases/checkout.yaml", Args: takes(1, 1, "one recording"),
		RunE: func(_ *cobra.Command, args []string) error {
			request.File = args[0]
			cases, err := c.service.Import(request)
			if err != nil {
				return err
			}
			status := "imported"
			for _, one := range cases {
				for _, note := range one.Notes {
					c.say(c.Stderr, "%s: %s", request.File, note)
				}
				for _, gap := range one.Unconverted {
					c.say(c.Stderr, "%s: not converted: %s", request.File, gap)
					status, c.exit = "incomplete", exitFailed
				}
				if !c.json && len(one.Unconverted) > 0 {
					c.say(c.Stdout, "saved %s; finish its %s before it can run", one.File, counted(len(one.Unconverted), "todo step"))
				} else if !c.json {
					c.say(c.Stdout, "saved %s", one.File)
				}
			}
			if c.json {
				c.printJSON(struct {
					envelope
					Status string                 `json:"status"`
					Cases  []service.ImportedCase `json:"cases"`
				}{versioned, status, cases})
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&request.Out, "out", "", "the `case` to write; further tests go beside it as CASE-2 and so on")
	cmd.Flags().BoolVar(&request.Force, "force", false, "replace cases of those names")
	return cmd
}

package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"lookglass/app/internal/report"
	"lookglass/app/internal/service"
	"lookglass/internal/flow"
)

// filesDocument lists what a command made.
type filesDocument struct {
	envelope
	Files []string `json:"files"`
}

func (c *cli) initCommand() *cobra.Command {
	return &cobra.Command{
		Use: "init [DIR]", Short: "Make a workspace, with an example case", Example: "  lookglass init my-tests",
		Args: takes(0, 1, "at most one folder"),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := append(args, c.service.Workspace)[0]
			made, err := c.service.Init(dir)
			if err != nil {
				return err
			}
			if c.json {
				c.printJSON(filesDocument{versioned, append([]string{}, made...)})
				return nil
			}
			for _, file := range made {
				c.say(c.Stdout, "made %s", file)
			}
			if made == nil {
				c.say(c.Stdout, "this is a workspace already; nothing was changed")
			}
			c.say(c.Stdout, "next: lookglass run %s", filepath.Join(dir, service.ExampleCase))
			return nil
		},
	}
}

func (c *cli) doctorCommand() *cobra.Command {
	var fix bool
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check that this machine can run cases", Example: "  lookglass doctor", Args: takes(0, 0, "no arguments"),
		Run: func(cmd *cobra.Command, _ []string) {
			d := c.service.Doctor(cmd.Context(), fix)
			if !d.OK {
				c.exit = exitUnjudged
			}
			if c.json {
				c.printJSON(struct {
					envelope
					service.Diagnosis
				}{versioned, d})
				return
			}
			for _, p := range d.Checks {
				c.say(c.Stdout, "%-8s %-10s %s", map[bool]string{true: "ok", false: "PROBLEM"}[p.OK], p.Name, p.Detail)
			}
		},
	}
	cmd.Flags().BoolVar(&fix, "fix", false, "restore the workspace's .lookglass folder: owner-only, and ignored by git")
	return cmd
}

func (c *cli) schemaCommand() *cobra.Command {
	var ofRun bool
	cmd := &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of a case", Example: "  lookglass schema > case.schema.json", Args: takes(0, 0, "no arguments"),
		RunE: func(*cobra.Command, []string) error {
			if !ofRun {
				c.printJSON(flow.Schema())
				return nil
			}
			schema, err := report.Schema()
			c.printJSON(schema)
			return err
		},
	}
	cmd.Flags().BoolVar(&ofRun, "run", false, "print that of a run's result instead")
	return cmd
}

func (c *cli) approveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "approve PATH...", Short: "Accept a draft case or a pending baseline",
		Long:    "Accept a draft case or a pending baseline. PATH is a draft's file, a pending picture, a baseline's name,\na folder of baselines, or a case whose snapshots are pending.",
		Example: "  lookglass approve baselines/orders/list.pending.png", Args: takes(1, -1, "what to accept"),
		RunE: func(_ *cobra.Command, args []string) error {
			all := []string{}
			for _, path := range args {
				approved, err := c.service.Approve(path)
				for _, file := range approved {
					if all = append(all, file); !c.json {
						c.say(c.Stdout, "approved %s", file)
					}
				}
				if err != nil {
					return err
				}
			}
			if c.json {
				c.printJSON(filesDocument{versioned, all})
			}
			return nil
		},
	}
}

package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"lookglass/app/internal/history"
	"lookglass/app/internal/report"
	"lookglass/app/internal/service"
)

type defectsDocument struct {
	envelope
	Defects []history.Defect `json:"defects"`
}

func (c *cli) showDefects(defects []history.Defect, err error) error {
	switch {
	case err != nil:
		return err
	case c.json:
		c.printJSON(defectsDocument{versioned, defects})
	case len(defects) == 0:
		c.say(c.Stdout, "no defects")
	default:
		var rows [][]string
		for _, d := range defects {
			rows = append(rows, []string{d.ID, string(d.Status), d.Run, d.Title})
		}
		c.table(rows)
	}
	return nil
}

func (c *cli) defectCommand() *cobra.Command {
	var request service.DefectRequest
	cmd := &cobra.Command{
		Use: "defect [RUN]", Short: "Make a record of each case that failed in a run, by default in the last",
		Example: "  lookglass defect\n  lookglass defect export D-1 --out bug.md\n  lookglass defect set D-1 fixed", Args: takes(0, 1, "one run"),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Run = strings.Join(args, "")
			return c.showDefects(c.service.RaiseDefects(cmd.Context(), request))
		},
	}
	cmd.Flags().StringVar(&request.Case, "case", "", "only for the cases whose name or path holds this `text`")
	cmd.Flags().StringVar(&request.Title, "title", "", "its `title`, instead of the case's name")

	var all bool
	list := &cobra.Command{
		Use: "list", Short: "List the defects that are not closed", Example: "  lookglass defect list --all", Args: takes(0, 0, "no arguments"),
		RunE: func(*cobra.Command, []string) error {
			defects, err := c.service.Defects()
			return c.showDefects(slices.DeleteFunc(defects, func(d history.Defect) bool { return d.Status == history.Closed && !all }), err)
		},
	}
	list.Flags().BoolVar(&all, "all", false, "the closed ones too")

	out := output{formats: []string{"md"}}
	export := &cobra.Command{
		Use: "export ID", Short: "Write a defect as Markdown, for any tracker", Example: "  lookglass defect export D-1 --out bug.md", Args: takes(1, 1, "a defect"), PreRunE: out.check,
		RunE: func(_ *cobra.Command, args []string) error {
			d, err := c.service.Defect(args[0])
			if err != nil {
				return err
			}
			return c.put(out, defectsDocument{versioned, []history.Defect{d}}, func(to io.Writer) error { return report.Defect(d, out.words, to) }, nil)
		},
	}
	out.flags(export)

	cmd.AddCommand(list, export, &cobra.Command{
		Use: "set ID open|fixed|closed", Short: "Change a defect's status; its evidence may be pruned once it is closed",
		Example: "  lookglass defect set D-1 fixed", Args: takes(2, 2, "a defect and a status"),
		RunE: func(cmd *cobra.Command, args []string) error {
			d, err := c.service.SetDefect(cmd.Context(), args[0], args[1])
			return c.showDefects([]history.Defect{d}, err)
		},
	})
	return cmd
}

package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"lookglass/app/internal/report"
	"lookglass/app/internal/service"
	"lookglass/internal/atomicfile"
	"lookglass/internal/flow"
)

func formatNames() string {
	var names []string
	for _, f := range report.Formats() {
		names = append(names, f.Name)
	}
	return strings.Join(names, ", ")
}

func localeFlag(cmd *cobra.Command, locale *string) {
	cmd.Flags().StringVar(locale, "locale", "", "the `language` of the wording: en, or the model-translated zh-CN, ja, es or de")
}

func (c *cli) reportCommand() *cobra.Command {
	var request service.ReportRequest
	cmd := &cobra.Command{
		Use: "report [RUN]", Short: "Write a report of a run, by default of the last",
		Long:    "Write a report of a run, by default of the last. RUN is its id, a part of that, or its folder. Without --out,\nHTML, PDF and zip go into the run's folder, and the other formats are printed.",
		Example: "  lookglass report\n  lookglass report k3f9 --out bericht.pdf --locale de", Args: takes(0, 1, "one run"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if request.Run = strings.Join(args, ""); !c.json {
				request.Stream = c.Stdout
			}
			switch file, err := c.service.Report(cmd.Context(), request); {
			case err != nil:
				return c.unable(err)
			case c.json:
				c.printJSON(filesDocument{versioned, []string{file}})
			case file != "":
				c.say(c.Stdout, "saved %s", flow.Shorten(file))
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&request.Format, "format", "", "the `format`, if not that of the file's ending: "+formatNames())
	cmd.Flags().StringVar(&request.Out, "out", "", "the `file` to write")
	localeFlag(cmd, &request.Locale)
	return cmd
}

// output is how a result is to be given that has a document of its own: the last of formats.
type output struct {
	formats              []string
	format, file, locale string
	words                report.Words
}

func (o *output) flags(cmd *cobra.Command) {
	if len(o.formats) > 1 {
		cmd.Flags().StringVar(&o.format, "format", "", "the `format`: "+strings.Join(o.formats, " or "))
	}
	cmd.Flags().StringVar(&o.file, "out", "", "write it to this `file`, as "+o.formats[len(o.formats)-1])
	localeFlag(cmd, &o.locale)
}

func (o *output) check(*cobra.Command, []string) (err error) {
	if o.format = strings.ToLower(cmp.Or(o.format, o.formats[0])); !slices.Contains(o.formats, o.format) {
		return fmt.Errorf("there is no format %q here; choose %s, or --json", o.format, strings.Join(o.formats, " or "))
	}
	o.words, err = report.WordsFor(o.locale)
	return err
}

// put writes the document to the file if there is one, and prints the JSON, the document or the text.
func (c *cli) put(o output, json any, document func(io.Writer) error, text func()) error {
	if o.file != "" {
		if err := atomicfile.Stream(o.file, document); err != nil {
			return c.unable(err)
		}
	}
	switch {
	case c.json:
		c.printJSON(json)
	case o.file != "":
		c.say(c.Stdout, "saved %s", o.file)
	case o.format == "text":
		text()
	default:
		return document(c.Stdout)
	}
	return nil
}

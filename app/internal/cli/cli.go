// Package cli is the command line. Results go to standard output, and progress to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"lookglass/app/internal/report"
	"lookglass/app/internal/service"
	"lookglass/internal/outcome"
	"lookglass/internal/shape"
	"lookglass/internal/suggest"
	"lookglass/internal/version"
)

// Process is what the command line takes from its process, so that a test can stand in.
type Process struct {
	Args           []string
	Stdout, Stderr io.Writer
	LookupEnv      func(string) (string, bool)
}

// Exit codes.
const (
	exitPassed   = 0
	exitFailed   = 1
	exitInvalid  = 2
	exitUnjudged = 3
)

type cli struct {
	Process
	service service.Service
	json    bool
	log     *slog.Logger
	exit    int
}

// Execute runs a command and returns its exit code.
func Execute(ctx context.Context, p Process) int {
	c := &cli{Process: p, service: service.Service{LookupEnv: p.LookupEnv}}
	c.service.Warn = c.tell
	var logFile string
	var verbose bool
	closeLog := func() {}
	root := &cobra.Command{
		Use: "lookglass", Short: "Record and replay test cases through desktop programs, web pages and APIs", Version: version.Number,
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			if closeLog, err = c.openLog(logFile, verbose); err == nil {
				c.log.Info("start", "command", cmd.Name(), "version", version.Number)
			}
			return err
		},
	}
	flags := root.PersistentFlags()
	flags.BoolVar(&c.json, "json", false, "print the result as one JSON document")
	flags.StringVar(&c.service.Workspace, "workspace", "", "the workspace's `folder`, instead of the nearest with a lookglass.yaml")
	flags.StringVar(&logFile, "log", "", "append a structured log to this `file`")
	flags.BoolVar(&verbose, "verbose", false, "print the structured log too")
	root.AddCommand(c.initCommand(), c.doctorCommand(), c.checkCommand(), c.schemaCommand(), c.runCommand(),
		c.findCommand(), c.diffCommand(), c.approveCommand(), c.baselineCommand(), c.recordCommand(), c.importCommand(),
		c.historyCommand(), c.compareCommand(), c.trendsCommand(), c.pruneCommand(), c.reportCommand(), c.defectCommand())
	root.SetFlagErrorFunc(explainFlag)
	root.SetArgs(append([]string{}, p.Args...))
	root.SetOut(p.Stdout)
	root.SetErr(p.Stderr)
	err := root.ExecuteContext(ctx)
	defer closeLog()
	if err == nil {
		return c.exit
	}
	problems, ok := errors.AsType[shape.Problems](err)
	if !ok {
		problems = shape.Problems{{Message: strings.TrimSpace(err.Error())}}
	}
	// A bad flag ends the parsing, perhaps before --json was reached.
	if c.json || slices.Contains(p.Args, "--json") {
		c.printJSON(struct {
			envelope
			Status   string         `json:"status"`
			Problems shape.Problems `json:"problems"`
		}{versioned, "invalid", problems})
	}
	c.say(c.Stderr, "%v", problems)
	return exitInvalid
}

func explainFlag(cmd *cobra.Command, err error) error {
	hint := "see lookglass " + cmd.Name() + " --help"
	if unknown, ok := strings.CutPrefix(err.Error(), "unknown flag: "); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		if nearest := suggest.Nearest(unknown, names); nearest != "" {
			hint = "did you mean " + nearest + "?"
		}
	}
	return fmt.Errorf("%w; %s", err, hint)
}

// takes is an argument rule whose error says what the command wants.
func takes(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("%s takes %s, as in: %s", cmd.Name(), what, strings.TrimSpace(strings.Split(cmd.Example, "\n")[0]))
		}
		return nil
	}
}

func (c *cli) openLog(path string, verbose bool) (closeLog func(), err error) {
	var handlers []slog.Handler
	closeLog = func() {}
	if verbose {
		handlers = append(handlers, slog.NewTextHandler(c.Stderr, nil))
	}
	if path != "" {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return closeLog, fmt.Errorf("--log: %w", err)
		}
		handlers, closeLog = append(handlers, slog.NewJSONHandler(file, nil)), func() { _ = file.Close() }
	}
	c.log = slog.New(slog.NewMultiHandler(handlers...))
	return closeLog, nil
}

// envelope opens every JSON document.
type envelope struct {
	SchemaVersion int `json:"schema_version"`
}

var versioned = envelope{outcome.SchemaVersion}

func (c *cli) printJSON(document any) {
	_ = report.WriteJSON(c.Stdout, document, "  ") // nobody is left to tell if the output has closed
}

// say prints a line. A window's title or a case's text cannot steer the terminal through it.
func (c *cli) say(w io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintln(w, report.Inert(fmt.Sprintf(format, args...)))
}

// counted writes "1 case" or "2 cases".
func counted(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

package flow

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"lookglass/internal/shape"
	"lookglass/internal/suggest"
	"lookglass/internal/textfile"
)

// Limits on a case and what it draws in.
const (
	MaxUseDepth = 16
	// MaxSteps counts a used case's steps each time that it is used.
	MaxSteps    = 10_000
	MaxDataSize = 16 << 20
	MaxDataRows = 10_000
)

// Plan is a case that is ready to run.
type Plan struct {
	*Case
	// Rows has the variables of each run; without data it is one nil entry.
	Rows []Vars
	// Used holds the cases that it uses, by absolute path.
	Used map[string]*Case
	// Desktop is set if a step needs the screen or the clipboard, Browser if one opens a page, and Requests if one is a request.
	Desktop, Browser, Requests bool
}

// Context is what a case is checked against.
type Context struct {
	Inputs
	// Picture returns an error if the named baseline is absent or unusable.
	Picture func(name string) error
	// Lenient makes a secret that is not set a warning, for checking cases on another machine than they run on.
	Lenient bool
}

// Load reads a case, its data and the cases that it uses, and reports every mistake that can be
// found without running it. The plan can be run only if no problem is fatal.
func Load(file string, c Context) (*Plan, shape.Problems) {
	root, problems := read(file)
	if root == nil {
		return nil, problems
	}
	plan := &Plan{Case: root, Rows: []Vars{nil}, Used: map[string]*Case{}}
	w := &walker{plan: plan, context: c, problems: problems}
	if root.Data == nil {
		w.walkCase(nil, "")
		return plan, w.problems.Tidy()
	}

	// A first pass loads the used cases, whose variables help to find the table's header.
	scout := *w
	scout.walkCase(nil, "")
	table, path := w.readData()
	if table == nil {
		return plan, w.problems.Tidy() // every column would be reported as an unknown variable
	}
	plan.Rows = nil
	for _, row := range table.Rows {
		vars := Vars{}
		for i, name := range table.Columns {
			vars[name] = row.Cells[i]
		}
		plan.Rows = append(plan.Rows, vars)
	}
	w.problems = append(w.problems, scout.fileProblems...)
	placeholders := Vars{}
	for _, name := range table.Columns {
		placeholders[name] = unknown
	}
	// Mistakes that do not depend on a row come first, so that they are not repeated for each.
	if w.walkCase(placeholders, ""); !w.problems.Fatal() {
		for i := 0; i < len(plan.Rows) && len(w.problems) < maxRowProblems; i++ {
			w.walkCase(plan.Rows[i], fmt.Sprintf(" (with the row at %s:%d)", path, table.Rows[i].Line))
		}
	}
	return plan, w.problems.Tidy()
}

// maxRowProblems stops the listing of a column that is wrong in every row.
const maxRowProblems = 50

func read(file string) (*Case, shape.Problems) {
	text, err := textfile.Read(file, shape.MaxFileSize)
	if err != nil {
		return nil, shape.Problems{shape.FileProblem(file, err)}
	}
	return Parse(file, text)
}

func (w *walker) readData() (*textfile.Table, string) {
	data := *w.plan.Data
	b := binder{scope: w.newScope(nil)}
	if b.template(&data); !data.bound {
		w.problems = append(w.problems, b.problems...)
		if len(b.problems) == 0 && data.Pos.Line > 0 {
			w.report(data.Pos, "the data file must be known before the run", "use only vars and --var in its name")
		}
		return nil, ""
	}
	path := Shorten(data.Value)
	if w.reportAbsent(data.Pos, "data file", data.Value) {
		return nil, ""
	}
	wanted := mentioned(w.plan.Source)
	for _, used := range w.plan.Used {
		if used != nil {
			wanted = append(wanted, mentioned(used.Source)...)
		}
	}
	text, err := textfile.Read(data.Value, MaxDataSize)
	var table *textfile.Table
	if err == nil {
		table, err = textfile.ParseTable(text, wanted)
	}
	if err == nil && len(table.Rows) > MaxDataRows {
		err = &textfile.Error{Message: fmt.Sprintf("it has %d rows; the limit is %d", len(table.Rows), MaxDataRows), Hint: "split it"}
	}
	if err != nil {
		w.problems = append(w.problems, shape.FileProblem(path, err))
		return nil, ""
	}
	return table, path
}

// reportAbsent reports, at the line that names it, a file that is not there.
func (w *walker) reportAbsent(at shape.Pos, what, path string) bool {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	hint := NearestFile(path)
	if hint == "" {
		hint = "a relative path starts at the case file's folder"
	}
	w.report(at, fmt.Sprintf("the %s %s does not exist", what, Shorten(path)), hint)
	return true
}

// NearestFile proposes the file beside path that it may be a slip for, or returns "".
func NearestFile(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path))
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); name[:len(name)-len(filepath.Ext(name))] == filepath.Base(path) {
			return fmt.Sprintf("did you mean %q?", name)
		}
		names = append(names, entry.Name())
	}
	if nearest := suggest.Nearest(filepath.Base(path), names); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return ""
}

// Shorten returns path relative to the current folder, if it lies inside it.
func Shorten(path string) string {
	if here, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(rel) {
			return rel
		}
	}
	return path
}

// MayBeCase reports whether a file is not plainly something else: it mentions steps, or cannot be read.
func MayBeCase(path string) bool {
	text, err := textfile.Read(path, shape.MaxFileSize)
	return err != nil || strings.Contains(strings.ToLower(text), `"steps"`)
}

package textfile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Table is a CSV file's content. Every row has one cell for each column.
type Table struct {
	Columns []string
	Rows    []Row
}

// Row is a record and the line that it starts on.
type Row struct {
	Line  int
	Cells []string
}

// headerReach is how many rows of titles and notes may stand above the header.
const headerReach = 10

// ParseTable reads CSV with commas, semicolons, tabs or bars, and passes over empty rows and
// titles. wanted holds the column names that the reader expects: they show which row is the
// header, and a column that differs from one only in letter case takes its spelling.
func ParseTable(text string, wanted []string) (*Table, error) {
	separators := ",;\t|"
	if first, rest, _ := strings.Cut(text, "\n"); len(first) == 5 && strings.EqualFold(first[:4], "sep=") {
		separators, text = first[4:], "\n"+rest // Excel's own declaration
	}
	var best layout
	for i, separator := range separators {
		rows, _ := readRows(text, separator, false, headerReach+20)
		if l := findHeader(rows, separator, wanted); i == 0 || slices.Compare(l.merit[:], best.merit[:]) > 0 {
			best = l
		}
	}
	rows, err := readRows(text, best.separator, false, -1)
	// A header that has a space after each separator shows that those are layout, not data.
	if best.header < len(rows) && spaced(rows[best.header]) {
		rows, err = readRows(text, best.separator, true, -1)
	}
	if err != nil {
		return nil, err
	}
	if len(rows) <= best.header+1 {
		return nil, &Error{Message: "it has no data", Hint: "give a row of column names and at least one row of values"}
	}
	return newTable(rows[best.header], rows[best.header+1:], wanted)
}

// layout is one way to read a file.
type layout struct {
	separator rune
	header    int
	// merit holds, by rank: wanted names in the header, whether the rows fit it, its width.
	merit [3]int
}

func findHeader(rows []Row, separator rune, wanted []string) layout {
	best := layout{separator: separator}
	for i, row := range rows[:min(len(rows), headerReach)] {
		merit := [3]int{0, 1, 0}
		for _, cell := range row.Cells {
			if _, ok := spelling(cell, wanted); ok {
				merit[0]++
			}
			if strings.TrimSpace(cell) != "" {
				merit[2]++
			}
		}
		if slices.ContainsFunc(rows[i:], func(r Row) bool { return len(r.Cells) > len(row.Cells) }) {
			merit[1] = 0
		}
		// Without a wanted name to go by, only a lone cell is taken for a title.
		if i == 0 || merit[0] > best.merit[0] || (best.merit[0] == 0 && best.merit[2] == 1 && merit[2] > 1) {
			best.header, best.merit = i, merit
		}
	}
	return best
}

func spelling(cell string, wanted []string) (string, bool) {
	name := strings.TrimSpace(cell)
	if slices.Contains(wanted, name) {
		return name, true
	}
	if i := slices.IndexFunc(wanted, func(w string) bool { return strings.EqualFold(w, name) }); i >= 0 {
		return wanted[i], true
	}
	return name, false
}

func spaced(header Row) bool {
	return len(header.Cells) > 1 && !slices.ContainsFunc(header.Cells[1:], func(cell string) bool { return !strings.HasPrefix(cell, " ") })
}

// readRows returns up to limit rows that are not empty; a negative limit means all.
func readRows(text string, separator rune, trim bool, limit int) ([]Row, error) {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, trim && separator != '\t'
	var rows []Row
	for len(rows) != limit {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
			return rows, &Error{
				Line:    parseErr.StartLine,
				Message: "a quotation mark is out of place",
				Hint:    `put the whole cell in quotes, and double each " inside it`,
			}
		} else if err != nil {
			return rows, err
		}
		if strings.TrimSpace(strings.Join(cells, "")) != "" {
			line, _ := r.FieldPos(0)
			rows = append(rows, Row{line, cells})
		}
	}
	return rows, nil
}

func newTable(header Row, rows []Row, wanted []string) (*Table, error) {
	table := &Table{}
	var named []int
	for i, cell := range header.Cells {
		name, _ := spelling(cell, wanted)
		if name == "" {
			continue
		}
		if slices.Contains(table.Columns, name) {
			return nil, &Error{Line: header.Line, Message: fmt.Sprintf("two columns are named %q", name), Hint: "rename one"}
		}
		table.Columns, named = append(table.Columns, name), append(named, i)
	}
	width := named[len(named)-1] + 1
	for _, row := range rows {
		if len(row.Cells) < width || strings.TrimSpace(strings.Join(row.Cells[min(len(row.Cells), len(header.Cells)):], "")) != "" {
			return nil, &Error{
				Line:    row.Line,
				Message: fmt.Sprintf("this row has %d cells, but the header on line %d has %d", len(row.Cells), header.Line, width),
				Hint:    "give each row a cell for every column, and quote a cell that holds the separator",
			}
		}
		cells := make([]string, len(named))
		for i, column := range named {
			cells[i] = row.Cells[column]
		}
		table.Rows = append(table.Rows, Row{row.Line, cells})
	}
	return table, nil
}

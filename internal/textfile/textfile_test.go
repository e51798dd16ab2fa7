package textfile

import (
	"slices"
	"strings"
	"testing"
)

func TestTablesAsPeopleSaveThemReadAlike(t *testing.T) {
	for name, text := range map[string]string{
		"commas":              "name,code\n\"Ng, Wei\",007\n",
		"semicolons":          "name;code\nNg, Wei;007\n",
		"tabs":                "name\tcode\nNg, Wei\t007\n",
		"Excel's declaration": "sep=|\nname|code\nNg, Wei|007\n",
		"a title, empty rows": "Customers;\n;\n\nName;CODE\n;\nNg, Wei;007\n;\n",
		"spaces as layout":    "name, code\n\"Ng, Wei\", 007\n",
	} {
		table, err := ParseTable(text, []string{"name", "code"})
		if err != nil || !slices.Equal(table.Columns, []string{"name", "code"}) || len(table.Rows) != 1 ||
			!slices.Equal(table.Rows[0].Cells, []string{"Ng, Wei", "007"}) {
			t.Errorf("%s: got %+v: %v", name, table, err)
		}
	}
}

func TestUnsoundTableIsRefusedAtItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n1,2\n1,2,3\n": "line 3: this row has 3 cells", "a,b\n1,x\"y\n": "line 2: a quotation mark", "a,a\n1,2\n": "two columns", "a,b\n": "no data",
	} {
		if _, err := ParseTable(text, []string{"a", "b"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestEncodingsAreReadOrNamed(t *testing.T) {
	for _, data := range []string{"a: 界\r\n", "\xef\xbb\xbfa: 界\n", "\xff\xfea\x00:\x00 \x00\x4c\x75\n\x00", "\x00a\x00:\x00 \x75\x4c\x00\r"} {
		if text, err := Decode([]byte(data)); text != "a: 界\n" {
			t.Errorf("%q was read as %q: %v", data, text, err)
		}
	}
	for data, want := range map[string]string{"a\n\xb1\xa3\xb4\xe6": "line 2: the file is not UTF-8; it looks like GBK", "caf\xe9 noir": "Windows-1252"} {
		if _, err := Decode([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", data, err)
		}
	}
}

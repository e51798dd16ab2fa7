package exchange

import (
	"encoding/json"
	"errors"
	"io"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"

	"lookglass/internal/flow"
)

// document is a body as the JSONPath library takes it, with its numbers as json.Number.
type document struct {
	root any
	err  error
}

func parse(text string) (d document) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if d.err = decoder.Decode(&d.root); d.err == nil {
		if _, err := decoder.Token(); err != io.EOF {
			d.err = errors.New("more follows its first value")
		}
	}
	return d
}

// Select returns what a path selects in the body. The error is for a body that is not JSON.
func (r *Response) Select(path *flow.JSONPath) (Selection, error) {
	if r.parsed == nil {
		r.parsed = new(parse(r.Text()))
	}
	if r.parsed.err != nil {
		return Selection{}, r.parsed.err
	}
	root, query := r.parsed.root, path.Value
	if strings.Contains(path.Source, "?") {
		root, query = withStandIns(root, path)
	}
	found := query.SelectLocated(root)
	if strings.ContainsAny(path.Source, "*?") || strings.Contains(path.Source, "..") {
		found.Sort() // an object's members come in any order
	}
	s := Selection{list: query.Query().Singular() == nil}
	for _, node := range found {
		value := r.parsed.root
		for _, step := range node.Path {
			switch key := step.(type) {
			case spec.Name:
				value = value.(map[string]any)[string(key)]
			case spec.Index:
				value = value.([]any)[key]
			}
		}
		s.nodes = append(s.nodes, value)
	}
	return s, nil
}

// exactUpTo is where a float64 stops telling whole numbers apart.
var exactUpTo = new(big.Rat).SetInt64(1 << 53)

var pathToken = regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[\pL_][\pL\d_]*|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?`)

// withStandIns replaces the huge numbers of a document and a path by others that keep their order.
// The library's filters compare as float64, and would take two long ids for one.
func withStandIns(root any, path *flow.JSONPath) (any, *jsonpath.Path) {
	var huge []*big.Rat
	replace := func(standIn func(n *big.Rat) string) (any, string) {
		one := func(text string) string {
			if n, ok := exact(text); ok && new(big.Rat).Abs(n).Cmp(exactUpTo) >= 0 {
				return standIn(n)
			}
			return text
		}
		return mapNumbers(root, one), pathToken.ReplaceAllStringFunc(path.Source, one)
	}
	replace(func(n *big.Rat) string { huge = append(huge, n); return "" })
	if huge == nil {
		return root, path.Value
	}
	slices.SortFunc(huge, (*big.Rat).Cmp)
	replaced, source := replace(func(n *big.Rat) string {
		rank, _ := slices.BinarySearchFunc(huge, n, (*big.Rat).Cmp)
		return strconv.FormatInt(int64(n.Sign())<<54+int64(rank)<<8, 10)
	})
	if query, err := jsonpath.Parse(source); err == nil {
		return replaced, query
	}
	return root, path.Value
}

func mapNumbers(value any, change func(string) string) any {
	switch v := value.(type) {
	case json.Number:
		return json.Number(change(string(v)))
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = mapNumbers(item, change)
		}
		return items
	case map[string]any:
		members := make(map[string]any, len(v))
		for name, member := range v {
			members[name] = mapNumbers(member, change)
		}
		return members
	}
	return value
}

// numberForm bounds the exponent, since 1e999999999 written out would fill the memory.
var numberForm = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d{1,3})?$`)

func exact(number string) (*big.Rat, bool) {
	if len(number) > 1000 || !numberForm.MatchString(number) {
		return nil, false
	}
	return new(big.Rat).SetString(number)
}

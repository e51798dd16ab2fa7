package shape

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Limits on one file.
const (
	MaxFileSize = 1 << 20
	MaxDepth    = 64
	// MaxAliasValues bounds what aliases add, since each may repeat others.
	MaxAliasValues = 20_000
)

// Kind is what a Node holds.
type Kind int

// A Broken node stands for something that has been reported already.
const (
	Empty Kind = iota
	Scalar
	List
	Mapping
	Broken
)

// Node is a YAML value with its aliases resolved. A scalar is the text that was typed.
type Node struct {
	Kind  Kind
	Line  int
	Text  string
	Items []*Node
	Pairs []Pair

	style   yaml.Style
	comment string // from a "#" later on the line
}

// Pair is one entry of a Mapping.
type Pair struct {
	Key   string
	Line  int
	Value *Node
}

// Name returns the key as a value of its own.
func (p Pair) Name() *Node { return &Node{Kind: Scalar, Line: p.Line, Text: p.Key} }

// Plain reports whether a scalar was written without quotes.
func (n *Node) Plain() bool { return n.Kind == Scalar && n.style == 0 }

// OneOrMore returns a list's items, or else the node itself.
func (n *Node) OneOrMore() []*Node {
	if n.Kind == List {
		return n.Items
	}
	return []*Node{n}
}

// Get returns the value of a key, or nil.
func (n *Node) Get(key string) *Node {
	for _, p := range n.Pairs {
		if strings.EqualFold(p.Key, key) {
			return p.Value
		}
	}
	return nil
}

// HoldsBroken reports whether the node, or one inside it, is Broken.
func (n *Node) HoldsBroken() bool {
	return n.Kind == Broken || slices.ContainsFunc(n.Items, (*Node).HoldsBroken) ||
		slices.ContainsFunc(n.Pairs, func(p Pair) bool { return p.Value.HoldsBroken() })
}

// String writes the value on one line, for messages.
func (n *Node) String() string {
	var parts []string
	switch n.Kind {
	case Scalar:
		if n.Text == "" || strings.ContainsAny(n.Text, "\n\t,{}[]#") || n.Text != strings.TrimSpace(n.Text) {
			return strconv.Quote(n.Text)
		}
		return n.Text
	case List:
		for _, item := range n.Items {
			parts = append(parts, item.String())
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case Mapping:
		for _, p := range n.Pairs {
			parts = append(parts, p.Key+": "+p.Value.String())
		}
		return "{" + strings.Join(parts, ", ") + "}"
	default:
		return ""
	}
}

// builder turns the YAML library's tree into Nodes.
type builder struct {
	d           *Decoder
	aliasValues int
	overLimit   bool
}

func (b *builder) build(y *yaml.Node, depth int, aliased bool) *Node {
	n := &Node{Line: y.Line, style: y.Style, comment: y.LineComment}
	if aliased {
		b.aliasValues++
	}
	switch {
	case b.overLimit:
		return &Node{Kind: Broken}
	case b.aliasValues > MaxAliasValues:
		b.overLimit = true
		return b.broken(n, fmt.Sprintf("aliases repeat more than %d values, which is the limit", MaxAliasValues), "share steps with use")
	case depth > MaxDepth:
		b.overLimit = true
		return b.broken(n, fmt.Sprintf("nesting is deeper than %d levels, which is the limit", MaxDepth), "look for an alias inside its own anchor")
	case y.Tag == brokenTag:
		return &Node{Kind: Broken, Line: y.Line}
	case y.Style&yaml.TaggedStyle != 0 && y.Tag != "!!str":
		return b.broken(n, fmt.Sprintf("YAML reads %s as a tag", y.Tag), "quote this value")
	}
	switch y.Kind {
	case yaml.AliasNode:
		return b.build(y.Alias, depth+1, true)
	case yaml.SequenceNode:
		n.Kind = List
		for _, item := range y.Content {
			n.Items = append(n.Items, b.build(item, depth+1, aliased))
		}
	case yaml.MappingNode:
		return b.mapping(n, y, depth, aliased)
	default:
		if y.Value != "" || y.Style != 0 {
			n.Kind, n.Text = Scalar, y.Value
		}
	}
	return n
}

func (b *builder) mapping(n *Node, y *yaml.Node, depth int, aliased bool) *Node {
	n.Kind = Mapping
	var merged []Pair
	lines := map[string]int{}
	for i := 0; i+1 < len(y.Content); i += 2 {
		key := y.Content[i]
		if key.Kind != yaml.ScalarNode {
			return b.broken(n, "YAML reads an unquoted {{variable}} as a mapping", `quote this value: "{{name}}"`)
		}
		value := b.build(y.Content[i+1], depth+1, aliased)
		switch {
		case key.Tag == "!!merge":
			merged = append(merged, value.Pairs...)
			for _, item := range value.Items {
				merged = append(merged, item.Pairs...)
			}
		case lines[key.Value] != 0:
			b.d.Report(key.Line, fmt.Sprintf("%q is given twice, here and on line %d", key.Value, lines[key.Value]),
				`remove one; if this is a new step, start it with "- "`)
		default:
			if value.Kind == Empty {
				value.Line, value.comment = key.Line, value.comment+key.LineComment
			}
			lines[key.Value] = key.Line
			n.Pairs = append(n.Pairs, Pair{key.Value, key.Line, value})
		}
	}
	for _, p := range merged {
		if lines[p.Key] == 0 {
			lines[p.Key] = p.Line
			n.Pairs = append(n.Pairs, p)
		}
	}
	return n
}

func (b *builder) broken(n *Node, message, hint string) *Node {
	b.d.Report(n.Line, message, hint)
	return &Node{Kind: Broken, Line: n.Line}
}

package workspace

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"lookglass/internal/flow"
	"lookglass/internal/keys"
	"lookglass/internal/shape"
	"lookglass/internal/suggest"
)

// Settings is lookglass.yaml.
type Settings struct {
	Version      int                    `key:"version" min:"1" max:"1"`
	StopKey      string                 `key:"stop_key"`
	Environments map[string]Environment `key:"environments"`
	Suites       map[string]Suite       `key:"suites"`
	Retention    Retention              `key:"retention"`
	Notify       []Channel              `key:"notify"`
	Browser      Browser                `key:"browser"`
	Network      flow.Network           `key:"network"`
}

// Browser says which browser to use, and how.
type Browser struct {
	Use    string   `key:"use"`
	Args   []string `key:"args"`
	Cursor *bool    `key:"cursor"`
}

// Environment is a set of variables that --env chooses.
type Environment struct {
	BaseURL string            `key:"base_url"`
	Vars    map[string]string `key:"vars"`
	// Protected keeps cases from running in it until it is confirmed by name.
	Protected bool `key:"protected"`
}

// Validate implements shape.Validator.
func (s *Settings) Validate(d *shape.Decoder, n *shape.Node, _ string) {
	known := func(node *shape.Node, kind string, names []string) {
		if !slices.Contains(names, node.Text) {
			d.Report(node.Line, fmt.Sprintf("there is no %s %q", kind, node.Text), suggest.Hint(node.Text, names))
		}
	}
	for name, suite := range s.Suites {
		if suite.Environment != "" {
			known(n.Get("suites").Get(name).Get("env"), "environment", slices.Sorted(maps.Keys(s.Environments)))
		}
	}
	for i, c := range s.Notify {
		for j := range c.Suites {
			known(n.Get("notify").Items[i].Get("suites").Items[j], "suite", slices.Sorted(maps.Keys(s.Suites)))
		}
	}
	if n.Get("stop_key") == nil {
		return
	}
	if chord, err := keys.Parse(s.StopKey); err != nil {
		d.Report(n.Get("stop_key").Line, "stop_key: "+err.Error(), "")
	} else if chord[len(chord)-1].Modifier() {
		d.Report(n.Get("stop_key").Line, "stop_key has only modifiers", "end it with another key, as in "+defaultStopKey)
	}
}

// MostParallel and MostRetries bound a suite's keys and the flags alike.
const MostParallel, MostRetries = 64, 10

// Suite picks cases by path and tag.
type Suite struct {
	// Paths start at the workspace's folder. With none it is all the cases.
	Paths []string `key:"paths"`
	// A case must have one of Tags, if there are any, and none of NotTags.
	Tags        []string `key:"tags"`
	NotTags     []string `key:"not_tags"`
	Environment string   `key:"env"`
	Parallel    int      `key:"parallel" min:"1" max:"64"`
	Retries     int      `key:"retries" max:"10"`
}

// Takes reports whether it picks a case with these tags.
func (s Suite) Takes(tags []string) bool {
	has := func(tag string) bool {
		return slices.ContainsFunc(tags, func(own string) bool { return strings.EqualFold(own, tag) })
	}
	return (len(s.Tags) == 0 || slices.ContainsFunc(s.Tags, has)) && !slices.ContainsFunc(s.NotTags, has)
}

// Retention says which runs are pruned once a day.
type Retention struct {
	Age  time.Duration `key:"age"`
	Size Bytes         `key:"size"`
	// Daily is true when absent.
	Daily *bool `key:"daily"`
}

// Bytes is a size on the disk. It serves as a flag too.
type Bytes int64

// Set reads a size.
func (b *Bytes) Set(text string) error {
	size, err := humanize.ParseBytes(text)
	// A bare number is more likely to mean gigabytes than bytes, and a comma a decimal point.
	if *b = Bytes(size); err != nil || *b <= 0 || strings.Trim(text, "0123456789. ") == "" || strings.Contains(text, ",") {
		return fmt.Errorf("%q is not a size; write it as 500MB or 2.5GB", text)
	}
	return nil
}

func (b Bytes) String() string { return humanize.Bytes(uint64(b)) }

// Type implements pflag.Value.
func (Bytes) Type() string { return "size" }

// DecodeNode implements shape.Custom.
func (b *Bytes) DecodeNode(d *shape.Decoder, n *shape.Node, name string) {
	if text, ok := d.Text(n, name); ok {
		if err := b.Set(text); err != nil {
			d.Report(n.Line, name+": "+err.Error(), "")
		}
	}
}

// Schema implements shape.Custom.
func (*Bytes) Schema(*shape.Generator) *shape.Schema { return shape.AnyScalar() }

// Channel is where to tell that a run has ended. Its texts may name secrets.
type Channel struct {
	Webhook  *flow.Address `key:"webhook"`
	Headers  flow.Pairs    `key:"headers"`
	Slack    *flow.Address `key:"slack"`
	Telegram *Telegram     `key:"telegram"`
	When     string        `key:"when" enum:"always|change"`
	// Suites, if there are any, keeps it to their runs.
	Suites []string `key:"suites"`
}

// Telegram is a bot and the chat that it writes to.
type Telegram struct {
	Token flow.Text `key:"token,required"`
	Chat  flow.Text `key:"chat,required"`
	// Server is a Bot API server of one's own.
	Server *flow.Address `key:"server"`
}

// Validate implements shape.Validator.
func (c *Channel) Validate(d *shape.Decoder, n *shape.Node, _ string) {
	if kinds := slices.DeleteFunc([]bool{c.Webhook != nil, c.Slack != nil, c.Telegram != nil}, func(given bool) bool { return !given }); len(kinds) != 1 {
		d.Report(n.Line, "a notification goes to one place", "give exactly one of webhook, slack and telegram")
	} else if c.Headers != nil && c.Webhook == nil {
		d.Report(n.Get("headers").Line, "only a webhook takes headers", "")
	}
}

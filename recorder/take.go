package recorder

import (
	"fmt"
	"image"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"lookglass/internal/atomicfile"
	"lookglass/internal/baseline"
	"lookglass/internal/desktop"
	"lookglass/internal/recording"
	"lookglass/recorder/internal/script"
)

// take is the case being recorded. Making a step can take a second, so that is done on a goroutine
// of its own, in order; all but later, close, count and failure belong to that one.
type take struct {
	recording.Request
	jobs    chan func()
	done    chan struct{}
	count   atomic.Int32
	failure atomic.Pointer[error]

	machine        baseline.Sidecar
	requires, vars script.Map
	steps          []script.Step
	// title is the last one that the case knows.
	title string
	said  string
	// secrets maps values to their names, and pictures the baselines that were saved to their texts.
	secrets, pictures map[string]string
}

// describe returns what every sidecar made on this desktop says.
func describe(d *desktop.Desktop) baseline.Sidecar {
	size := d.Primary().Bounds.Size()
	return baseline.Sidecar{Theme: d.Theme(), Machine: &baseline.Machine{OS: runtime.GOOS, Resolution: fmt.Sprintf("%dx%d", size.X, size.Y), Locale: desktop.Locale()}}
}

func newTake(r recording.Request, d *desktop.Desktop) *take {
	const backlog = 256 // each holds some frames
	t := &take{Request: r, jobs: make(chan func(), backlog), done: make(chan struct{}), machine: describe(d), secrets: map[string]string{}, pictures: map[string]string{}}
	go func() {
		defer close(t.done)
		for job := range t.jobs {
			job()
		}
	}()
	return t
}

func (t *take) later(job func()) { t.jobs <- job }

func (t *take) close() (recording.Result, error) {
	close(t.jobs)
	<-t.done
	result := recording.Result{
		File: t.File, Steps: len(t.steps), Baselines: append([]string{}, slices.Sorted(maps.Keys(t.pictures))...), Secrets: append([]string{}, slices.Sorted(maps.Values(t.secrets))...),
	}
	for _, s := range t.steps {
		if s.Action == "todo" {
			result.Todo++
		}
	}
	if err := t.failure.Load(); err != nil {
		return result, *err
	}
	return result, nil
}

func (t *take) fail(err error) {
	if err != nil {
		t.failure.CompareAndSwap(nil, &err)
	}
}

func (t *take) stem() string { return strings.TrimSuffix(filepath.Base(t.File), filepath.Ext(t.File)) }

func (t *take) save() {
	c := script.Case{Head: script.Of("name", script.Template(script.Title(t.stem()))), Steps: t.steps}
	for _, p := range (script.Map{{Key: "requires", Value: t.requires}, {Key: "vars", Value: t.vars}}) {
		if len(p.Value.(script.Map)) > 0 {
			c.Head = append(c.Head, p)
		}
	}
	if t.Profile != "" {
		c.Head = c.Head.With("profile", script.Text(t.Profile))
	}
	if len(t.secrets) > 0 {
		c.Comment = "Set " + strings.Join(slices.Sorted(maps.Values(t.secrets)), " and ") + " in the environment or the credential store before running this."
	}
	t.count.Store(int32(len(t.steps)))
	t.fail(atomicfile.Write(t.File, []byte(c.String())))
}

// require pins something about the machine.
func (t *take) require(key string, value script.Value) {
	if t.requires.Get(key) == nil {
		t.requires = t.requires.With(key, value)
	}
}

// add appends a step. What was typed is never shown, since it may yet be marked as secret.
func (t *take) add(step script.Step) {
	for value, name := range t.secrets {
		step = withoutSecret(step, value, "{{secret."+name+"}}")
	}
	t.steps = append(t.steps, step)
	t.save()
	if line := fmt.Sprintf("  %2d  %s", len(t.steps), step.Action); line != t.said { // a fill is made again for each key
		t.said = line
		t.Say(line)
	}
}

func (t *take) do(action string, value script.Value) {
	t.add(script.Step{Action: action, Value: value})
}

// last returns the last step if it is one of some actions, or nil.
func (t *take) last(actions ...string) *script.Step {
	if n := len(t.steps); n > 0 && slices.Contains(actions, t.steps[n-1].Action) {
		return &t.steps[n-1]
	}
	return nil
}

func (t *take) dropLast() { t.steps = t.steps[:len(t.steps)-1] }

// noticeTitle adds a check if the title is not the one that the case knows.
func (t *take) noticeTitle(title string) {
	if title != t.title && title != "" {
		t.checkTitle(title)
	}
}

func (t *take) checkTitle(title string) {
	var wanted script.Value = script.Text(title)
	if path := folders.FindStringIndex(title); path != nil && path[1] < len(title) {
		wanted = script.Of("contains", script.Text(title[path[1]:]))
	}
	t.title = title
	t.add(script.Expect("title", wanted))
}

// folders matches the start of a file's path in a title. It is another on the next machine.
var folders = regexp.MustCompile(`^\W?(~?/\S.*/|[A-Za-z]:\\(.*\\)?)`)

// endWithCheck makes the last step a check, so that the case can fail.
func (t *take) endWithCheck(title string) {
	if t.noticeTitle(title); t.last("expect", "snapshot") == nil {
		t.checkTitle(title)
	}
}

// press adds a chord. The same one again and again becomes a loop.
func (t *take) press(chord string) {
	const fewest = 3
	step := script.Step{Action: "press", Value: script.Text(strings.ToLower(chord))}
	same := func(s script.Step) bool { return s.Action == "press" && s.Value == step.Value }
	times := 1
	if loop := t.last("repeat"); loop != nil && same(loop.Blocks[0].Steps[0]) {
		times += int(loop.Value.(script.Map).Get("times").(script.Number))
		t.dropLast()
	} else if n := len(t.steps) - fewest + 1; n >= 0 && !slices.ContainsFunc(t.steps[n:], func(s script.Step) bool { return !same(s) }) {
		times, t.steps = fewest, t.steps[:n]
	}
	if times > 1 {
		step = script.Step{Action: "repeat", Value: script.Of("times", script.Number(times)), Blocks: []script.Block{{Key: "steps", Steps: []script.Step{step}}}}
	}
	t.add(step)
}

// keep saves a baseline under a name that no file has.
func (t *take) keep(name string, pixels image.Image, sidecar baseline.Sidecar, text string) {
	t.pictures[name] = text
	t.fail(baseline.Save(t.Baselines.Path(name), pixels, sidecar))
	t.require("theme", script.Text(t.machine.Theme))
}

// sidecar describes a picture that was cut from a window.
func (t *take) sidecar(w desktop.Window, box image.Rectangle, scale int) baseline.Sidecar {
	return sidecarOf(t.machine, w.Process(), w.Bounds, box, scale)
}

// sidecarOf names the window by its program, since a title may hold what was typed.
func sidecarOf(machine baseline.Sidecar, program string, window, box image.Rectangle, scale int) baseline.Sidecar {
	at := box.Min.Sub(window.Min)
	machine.Scale, machine.Window, machine.Position = scale, program, []int{at.X, at.Y}
	return machine
}

func unused(base, joint string, taken func(string) bool) string {
	name := base
	for n := 2; taken(name); n++ {
		name = fmt.Sprint(base, joint, n)
	}
	return name
}

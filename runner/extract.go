package runner

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"lookglass/internal/flow"
	"lookglass/internal/outcome"
	"lookglass/internal/secret"
)

func (s *stepRun) extract(ctx context.Context, e flow.Extract) error {
	// Secrets go first, so that no message about another value can show them.
	names := slices.Sorted(maps.Keys(e))
	slices.SortStableFunc(names, func(a, b string) int { return count(e[b].IsSecret(b)) - count(e[a].IsSecret(a)) })
	for _, name := range names {
		if err := s.extractOne(ctx, name, e[name]); err != nil {
			return err
		}
	}
	return nil
}

func (s *stepRun) extractOne(ctx context.Context, name string, from flow.Source) error {
	hidden := from.IsSecret(name)
	var last *string
	return s.await(ctx, func() error {
		text, err := s.source(ctx, from)
		if hidden { // a doubtful reading of it would not be masked
			s.record.Tried, s.sought = nil, nil
			if p, ok := errors.AsType[*pending](err); ok && p.status == outcome.Skipped {
				return later(skipped("%s could not be read for certain", name))
			}
		}
		if err != nil {
			return err
		}
		value, ok := from.Pick(text)
		if !ok {
			shown := s.quote(text)
			if hidden {
				shown = "the text"
			}
			v := failed("%s: %s does not match '%s'", name, shown, from.Matches.Value)
			if from.OnCommand() || from.OnResponse() {
				return v
			}
			return later(v)
		}
		// What is read in a target must be read twice, lest it was caught while it was being drawn.
		if from.In != nil && (last == nil || *last != value) {
			last = &value
			return &pending{verdict: failed("%s keeps changing", name), nearly: true}
		}
		s.assign(name, value, hidden)
		return nil
	})
}

// assign sets a variable to what was read.
func (s *stepRun) assign(name, value string, hidden bool) {
	if s.scope.Set(name, value); hidden {
		s.Vault.Add(value)
		s.note("%s = %s", name, secret.Mask)
	} else {
		s.note("%s = %s", name, s.quote(value))
	}
}

func (s *stepRun) source(ctx context.Context, from flow.Source) (string, error) {
	switch {
	case from.OnCommand():
		return s.command.printed()
	case from.OnResponse():
		return s.fromResponse(from)
	case from.Read == "clipboard":
		return s.clipboardText(ctx)
	}
	v, err := s.observe(ctx)
	if err != nil {
		return "", err
	}
	title, absent := v.title()
	if absent != nil {
		return "", later(absent)
	}
	if l, ok := v.(*pageLook); ok {
		if text, own, err := l.source(ctx, from); own {
			return text, err
		}
	}
	switch from.Read {
	case "title":
		return title, nil
	case "count":
		f, err := v.find(ctx, from.In, seeking{reading: true})
		if why := unseen(v, f); err == nil && why != nil {
			return "", later(why)
		}
		return strconv.Itoa(len(f.Matches)), err
	}
	text, err := v.read(ctx, from.In)
	if p, ok := errors.AsType[*pending](err); ok {
		p.nearly = v.park(ctx)
	}
	return text, err
}

// maskAhead masks what later steps will extract as secrets from something that has just been read,
// before any of it is written. read returns the value for a source, or "" if it is about something else.
func (s *stepRun) maskAhead(read func(from flow.Source) string) {
	var visit func([]flow.Step)
	visit = func(steps []flow.Step) {
		for _, step := range steps {
			switch a := step.Action.(type) {
			case *flow.Extract:
				bound, _ := s.scope.Bind(step)
				for name, from := range *bound.Action.(*flow.Extract) {
					if from.IsSecret(name) {
						s.Vault.Add(picked(from, read(from)))
					}
				}
			case *flow.If:
				visit(slices.Concat(a.Then, a.Else))
			case *flow.Repeat:
				visit(a.Steps)
			case *flow.Use:
				bound, _ := s.scope.Bind(step)
				if used := s.job.Used[bound.Action.(*flow.Use).File.Value]; used != nil {
					visit(used.Steps)
				}
			}
		}
	}
	steps := s.following()
	// The next command or request has a result of its own.
	if _, checks := s.Action.(*flow.Checks); !checks {
		if next := slices.IndexFunc(steps, func(f flow.Step) bool { return f.Spec == s.Spec }); next >= 0 {
			steps = steps[:next]
		}
	}
	visit(steps)
}

// picked is what a source would keep of a text. A pattern that fails on a command's or a response's
// text leaves all of it suspect; a page may simply not show the secret yet.
func picked(from flow.Source, text string) string {
	if from.Matches != nil && from.Matches.Value != nil {
		if part, ok := from.Pick(text); ok || !from.OnCommand() && !from.OnResponse() {
			return part
		}
	}
	return text
}

// maskShown is maskAhead for what a check has read: in a target, or else by that word of read.
func (s *stepRun) maskShown(in *flow.Target, read, value string) {
	const shortest = 8 // what shows before a secret does, such as "None", is not it
	s.maskAhead(func(from flow.Source) string {
		if len(value) >= shortest && (in != nil && from.In != nil && from.In.Summary == in.Summary || in == nil && from.Read == read) {
			return value
		}
		return ""
	})
}

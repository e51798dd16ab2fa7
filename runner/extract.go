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
	"lookglass/internal/textfile"
)

// read returns the text in a target, or pending if it is not there or not clear.
func (l *look) read(ctx context.Context, t *flow.Target) (string, error) {
	f, err := l.find(ctx, t, seeking{reading: true})
	if err != nil {
		return "", err
	}
	if p := l.single(f); p != nil {
		p.text = t.Summary + ": " + p.text
		return "", p
	}
	m := f.Matches[0]
	if m.Text != "" && t.Text != nil {
		return m.Text, nil
	}
	if v := l.obscures(m.Box); v != nil {
		return "", later(v)
	}
	reading, err := f.screen.Read(ctx, m.Box)
	if err == nil && reading.Doubt != "" {
		return "", later(skipped("%s", reading.Doubt))
	}
	return reading.Text, err
}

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
			s.record.Tried = nil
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
			if from.Read == "output" {
				return v
			}
			return later(v)
		}
		// What is read by sight must be read twice, lest it was caught while it was being drawn.
		if from.In != nil && (last == nil || *last != value) {
			last = &value
			return &pending{verdict: failed("%s keeps changing", name), nearly: true}
		}
		if hidden {
			s.Vault.Add(value)
			s.note("%s = %s", name, secret.Mask)
		} else {
			s.note("%s = %s", name, s.quote(value))
		}
		s.scope.Set(name, value)
		return nil
	})
}

func (s *stepRun) source(ctx context.Context, from flow.Source) (string, error) {
	switch from.Read {
	case "output":
		return s.command.printed()
	case "clipboard":
		text, err := s.screen.Clipboard(ctx)
		return textfile.Lines(text), err
	}
	l, err := s.look(ctx)
	switch {
	case err != nil:
		return "", err
	case len(l.Windows) == 0:
		return "", later(s.current().gone())
	case from.Read == "title":
		return l.front.Title, nil
	case from.Read == "count":
		f, err := l.find(ctx, from.In, seeking{reading: true})
		if v := l.unseen(f); err == nil && v != nil {
			return "", later(v)
		}
		return strconv.Itoa(len(f.Matches)), err
	}
	text, err := l.read(ctx, from.In)
	if p, ok := errors.AsType[*pending](err); ok {
		p.nearly = l.park(ctx)
	}
	return text, err
}

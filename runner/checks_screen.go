package runner

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"lookglass/internal/flow"
	"lookglass/internal/sight"
)

func (w *watch) seen(ctx context.Context) (view, error) {
	if w.view == nil {
		v, err := w.observe(ctx)
		if err != nil {
			return nil, err
		}
		w.view = v
	}
	return w.view, nil
}

func (w *watch) title(ctx context.Context, m *flow.Matcher) (finding, error) {
	l, err := w.seen(ctx)
	if err != nil {
		return finding{}, err
	}
	title, absent := l.title()
	if absent != nil {
		return doubtful(absent), nil
	}
	return w.compare(m, "the title", title, nil), nil
}

func (w *watch) sight(ctx context.Context, t *flow.Target, toggle bool) (sighting, view, error) {
	l, err := w.seen(ctx)
	if err != nil {
		return sighting{}, nil, err
	}
	f, err := l.find(ctx, t, seeking{toggle: toggle, reading: true})
	return f, l, err
}

func (w *watch) visible(ctx context.Context, t *flow.Target, wanted bool) (finding, error) {
	f, l, err := w.sight(ctx, t, false)
	if err != nil {
		return finding{}, err
	}
	expected := t.Summary + " to be gone"
	if wanted {
		expected = t.Summary + " to be visible"
	}
	if len(f.Matches) > 0 {
		seen := "it is at " + sight.Place(f.Matches[0].Box)
		if f.fallback != nil {
			seen += ", by the fallback " + f.fallback.Summary
		}
		if wanted {
			seen = t.Summary + strings.TrimPrefix(seen, "it")
		}
		return found(wanted, seen, expected), nil
	}
	if v := unseen(l, f); v != nil {
		return doubtful(v), nil
	}
	title, absent := l.title()
	seen := fmt.Sprintf("it was not found in %s", w.quote(title))
	if absent != nil {
		seen = absent.text
	} else if f.Trouble() != notFound {
		seen += ": " + f.Trouble()
	}
	result := found(!wanted, seen, expected)
	result.absence = true
	return result, nil
}

func (w *watch) count(ctx context.Context, t *flow.Target, m *flow.Matcher) (finding, error) {
	f, l, err := w.sight(ctx, t, false)
	if err != nil {
		return finding{}, err
	} else if v := unseen(l, f); v != nil {
		return doubtful(v), nil
	}
	result := w.compare(m, "the count of "+t.Summary, strconv.Itoa(len(f.Matches)), nil)
	result.absence = true
	return result, nil
}

func (w *watch) text(ctx context.Context, t *flow.Target, m *flow.Matcher) (finding, error) {
	l, err := w.seen(ctx)
	if err != nil {
		return finding{}, err
	}
	text, err := l.read(ctx, t)
	if p, ok := errors.AsType[*pending](err); ok {
		return doubtful(p.verdict), nil
	}
	w.maskShown(t, "", text)
	return w.compare(m, "the text", text, l.fold), err
}

func (w *watch) checked(ctx context.Context, t *flow.Target, wanted bool) (finding, error) {
	f, l, err := w.sight(ctx, t, true)
	if err != nil {
		return finding{}, err
	} else if p := l.single(f); p != nil {
		return finding{truth: unsure, status: p.status, text: t.Summary + ": " + p.text}, nil //nolint:nilerr // a target that is not there yet is a finding
	} else if f.Toggle.Doubt != "" {
		return doubtful(skipped("%s", f.Toggle.Doubt)), nil
	}
	return found(f.Toggle.On == wanted, "it is "+checkedness(f.Toggle.On), t.Summary+" to be "+checkedness(wanted)), nil
}

package runner

import (
	"context"
	"errors"
	"fmt"

	"lookglass/internal/outcome"
)

// verdict ends a step other than by passing.
type verdict struct {
	status outcome.Status
	text   string
	// expected is set if text is that of a check, as in "expected X, but Y".
	expected string
	// absent is set if the step's target is not there, which optional forgives.
	absent bool
	// placed is set once text starts with the step that it is about.
	placed bool
}

func (v *verdict) Error() string { return v.text }

func failed(format string, args ...any) *verdict {
	return &verdict{status: outcome.Failed, text: fmt.Sprintf(format, args...)}
}

func skipped(format string, args ...any) *verdict {
	return &verdict{status: outcome.Skipped, text: fmt.Sprintf(format, args...)}
}

func blocked(format string, args ...any) *verdict {
	return &verdict{status: outcome.Blocked, text: fmt.Sprintf(format, args...)}
}

// stopped is the verdict on work whose context has ended.
func stopped(ctx context.Context) *verdict {
	if v, ok := errors.AsType[*verdict](context.Cause(ctx)); ok {
		return &verdict{status: v.status, text: v.text}
	}
	return blocked("stopped by the user")
}

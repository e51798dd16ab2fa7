// Package pause waits in ways that a context can end.
package pause

import (
	"context"
	"time"
)

// For sleeps for d, or returns the context's cause if that ends first.
func For(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-timer.C:
		return nil
	}
}

// tick is short beside anything that a person or a program does on screen.
const tick = 10 * time.Millisecond

// Until asks done until it says yes, and reports whether it did so within limit.
func Until(ctx context.Context, limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); !done(); {
		if time.Now().After(deadline) || For(ctx, tick) != nil {
			return false
		}
	}
	return true
}

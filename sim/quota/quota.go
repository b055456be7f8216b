// Package quota lets a simulation ask whether it may take more memory. What a
// run needs shows only as it goes on, and Go cannot recover from running out.
package quota

import (
	"context"
	"errors"

	"github.com/collsim/collsim/sim"
)

// ErrExceeded is a run that was stopped before it used up the memory.
var ErrExceeded = errors.New("this needs more memory than collsim may use here")

// Check returns ErrExceeded, perhaps wrapped, unless the process can take more
// bytes in one piece. It is quick, and safe for concurrent use.
type Check func(more sim.Bytes) error

// Allows calls the check. A nil Check allows everything.
func (c Check) Allows(more sim.Bytes) error {
	if c == nil {
		return nil
	}
	return c(more)
}

type key struct{}

// With limits the memory of all that runs under a context, as a deadline limits its time.
func With(ctx context.Context, check Check) context.Context {
	return context.WithValue(ctx, key{}, check)
}

// Of is the context's check, or nil.
func Of(ctx context.Context) Check {
	check, _ := ctx.Value(key{}).(Check)
	return check
}

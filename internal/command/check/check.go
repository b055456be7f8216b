// Package check tries a user's algorithm on many small calls, and finds the
// smallest on which it fails.
package check

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/script"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/quota"
)

// MaxRanks is the most that a check may try.
const MaxRanks = 1024

// UsualRanks has every small count, and those around the next powers of two.
func UsualRanks() []int {
	return []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 24, 31, 32, 33}
}

// Report is what a check found.
type Report struct {
	Passed int
	// Declined counts the cases that the script turned down with require, and
	// Requirements lists its reasons.
	Declined     int
	Requirements []string
	Failure      *Failure
}

// Failure is the first case that went wrong.
type Failure struct {
	Case
	Text string
}

// where stands for the step in errors, which then lose it: there is no scenario file to point to.
const where = "check"

func withoutStep(err error) string { return strings.Replace(err.Error(), where+": ", "", 1) }

// Run tries cases until one fails. The library, or the default if it is nil, serves the collectives that the algorithm calls.
func Run(ctx context.Context, library *coll.Library, a *coll.Algorithm, rankCounts []int) (Report, error) {
	runner := run.NewRunner(run.Options{})
	defer runner.Close()
	var report Report
	for c := range cases(a, rankCounts) {
		c.Library = library
		fault, err := try(ctx, runner, a, c)
		declined, isDeclined := errors.AsType[*script.Unsupported](err)
		switch {
		case ctx.Err() != nil:
			return report, ctx.Err()
		case errors.Is(err, quota.ErrExceeded):
			return report, fmt.Errorf("%s: %v cannot be checked on %d ranks: %s", a.File, a.Collective, c.Ranks, withoutStep(err))
		case isDeclined:
			report.Declined++
			report.Requirements = lists.AppendNew(report.Requirements, declined.Because)
		case err != nil:
			report.Failure = &Failure{c, withoutStep(err)}
			return report, nil
		case fault != "":
			report.Failure = &Failure{c, fault}
			return report, nil
		default:
			report.Passed++
		}
	}
	return report, nil
}

func try(ctx context.Context, runner *run.Runner, a *coll.Algorithm, c Case) (fault string, err error) {
	result, err := runner.Run(ctx, c.scenario(a))
	switch {
	case err != nil:
		return "", err
	case result.Steps[0].Check == results.Wrong:
		return "wrong result: " + result.Steps[0].Fault, nil
	case a.Collective == coll.Barrier && c.Ranks > 1:
		return holdsEveryone(ctx, runner, a, c)
	}
	return "", nil
}

// holdsEveryone has each rank in turn come late to a barrier. Nobody may leave before it.
func holdsEveryone(ctx context.Context, runner *run.Runner, a *coll.Algorithm, c Case) (fault string, err error) {
	const delay = 1000 * sim.Second
	for late := range c.Ranks {
		delayed := *a
		delayed.Run = func(comm coll.Comm, args coll.Args) {
			if comm.Rank() == late {
				comm.Compute(delay)
			}
			a.Run(comm, args)
		}
		result, err := runner.Run(ctx, c.scenario(&delayed))
		if err != nil {
			return "", fmt.Errorf("if rank %d comes late: %w", late, err)
		}
		if sim.Duration(result.Steps[0].Latency.Min) < delay {
			return fmt.Sprintf("if rank %d comes late, another rank leaves the barrier before it has entered", late), nil
		}
	}
	return "", nil
}

// Hint says what is special about the case, given that the plainer ones passed.
func (f *Failure) Hint() string {
	switch {
	case f.Unbuffered:
		return "It works while MPI buffers each send. MPI need not, and does not for long messages: use sendrecv or isend."
	case f.Knob.Key != "":
		return fmt.Sprintf("It works unless the step sets %s.", f.Knob.Key)
	case f.InPlace:
		return `It works unless the call is in place, where send and recv overlap. To decline that: require(not in_place, "separate buffers")`
	case f.Op == data.Affine:
		return `It works for sum, but affine is not commutative. To decline that: require(op.commutative, "a commutative operation")`
	}
	return ""
}

// Package run simulates a scenario.
package run

import (
	"context"
	"errors"
	"fmt"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/quota"
)

// Options are what a run needs beside its scenario. The zero value will do.
type Options struct {
	// Detail adds each rank's messages and checksum to the result.
	Detail bool
	// Trace adds the Recording that pictures are drawn from.
	Trace bool
	// Log gets the lines of coll_base_verbose.
	Log func(line string)
	// Progress is called now and then with the messages sent so far.
	Progress func(messages int64)
	// FoldFailed, if not nil, hears what a long step takes in full, when folding it fails the check. An error refuses the run.
	FoldFailed func(Effort) error
	// DataBudget, if not 0, is what `data: auto` may spend on real data, in place of the usual 256 MiB.
	DataBudget sim.Bytes

	repetition int // of a noisy run
}

// Failure is an error of the simulated program, such as a deadlock or an MPI
// error. Any other error is one of the input.
type Failure struct{ Err error }

func (f *Failure) Error() string { return f.Err.Error() }

func (f *Failure) Unwrap() error { return f.Err }

// Run simulates one scenario. A wrong result is no error: the step's Check says so.
func Run(ctx context.Context, s *scenarios.Scenario, options Options) (results.Run, error) {
	r := NewRunner(options)
	defer r.Close()
	return r.Run(ctx, s)
}

// Runner simulates scenarios one after another, on the same actors. It is not
// safe for concurrent use: make one for each goroutine.
type Runner struct {
	options Options
	world   *ranks.World
}

// NewRunner makes a Runner, which the caller must Close.
func NewRunner(options Options) *Runner { return &Runner{options, ranks.NewWorld()} }

// Close frees the runner's actors.
func (r *Runner) Close() { r.world.Close() }

// Run is like the function Run. With an error, the result has no steps, but
// still has the warnings and what describes the run.
func (r *Runner) Run(ctx context.Context, s *scenarios.Scenario) (results.Run, error) {
	own := *s // all its simulations share one reading of its files
	own.FS, s = input.From(s.FS), &own
	if isStudy(s) {
		return (&study{Runner: r, scenario: s}).run(ctx)
	}
	_, result, err := r.once(ctx, s, r.options)
	return result, err
}

func (r *Runner) once(ctx context.Context, s *scenarios.Scenario, options Options) (*simulation, results.Run, error) {
	plan, err := Prepare(s, options)
	if err != nil {
		return nil, describe(s), err
	}
	return r.simulate(ctx, plan, 0)
}

// RunPlan runs what has been prepared, once. A deadline other than 0 cuts the run off,
// with ranks.ErrOverdue, as soon as it is sure to end later in virtual time.
func (r *Runner) RunPlan(ctx context.Context, plan *Plan, deadline sim.Time) (results.Run, error) {
	_, result, err := r.simulate(ctx, plan, deadline)
	return result, err
}

func (r *Runner) simulate(ctx context.Context, plan *Plan, deadline sim.Time) (*simulation, results.Run, error) {
	simulation, err := newSimulation(ctx, plan)
	if err == nil {
		simulation.deadline = deadline
		err = simulation.run(ctx, r.world)
		if errors.Is(err, quota.ErrExceeded) && simulation.method.by != "" {
			err = fmt.Errorf("%w, or try data: none", err)
		}
	}
	if err != nil {
		result := plan.Describe()
		result.Recording = simulation.failedRecording(err)
		return nil, result, err
	}
	result := simulation.result()
	r.explainFaults(ctx, simulation, &result)
	if err := r.checkAlone(ctx, plan, &result); err != nil {
		return nil, plan.Describe(), err
	}
	result.Unchecked = simulation.whyUnchecked(result.Steps)
	return simulation, result, nil
}

// classify marks the errors that are the simulated program's own.
func classify(err error) error {
	if errors.Is(err, quota.ErrExceeded) {
		return fmt.Errorf("%w; use fewer ranks, iterations or segments", err)
	}
	_, isCall := errors.AsType[*coll.CallError](err)
	_, isMPI := errors.AsType[*coll.MPIError](err)
	isRefusal := isCall && !isMPI
	isLimit := errors.Is(err, ranks.ErrTooLong) || errors.Is(err, ranks.ErrTooManyBytes)
	if isRefusal || isLimit || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return &Failure{err}
}

package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/quota"
)

// worker runs points one after another on the same actors.
type worker struct {
	*sweep
	runner    *run.Runner
	isLastTry bool
	// Of the point in hand.
	place    int
	reported int64
}

// run fails only for a point that has run out of memory, and is to have another try.
func (w *worker) run(ctx context.Context, place int) error {
	point := w.mine[place]
	c := w.costs[point]
	w.place, w.reported = place, 0

	var result results.Run
	err := w.fits(c)
	tooLarge := err != nil
	if !tooLarge {
		w.announceUnfolded(c)
		result, err = w.runWithinBudget(ctx, point)
	}
	if err != nil && ctx.Err() != nil {
		return nil //nolint:nilerr // the sweep looks at the context itself
	}
	if errors.Is(err, quota.ErrExceeded) {
		tooLarge = true
		w.retire() // its pools have the memory
		if !w.isLastTry {
			w.logs[place] = nil
			w.Progress.WorkDone.Add(-w.reported)
			return err
		}
	}
	name, label := w.points.Label(point)
	result.Name, result.Point = cmp.Or(result.Name, name), label
	if err != nil {
		SetError(&result, err)
	}
	if w.runs[place] = result; !tooLarge { // the next run may have more memory
		w.Checkpoint.keep(point, &w.runs[place])
	}
	w.report(c.work)
	w.Progress.PointsDone.Add(1)
	return nil
}

// SetError makes a result say why its point failed.
func SetError(result *results.Run, err error) {
	result.Error, result.ErrorKind, result.Steps = err.Error(), results.BadInput, []results.Step{}
	if _, failed := errors.AsType[*run.Failure](err); failed {
		result.ErrorKind = results.ProgramFailed
	}
}

func (w *worker) runWithinBudget(ctx context.Context, point int) (results.Run, error) {
	scenario, err := w.points.Scenario(point)
	if err != nil {
		return results.Run{}, err
	}
	if need := min(w.costs[point].memory, w.Memory); w.budget != nil {
		if err := w.budget.Acquire(ctx, int64(need)); err != nil {
			return results.Run{}, err
		}
		defer w.budget.Release(int64(need))
		// An idle runner keeps its pools, which the budget does not count.
		if need > w.Memory/sim.Bytes(2*w.Workers) && len(w.mine) > 1 {
			defer w.Heap.Collect()
			defer w.retire()
		}
	}
	w.Heap.Expect(w.costs[point].memory)
	return w.runOne(ctx, scenario)
}

func (w *worker) runOne(ctx context.Context, scenario *scenarios.Scenario) (result results.Run, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			w.runner, err = nil, &run.Failure{Err: fmt.Errorf("internal error: %v", fault)}
		}
	}()
	if tasks, ok := w.points.(Tasks); ok {
		return tasks.Do(ctx, w.mine[w.place], w.reportMessages)
	}
	if w.runner == nil {
		options := w.Run
		options.Progress, options.FoldFailed = w.reportMessages, w.foldFailed
		if options.Log != nil && len(w.mine) > 1 {
			options.Log = func(line string) { w.logs[w.place] = append(w.logs[w.place], line) }
		}
		w.runner = run.NewRunner(options)
	}
	return w.runner.Run(ctx, scenario)
}

func (w *worker) reportMessages(messages int64) {
	if c := w.costs[w.mine[w.place]]; c.messages > 0 {
		w.report(int64(float64(c.work) * min(float64(messages)/float64(c.messages), 0.99)))
	}
}

// report says how much of the point in hand is done.
func (w *worker) report(work int64) {
	if work > w.reported {
		w.Progress.WorkDone.Add(work - w.reported)
		w.reported = work
	}
}

func (w *worker) retire() {
	if w.runner != nil {
		w.runner.Close()
		w.runner = nil
	}
}

package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/collsim/collsim/internal/heap"
	"github.com/collsim/collsim/internal/parallel"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

// Options say how to run a list of points. The zero value will do.
type Options struct {
	// Run is for each point, but its Progress is not used.
	Run run.Options
	// Workers is how many points run at once; by default, one for each core.
	Workers int
	// Memory is the budget for the points that run at once; by default, half of
	// what the machine has. A point that needs more runs alone.
	Memory sim.Bytes
	Shard  Shard
	// Checkpoint, if not nil, keeps finished points, and supplies those that it kept before.
	Checkpoint *Checkpoint
	// Progress, if not nil, can be read from any goroutine while the points run.
	Progress *Progress
	// Notice gets what the user should know before the points start.
	Notice func(text string)
}

// Progress counts points, and work in units of about one message.
type Progress struct {
	Points, PointsDone atomic.Int64
	Work, WorkDone     atomic.Int64 // only of the points that are not from a checkpoint
}

// Run simulates the points, or one shard of them, and returns their results in
// order. A point that fails has its error in its result. Run itself fails only
// if the context ends.
func Run(ctx context.Context, points Points, options Options) (results.Document, error) {
	s := &sweep{Options: options, points: points}
	s.Workers = max(1, min(cmp.Or(s.Workers, parallel.Cores()), points.Len()))
	if s.Progress == nil {
		s.Progress = new(Progress)
	}
	if s.Notice == nil {
		s.Notice = func(string) {}
	}
	document := results.Document{Schema: results.Schema}
	if err := s.estimate(ctx); err != nil {
		return document, err
	}
	s.mine = s.Shard.choose(s.costs)
	s.runs, s.logs = make([]results.Run, len(s.mine)), make([][]string, len(s.mine))
	fingerprint := ""
	if s.Shard.Count > 0 || s.Checkpoint != nil {
		fingerprint = Digest(points.Fingerprint(), s.Run.Detail)
	}

	pending := s.resume(fingerprint)
	s.planMemory(pending)
	s.announce(pending)
	err := s.simulate(ctx, pending)
	s.Checkpoint.stop()
	if err != nil {
		return document, err
	}

	for _, lines := range s.logs {
		for _, line := range lines {
			s.Run.Log(line)
		}
	}
	if document.Runs = s.runs; s.Shard.Count > 0 {
		document.Shard = &results.Shard{Index: s.Shard.Index, Count: s.Shard.Count, Of: fingerprint, Total: points.Len(), Points: s.mine}
	}
	return document, nil
}

type sweep struct {
	Options
	points Points
	costs  []cost // by point

	// By place in this shard.
	mine []int
	runs []results.Run
	logs [][]string

	room    *semaphore.Weighted // nil if every point is small
	ceiling sim.Bytes           // for one point
}

// resume fills in what the checkpoint has, and returns the places that are left.
func (s *sweep) resume(fingerprint string) (pending []int) {
	kept := s.Checkpoint.start(Digest(fingerprint, s.Shard), s.Notice)
	for place, point := range s.mine {
		if result, found := kept[point]; found {
			s.runs[place] = result
			continue
		}
		pending = append(pending, place)
		s.Progress.Work.Add(s.costs[point].work)
	}
	done := len(s.mine) - len(pending)
	s.Progress.Points.Store(int64(len(s.mine)))
	s.Progress.PointsDone.Store(int64(done))
	if done > 0 {
		s.Notice(fmt.Sprintf("resuming: %d of %d points were kept from an earlier run", done, len(s.mine)))
	}
	return pending
}

func (s *sweep) simulate(ctx context.Context, pending []int) error {
	workers := make([]*worker, s.Workers)
	for i := range workers {
		workers[i] = &worker{sweep: s}
		defer workers[i].retire()
	}
	return parallel.Each(ctx, len(workers), len(pending), func(w, i int) error {
		workers[w].run(ctx, pending[i])
		return nil
	})
}

// worker runs points one after another on the same actors.
type worker struct {
	*sweep
	runner *run.Runner
	// Of the point in hand.
	place    int
	reported int64
}

func (w *worker) run(ctx context.Context, place int) {
	point := w.mine[place]
	c := w.costs[point]
	w.place, w.reported = place, 0

	var result results.Run
	err := w.fits(c)
	tooLarge := err != nil
	if !tooLarge {
		result, err = w.runWithinBudget(ctx, point)
	}
	if err != nil && ctx.Err() != nil {
		return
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
	if need := min(w.costs[point].memory, w.Memory); w.room != nil {
		if err := w.room.Acquire(ctx, int64(need)); err != nil {
			return results.Run{}, err
		}
		defer w.room.Release(int64(need))
		// An idle runner keeps its pools, which the budget does not count.
		if need > w.Memory/sim.Bytes(2*w.Workers) && len(w.mine) > 1 {
			defer runtime.GC()
			defer w.retire()
		}
	}
	heap.Expect(w.costs[point].memory)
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
		options.Progress = w.reportMessages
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

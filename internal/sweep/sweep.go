package sweep

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/collsim/collsim/internal/host"
	"github.com/collsim/collsim/internal/host/parallel"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/quota"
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
	// Notice gets what the user should know before the points start, or before a long step. It is called from one goroutine at a time.
	Notice func(text string)
	// Heap is for a caller that owns the process. By default Go's collector is left alone.
	Heap Heap
}

// Heap hears what the points are about to do to memory.
type Heap interface {
	// Limit comes first, and is all the memory that the process may use.
	Limit(n sim.Bytes)
	// Expect comes before a point that needs about n bytes.
	Expect(n sim.Bytes)
	// Collect comes after a large point, whose memory the next may need.
	Collect()
}

type untouchedHeap struct{}

func (untouchedHeap) Limit(sim.Bytes) {}

func (untouchedHeap) Expect(sim.Bytes) {}

func (untouchedHeap) Collect() {}

// Progress counts points, and work in units of about one message.
type Progress struct {
	Points, PointsDone atomic.Int64
	Work, WorkDone     atomic.Int64 // only of the points that are not from a checkpoint
}

// Run simulates the points, or one shard of them, and returns their results in
// order. A point that fails has its error in its result. Run itself fails only
// if the context ends, or if the results fill the memory.
func Run(ctx context.Context, points Points, options Options) (results.Document, error) {
	s := &sweep{Options: options, points: points, unfolded: map[string]bool{}}
	s.Workers = max(1, min(cmp.Or(s.Workers, host.Cores()), points.Len()))
	if s.Progress == nil {
		s.Progress = new(Progress)
	}
	if s.Notice == nil {
		s.Notice = func(string) {}
	}
	if s.Heap == nil {
		s.Heap = untouchedHeap{}
	}
	guard := host.NewGuard(s.Memory)
	if quota.Of(ctx) == nil || s.Memory > 0 {
		ctx = quota.With(ctx, guard.Check)
	}
	s.Heap.Limit(guard.Limit())
	document := results.Document{Schema: results.Schema}
	if err := s.estimate(ctx); err != nil {
		return document, err
	}
	s.mine = s.Shard.choose(s.costs)
	if err := quota.Of(ctx).Allows(sim.Bytes(len(s.mine)) * memoryPerResult); err != nil {
		return document, tooManyResults(len(s.mine), err)
	}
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

	budget  *semaphore.Weighted // nil if every point is small
	ceiling sim.Bytes           // for one point

	noticing sync.Mutex
	unfolded map[string]bool // the reasons that have been given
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

// simulate runs the points side by side. Those that run out of memory get a
// second try alone, since the memory may have gone to another point.
func (s *sweep) simulate(ctx context.Context, pending []int) error {
	for len(pending) > 0 {
		started, crowded := s.runOn(ctx, s.Workers, pending, len(pending) == 1)
		for _, place := range crowded {
			s.runOn(ctx, 1, []int{place}, true)
		}
		if pending = pending[started:]; ctx.Err() != nil {
			return ctx.Err()
		}
		if len(pending) == 0 {
			break
		}
		if err := quota.Of(ctx).Allows(sim.MiB); err != nil {
			return tooManyResults(int(s.Progress.PointsDone.Load()), err)
		}
	}
	return nil
}

func tooManyResults(points int, err error) error {
	return fmt.Errorf("the results of %d points fill the memory: %w; use fewer points, or --shard", points, err)
}

// runOn runs places in order, and starts no more once one has run out of memory.
// It returns how many it started, and those that are left for a later try.
func (s *sweep) runOn(ctx context.Context, workerCount int, places []int, isLastTry bool) (started int, left []int) {
	workers := make([]*worker, workerCount)
	for i := range workers {
		workers[i] = &worker{sweep: s, isLastTry: isLastTry}
		defer workers[i].retire()
	}
	var count atomic.Int64
	var lock sync.Mutex
	_ = parallel.Each(ctx, len(workers), len(places), func(w, i int) error {
		count.Add(1)
		err := workers[w].run(ctx, places[i])
		if err != nil {
			lock.Lock()
			defer lock.Unlock()
			left = append(left, places[i])
		}
		return err
	})
	return int(count.Load()), left
}

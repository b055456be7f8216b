package sweep

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/host"
	"github.com/collsim/collsim/internal/host/parallel"
	"github.com/collsim/collsim/internal/host/progress"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

// cost is what a point is expected to take. It depends on nothing but the
// scenario, so that all shards agree on it.
type cost struct {
	messages int64
	memory   sim.Bytes
	// work is in units of one message.
	work int64
	// unfolded is why a long step has to run in full, if one has.
	unfolded string
}

const (
	workPerPoint  = 200
	bytesPerWork  = 256 // memory is filled, moved and checked
	workPerSecond = 4e6 // on one core
	// longRun is the time from which the user is told before the start.
	longRun = 20 * time.Minute
	// memoryPerResult is the least that a finished point keeps.
	memoryPerResult = 700
	// smallMemory is what any machine can spare for each worker.
	smallMemory = 32 * sim.MiB
)

func costOf(e run.Effort) cost {
	return cost{e.Messages, e.Memory, workPerPoint + e.Messages + int64(e.Memory/bytesPerWork), e.Unfolded}
}

func (s *sweep) estimate(ctx context.Context) error {
	s.costs = make([]cost, s.points.Len())
	return parallel.Each(ctx, s.Workers, len(s.costs), func(_, i int) error {
		s.costs[i] = costOf(s.effortOf(ctx, i))
		return nil
	})
}

// effortOf is nothing for a point that is going to fail; running it will say why.
func (s *sweep) effortOf(ctx context.Context, point int) run.Effort {
	defer func() { _ = recover() }()
	if tasks, ok := s.points.(Tasks); ok {
		return tasks.Effort(point)
	}
	scenario, err := s.points.Scenario(point)
	if err != nil {
		return run.Effort{}
	}
	if effort, isTiny := tinyEffort(scenario); isTiny {
		return effort
	}
	plan, err := run.Prepare(scenario, run.Options{Detail: s.Run.Detail, Trace: s.Run.Trace, DataBudget: s.Run.DataBudget})
	if err != nil {
		return run.Effort{}
	}
	effort, _ := plan.Estimate(ctx)
	return effort
}

// tinyEffort guesses at a scenario that is quicker to run than to estimate.
func tinyEffort(s *scenarios.Scenario) (effort run.Effort, isTiny bool) {
	const mostRanks, mostSteps, mostBytes = 32, 32, 4 * sim.MiB
	if s.Ranks > mostRanks || len(s.Steps) > mostSteps || s.Iterations > 1 || s.Noise != nil || s.Bottleneck {
		return effort, false
	}
	for _, step := range s.Steps {
		buffers := int64(s.Ranks)
		if step.Collective.Flow() != coll.Whole && !step.Shared {
			buffers *= buffers
		}
		effort.Messages += 2 * buffers
		effort.Memory += sim.Bytes(step.Count*buffers) * step.Type.Size()
		if effort.Memory > mostBytes || step.Counts != nil || step.Matrix != nil || step.Custom != nil {
			return effort, false
		}
	}
	if s.Data == scenarios.DataNone {
		effort.Memory = 0
	}
	return effort, true
}

// planMemory asks the machine what it has only if some point could matter.
func (s *sweep) planMemory(pending []int) {
	isLarge := func(place int) bool {
		return s.costs[s.mine[place]].memory > cmp.Or(s.Memory/sim.Bytes(s.Workers), smallMemory)
	}
	if !slices.ContainsFunc(pending, isLarge) {
		return
	}
	available := host.Memory()
	s.Memory = cmp.Or(s.Memory, available/2)
	s.budget, s.ceiling = semaphore.NewWeighted(int64(s.Memory)), max(available, s.Memory)
}

func (s *sweep) fits(c cost) error {
	if s.budget == nil || c.memory <= s.ceiling {
		return nil
	}
	return tooLarge(c, s.ceiling)
}

func tooLarge(c cost, limit sim.Bytes) error {
	err := fmt.Errorf("this run would need about %v of memory, and %s for its %.2g messages, but the limit here is %v; "+
		"use fewer ranks or another algorithm, or raise the limit with --memory", c.memory, duration(float64(c.work)), float64(c.messages), limit)
	if c.unfolded != "" {
		return fmt.Errorf("%w. A step cannot be folded, since %s", err, c.unfolded)
	}
	return err
}

func (s *sweep) announce(pending []int) {
	var messages, work, longest float64
	for _, place := range pending {
		if c := s.costs[s.mine[place]]; s.fits(c) == nil {
			messages, work, longest = messages+float64(c.messages), work+float64(c.work), max(longest, float64(c.work))
		}
	}
	if work = max(work/float64(s.Workers), longest); work/workPerSecond >= longRun.Seconds() {
		s.Notice(fmt.Sprintf("this will simulate about %.2g messages, which may take %s; Ctrl-C stops it", messages, duration(work)))
	}
}

// foldFailed is for a step that must run in full after all.
func (s *sweep) foldFailed(effort run.Effort) error {
	c := costOf(effort)
	if limit := max(host.Memory(), s.Memory); c.memory > limit {
		return tooLarge(c, limit)
	}
	s.announceUnfolded(c)
	return nil
}

// announceUnfolded speaks once for each reason.
func (s *sweep) announceUnfolded(c cost) {
	s.noticing.Lock()
	defer s.noticing.Unlock()
	if c.unfolded != "" && !s.unfolded[c.unfolded] {
		s.unfolded[c.unfolded] = true
		s.Notice(fmt.Sprintf("simulating about %.2g messages in full, which may take %s. A step cannot be folded, since %s",
			float64(c.messages), duration(float64(c.work)), c.unfolded))
	}
}

func duration(work float64) string { return progress.Roughly(work / workPerSecond) }

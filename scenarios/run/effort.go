package run

import (
	"cmp"
	"context"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
)

// Effort is roughly what it takes to simulate a scenario.
type Effort struct {
	// Messages also counts the operations on a shared segment, two to a message.
	Messages int64
	Memory   sim.Bytes
	// Unfolded, if not "", is why a long step has to run in full.
	Unfolded string
}

// What the engine needs, as measured on large runs.
const (
	memoryPerRank       = 480
	memoryPerAbsentRank = 16 // of a folded step
	memoryPerOperation  = 18
	memoryPerScheduled  = 10
	memoryPerRequest    = 120
	memoryPerCoroutine  = 16 * sim.KiB
	memoryPerListed     = 600  // per message, with Detail or Bottleneck
	memoryPerDrawn      = 1400 // per message, with a trace and its pictures
	// rehearsalLimit keeps an estimate quick. Beyond it, only segments are counted.
	rehearsalLimit      = 1 << 22
	rehearsedIterations = 32
)

// rehearse runs the programs of a few ranks, each up to a limit of operations, and returns that of a typical one.
func rehearse(ctx context.Context, scenario scenarios.Scenario, limit int64) (*simulation, ranks.Rehearsal, error) {
	// A rehearsal changes components' state, so it gets a plan of its own.
	scenario.Data, scenario.Noise, scenario.Bottleneck = scenarios.DataNone, nil, false
	spare, err := Prepare(&scenario, Options{})
	if err != nil {
		return nil, ranks.Rehearsal{}, err
	}
	s, err := newSimulation(ctx, spare)
	if err != nil {
		return nil, ranks.Rehearsal{}, err
	}

	// The median is that of a typical rank, even if one of the three is a root.
	size := int64(scenario.Ranks)
	var samples [3]ranks.Rehearsal
	for i, rank := range []int64{size / 3, size * 4 / 7, size * 5 / 6} {
		samples[i] = ranks.Rehearse(ctx, spare.Placement, s.allSteps, int(rank), limit)
		if samples[i].OutOfMemory { // the run will soon end in the same way
			return s, samples[i], nil
		}
	}
	slices.SortFunc(samples[:], func(a, b ranks.Rehearsal) int { return cmp.Compare(a.Operations, b.Operations) })
	return s, samples[1], nil
}

// Estimate is usually right within a factor of two. It expects the first try at folding a step to succeed.
func (p *Plan) Estimate(ctx context.Context) (Effort, error) {
	var folded Effort
	rest := *p.Scenario
	rest.Steps, rest.Fold = nil, scenarios.FoldOff
	for i, step := range p.Scenario.Steps {
		plan := p.planFold(ctx, i)
		if plan == nil || plan.obstacle != nil {
			rest.Steps = append(rest.Steps, step)
			continue
		}
		first := plan.rungs[0]
		folded.Messages += first.messages
		folded.Memory = max(folded.Memory, sim.Bytes(p.Scenario.Ranks)*memoryPerAbsentRank+sim.Bytes(first.messages)*memoryPerRequest)
	}
	if len(rest.Steps) == 0 {
		return folded, nil
	}
	others, err := p, error(nil)
	if len(rest.Steps) < len(p.Steps) {
		if others, err = Prepare(&rest, p.options); err != nil {
			return folded, err
		}
	}
	effort, err := others.estimateInFull(ctx)
	if effort.Messages >= foldFrom {
		effort.Unfolded = p.whyUnfolded(ctx)
	}
	effort.Messages, effort.Memory = effort.Messages+folded.Messages, max(effort.Memory, folded.Memory)
	return effort, err
}

// estimateInFull rehearses a few ranks, and scales up.
func (p *Plan) estimateInFull(ctx context.Context) (Effort, error) {
	scenario, size := *p.Scenario, int64(p.Scenario.Ranks)
	scenario.Iterations = min(scenario.Iterations, rehearsedIterations)
	s, typical, err := rehearse(ctx, scenario, rehearsalLimit)
	if err != nil {
		return Effort{}, err
	}
	check, err := p.chooseMethod(ctx)
	if err != nil {
		return Effort{}, err
	}
	if typical.Operations >= rehearsalLimit {
		typical.Operations = max(typical.Operations, s.segmentOperations())
	}

	perRank := sim.Bytes(memoryPerRank + typical.Requests*memoryPerRequest + typical.Scheduled*memoryPerScheduled)
	if typical.Parked {
		perRank += memoryPerCoroutine
	} else {
		perRank += sim.Bytes(typical.Operations * memoryPerOperation)
	}
	effort := Effort{Messages: int64(min(float64(size)*float64((typical.Operations+1)/2), 1<<61)), Memory: sim.Bytes(size) * perRank}
	effort.Memory += check.memory
	messages := float64(effort.Messages) * float64(iterations(p.Scenario)) / float64(iterations(&scenario))
	if p.options.Trace {
		effort.Memory += sim.Bytes(min(messages*memoryPerDrawn, 1<<61))
	} else if p.options.Detail || p.Scenario.Bottleneck {
		effort.Memory += sim.Bytes(min(messages*memoryPerListed, 1<<61))
	}
	effort.Messages = int64(min(messages*float64(p.simulations()), 1<<61))
	return effort, nil
}

// segmentOperations is a receive and a send for each segment of each call, as far as they were rehearsed.
func (s *simulation) segmentOperations() int64 {
	var operations float64
	for i := range s.steps {
		if step := &s.steps[i]; step.Choice != nil {
			first, _ := step.comm.seat(0)
			calls := append([]*coll.Call{{Choice: step.Choice}}, step.calls[max(first, 0)].Nested...)
			if segment := smallestSegment(calls); segment > 0 {
				operations += 2 * float64(step.size()/max(segment, step.Type.Size())) * float64(s.plan.loopFor(step.Step).calls)
			}
		}
	}
	return int64(min(operations*float64(iterations(s.plan.Scenario)), 1<<61))
}

// smallestSegment is 0 if no call cuts its data.
func smallestSegment(calls []*coll.Call) (least sim.Bytes) {
	for _, call := range calls {
		for _, size := range []sim.Bytes{call.Choice.Tuning.SegmentSize, smallestSegment(call.Nested)} {
			if size > 0 && (least == 0 || size < least) {
				least = size
			}
		}
	}
	return least
}

package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
)

const (
	// DataBudget is the most that `data: auto` spends on the buffers of a step.
	DataBudget = 256 * sim.MiB
	// DataLimit is the most that `data: real` may ask for.
	DataLimit = 8 * sim.GiB
	// dataPerRank is about what it takes to track a rank's buffers, however small.
	dataPerRank = 8 * sim.KiB
)

// chooseData says why the run goes without real data, or "" if it has them.
func (p *Plan) chooseData() (string, error) {
	if p.Scenario.Data == scenarios.DataNone {
		return "data is none", nil
	}
	need := p.dataBytes()
	switch {
	case p.Scenario.Data == scenarios.DataAuto && need > DataBudget:
		return fmt.Sprintf("real data would take %v, and data: auto allows %v", need, DataBudget), nil
	case need > DataLimit:
		return "", fmt.Errorf("real data would take %v, more than the limit of %v; use data: none, which gives the same times", need, DataLimit)
	}
	return "", nil
}

// dataBytes is the memory for the buffers that can be in use at once, and for shared segments.
func (p *Plan) dataBytes() sim.Bytes {
	var most, all, shared float64
	counted := map[*coll.Table]bool{}
	for _, step := range p.Steps {
		var bytes float64
		for _, g := range step.groups {
			for rank := range g.Table.Group().Size() {
				bytes += float64(g.call.Memory(rank))
			}
			if mapped := g.Table.SharedBytes(); mapped > 0 && !counted[g.Table] {
				shared, counted[g.Table] = shared+float64(mapped), true
			}
		}
		most, all = max(most, bytes), all+bytes
	}
	if p.Scenario.Measure == scenarios.Flow {
		most = all
	}
	return sim.Bytes(min(most+shared, 1<<62)) + sim.Bytes(p.Scenario.Ranks)*dataPerRank
}

// Effort is roughly what it takes to simulate a scenario.
type Effort struct {
	// Messages also counts the operations on a shared segment, two to a message.
	Messages int64
	Memory   sim.Bytes
}

// What the engine needs, as measured on large runs.
const (
	memoryPerRank      = 480
	memoryPerOperation = 18
	memoryPerRequest   = 120
	memoryPerCoroutine = 16 * sim.KiB
	memoryPerListed    = 600  // per message, with Detail or Bottleneck
	memoryPerDrawn     = 1400 // per message, with a trace and its pictures
	// rehearsalLimit keeps an estimate quick. Beyond it, only segments are counted.
	rehearsalLimit      = 1 << 22
	rehearsedIterations = 32
)

// Estimate rehearses a few ranks, and scales up. It is usually right within a
// factor of two.
func (p *Plan) Estimate(ctx context.Context) (Effort, error) {
	// A rehearsal changes components' state, so it gets a plan of its own.
	scenario := *p.Scenario
	scenario.Data, scenario.Iterations = scenarios.DataNone, min(scenario.Iterations, rehearsedIterations)
	scenario.Noise, scenario.Bottleneck = nil, false
	spare, err := Prepare(&scenario, Options{})
	if err != nil {
		return Effort{}, err
	}
	s, err := newSimulation(spare)
	if err != nil {
		return Effort{}, err
	}
	unchecked, err := p.chooseData()
	if err != nil {
		return Effort{}, err
	}

	// The median is that of a typical rank, even if one of the three is a root.
	size := int64(scenario.Ranks)
	var samples [3]ranks.Rehearsal
	for i, rank := range []int64{size / 3, size * 4 / 7, size * 5 / 6} {
		samples[i] = ranks.Rehearse(ctx, p.Placement, s.allSteps, int(rank), rehearsalLimit)
		if samples[i].OutOfMemory { // the run will soon end in the same way
			return Effort{Memory: sim.Bytes(size) * memoryPerRank}, nil
		}
	}
	slices.SortFunc(samples[:], func(a, b ranks.Rehearsal) int { return cmp.Compare(a.Operations, b.Operations) })
	typical := samples[1]
	if typical.Operations >= rehearsalLimit {
		typical.Operations = max(typical.Operations, s.segmentOperations())
	}

	perRank := sim.Bytes(memoryPerRank + typical.Requests*memoryPerRequest)
	if typical.Parked {
		perRank += memoryPerCoroutine
	} else {
		perRank += sim.Bytes(typical.Operations * memoryPerOperation)
	}
	effort := Effort{Messages: int64(min(float64(size)*float64((typical.Operations+1)/2), 1<<61)), Memory: sim.Bytes(size) * perRank}
	if unchecked == "" {
		effort.Memory += 2 * p.dataBytes() // algorithms have scratch buffers too
	}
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

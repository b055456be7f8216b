package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/origin"
	"github.com/collsim/collsim/results"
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

// What following the contributions takes, as measured on large runs.
const (
	followingPerRank      = 600
	followingPerOperation = 150 // that a rank has written down, and not yet carried out
	followingPerRequest   = 150
)

// allowance is what `data: auto` spends on following the contributions.
type allowance struct {
	messages int64 // or blocks of an all-to-all; 0 is any number
	origin.Budget
}

func (a allowance) has(messages int64) bool { return a.messages == 0 || messages <= a.messages }

// allowance is small for the library's algorithms, which its tests have checked,
// so that large runs stay quick. It is large if all steps are in doubt.
func (p *Plan) allowance() allowance {
	if slices.ContainsFunc(p.Steps, func(s PlannedStep) bool { return s.IsCall() && !s.isInDoubt() }) {
		return allowance{2_500_000, origin.Budget{Work: 1 << 27, Memory: 512 * sim.MiB}}
	}
	return allowance{0, origin.Budget{Work: 1 << 32, Memory: sim.GiB}}
}

// method is how a run is checked.
type method struct {
	by        results.CheckedBy // "" if it is not
	memory    sim.Bytes         // about what the check takes
	dataBytes sim.Bytes         // what real data would take
}

// chooseMethod takes the best check that the scenario can afford.
func (p *Plan) chooseMethod(ctx context.Context) (method, error) {
	if p.Scenario.Data == scenarios.DataNone {
		return method{}, nil
	}
	need := p.dataBytes() + p.sharedBytesOfParts(ctx)
	switch {
	case p.Scenario.Data == scenarios.DataAuto && need > p.dataBudget():
	case need > DataLimit:
		return method{}, fmt.Errorf("real data would take %v, more than the limit of %v; use data: auto, which gives the same times", need, DataLimit)
	default:
		return method{by: results.ByData, memory: 2 * need}, nil // algorithms have scratch buffers too
	}

	memory, fits, err := p.followingCost(ctx)
	if !fits {
		return method{dataBytes: need}, err
	}
	return method{by: results.ByContributions, memory: memory, dataBytes: need}, err
}

func (p *Plan) dataBudget() sim.Bytes { return cmp.Or(p.options.DataBudget, DataBudget) }

// followingCost is the memory that following the contributions takes, and whether the run can afford it.
func (p *Plan) followingCost(ctx context.Context) (memory sim.Bytes, fits bool, err error) {
	most, size, blocks := p.allowance(), int64(p.Scenario.Ranks), p.exchangedBlocks()
	memory = sim.Bytes(size)*followingPerRank + sim.Bytes(blocks)*2*origin.StretchBytes
	if memory > most.Memory || !most.has(blocks) {
		return 0, false, nil
	}
	// A message is two operations. If any number will do, a short rehearsal shows the memory.
	const short = 1 << 12
	_, typical, err := rehearse(ctx, oneIteration(p.Scenario), max(2*most.messages/size+2, short))
	memory += sim.Bytes(size) * sim.Bytes((typical.Pending+typical.Scheduled)*followingPerOperation+typical.Requests*followingPerRequest)
	return memory, err == nil && most.has(size*typical.Operations/2) && memory <= most.Memory, err
}

// exchangedBlocks is how many blocks the results of the largest all-to-all have.
func (p *Plan) exchangedBlocks() (most int64) {
	for _, step := range p.Steps {
		if !step.IsCall() || step.Collective.Flow() != coll.Exchanging || step.Collective.Neighbourly() {
			continue
		}
		var blocks int64
		for _, g := range step.comm.groups {
			blocks += int64(g.Size()) * int64(g.Peers().Size())
		}
		most = max(most, blocks)
	}
	return most
}

// sharedBytesOfParts is the segments on communicators that algorithms make for themselves. Only a rehearsal shows those.
func (p *Plan) sharedBytesOfParts(ctx context.Context) sim.Bytes {
	if !p.Framework.MayShareParts() {
		return 0
	}
	s, _, err := rehearse(ctx, oneIteration(p.Scenario), rehearsalLimit)
	if err != nil {
		return 0 // the run will report it
	}
	return s.plan.Framework.SharedBytesOfParts()
}

// oneIteration is what checks them all.
func oneIteration(s *scenarios.Scenario) scenarios.Scenario {
	single := *s
	single.Iterations, single.Noise, single.Bottleneck = 1, nil, false
	return single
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

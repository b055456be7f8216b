package run

import (
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// This file turns a machine's doubt about each call into the ranges of a result.

// Doubt is how far the predicted time of a step may be from the real one. It
// does not apply under the textbook models.
func (p *Plan) Doubt(step *PlannedStep) (doubt machine.Doubt, applies bool) {
	m := &p.Scenario.Machine
	if !step.IsCall() {
		return machine.Doubt{}, m.Model == machine.Hierarchical
	}
	call := machine.Call{Collective: step.CallName(), Algorithm: NoAlgorithm, Size: step.size()}
	if step.Choice != nil {
		call.Algorithm = step.Choice.Algorithm.Name
	}
	call.Ranks, call.Nodes = p.extent(step)
	return m.Doubt(call)
}

// extent counts the ranks and nodes of the communicator that a step's result describes.
func (p *Plan) extent(step *PlannedStep) (members, nodes int) {
	if step.comm.seats == nil {
		return p.Placement.Ranks(), p.Placement.Nodes()
	}
	groups := []*ranks.Group{step.Table.Group()}
	if groups[0].IsInter() {
		groups = append(groups, groups[0].Peers())
	}
	used := map[uint32]bool{}
	for _, group := range groups {
		members += group.Size()
		for rank := range group.Size() {
			used[p.Placement.Address(group.WorldRank(rank)).Node] = true
		}
	}
	return members, len(used)
}

// stepRange is that of the slowest rank's time, or nil.
func (p *Plan) stepRange(step *PlannedStep, r *results.Step) *results.Range {
	doubt, applies := p.Doubt(step)
	if !applies {
		return nil
	}
	if !step.IsCall() {
		return &results.Range{Low: r.Latency.Max, High: r.Latency.Max}
	}
	low, high := doubt.Range(sim.Duration(r.Latency.Max))
	if p.Scenario.Measure != scenarios.OSU { // the time is that of a call without a pause, but real ones may have one
		high += sim.Duration(p.meanPause(step, results.Time(high)))
	}
	return &results.Range{Low: max(results.Time(low), linkBound(p.Scenario, r)), High: results.Time(high)}
}

// linkBound is the least that a step takes because of its busiest link, or 0.
func linkBound(s *scenarios.Scenario, r *results.Step) results.Time {
	// In an application a link can be busy for longer than any rank is in the
	// step: the bytes of early senders move while the receivers still compute.
	if s.Measure == scenarios.Flow && r.BusiestLink != nil && r.BusiestLink.Busy > r.Latency.Max {
		return 0
	}
	return r.LinkBound()
}

// iterationRange leaves the computation as it is. It stretches the rest of an
// iteration as if all steps were at the same end of their ranges, each with the
// weight of its mean latency. The steps' greatest latencies would count a wait twice.
// It gives each wait the same share of doubt.
func iterationRange(s *scenarios.Scenario, a *results.Application, steps []results.Step) *results.Range {
	var weights, low, high float64
	var busiest results.Time
	for i := range steps {
		step := &steps[i]
		if step.Range == nil {
			return nil
		}
		if !step.IsCall() || step.Latency.Avg == 0 {
			continue
		}
		weight := float64(step.Latency.Avg)
		weights += weight
		low += weight * float64(step.Range.Low) / float64(step.Latency.Max)
		high += weight * float64(step.Range.High) / float64(step.Latency.Max)
		if step.BusiestLink != nil {
			busiest = max(busiest, step.BusiestLink.Busy)
		}
	}
	if weights == 0 {
		return &results.Range{Low: a.Iteration, High: a.Iteration}
	}
	low, high = low/weights, high/weights
	exposable := results.Time(sim.Duration(mayBeHidden(s, a, steps)).Scale(high - 1))
	for i := range steps {
		if wait := &steps[i]; wait.Collective == results.Wait && overlaps(s) {
			wait.Range = stretch(wait.Latency.Max, wait.Latency.Max, low, high)
			wait.Range.High += exposable
		}
	}
	r := stretch(a.Iteration, max(a.Iteration-a.Compute, 0), low, high)
	r.High += exposable
	r.Low = max(r.Low, min(busiest, a.Iteration))
	return r
}

// noisyRange is the range of a time with noise, from that of the same time
// without. What noise adds is mostly waiting for late ranks, which the scenario
// states, so it moves the range and does not widen it.
func noisyRange(noisy results.Time, quiet results.Timed) *results.Range {
	if quiet.Range == nil {
		return nil
	}
	if quiet.Time == 0 {
		return &results.Range{Low: noisy, High: noisy}
	}
	low, high := float64(quiet.Range.Low)/float64(quiet.Time), float64(quiet.Range.High)/float64(quiet.Time)
	return stretch(noisy, min(noisy, quiet.Time), low, high)
}

// stretch is the range of a time of which only a part is in doubt, by two factors.
func stretch(time, part results.Time, low, high float64) *results.Range {
	scaled := func(factor float64) results.Time { return results.Time(sim.Duration(part).Scale(factor)) }
	return &results.Range{Low: time - part + scaled(low), High: time - part + scaled(high)}
}

// addNoise gives the result of the median repetition the spread and the range of each of its Times.
func addNoise(s *scenarios.Scenario, result, quiet *results.Run, spreads []*results.Spread) {
	quietTimes := quiet.Times()
	for i, timed := range result.Times() {
		timed.Noise, timed.Range = spreads[i], noisyRange(timed.Time, quietTimes[i])
		if timed.Range != nil && i < len(result.Steps) {
			timed.Range.Low = max(timed.Range.Low, linkBound(s, &result.Steps[i]))
		}
	}
}

package run

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// loop is how a step is repeated to time it. Ranks leave a barrier at different
// times, and that skew is part of what a benchmark reports.
type loop struct {
	calls, warmUp int
	barrier       bool         // before each call
	lateness      sim.Duration // of one rank at the first barrier
}

// loopFor shortens OSU's thousands of calls to the few that reach a steady state.
func (p *Plan) loopFor(step *scenarios.Step) loop {
	switch measure := p.Scenario.Measure; {
	case !step.IsCall() || measure == scenarios.Once || measure == scenarios.Flow:
		return loop{calls: 1}
	case measure == scenarios.PICO && step.Collective.Rooted():
		// The rank that ends such a call last leaves the next barrier first.
		return loop{calls: 2, warmUp: 1, barrier: true}
	case measure == scenarios.PICO && p.Scenario.Machine.Model == machine.Hierarchical:
		// Any other call hands on the skew that noise has caused, and PICO takes each call's slowest rank.
		return loop{calls: 1, barrier: true, lateness: p.Scenario.Machine.MPI.Skew}
	case measure == scenarios.PICO:
		return loop{calls: 1, barrier: true}
	case step.Collective == coll.Barrier:
		return loop{calls: 6, warmUp: 2}
	case p.Scenario.Ranks > 64:
		return loop{calls: 2, warmUp: 1, barrier: true}
	}
	return loop{calls: 3, warmUp: 1, barrier: true}
}

// withCallOverhead adds what a benchmark spends on entering a call and reading the clock.
func (p *Plan) withCallOverhead(l results.Latency) results.Latency {
	s := p.Scenario
	if s.Machine.Model != machine.Hierarchical || s.Measure != scenarios.OSU && s.Measure != scenarios.PICO {
		return l
	}
	overhead := results.Time(s.Machine.MPI.CallOverhead)
	return results.Latency{Min: l.Min + overhead, Avg: l.Avg + overhead, Max: l.Max + overhead}
}

// withPauses adds the operating system's pauses to the mean of many calls, which is what OSU prints.
func (p *Plan) withPauses(step *PlannedStep, l results.Latency) results.Latency {
	if p.Scenario.Measure != scenarios.OSU {
		return l
	}
	delay := p.meanPause(step, l.Max)
	return results.Latency{Min: l.Min + delay, Avg: l.Avg + delay, Max: l.Max + delay}
}

// meanPause is what those pauses add to a call in which every rank waits for every other.
func (p *Plan) meanPause(step *PlannedStep, quiet results.Time) results.Time {
	s, k := p.Scenario, step.Collective
	waitsForAll := !k.Rooted() && !k.Neighbourly() && k != coll.Scan && k != coll.Exscan
	hasOwnNoise := s.Noise != nil && s.Noise.OS.Duration > 0
	if s.Machine.Model != machine.Hierarchical || !waitsForAll || hasOwnNoise {
		return 0
	}
	return results.Time(s.Machine.OS.MeanWithPauses(sim.Duration(quiet), step.Shape.Ranks)) - quiet
}

// loopBarrier is the table whose barrier separates the calls of a loop.
func (p *Plan) loopBarrier() (*coll.Table, error) {
	table, err := p.worldTable()
	if err != nil || p.Scenario.Measure != scenarios.PICO {
		return table, err
	}
	// PICO brings its own barrier, which is the usual recursive doubling.
	if entry, err := p.Library.Menus("").Find(coll.Barrier, "recursive_doubling"); err == nil {
		table, _ = table.Force(entry, coll.Forcing{})
	}
	return table, nil
}

// measure is one rank's part in timing a step. Unless open is nil, a non-blocking call joins it and stays in flight.
func (s *simulation) measure(c ranks.Comm, index, iteration int, open *inFlight) {
	step := &s.steps[index]
	l := s.plan.loopFor(step.Step)
	for call := range l.calls {
		last := call == l.calls-1 && iteration == iterations(s.plan.Scenario)-1
		occasion := (iteration+call)*len(s.steps) + index // one of iteration and call is 0
		if l.barrier {
			c.BeginStep(index, nil)
			if call == 0 && c.Rank() == 0 && l.lateness > 0 {
				c.Compute(l.lateness)
			}
			s.barrier.Bind(c, c.Rank(), &s.barrierCalls).Barrier()
		}
		tally, leave := (*ranks.Tally)(nil), leaves
		if last {
			tally, leave = &step.tally, step.lastMark(c.Rank())
		}
		c.BeginStep(index, tally)
		if s.noise != nil && step.IsCall() {
			c.Compute(s.noise.Lateness(c.Rank(), occasion))
		}
		if call < l.warmUp {
			s.perform(c, index, occasion, false)
			continue
		}
		c.Mark(index*markKinds + enters)
		if open != nil && step.Nonblocking && s.hasCompany(index, *open) {
			s.start(c, index, last, index*markKinds+leave, open)
			continue
		}
		open.waitFor(c, step.Wait)
		s.perform(c, index, occasion, last)
		c.Mark(index*markKinds + leave)
	}
}

// The kinds of mark. A mark is its step's number times markKinds, plus its kind.
const (
	enters = iota
	leaves
	leavesForGood
	skipsForGood // of a rank that is not in the step's communicator
	markKinds
)

func (s *stepState) lastMark(worldRank int) int {
	if s.IsCall() {
		if group, _ := s.comm.seat(worldRank); group < 0 {
			return skipsForGood
		}
	}
	return leavesForGood
}

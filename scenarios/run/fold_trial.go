package run

import (
	"context"
	"math/big"
	"slices"

	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
)

// figures are what a run finds out about a step, as far as folding gives them.
type figures struct {
	ranks       int // that were simulated
	latency     results.Latency
	rendezvous  int64
	byLevel     [machine.LevelCount]ranks.Traffic
	busiestLink *results.LinkTraffic

	fabric *machine.Fabric
	links  []sim.Bytes
}

// trials runs steps of a simulation on orbits.
type trials struct {
	*simulation
	world *ranks.World
}

// run simulates one step on an orbit, and gives the figures of those ranks and rounds alone.
func (t *trials) run(ctx context.Context, index int, orbit machine.Orbit) (*figures, error) {
	p := t.plan
	model, err := cost.NewFolded(&p.Scenario.Machine, p.Placement, &orbit)
	if err != nil {
		return nil, err
	}
	s := *t.simulation
	s.steps, s.watch, s.rendezvous = slices.Clone(s.steps), newStopwatch(p.Scenario, orbit.Ranks), make([]int64, len(s.steps))
	step := &s.steps[index]
	if step.judge, step.tally.Fabric = nil, p.fabric(); step.tally.Fabric != nil {
		step.tally.Fabric.Fold(&orbit)
		step.tally.Links = make([]sim.Bytes, step.tally.Fabric.Links())
	}
	err = t.world.Configure(ranks.Config{
		Placement: p.Placement, Model: model, Orbit: &orbit, Rendezvous: s.rendezvous, OnMark: s.watch.mark, Log: p.options.Log,
	})
	if err == nil {
		err = t.world.Run(ctx, func(c ranks.Comm) { s.measure(c, index, 0, nil) })
	}
	if err != nil {
		return nil, err
	}
	t.barrierCalls = s.barrierCalls
	found := s.figuresOf(index)
	found.ranks, found.fabric, found.links = orbit.Ranks, step.tally.Fabric, step.tally.Links
	return found, nil
}

// line extends what grows by some amount over sampled blocks of rounds, for the missing blocks.
type line struct {
	missing, sampled int64
	copies           int64 // of the orbit, in the cluster
}

// at is the end of the line through two values, times a factor. It reports false if that is too large.
func (l line) at(short, long, factor int64) (int64, bool) {
	v := big.NewInt(long - short)
	v.Mul(v, big.NewInt(l.missing)).Quo(v, big.NewInt(l.sampled)).Add(v, big.NewInt(short)).Mul(v, big.NewInt(factor))
	return v.Int64(), v.IsInt64()
}

// extend gives the figures of the whole step, from those of a short and a long sample.
func (f *figures) extend(long *figures, l line) (*figures, error) {
	var tooLarge error
	count := func(short, long, factor int64) int64 {
		value, fits := l.at(short, long, factor)
		if !fits {
			tooLarge = ranks.ErrTooManyBytes
		}
		return value
	}
	time := func(short, long results.Time) results.Time {
		value, fits := l.at(int64(short), int64(long), 1)
		if !fits || sim.Time(value) >= sim.Horizon {
			tooLarge = ranks.ErrTooLong
		}
		return results.Time(max(value, 0))
	}

	whole := &figures{ranks: f.ranks, rendezvous: count(f.rendezvous, long.rendezvous, l.copies)}
	whole.latency.Max = time(f.latency.Max, long.latency.Max)
	whole.latency.Avg = min(time(f.latency.Avg, long.latency.Avg), whole.latency.Max)
	whole.latency.Min = min(time(f.latency.Min, long.latency.Min), whole.latency.Avg)
	var bytes, longBytes int64
	for level, short := range f.byLevel {
		long := long.byLevel[level]
		whole.byLevel[level] = ranks.Traffic{
			Messages: count(short.Messages, long.Messages, l.copies), Bytes: sim.Bytes(count(int64(short.Bytes), int64(long.Bytes), l.copies)),
		}
		bytes, longBytes = bytes+int64(short.Bytes), longBytes+int64(long.Bytes)
	}
	count(bytes, longBytes, l.copies) // their sum must fit too
	whole.fabric, whole.links = f.fabric, make([]sim.Bytes, len(f.links))
	for i, short := range f.links {
		if short > 0 {
			whole.links[i] = sim.Bytes(count(int64(short), int64(long.links[i]), 1))
		}
	}
	whole.busiestLink = busiest(f.fabric, whole.links)
	return whole, tooLarge
}

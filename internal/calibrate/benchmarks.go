package calibrate

import (
	"cmp"
	"context"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
)

// scenarioOf is the scenario that repeats a measurement of a collective.
func scenarioOf(m *machine.Machine, row *measured.Row, options *Options) *scenarios.Scenario {
	s := &scenarios.Scenario{Library: row.Library, Ranks: row.Ranks, Machine: *m, MCA: options.MCA, FS: options.FS, Data: scenarios.DataNone, Measure: scenarios.OSU}
	makeRoom(&s.Machine, ranksPerNode(&row.Setup))
	placeAsMeasured(s, &row.Setup)

	k, t := row.Collective, datatypeOf(&row.Setup)
	step := scenarios.Step{
		Where: row.Where, Collective: k, Type: t, Count: int64(row.Bytes / t.Size()),
		Component: row.Component, Shared: k.ReducesAndScatters(),
		Forcing: coll.Forcing{
			Algorithm: row.Algorithm, SegmentSize: row.SegmentSize.Pointer(),
			Fanout: row.Fanout.Pointer(), Radix: row.Radix.Pointer(), MaxRequests: row.MaxRequests.Pointer(),
		},
	}
	if k == coll.ReduceScatterBlock {
		step.Count -= step.Count % int64(row.Ranks)
	}
	if row.PICO {
		s.Measure = scenarios.PICO
	}
	s.Steps = []scenarios.Step{step}
	if row.Library != nil { // these settings also decide the nested calls, and the loop's barrier
		s.MCA = append(algorithms.SettingsToReach(componentOf(row), row.Where), s.MCA...)
	}
	return s
}

// componentOf is the component that a row names, or that has its algorithm, or "".
func componentOf(row *measured.Row) string {
	entry, _ := row.Library.Menus(row.Component).Find(row.Collective, cmp.Or(row.Algorithm, coll.NoChoice)) // the run reports a wrong name
	if entry.Algorithm == nil {
		return row.Component
	}
	return cmp.Or(row.Component, entry.Component.Name)
}

// datatypeOf is the type that a row states, or else its benchmark's usual one.
// Only its width matters: some algorithms need an element for each rank.
func datatypeOf(s *measured.Setup) data.Type {
	usual := data.Byte
	if s.PICO || s.Collective.Reduces() {
		usual = data.Int32
	}
	t, err := scenarios.ParseDatatype(cmp.Or(s.Datatype, usual.String()))
	if err != nil {
		t = usual
	}
	if s.Bytes%t.Size() != 0 {
		return data.Byte
	}
	return t
}

// The loops of the point-to-point benchmarks: a round to warm up, then one that is timed.
const rounds = 2

// timePairs is what a point-to-point benchmark would report, as a time per message.
func timePairs(ctx context.Context, world *ranks.World, m *machine.Machine, s *measured.Setup) (sim.Duration, error) {
	roomy := *m
	makeRoom(&roomy, ranksPerNode(s))
	m = &roomy
	placement, err := placePairs(m.Node, s)
	if err != nil {
		return 0, err
	}
	model, err := cost.New(m, placement)
	if err != nil {
		return 0, err
	}
	if s.Kind == measured.ManyPingPongs {
		return timeOneWay(ctx, world, ranks.Config{Placement: placement, Model: model}, s)
	}
	var slowest sim.Duration
	started := make([]sim.Time, s.Pairs)
	err = world.Configure(ranks.Config{Placement: placement, Model: model, OnMark: func(rank, round int, at sim.Time) {
		if round < rounds {
			started[rank] = at
		} else {
			slowest = max(slowest, at-started[rank])
		}
	}})
	if err != nil {
		return 0, err
	}
	err = world.Run(ctx, func(c ranks.Comm) {
		c.BeginStep(0, nil)
		out, in := c.Alloc(data.Byte, int64(s.Bytes)), c.Alloc(data.Byte, int64(s.Bytes))
		for round := range rounds {
			playRound(c, s, out, in)
			if c.Rank() < s.Pairs {
				c.Mark(round + 1)
			}
		}
	})
	switch messages := sim.Duration(s.WindowSize() * s.Pairs); s.Kind {
	case measured.Stream:
		return slowest / messages, err
	case measured.TwoStreams:
		return slowest / (2 * messages), err
	}
	return slowest / 2, err
}

// timeOneWay times many ping-pongs. The pairs start together and share their links fairly, so
// they keep in step: the answers start when all the first messages have arrived.
func timeOneWay(ctx context.Context, world *ranks.World, config ranks.Config, s *measured.Setup) (sim.Duration, error) {
	if err := world.Configure(config); err != nil {
		return 0, err
	}
	start := world.Now()
	err := world.Run(ctx, func(c ranks.Comm) {
		c.BeginStep(0, nil)
		if buffer := c.Alloc(data.Byte, int64(s.Bytes)); c.Rank() < s.Pairs {
			c.Send(buffer, c.Rank()+s.Pairs)
		} else {
			c.Recv(buffer, c.Rank()-s.Pairs)
		}
	})
	return world.Now() - start, err
}

// playRound is one rank's part. The first half of the ranks pairs with the second.
func playRound(c ranks.Comm, s *measured.Setup, out, in data.Buffer) {
	first, peer := c.Rank() < s.Pairs, (c.Rank()+s.Pairs)%c.Size()
	if s.Kind == measured.PingPong {
		if first {
			c.Send(out, peer)
		}
		if c.Recv(in, peer); !first {
			c.Send(out, peer)
		}
		return
	}
	var requests []ranks.Request
	for range s.WindowSize() {
		if !first || s.Kind == measured.TwoStreams {
			requests = append(requests, c.Irecv(in, peer))
		}
	}
	for range s.WindowSize() {
		if first || s.Kind == measured.TwoStreams {
			requests = append(requests, c.Isend(out, peer))
		}
	}
	c.WaitAll(requests...)
	if replies := s.Kind == measured.Stream || s.Acknowledged; replies && first {
		c.Recv(in.First(0), peer)
	} else if replies {
		c.Send(out.First(0), peer)
	}
}

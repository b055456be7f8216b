package calibrate

import (
	"cmp"
	"context"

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
	s := &scenarios.Scenario{Ranks: row.Ranks, Machine: *m, MCA: options.MCA, FS: options.FS, Data: scenarios.DataNone, Measure: scenarios.OSU}
	makeRoom(&s.Machine, ranksPerNode(&row.Setup))
	placeAsMeasured(s, &row.Setup)

	k, t := row.Collective, datatypeOf(&row.Setup)
	step := scenarios.Step{
		Where: row.Where, Collective: k, Type: t, Count: int64(row.Bytes / t.Size()),
		Component: row.Component, Forcing: coll.Forcing{Algorithm: row.Algorithm},
		Shared: k.ReducesAndScatters(),
	}
	if k == coll.ReduceScatterBlock {
		step.Count -= step.Count % int64(row.Ranks)
	}
	if row.PICO {
		s.Measure = scenarios.PICO
	}
	s.Steps = []scenarios.Step{step}
	return s
}

// placeAsMeasured puts the ranks on all of a row's nodes.
func placeAsMeasured(s *scenarios.Scenario, row *measured.Setup) {
	s.Nodes = row.Nodes
	mapping := machine.Mapping(row.MapBy)
	if mapping == machine.BySlot {
		return // equal shares, in the library's default seats
	}
	s.MapBy = mapping
	policy, err := mapping.Policy()
	if err != nil || !policy.FillsNodes() || policy.Resource == machine.BySlot {
		return // the launch reports the error
	}
	if full := policy.PerNode(s.Machine.Node); row.Ranks > (row.Nodes-1)*full {
		s.RanksPerNode = full // as far as that leaves no node empty, nodes are filled in turn
	}
}

// ranksPerNode is the least that the fullest node can have had.
func ranksPerNode(s *measured.Setup) int {
	switch {
	case s.Kind == measured.Collective:
		return (s.Ranks + s.Nodes - 1) / s.Nodes
	case s.Level == machine.Network:
		return s.Pairs
	}
	return 2 * s.Pairs
}

// makeRoom lets ranks beyond a node's cores share its L3 caches, as hardware threads do.
func makeRoom(m *machine.Machine, ranks int) {
	if cores := m.Node.Cores(); ranks > cores {
		caches := cores / m.Node.CoresPerL3
		sharers := (ranks + caches - 1) / caches
		m.Memory.CachePerCore = m.Memory.CachePerCore * sim.Bytes(m.Node.CoresPerL3) / sim.Bytes(sharers)
		m.Node.CoresPerL3 = sharers
	}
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
	var elapsed sim.Duration
	started := make([]sim.Time, s.Pairs)
	err = world.Configure(ranks.Config{Placement: placement, Model: model, OnMark: func(rank, round int, at sim.Time) {
		if round < rounds {
			started[rank] = at
		} else {
			elapsed = max(elapsed, at-started[rank])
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
	window := s.WindowSize()
	messages := map[measured.Kind]int{measured.PingPong: 2, measured.Stream: window * s.Pairs, measured.TwoStreams: 2 * window * s.Pairs}
	return elapsed / sim.Duration(messages[s.Kind]), err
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
	if s.Kind == measured.Stream && first {
		c.Recv(in.First(0), peer)
	} else if s.Kind == measured.Stream {
		c.Send(out.First(0), peer)
	}
}

// placePairs puts senders and receivers as far apart as a level says. It
// shrinks the domains below that level, so that the senders just fill one.
func placePairs(node machine.Node, s *measured.Setup) (*machine.Placement, error) {
	if s.Level == machine.Network {
		return machine.Place(node, 2*s.Pairs, s.Pairs, machine.ByCore)
	}
	level := node.Innermost(s.Level)
	if node.CoresPerL3 = s.Pairs; level == machine.SameL3 {
		node.CoresPerL3 *= 2
	}
	if level > machine.SameNuma {
		node.L3PerNuma = 1
	}
	if level > machine.SameSocket {
		node.NumaPerSocket = 1
	}
	return machine.Place(node, 2*s.Pairs, 0, machine.ByCore)
}

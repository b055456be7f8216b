package han

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// AllgatherIntra is the allgather in two levels, number 1 in han.
//
// Idea: a block enters each node only once. With 2 nodes of 3 ranks:
//
//	gather within:    1→0 2→0  4→3 5→3   one block each
//	allgather across: 0↔3                three blocks each way
//	bcast within:     0→1 0→2  3→4 3→5   all six blocks
//
// Open MPI 5.0.10: mca_coll_han_allgather_intra and mca_coll_han_allgather_intra_simple.
var AllgatherIntra = &coll.Algorithm{
	Collective: coll.Allgather,
	Name:       Intra,
	Idea:       "Each leader gathers the blocks of its node, the leaders do an allgather, and each broadcasts all blocks within its node.",
	Calls:      []coll.Collective{coll.Gather, coll.Allgather, coll.Bcast},
	Cost: twoLevels("⌈log₂ N⌉α + (N−1)qnβ + ⌈log₂ q⌉(2α′ + pnβ′) + (q−1)nβ′", func(within, across level, k int, n sim.Bytes) sim.Duration {
		return twoGathers(within, across, k, n) + within.tree(1, sim.Bytes(within.members*across.members)*n)
	}),
	Run: allgather,
}

// AllgatherSimple is number 2. Open MPI has the same steps twice.
var AllgatherSimple = asSimple(*AllgatherIntra)

func allgatherPhases(c call) []phase {
	return []phase{within(coll.Gather, c.count), across(coll.Allgather, c.q*c.count), within(coll.Bcast, c.nodes*c.q*c.count)}
}

func allgather(c coll.Comm, a coll.Args) {
	s := c.SplitByNode()
	isLeader, count := s.Node.Rank() == 0, a.Send.Count()

	ofNode := scratchIf(isLeader, c, a.Send.Type(), int64(s.Node.Size())*count)
	s.Node.Call(coll.Gather, equalBlocks(a.Send, ofNode, count, 0))
	if isLeader {
		gathered := inNodeOrder(c, &s, a.Recv)
		s.Across.Call(coll.Allgather, equalBlocks(ofNode, gathered, ofNode.Count(), 0))
		reorder(c, a.Recv, gathered, s.ByNode)
	}
	s.Node.Bcast(a.Recv, 0)
}

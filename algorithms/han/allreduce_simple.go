package han

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// AllreduceSimple is the allreduce in two levels, number 2 in han.
//
// Idea: only the leaders use the network, each with the sum of its node. With 2
// nodes of 3 ranks:
//
//	reduce within:    1→0 2→0  4→3 5→3
//	allreduce across: 0↔3
//	bcast within:     0→1 0→2  3→4 3→5
//
// Every node has a first rank, so it also works if the nodes are uneven.
//
// Open MPI 5.0.10: mca_coll_han_allreduce_intra_simple.
var AllreduceSimple = &coll.Algorithm{
	Collective: coll.Allreduce,
	Name:       Simple,
	Idea:       "Each node reduces to its leader, the leaders do an allreduce, and each broadcasts the result within its node.",
	Calls:      []coll.Collective{coll.Reduce, coll.Allreduce, coll.Bcast},
	Cost: twoLevels("⌈log₂ N⌉(α + nβ) + 2⌈log₂ q⌉(α′ + nβ′)", func(within, across level, _ int, n sim.Bytes) sim.Duration {
		return across.tree(1, n) + 2*within.tree(1, n)
	}),
	Run: allreduceSimple,
}

func allreduceSimplePhases(c call) []phase {
	return []phase{within(coll.Reduce, c.count), across(coll.Allreduce, c.count), within(coll.Bcast, c.count)}
}

func allreduceSimple(c coll.Comm, a coll.Args) {
	s := c.SplitByNode()
	s.Node.Reduce(a.Send, a.Recv, a.Op, 0)
	if s.Node.Rank() == 0 {
		s.Across.Call(coll.Allreduce, coll.Args{Send: a.Recv, Recv: a.Recv, Op: a.Op, InPlace: true})
	}
	s.Node.Bcast(a.Recv, 0)
}

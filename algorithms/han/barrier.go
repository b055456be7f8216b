package han

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// BarrierSimple is han's only barrier.
//
// Idea: a barrier within the node tells the leader that its ranks have arrived.
// A barrier of the leaders tells it that all have, and a second barrier within
// the node passes that on. With 2 nodes of 3 ranks:
//
//	within: 0 1 2 | 3 4 5
//	across: 0       3
//	within: 0 1 2 | 3 4 5
//
// Open MPI 5.0.10: mca_coll_han_barrier_intra_simple.
var BarrierSimple = &coll.Algorithm{
	Collective: coll.Barrier,
	Name:       Simple,
	Idea:       "A barrier within each node, one among the nodes' leaders, and another within each node.",
	Calls:      []coll.Collective{coll.Barrier},
	Cost:       base.Roughly(barrierCost, base.Never, 2), // ranks that are already in the last barrier disturb their leader
	Run:        barrier,
}

var barrierCost = twoLevels("⌈log₂ N⌉α + 2⌈log₂ q⌉α′", func(within, across level, _ int, _ sim.Bytes) sim.Duration {
	return across.tree(1, 0) + 2*within.tree(1, 0)
})

func barrierPhases(call) []phase {
	return []phase{within(coll.Barrier, 0), across(coll.Barrier, 0), within(coll.Barrier, 0)}
}

func barrier(c coll.Comm, _ coll.Args) {
	s := c.SplitByNode()
	s.Node.Barrier()
	if s.Node.Rank() == 0 {
		s.Across.Barrier()
	}
	s.Node.Barrier()
}

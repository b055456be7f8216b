package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// BarrierTree is the binomial-tree barrier, number 6 in tuned.
//
// Idea: reports flow up a binomial tree to rank 0, and the release flows down
// it. With 8 ranks:
//
//	arrive:  1→0 3→2 5→4 7→6, then 2→0 6→4, then 4→0
//	release: 0→4, then 0→2 4→6, then 0→1 2→3 4→5 6→7
//
// Cost: 2⌈log₂ p⌉α: twice the time of bruck, for only 2(p−1) messages.
//
// Open MPI 4.1.4: ompi_coll_base_barrier_intra_tree.
var BarrierTree = &coll.Algorithm{
	Collective: coll.Barrier,
	Name:       "tree",
	Idea:       "Reports flow up a binomial tree to rank 0, and the release flows down it.",
	Cost: coll.Cost{
		Formula: "2⌈log₂ p⌉α",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return m.Rounds(2*CeilLog2(s.Ranks), 0)
		},
	},
	Run: barrierTree,
}

func barrierTree(c coll.Comm, _ coll.Args) {
	t := inOrderBinomialTree(FromRoot(c, 0))

	// Arrive. Rank 0's parent is NoRank, so messages to and from it do nothing.
	for i := range t.degree {
		c.Recv(signal, t.child(i))
	}
	c.Send(signal, t.parent)

	// Release.
	c.Recv(signal, t.parent)
	for i := t.degree - 1; i >= 0; i-- {
		c.Send(signal, t.child(i))
	}
}

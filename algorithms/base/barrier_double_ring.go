package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// BarrierDoubleRing is the token barrier, number 2 in tuned.
//
// Idea: a token goes round the ring twice. When it first comes back, rank 0
// knows that all have arrived; the second trip tells the others. With 4 ranks:
//
//	arrive:  0→1→2→3→0
//	release: 0→1→2→3→0
//
// Cost: 2pα.
//
// Open MPI 4.1.4: ompi_coll_base_barrier_intra_doublering.
var BarrierDoubleRing = &coll.Algorithm{
	Collective: coll.Barrier,
	Name:       "double_ring",
	Idea:       "A token goes round the ring twice: once to see that all have arrived, once to release them.",
	Cost: coll.Cost{
		Formula: "2pα",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return m.Rounds(2*s.Ranks, 0)
		},
	},
	Run: barrierDoubleRing,
}

func barrierDoubleRing(c coll.Comm, _ coll.Args) {
	next, previous := Ahead(c, 1), Behind(c, 1)
	if c.Rank() == 0 {
		c.Send(signal, next) // arrive
		c.Recv(signal, previous)
		c.Ssend(signal, next) // release
		c.Recv(signal, previous)
		return
	}
	c.Recv(signal, previous) // arrive
	c.Send(signal, next)
	c.Recv(signal, previous) // release
	c.Ssend(signal, next)
}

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

// BarrierDoubleRingFromAny is BarrierDoubleRing in which rank 0 takes the token from
// any rank. It works out the rank before it as −1, and that is MPI_ANY_SOURCE.
//
// Open MPI 4.1.1: ompi_coll_base_barrier_intra_doublering.
var BarrierDoubleRingFromAny = &coll.Algorithm{
	Collective: coll.Barrier,
	Name:       BarrierDoubleRing.Name,
	Idea:       BarrierDoubleRing.Idea,
	Cost:       BarrierDoubleRing.Cost,
	Run:        barrierDoubleRingFromAny,
}

func barrierDoubleRingFromAny(c coll.Comm, a coll.Args) {
	// With a tag of its own, rank 0 cannot take a message from the barrier of the next step.
	c.Comm = c.WithTag(c.Tag() + coll.TagsPerCall - 1)
	if c.Rank() != 0 {
		barrierDoubleRing(c, a)
		return
	}
	next := Ahead(c, 1)
	c.Send(signal, next) // arrive
	c.RecvAny(signal)
	c.Ssend(signal, next) // release
	c.RecvAny(signal)
}

package base

import "github.com/collsim/collsim/algorithms/coll"

// BarrierBruck is the dissemination barrier, number 4 in tuned.
//
// Idea: each rank signals the one 1, 2, 4 and so on places ahead, and so hears
// of twice as many behind it in every round. Any rank count will do. With 5:
//
//	round 1: 0→1 1→2 2→3 3→4 4→0
//	round 2: 0→2 1→3 2→4 3→0 4→1
//	round 3: 0→4 1→0 2→1 3→2 4→3
//
// Cost: ⌈log₂ p⌉α.
//
// Open MPI 4.1.4: ompi_coll_base_barrier_intra_bruck.
var BarrierBruck = &coll.Algorithm{
	Collective: coll.Barrier,
	Name:       "bruck",
	Idea:       "Each rank signals the one 1, 2, 4 and so on places ahead, and so hears of twice as many in every round.",
	Cost:       coll.Cost{Formula: "⌈log₂ p⌉α", Time: doublingTime},
	Symmetry:   atDoublingDistances,
	Run:        barrierBruck,
}

func barrierBruck(c coll.Comm, _ coll.Args) {
	for distance := 1; distance < c.Size(); distance *= 2 {
		c.Sendrecv(signal, Ahead(c, distance), signal, Behind(c, distance))
	}
}

package base

import "github.com/collsim/collsim/algorithms/coll"

// BcastBinomial is the binomial-tree broadcast, number 6 in tuned.
//
// Idea: every rank that holds the data passes it on, so the holders double
// each round. With 8 ranks, numbered from the root:
//
//	round 1: 0→1
//	round 2: 0→2 1→3
//	round 3: 0→4 1→5 2→6 3→7
//
// Cost: ⌈log₂ p⌉(kα + nβ) for k segments. Good for short messages; long ones pay
// nβ again in every round, and segments cannot help, as the root is never idle.
//
// Open MPI 4.1.4: ompi_coll_base_bcast_intra_binomial.
var BcastBinomial = &coll.Algorithm{
	Collective: coll.Bcast,
	Name:       "binomial",
	Idea:       "Every rank that holds the data passes it on, so the holders double each round.",
	Knobs:      coll.SegmentSize,
	Cost:       binomialTreeCost,
	Run:        bcastBinomial,
}

func bcastBinomial(c coll.Comm, a coll.Args) {
	bcastDown(c, &a, binomialTree(FromRoot(c, a.Root)))
}

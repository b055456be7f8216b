package base

import "github.com/collsim/collsim/algorithms/coll"

// ReduceBinomial is the binomial-tree reduction, number 5 in tuned.
//
// Idea: in every round half of the ranks that are left hand their sums to the
// other half. With 8 ranks, numbered from the root:
//
//	round 1: 1→0 3→2 5→4 7→6
//	round 2: 2→0 6→4
//	round 3: 4→0
//
// Cost: ⌈log₂ p⌉(kα + nβ) for k segments.
//
// Restrictions: the operation must be commutative.
//
// Open MPI 4.1.4: ompi_coll_base_reduce_intra_binomial.
var ReduceBinomial = &coll.Algorithm{
	Collective:  coll.Reduce,
	Name:        "binomial",
	Idea:        "In every round, half of the ranks that are left hand their sums to the other half.",
	Commutative: true,
	Knobs:       coll.SegmentSize | coll.MaxRequests,
	Cost:        binomialTreeCost,
	Run:         reduceBinomial,
}

func reduceBinomial(c coll.Comm, a coll.Args) {
	reduceUp(c, &a, inOrderBinomialTree(FromRoot(c, a.Root)))
}

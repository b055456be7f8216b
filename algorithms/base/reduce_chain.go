package base

import "github.com/collsim/collsim/algorithms/coll"

// ReduceChain is the reduction along several pipelines, number 2 in tuned.
//
// Idea: f chains lead to the root, and each rank adds its own part to every
// segment that passes. With 7 ranks, numbered from the root, and fan-out 2:
//
//	3→2→1→0
//	6→5→4→0
//
// Cost: (⌈(p−1)/f⌉ − 1 + fk)(α + nβ/k) for k segments.
//
// Restrictions: the operation must be commutative. A fan-out below 1 counts as
// 1, and one above 32 as 32.
//
// Open MPI 4.1.4: ompi_coll_base_reduce_intra_chain.
var ReduceChain = &coll.Algorithm{
	Collective:  coll.Reduce,
	Name:        "chain",
	Idea:        "Several chains of ranks lead to the root, and each rank adds its own part to every segment that passes.",
	Commutative: true,
	Knobs:       coll.SegmentSize | coll.Fanout | coll.MaxRequests,
	Cost:        chainsCost,
	Run:         reduceChain,
}

func reduceChain(c coll.Comm, a coll.Args) {
	r := FromRoot(c, a.Root)
	t := chainTree(r, a.Fanout)
	reduceUpTree(c, &a, &t)
}

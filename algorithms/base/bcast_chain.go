package base

import "github.com/collsim/collsim/algorithms/coll"

// BcastChain is the broadcast along several pipelines, number 2 in tuned.
//
// Idea: the root feeds f chains, and each rank passes every segment on to the
// next in its chain. With 7 ranks, numbered from the root, and fan-out 2:
//
//	0→1→2→3
//	0→4→5→6
//
// Cost: (⌈(p−1)/f⌉ − 1 + fk)(α + nβ/k) for k segments. More chains are shorter,
// but the root sends everything f times.
//
// Restrictions: a fan-out below 1 counts as 1, and one above 32 as 32.
//
// Open MPI 4.1.4: ompi_coll_base_bcast_intra_chain.
var BcastChain = &coll.Algorithm{
	Collective: coll.Bcast,
	Name:       "chain",
	Idea:       "The root feeds several chains of ranks, and each rank passes every segment on to the next.",
	Knobs:      coll.SegmentSize | coll.Fanout,
	Cost:       chainsCost,
	Run:        bcastChain,
}

func bcastChain(c coll.Comm, a coll.Args) {
	bcastDown(c, &a, chains(FromRoot(c, a.Root), a.Fanout))
}

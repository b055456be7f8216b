package base

import "github.com/collsim/collsim/algorithms/coll"

// ReducePipeline is the reduction along one chain, number 3 in tuned.
//
// Idea: segments follow each other up a line of ranks, and each rank adds its
// own part. With 4 ranks, numbered from the root, and segments a and b:
//
//	round 1: 3→2 a
//	round 2: 3→2 b   2→1 a
//	round 3:         2→1 b   1→0 a
//	round 4:                 1→0 b
//
// Cost: (p − 2 + k)(α + nβ/k) for k segments.
//
// Restrictions: the operation must be commutative.
//
// Open MPI 4.1.4: ompi_coll_base_reduce_intra_pipeline.
var ReducePipeline = &coll.Algorithm{
	Collective:  coll.Reduce,
	Name:        "pipeline",
	Idea:        "Segments follow each other up one line of ranks, and each rank adds its own part.",
	Commutative: true,
	Knobs:       coll.SegmentSize | coll.MaxRequests,
	Cost:        pipelineCost,
	Run:         reducePipeline,
}

func reducePipeline(c coll.Comm, a coll.Args) {
	r := FromRoot(c, a.Root)
	t := chainTree(r, 1)
	reduceUpTree(c, &a, &t)
}

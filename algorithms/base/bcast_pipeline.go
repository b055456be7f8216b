package base

import "github.com/collsim/collsim/algorithms/coll"

// BcastPipeline is the broadcast along one chain, number 3 in tuned.
//
// Idea: the ranks stand in a line, and segments follow each other down it. With
// 4 ranks, numbered from the root, and segments a, b and c:
//
//	round 1: 0→1 a
//	round 2: 0→1 b   1→2 a
//	round 3: 0→1 c   1→2 b   2→3 a
//	round 4:         1→2 c   2→3 b
//	round 5:                 2→3 c
//
// Cost: (p − 2 + k)(α + nβ/k) for k segments. With many, a long message pays nβ
// little more than once; with one, this is the slowest broadcast of all.
//
// Open MPI 4.1.4: ompi_coll_base_bcast_intra_pipeline.
var BcastPipeline = &coll.Algorithm{
	Collective: coll.Bcast,
	Name:       "pipeline",
	Idea:       "The ranks stand in one line, and segments follow each other down it.",
	Knobs:      coll.SegmentSize,
	Cost:       pipelineCost,
	Run:        bcastPipeline,
}

func bcastPipeline(c coll.Comm, a coll.Args) {
	r := FromRoot(c, a.Root)
	t := chainTree(r, 1)
	bcastDownTree(c, &a, &t)
}

package basic

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// bcastLog is the broadcast above the crossover. It sends just what tuned's
// binomial broadcast sends without segments. With 8 ranks, numbered from the root:
//
//	round 1: 0→1
//	round 2: 0→2 1→3
//	round 3: 0→4 1→5 2→6 3→7
//
// Open MPI 4.1.4: mca_coll_basic_bcast_log_intra.
var bcastLog = &coll.Algorithm{
	Collective: coll.Bcast,
	Name:       "log",
	Idea:       "Every rank that holds the data passes it on, so the holders double in each round.",
	Cost:       base.WholeVectorPerLevel,
	Run: func(c coll.Comm, a coll.Args) {
		a.SegmentSize = 0
		base.BcastBinomial.Run(c, a)
	},
}

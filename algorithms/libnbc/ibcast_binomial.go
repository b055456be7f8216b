package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// ibcastBinomial is the binomial-tree broadcast, number 2. It is the default from 5 ranks.
//
// Idea: as in base.BcastBinomial, but the root and rank 0 trade places, and all
// other ranks keep theirs. With 8 ranks and root 5:
//
//	5→1, then 5→2 1→3, then 5→4 1→0 2→6 3→7
//
// A rank receives in its first round, and sends to all its children in its second.
//
// Open MPI: bcast_sched_binomial.
var ibcastBinomial = &coll.Algorithm{
	Collective:  coll.Bcast,
	Nonblocking: true,
	Name:        "binomial",
	Idea:        base.BcastBinomial.Idea,
	Cost:        base.WholeVectorPerLevel,
	Run: func(c coll.Comm, a coll.Args) {
		base.BcastDownBinomialTree(c, a.Recv, base.SwappingRoot(c, a.Root))
	},
}

package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// AllreduceNonoverlapping is allreduce by its definition, number 2 in tuned.
//
// Idea: a reduce to rank 0, then a bcast, each by whichever component and
// algorithm is selected for it. With 4 ranks and binomial trees:
//
//	reduce: 1→0 3→2, then 2→0
//	bcast:  0→1, then 0→2 1→3
//
// Cost: the sum of the two; 2⌈log₂ p⌉(α + nβ) with binomial trees.
//
// Open MPI 4.1.4: ompi_coll_base_allreduce_intra_nonoverlapping.
var AllreduceNonoverlapping = &coll.Algorithm{
	Collective: coll.Allreduce,
	Name:       "nonoverlapping",
	Idea:       "The selected reduce brings the result to rank 0, and the selected bcast spreads it.",
	Calls:      []coll.Collective{coll.Reduce, coll.Bcast},
	Cost: coll.Cost{
		Formula: "2⌈log₂ p⌉(α + nβ) with a binomial reduce and bcast",
		Time: func(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
			return 2 * doublingTime(m, s, t)
		},
	},
	Run: allreduceNonoverlapping,
}

func allreduceNonoverlapping(c coll.Comm, a coll.Args) {
	c.Reduce(a.Send, a.Recv, a.Op, 0)
	c.Bcast(a.Recv, 0)
}

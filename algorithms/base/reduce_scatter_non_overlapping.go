package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// ReduceScatterNonOverlapping is reduce_scatter by its definition, number 1 in
// tuned.
//
// Idea: a reduce of the whole vector to rank 0, then a scatterv, each by
// whichever component and algorithm is selected for it. With 4 ranks, a binomial
// tree and blocks a to d:
//
//	reduce:   1→0 3→2, then 2→0
//	scatterv: 0→1 b  0→2 c  0→3 d
//
// Cost: the sum of the two; here ⌈log₂ p⌉(α + nβ) + (p−1)(α + nβ/p).
//
// Open MPI 4.1.4: ompi_coll_base_reduce_scatter_intra_nonoverlapping.
var ReduceScatterNonOverlapping = &coll.Algorithm{
	Collective: coll.ReduceScatter,
	Name:       "non-overlapping",
	Idea:       "The selected reduce brings the whole sum to rank 0, and the selected scatterv deals it out.",
	Calls:      []coll.Collective{coll.Reduce, coll.Scatterv},
	Cost: coll.Cost{
		Formula: "⌈log₂ p⌉(α + nβ) + (p−1)(α + nβ/p) with a binomial reduce and a linear scatter",
		Time: func(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
			return doublingTime(m, s, t) + m.Rounds(s.Ranks-1, longestBlock(s))
		},
	},
	Run: reduceScatterNonOverlapping,
}

func reduceScatterNonOverlapping(c coll.Comm, a coll.Args) {
	sum := a.Send
	if !a.InPlace {
		sum = c.AllocLike(a.Send) // only rank 0 touches it
	}
	c.Reduce(a.Send, sum, a.Op, 0)
	inPlace := a.InPlace && c.Rank() == 0 // only the root of a scatter can be
	c.Call(coll.Scatterv, coll.Args{Send: sum, SendBlocks: a.SendBlocks, Recv: a.Recv, InPlace: inPlace})
}

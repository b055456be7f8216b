package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// ReduceScatterBlockRecursiveHalving is recursive halving, number 3 in tuned.
//
// Idea: that of ReduceScatterRecursiveHalving, with equal blocks. With 4 ranks
// and blocks a to d:
//
//	round 1: 0↔2 1↔3    0 and 1 keep ab, 2 and 3 keep cd
//	round 2: 0↔1 2↔3    0 has a, 1 has b, 2 has c, 3 has d
//
// Cost: α·log₂ p + nβ(p−1)/p, and 2α + nβ(p+1)/p more unless p is a power of two.
//
// Restrictions: it becomes basic_linear if the operation is not commutative.
//
// Open MPI 4.1.4: ompi_coll_base_reduce_scatter_block_intra_recursivehalving.
var ReduceScatterBlockRecursiveHalving = &coll.Algorithm{
	Collective: coll.ReduceScatterBlock,
	Name:       "recursive_halving",
	Idea:       ReduceScatterRecursiveHalving.Idea,
	Fallback: func(s coll.Shape, _ coll.Tuning) *coll.Fallback {
		return IfNotCommutative(s, ReduceScatterBlockBasicLinear)
	},
	Cost: coll.Cost{
		Formula: ReduceScatterRecursiveHalving.Cost.Formula,
		Time: func(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
			return foldedHalvingTime(m, wholeVector(s), t)
		},
		Exact:  PowerOfTwoRanks,
		Within: ReduceScatterRecursiveHalving.Cost.Within,
	},
	Run: reduceScatterRecursiveHalving,
}

package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/sim"
)

// ReduceScatterBlockButterfly is Träff's reduce_scatter_block, number 4 in tuned.
//
// Idea: that of ReduceScatterButterfly, in which a rank ends with the block of
// its mirror. If p is a power of two, each rank first moves every block to its
// mirror's place, and so ends with its own. With 4 ranks and blocks a to d:
//
//	reorder: acbd
//	round 1: 0↔1 2↔3    0 and 2 keep ac, 1 and 3 keep bd
//	round 2: 0↔2 1↔3    0 has a, 1 has b, 2 has c, 3 has d
//
// Cost: α·log₂ p + nβ(p−1)/p for a power of two, and otherwise that of
// ReduceScatterButterfly.
//
// Open MPI 4.1.4: ompi_coll_base_reduce_scatter_block_intra_butterfly.
var ReduceScatterBlockButterfly = &coll.Algorithm{
	Collective: coll.ReduceScatterBlock,
	Name:       "butterfly",
	Idea:       "Ranks halve their blocks with partners at distances 1, 2, 4 and so on, which keeps rank order.",
	Cost: coll.Cost{
		Formula: "α·log₂ q + nβ(q−1)/q for q = 2^⌊log₂ p⌋, plus 3α + nβ(1 + 1/p + 1/q) if q < p",
		Time: func(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
			if IsPowerOfTwo(s.Ranks) {
				return foldedHalvingTime(m, wholeVector(s), t)
			}
			return butterflyTime(m, wholeVector(s), t)
		},
		Exact:  PowerOfTwoRanks,
		Within: ReduceScatterButterfly.Cost.Within,
	},
	Run: reduceScatterBlockButterfly,
}

func reduceScatterBlockButterfly(c coll.Comm, a coll.Args) {
	p := c.Size()
	if !IsPowerOfTwo(p) {
		reduceScatterButterfly(c, a)
		return
	}

	// Move every block to its mirror's place.
	sum := c.AllocLike(a.Send)
	count := a.Recv.Count()
	toMirror := ranks.Strides{Total: sum.Count(), Run: count, From: count, To: count, Order: reverseBits}
	c.CopyStrided(sum, a.Send, toMirror)

	// The butterfly finishes the block in the mirror's place, which is the rank's own.
	incoming := c.AllocLike(a.Send)
	sum = butterflyRounds(c, &a, foldOf(p), sum, incoming)
	mirror := reverseBits(c.Rank(), p)
	c.Copy(a.Recv, a.SendBlocks.Of(sum, mirror))
}

package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// ReduceScatterRecursiveHalving is recursive halving, number 2 in tuned.
//
// Idea: a rank gives its partner in the other half of the ranks all the blocks
// that belong there, and adds what it gets to its own. Then each half does the
// same. If p is not a power of two, the first ranks pair off and one of each
// pair works for both. With 4 ranks and blocks a to d:
//
//	round 1: 0↔2 1↔3    0 and 1 keep ab, 2 and 3 keep cd
//	round 2: 0↔1 2↔3    0 has a, 1 has b, 2 has c, 3 has d
//
// Cost: α·log₂ p + nβ(p−1)/p, and 2α + nβ(p+1)/p more with a fold.
//
// Restrictions: the operation must be commutative.
//
// Open MPI 4.1.4: ompi_coll_base_reduce_scatter_intra_basic_recursivehalving.
var ReduceScatterRecursiveHalving = &coll.Algorithm{
	Collective:  coll.ReduceScatter,
	Name:        "recursive_halving",
	Idea:        "Each half of the ranks gives the other the blocks that belong there; then each half does the same within itself.",
	Commutative: true,
	Cost: coll.Cost{
		Formula: "α·log₂ q + nβ(q−1)/q for q = 2^⌊log₂ p⌋, plus 2α + nβ(p+1)/p if q < p",
		Time:    foldedHalvingTime,
		Exact:   PowerOfTwoRanks,
		Within:  1.5,
	},
	Run: reduceScatterRecursiveHalving,
}

func reduceScatterRecursiveHalving(c coll.Comm, a coll.Args) {
	me, f := c.Rank(), foldOf(c.Size())
	sum := copyOf(c, a.Send)
	if !f.intoOdd(c, a.Op, sum, c.AllocLike(sum)) {
		c.Recv(a.Recv, unlessEmpty(a.Recv, me+1))
		return
	}

	number := f.vrank(me)
	inbox := c.AllocLike(f.blocks(a.SendBlocks, sum, number&(f.size/2), f.size/2)) // the half that I keep first
	for half := f.size / 2; half > 0; half /= 2 {
		ours, partner := number&^(half-1), f.lastRank(number^half)
		kept, given := f.blocks(a.SendBlocks, sum, ours, half), f.blocks(a.SendBlocks, sum, ours^half, half)
		theirs := inbox.First(kept.Count())
		c.Sendrecv(given, unlessEmpty(given, partner), theirs, unlessEmpty(theirs, partner))
		c.Combine(a.Op, theirs, kept)
	}

	c.Copy(a.Recv, a.SendBlocks.Of(sum, me))
	if f.isPaired(me) {
		block := a.SendBlocks.Of(sum, me-1)
		c.Send(block, unlessEmpty(block, me-1))
	}
}

// unlessEmpty is the peer, or no rank at all if there is nothing to move.
func unlessEmpty(buf data.Buffer, peer int) int {
	if buf.Count() == 0 {
		return ranks.NoRank
	}
	return peer
}

func foldedHalvingTime(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
	return halvingTime(m, s.Ranks, s.Bytes()) + ifFolded(s, m.Messages(2, s.Bytes()+longestBlock(s)))
}

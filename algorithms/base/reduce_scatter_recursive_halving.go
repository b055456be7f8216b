package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// ReduceScatterRecursiveHalving is recursive halving, number 2 in tuned.
//
// Idea: a rank gives its peer in the other half of the ranks all the blocks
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
	rank := c.Rank()
	fold := foldOf(c.Size())
	blocks := a.SendBlocks
	sum := copyOf(c, a.Send)
	scratch := c.AllocLike(sum)

	// Fold: the even rank of a pair hands over its vector, and waits for its block.
	if fold.isEvenOfPair(rank) {
		c.Send(sum, rank+1)
		source := unlessEmpty(a.Recv, rank+1)
		c.Recv(a.Recv, source)
		return
	}
	if fold.isOddOfPair(rank) {
		c.Recv(scratch, rank-1)
		c.Combine(a.Op, scratch, sum)
	}

	// Recursive halving: keep the blocks of the rank's group, and give the peer
	// those of its group. The groups halve in each round.
	vrank := fold.vrank(rank)
	for mask := fold.size / 2; mask > 0; mask /= 2 {
		vpeer := vrank ^ mask
		peer := fold.lastRank(vpeer)
		kept := fold.blocks(blocks, sum, groupStart(vrank, mask), mask)
		given := fold.blocks(blocks, sum, groupStart(vpeer, mask), mask)
		incoming := fold.blocks(blocks, scratch, groupStart(vrank, mask), mask)
		c.Sendrecv(given, unlessEmpty(given, peer), incoming, unlessEmpty(incoming, peer))
		c.Combine(a.Op, incoming, kept)
	}
	c.Copy(a.Recv, blocks.Of(sum, rank))

	// Unfold: the odd rank of a pair hands back the even rank's block.
	if fold.isOddOfPair(rank) {
		even := rank - 1
		block := blocks.Of(sum, even)
		c.Send(block, unlessEmpty(block, even))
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

package base

import "github.com/collsim/collsim/algorithms/coll"

// AllreduceRecursiveDoubling is the butterfly allreduce, number 3 in tuned.
//
// Idea: ranks swap their sums at distances 1, 2, 4 and so on, and both combine
// them, the lower rank's first. If p is not a power of two, the first ranks pair
// off and one of each pair works for both. With 6 ranks:
//
//	fold:    0→1 2→3
//	round 1: 1↔3 4↔5
//	round 2: 1↔4 3↔5
//	unfold:  1→0 3→2
//
// Cost: (α + nβ)·log₂ p, and two rounds more with a fold. No allreduce has
// fewer rounds, but each carries the whole vector.
//
// Open MPI 4.1.4: ompi_coll_base_allreduce_intra_recursivedoubling.
var AllreduceRecursiveDoubling = &coll.Algorithm{
	Collective: coll.Allreduce,
	Name:       "recursive_doubling",
	Idea:       "Ranks swap and combine whole vectors at distances 1, 2, 4 and so on.",
	Cost: coll.Cost{
		Formula: "⌊log₂ p⌋(α + nβ), plus 2(α + nβ) unless p is a power of two",
		Time:    foldedDoublingTime,
	},
	Symmetry: bitByBit,
	Run:      allreduceRecursiveDoubling,
}

func allreduceRecursiveDoubling(c coll.Comm, a coll.Args) {
	rank := c.Rank()
	fold := foldOf(c.Size())
	sum := copyOf(c, a.Send)
	incoming := a.Recv

	// Fold: the even rank of a pair hands over its vector, and waits for the result.
	if fold.isEvenOfPair(rank) {
		c.Send(sum, rank+1)
		c.Recv(a.Recv, rank+1)
		return
	}
	if fold.isOddOfPair(rank) {
		c.Recv(incoming, rank-1)
		c.Combine(a.Op, incoming, sum)
	}

	// Recursive doubling: each round doubles the ranks that the sum covers.
	vrank := fold.vrank(rank)
	for mask := 1; mask < fold.size; mask *= 2 {
		peer := fold.lastRank(vrank ^ mask)
		c.Sendrecv(sum, peer, incoming, peer)
		if rank < peer {
			sum, incoming = incoming, sum // the lower rank's data must be the left operand
		}
		c.Combine(a.Op, incoming, sum)
	}

	// Unfold: the odd rank of a pair hands back the result.
	if fold.isOddOfPair(rank) {
		c.Send(sum, rank-1)
	}
	c.Copy(a.Recv, sum)
}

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
	Run: allreduceRecursiveDoubling,
}

func allreduceRecursiveDoubling(c coll.Comm, a coll.Args) {
	me, f := c.Rank(), foldOf(c.Size())
	mine, theirs := copyOf(c, a.Send), a.Recv
	if !f.intoOdd(c, a.Op, mine, theirs) {
		c.Recv(a.Recv, me+1)
		return
	}

	for distance := 1; distance < f.size; distance *= 2 {
		partner := f.lastRank(f.vrank(me) ^ distance)
		c.Sendrecv(mine, partner, theirs, partner)
		if me < partner {
			mine, theirs = theirs, mine // the sum lands in the right-hand operand
		}
		c.Combine(a.Op, theirs, mine)
	}

	if f.isPaired(me) {
		c.Send(mine, me-1)
	}
	c.Copy(a.Recv, mine)
}

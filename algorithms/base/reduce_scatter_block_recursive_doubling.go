package base

import (
	"fmt"
	"math"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// ReduceScatterBlockRecursiveDoubling is recursive doubling, number 2 in tuned.
//
// Idea: groups of 1, 2, 4 and so on ranks swap their sums of every block but
// their own group's, which nobody else needs. That keeps rank order for any
// operation. With 4 ranks and blocks a to d:
//
//	round 1: 0→1 bcd  1→0 acd  2→3 abd  3→2 abc
//	round 2: 0→2 cd   1→3 cd   2→0 ab   3→1 ab
//
// Cost: α·log₂ p + nβ(log₂ p − (p−1)/p). If p is not a power of two, ranks that
// find no peer are served by those that did, in further rounds.
//
// Restrictions: it becomes basic_linear if the vector is too long for a C int.
//
// Open MPI 4.1.4: ompi_coll_base_reduce_scatter_block_intra_recursivedoubling.
var ReduceScatterBlockRecursiveDoubling = &coll.Algorithm{
	Collective: coll.ReduceScatterBlock,
	Name:       "recursive_doubling",
	Idea:       "Groups of 1, 2, 4 and so on ranks swap their sums of every block but their own group's.",
	Fallback: func(s coll.Shape, _ coll.Tuning) *coll.Fallback {
		count := wholeVector(s).Count
		if count > math.MaxInt32 {
			return &coll.Fallback{To: ReduceScatterBlockBasicLinear, Because: fmt.Sprintf("%d elements do not fit a C int", count)}
		}
		return nil
	},
	Cost: coll.Cost{
		Formula: "⌈log₂ p⌉α + nβ(⌈log₂ p⌉ − (p−1)/p)",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			rounds := CeilLog2(s.Ranks)
			return m.Messages(rounds, sim.Bytes(rounds*s.Ranks-(s.Ranks-1))*s.Bytes())
		},
		Exact:  PowerOfTwoRanks,
		Within: 2.5,
	},
	Run: reduceScatterBlockRecursiveDoubling,
}

func reduceScatterBlockRecursiveDoubling(c coll.Comm, a coll.Args) {
	rank, p := c.Rank(), c.Size()
	blocks := a.SendBlocks
	sum := c.AllocLike(a.Send)
	scratch := c.AllocLike(a.Send)

	// Open MPI skips a group's blocks with a derived datatype. Here the vector is
	// rotated to start at the rank's own block, so that the blocks outside its
	// group lie together. For rank 3 of 6, in the group of ranks 2 and 3:
	//
	//	sum: 3 [4 5 0 1] 2
	rotateBlocks(c, sum, a.Send, blocks, rank)

	for mask := 1; mask < p; mask *= 2 {
		peer := rank ^ mask
		group, peerGroup := groupStart(rank, mask), groupStart(peer, mask)
		if peerGroup >= p {
			continue
		}
		groupEnd, peerGroupEnd := min(group+mask, p), min(peerGroup+mask, p)

		// Swap. A message runs round from the end of the sender's group to its start.
		peerGroupSize := peerGroupEnd - peerGroup
		incoming := blocks.Range(scratch, 0, p-peerGroupSize)
		if peer < p {
			first := groupEnd - rank
			end := p + group - rank
			outgoing := blocks.Range(sum, first, end)
			c.Sendrecv(outgoing, peer, incoming, peer)
		}
		relayToUnpaired(c, FromRoot(c, 0), mask, incoming, incoming)

		// Add. The head of the message, up to the rank's own block, belongs at the
		// end of the rotated vector. Its tail belongs at the start.
		headBlocks := wrap(rank-peerGroupEnd, p)
		head := blocks.Range(incoming, 0, headBlocks)
		tail := incoming.From(head.Count())
		endOfSum := blocks.Range(sum, p-headBlocks, p)
		startOfSum := sum.First(tail.Count())
		addInRankOrder(c, a.Op, head, endOfSum, peer)
		addInRankOrder(c, a.Op, tail, startOfSum, peer)
	}
	c.Copy(a.Recv, blocks.Of(sum, 0))
}

// addInRankOrder adds a peer's data to sum. If the order matters, the lower
// rank's data is the left operand. It may overwrite incoming.
func addInRankOrder(c coll.Comm, op data.Op, incoming, sum data.Buffer, peer int) {
	if op.Commutative() || peer < c.Rank() {
		c.Combine(op, incoming, sum)
		return
	}
	c.Combine(op, sum, incoming)
	c.Copy(sum, incoming)
}

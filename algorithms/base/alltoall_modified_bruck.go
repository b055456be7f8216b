package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// AlltoallModifiedBruck is Bruck's all-to-all, number 3 in tuned.
//
// Idea: put the blocks in order of how far ahead they must go. A distance is a
// sum of powers of two, so in round k all blocks with bit k in their distance
// hop 2ᵏ ranks together. With 6 ranks:
//
//	distance:          0 1 2 3 4 5
//	round 1, 1 ahead:    •   •   •
//	round 2, 2 ahead:      • •
//	round 3, 4 ahead:          • •
//
// The block at distance d has then come from d ranks behind. There are few
// messages, but a block travels up to log₂ p times, so it suits short ones.
//
// Open MPI 4.1.4: ompi_coll_base_alltoall_intra_bruck. It describes each
// message with a derived datatype; here the packing is a copy of its own.
var AlltoallModifiedBruck = &coll.Algorithm{
	Collective: coll.Alltoall,
	Name:       "modified_bruck",
	Idea:       "Blocks hop towards their rank by powers of two, and all that make the same hop share a message.",
	Fallback:   IfInPlace(AlltoallInPlace),
	Cost: coll.Cost{
		Formula: "⌈log₂ p⌉α + h·nβ, where h ≈ p/2·log₂ p is the number of one bits in 1 … p−1",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			var total sim.Duration
			for mask := 1; mask < s.Ranks; mask *= 2 {
				n := distancesWithBit(mask, s.Ranks)
				total += m.Message(sim.Bytes(n) * s.Bytes())
			}
			return total
		},
	},
	Symmetry: atDoublingDistances,
	Run:      alltoallModifiedBruck,
}

func alltoallModifiedBruck(c coll.Comm, a coll.Args) {
	rank, p := c.Rank(), c.Size()
	blocks := a.SendBlocks

	// Phase 1: rotate, so that block d is the one for the rank d ahead.
	rotated := c.AllocLike(a.Send)
	rotateBlocks(c, rotated, a.Send, blocks, rank)

	// Phase 2: the blocks whose distance has the mask bit go mask ranks ahead.
	for mask := 1; mask < p; mask *= 2 {
		destination, source := Ahead(c, mask), Behind(c, mask)

		// At most half the blocks move, so both messages fit in the receive buffer.
		n := distancesWithBit(mask, p)
		outgoing := blocks.Range(a.Recv, 0, n)
		incoming := blocks.Range(a.Recv, n, 2*n)

		// They lie in runs: mask blocks stay, the next mask blocks move, and so on.
		run := blocks.Start(mask)
		moving := rotated.From(run)
		pack := ranks.Strides{Total: outgoing.Count(), Run: run, From: 2 * run, To: run}
		unpack := ranks.Strides{Total: incoming.Count(), Run: run, From: run, To: 2 * run}

		c.CommitDatatype()
		c.CopyStrided(outgoing, moving, pack)
		c.Sendrecv(outgoing, destination, incoming, source)
		c.CopyStrided(moving, incoming, unpack)
	}

	// Phase 3: put the blocks in rank order. The head is from this rank down to
	// rank 0, and the tail from rank p−1 down to the rank above this one.
	head := blocks.Range(rotated, 0, rank+1)
	tail := rotated.From(head.Count())
	copyBlocksBackwards(c, a.RecvBlock(rank), head)
	copyBlocksBackwards(c, a.RecvBlock(p-1), tail)
}

// distancesWithBit counts the distances below p in which the mask bit is set.
func distancesWithBit(mask, p int) int {
	period := 2 * mask // the bit is clear mask times, and then set mask times
	wholePeriods, rest := p/period, p%period
	return wholePeriods*mask + max(rest-mask, 0)
}

// copyBlocksBackwards copies the first block of src to lastBlock, the second to
// the block before that, and so on.
func copyBlocksBackwards(c coll.Comm, lastBlock, src data.Buffer) {
	count := lastBlock.Count()
	c.CopyStrided(lastBlock, src, ranks.Strides{Total: src.Count(), Run: count, From: count, To: -count})
}

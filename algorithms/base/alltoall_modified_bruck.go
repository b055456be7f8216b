package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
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
			for hop := 1; hop < s.Ranks; hop *= 2 {
				total += m.Message(sim.Bytes(distancesWithBit(hop, s.Ranks)) * s.Bytes())
			}
			return total
		},
	},
	Run: alltoallModifiedBruck,
}

// distancesWithBit counts the numbers below p in which a bit is set.
func distancesWithBit(bit, p int) int { return p/(2*bit)*bit + max(p%(2*bit)-bit, 0) }

func alltoallModifiedBruck(c coll.Comm, a coll.Args) {
	p, me, blocks := c.Size(), c.Rank(), a.SendBlocks
	byDistance := c.AllocLike(a.Send)
	rotateBlocks(c, byDistance, a.Send, blocks, me)

	// At most half the blocks hop, so both messages fit in the receive buffer.
	for hop := 1; hop < p; hop *= 2 {
		hopping, run := distancesWithBit(hop, p), blocks.Start(hop)
		out, in := blocks.Range(a.Recv, 0, hopping), blocks.Range(a.Recv, hopping, 2*hopping)
		c.CopyStrided(out, byDistance.From(run), ranks.Strides{Total: out.Count(), Run: run, From: 2 * run, To: run})
		c.Sendrecv(out, Ahead(c, hop), in, Behind(c, hop))
		c.CopyStrided(byDistance.From(run), in, ranks.Strides{Total: in.Count(), Run: run, From: run, To: 2 * run})
	}

	// The blocks are now from me, me−1, …, 0, and then from p−1, …, me+1.
	backwards := func(count int) ranks.Strides {
		return ranks.Strides{Total: blocks.Start(count), Run: blocks.Count(0), From: blocks.Count(0), To: -blocks.Count(0)}
	}
	c.CopyStrided(a.RecvBlock(me), byDistance, backwards(me+1))
	c.CopyStrided(a.RecvBlock(p-1), byDistance.From(blocks.Start(me+1)), backwards(p-1-me))
}

package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// ReduceScatterRing is the ring reduce_scatter, number 3 in tuned.
//
// Idea: each block starts just after its owner and goes once round the ring,
// and every rank adds its own part. With 3 ranks and blocks a, b and c:
//
//	round 1: 0→1 c  1→2 a  2→0 b
//	round 2: 0→1 b  1→2 c  2→0 a
//
// Cost: (p−1)(α + nβ/p).
//
// Restrictions: the operation must be commutative.
//
// Open MPI 4.1.4: ompi_coll_base_reduce_scatter_intra_ring.
var ReduceScatterRing = &coll.Algorithm{
	Collective:  coll.ReduceScatter,
	Name:        "ring",
	Idea:        "Each block goes once round the ring to its owner, and every rank adds its own part on the way.",
	Commutative: true,
	Cost: coll.Cost{
		Formula: "(p−1)(α + nβ/p)",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return m.Rounds(s.Ranks-1, longestBlock(s))
		},
	},
	Symmetry: roundTheRing,
	Run:      reduceScatterRing,
}

func reduceScatterRing(c coll.Comm, a coll.Args) {
	p := c.Size()
	next, previous := Ahead(c, 1), Behind(c, 1)
	blocks := a.SendBlocks
	var longest int64
	for owner := range p {
		longest = max(longest, blocks.Count(owner))
	}
	sum := copyOf(c, a.Send)
	incoming := newDoubleBuffer(c, sum.Type(), longest)

	// Pass a block on, and add to the one that arrives. The last is the rank's own.
	incoming.expect(c, c.RoundsRun(p-1), previous)
	block := blocks.Of(sum, previous)
	for round := 1; round < p; round = c.NextRound(round) {
		c.Send(block, next)
		owner := Behind(c, round+1)
		block = blocks.Of(sum, owner)
		received := incoming.receive(c, block.Count())
		c.Combine(a.Op, received, block)
	}
	c.Copy(a.Recv, block)
}

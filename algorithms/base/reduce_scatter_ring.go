package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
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
			return m.Rounds(s.Ranks-1, longestShare(s))
		},
	},
	Run: reduceScatterRing,
}

func reduceScatterRing(c coll.Comm, a coll.Args) {
	var longest int64
	for rank := range c.Size() {
		longest = max(longest, a.SendBlocks.Count(rank))
	}
	sum := copyOf(c, a.Send)
	block := func(rank int) data.Buffer { return a.SendBlocks.Of(sum, rank) }
	reduceRoundRing(c, a.Op, twoInboxes(c, sum.Type(), longest), Behind(c, 1), block)
	c.Copy(a.Recv, block(c.Rank()))
}

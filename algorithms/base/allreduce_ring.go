package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// AllreduceRing is the ring allreduce, number 4 in tuned.
//
// Idea: the vector is cut into p blocks. Each goes once round the ring to be
// summed, and once more to be shared. With 3 ranks and blocks a, b and c:
//
//	sum:   0→1 a  1→2 b  2→0 c
//	       0→1 c  1→2 a  2→0 b    now 0 has all of b, 1 of c, 2 of a
//	share: 0→1 b  1→2 c  2→0 a
//	       0→1 a  1→2 b  2→0 c
//
// Cost: 2(p−1)(α + nβ/p). No allreduce sends fewer bytes from each rank, but the
// rounds grow with p.
//
// Restrictions: the operation must be commutative. It becomes recursive_doubling
// with fewer elements than ranks.
//
// Open MPI 4.1.4: ompi_coll_base_allreduce_intra_ring.
var AllreduceRing = &coll.Algorithm{
	Collective:  coll.Allreduce,
	Name:        "ring",
	Idea:        "Each of p blocks goes once round the ring to be summed, and once more to be shared.",
	Commutative: true,
	Fallback: func(s coll.Shape, _ coll.Tuning) *coll.Fallback {
		return ifCountBelowRanks(s, AllreduceRecursiveDoubling)
	},
	Cost: coll.Cost{
		Formula: "2(p−1)(α + nβ/p)",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return m.Rounds(2*(s.Ranks-1), longestBlock(s))
		},
	},
	Symmetry: &coll.Symmetry{Rounds: allButOne, Unless: dividesUnevenly},
	Run:      allreduceRing,
}

func allreduceRing(c coll.Comm, a coll.Args) {
	p := c.Size()
	next, previous := Ahead(c, 1), Behind(c, 1)
	sum := a.Recv
	blocks := splitEvenly(sum.Count(), p)
	incoming := newDoubleBuffer(c, sum.Type(), blocks.Longest())
	c.Copy(sum, a.Send)

	// Phase 1, reduce-scatter: pass a block on, and add to the one that arrives.
	incoming.expect(c, c.RoundsRun(p-1), previous)
	block := blocks.Of(sum, c.Rank())
	for round := 1; round < p; round = c.NextRound(round) {
		c.Send(block, next)
		block = blocks.Of(sum, Behind(c, round))
		received := incoming.receive(c, block.Count())
		c.Combine(a.Op, received, block)
	}

	// Phase 2, allgather: pass the finished blocks on.
	allgatherFinishedBlocks(c, sum, blocks)
}

// allgatherFinishedBlocks sends every block of sum once round the ring. At the
// start, each rank holds the finished block of the next rank.
func allgatherFinishedBlocks(c coll.Comm, sum data.Buffer, blocks evenSplit) {
	next, previous := Ahead(c, 1), Behind(c, 1)
	capacity := blocks.Longest() // Open MPI posts this much for a short block too
	latest := blocks.Of(sum, next)
	for round := 1; round < c.Size(); round = c.NextRound(round) {
		incoming := blocks.Of(sum, Behind(c, round-1))
		c.Sendrecv(latest, next, incoming.First(capacity), previous)
		latest = incoming
	}
}

// longestBlock is n/p, rounded up to whole elements.
func longestBlock(s coll.Shape) sim.Bytes {
	count := splitEvenly(s.Count, s.Ranks).Longest()
	return sim.Bytes(count) * s.Type.Size()
}

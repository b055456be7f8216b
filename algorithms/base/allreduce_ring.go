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
			return m.Rounds(2*(s.Ranks-1), longestShare(s))
		},
	},
	Run: func(c coll.Comm, a coll.Args) { allreduceRing(c, &a, 1) },
}

// allreduceRing sums the blocks in a number of laps, one part of each in a lap.
func allreduceRing(c coll.Comm, a *coll.Args, laps int64) {
	blocks := evenParts{a.Recv.Count(), int64(c.Size())}
	block := func(i int) data.Buffer { return blocks.of(a.Recv, int64(i)) }
	inboxes := twoInboxes(c, a.Recv.Type(), evenParts{blocks.longest(), laps}.longest())

	c.Copy(a.Recv, a.Send)
	for lap := range laps {
		reduceRoundRing(c, a.Op, inboxes, c.Rank(), func(i int) data.Buffer {
			whole := block(i)
			return evenParts{whole.Count(), laps}.of(whole, lap)
		})
	}

	finished := block(Ahead(c, 1))
	for round := range c.Size() - 1 {
		coming := block(Behind(c, round))
		c.Sendrecv(finished, Ahead(c, 1), coming.First(blocks.longest()), Behind(c, 1))
		finished = coming
	}
}

// longestShare is n/p, rounded up to whole elements.
func longestShare(s coll.Shape) sim.Bytes {
	return sim.Bytes(evenParts{s.Count, int64(s.Ranks)}.longest()) * s.Type.Size()
}

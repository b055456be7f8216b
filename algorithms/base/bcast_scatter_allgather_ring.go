package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// BcastScatterAllgatherRing is van de Geijn's broadcast with a ring, number 9
// in tuned.
//
// Idea: the root scatters p blocks down a binomial tree, and every block then
// travels round the ring. With 4 ranks, numbered from the root, and blocks a to d:
//
//	scatter: 0→2 cd, then 0→1 b  2→3 d
//	round 1: 0→1 a  1→2 b  2→3 c  3→0 d
//	round 2: 0→1 d  1→2 a  2→3 b  3→0 c
//	round 3: 0→1 c  1→2 d  2→3 a  3→0 b
//
// Cost: (⌈log₂ p⌉ + p − 1)α + 2nβ(p−1)/p. It takes more rounds than doubling, but
// suits any rank count, and each rank talks only to its neighbours.
//
// Restrictions: it becomes basic_linear with fewer elements than ranks.
//
// Open MPI 4.1.4: ompi_coll_base_bcast_intra_scatter_allgather_ring.
var BcastScatterAllgatherRing = &coll.Algorithm{
	Collective: coll.Bcast,
	Name:       "scatter_allgather_ring",
	Idea:       "The root scatters the data in blocks, and every block then travels round the ring.",
	Fallback:   linearIfTooShortToScatter,
	Cost: coll.Cost{
		Formula: "(⌈log₂ p⌉ + p − 1)α + 2nβ(p−1)/p",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return m.Messages(CeilLog2(s.Ranks)+s.Ranks-1, 2*allButOneBlock(s.Bytes(), s.Ranks))
		},
		Exact:  halvesEvenly,
		Within: 1.25,
	},
	Run: bcastScatterAllgatherRing,
}

func bcastScatterAllgatherRing(c coll.Comm, a coll.Args) {
	buf := a.Recv
	if buf.Bytes() == 0 {
		return
	}
	r := FromRoot(c, a.Root)
	blocks := blocksToScatter(buf.Count(), r.Size)

	// Phase 1, scatter.
	scatterDownBinomialTree(c, r, buf, blocks)

	// Phase 2, allgather round the ring.
	next, previous := Ahead(c, 1), Behind(c, 1)
	latest := blocks.Of(buf, r.Vrank)
	for round := 1; round < r.Size; round++ {
		vowner := wrap(r.Vrank-round, r.Size)
		incoming := blocks.Of(buf, vowner)
		c.Sendrecv(latest, next, incoming, previous)
		latest = incoming
	}
}

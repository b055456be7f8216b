package base

import "github.com/collsim/collsim/algorithms/coll"

// AllgatherRing is the ring, number 4 in tuned.
//
// Idea: in each round every rank passes to the next the block that it got last.
// The blocks that travel, with 4 ranks:
//
//	link:    0→1 1→2 2→3 3→0
//	round 1:  0   1   2   3
//	round 2:  3   0   1   2
//	round 3:  2   3   0   1
//
// It takes many rounds, but only neighbours talk, which suits long blocks.
//
// Open MPI 4.1.4: ompi_coll_base_allgather_intra_ring.
var AllgatherRing = &coll.Algorithm{
	Collective: coll.Allgather,
	Name:       "ring",
	Idea:       "Every block travels once round the ring of ranks, one hop in each round.",
	Cost:       BlockByBlock,
	Symmetry:   roundTheRing,
	Run:        allgatherRing,
}

// AllgathervRing is AllgatherRing for blocks of any length, number 3 in tuned.
//
// Open MPI 4.1.4: ompi_coll_base_allgatherv_intra_ring.
var AllgathervRing = &coll.Algorithm{
	Collective: coll.Allgatherv,
	Name:       "ring",
	Idea:       AllgatherRing.Idea,
	Cost:       ForEqualBlocks(BlockByBlock),
	Symmetry:   roundTheRing,
	Run:        allgatherRing,
}

func allgatherRing(c coll.Comm, a coll.Args) {
	next, previous := Ahead(c, 1), Behind(c, 1)
	latest := a.RecvBlock(c.Rank())
	c.Copy(latest, a.Send)
	for round := 1; round < c.Size(); round = c.NextRound(round) {
		incoming := a.RecvBlock(Behind(c, round))
		c.Sendrecv(latest, next, incoming, previous)
		latest = incoming
	}
}

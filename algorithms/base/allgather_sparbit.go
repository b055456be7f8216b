package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
)

// AllgatherSparbit is Sparbit, number 7 in tuned from Open MPI 5.0.
//
// Idea: every block goes down a binomial tree of its own, and all trees run at
// once. The distance halves in each round, so the rounds with the most blocks
// are between near ranks. In Bruck's algorithm they are between far ranks.
// Rank 0 of 6:
//
//	round 1, distance 4: sends 0     to 4, gets 2
//	round 2, distance 2: sends 0     to 2, gets 4       2 would reach its own rank
//	round 3, distance 1: sends 0 4 2 to 1, gets 5 3 1
//
// The blocks arrive in their places, so nothing is rotated. The price is a
// message for each block.
//
// Open MPI 5.0.10: ompi_coll_base_allgather_intra_sparbit.
var AllgatherSparbit = &coll.Algorithm{
	Collective: coll.Allgather,
	Name:       "sparbit",
	Idea:       "In each round a rank passes its blocks, one message each, to the rank half as far ahead as before.",
	Cost:       BlockByBlock,
	Run:        func(c coll.Comm, a coll.Args) { sparbit(c, &a, SendEmpty) },
}

// AllgathervSparbit is AllgatherSparbit for blocks of any length, number 6 in
// tuned from Open MPI 5.0. It sends no empty blocks.
//
// Open MPI 5.0.10: ompi_coll_base_allgatherv_intra_sparbit.
var AllgathervSparbit = &coll.Algorithm{
	Collective: coll.Allgatherv,
	Name:       "sparbit",
	Idea:       AllgatherSparbit.Idea,
	Cost:       ForEqualBlocks(BlockByBlock),
	Run:        func(c coll.Comm, a coll.Args) { sparbit(c, &a, SkipEmpty) },
}

func sparbit(c coll.Comm, a *coll.Args, empty EmptyBlocks) {
	p := c.Size()
	c.Copy(a.RecvBlock(c.Rank()), a.Send)

	requests := make([]ranks.Request, 0, p)
	for distance := 1 << CeilLog2(p) / 2; distance >= 1; distance /= 2 {
		destination, source := Ahead(c, distance), Behind(c, distance)
		// A rank holds the blocks of the ranks 0, 2 × distance, 4 × distance … behind it.
		// A block stops before it has gone all the way round.
		for travelled := 0; travelled+distance < p; travelled += 2 * distance {
			outgoing := a.RecvBlock(Behind(c, travelled))
			incoming := a.RecvBlock(Behind(c, travelled+distance))
			if !empty.skips(outgoing) {
				requests = append(requests, c.Isend(outgoing, destination))
			}
			if !empty.skips(incoming) {
				requests = append(requests, c.Irecv(incoming, source))
			}
		}
		c.WaitAll(requests...)
		requests = requests[:0]
	}
}

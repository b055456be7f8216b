package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// AlltoallInPlaceByRank is the older form of AlltoallInPlace, for any of the three all-to-alls.
//
// Idea: every rank swaps blocks with rank 0, then with rank 1, and so on. All
// start by waiting for rank 0, so ranks i and j meet only in round i+j. With 4 ranks:
//
//	round 1: 0↔1
//	round 2: 0↔2
//	round 3: 0↔3 1↔2
//	round 4: 1↔3
//	round 5: 2↔3
//
// That is about twice the rounds of AlltoallInPlace. Empty blocks are skipped.
//
// Open MPI 4.1.1: mca_coll_base_alltoall_intra_basic_inplace.
func AlltoallInPlaceByRank(k coll.Collective) *coll.Algorithm {
	return &coll.Algorithm{
		Collective: k,
		Name:       AlltoallInPlace.Name,
		Idea:       "Swap blocks with each other rank in rank order, saving one block before it is overwritten.",
		Cost: coll.Cost{
			Formula: "(2p−3)(α + nβ)",
			Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
				return m.Rounds(max(2*s.Ranks-3, 0), s.Bytes())
			},
			Exact:  UpToTwoRanks,
			Within: 2,
		},
		Run: alltoallInPlaceByRank,
	}
}

func alltoallInPlaceByRank(c coll.Comm, a coll.Args) {
	scratch := blockScratch(c, &a, c.Size()-1)
	for peer := range c.Size() {
		block := a.RecvBlock(peer)
		if peer == c.Rank() || block.Count() == 0 {
			continue
		}
		saved := scratch.First(block.Count())
		c.Copy(saved, block)
		c.Sendrecv(saved, peer, block, peer)
	}
}

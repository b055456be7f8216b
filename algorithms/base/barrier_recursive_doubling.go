package base

import "github.com/collsim/collsim/algorithms/coll"

// BarrierRecursiveDoubling is the butterfly barrier, number 3 in tuned.
//
// Idea: ranks meet in pairs at distances 1, 2, 4 and so on, and each meeting
// doubles the ranks that both have heard of. A rank beyond the largest power of
// two lets a proxy speak for it. With 6 ranks:
//
//	arrive:  4→0 5→1
//	round 1: 0↔1 2↔3
//	round 2: 0↔2 1↔3
//	release: 0→4 1→5
//
// Cost: α·log₂ p for a power of two, and otherwise two rounds more.
//
// Open MPI 4.1.4: ompi_coll_base_barrier_intra_recursivedoubling.
var BarrierRecursiveDoubling = &coll.Algorithm{
	Collective: coll.Barrier,
	Name:       "recursive_doubling",
	Idea:       "Ranks meet in pairs at distances 1, 2, 4 and so on; each meeting doubles the ranks that both have heard of.",
	Cost: coll.Cost{
		Formula: "⌊log₂ p⌋α, plus 2α unless p is a power of two",
		Time:    foldedDoublingTime,
		Exact:   PowerOfTwoRanks,
		Within:  1.5,
	},
	Symmetry: bitByBit,
	Run:      barrierRecursiveDoubling,
}

func barrierRecursiveDoubling(c coll.Comm, _ coll.Args) {
	rank, p := c.Rank(), c.Size()
	powerOfTwo := 1 << FloorLog2(p)

	// Arrive: an extra rank reports to its proxy, and waits for the release.
	if rank >= powerOfTwo {
		proxy := rank - powerOfTwo
		c.Sendrecv(signal, proxy, signal, proxy)
		return
	}
	extraRank := rank + powerOfTwo
	isProxy := extraRank < p
	if isProxy {
		c.Recv(signal, extraRank)
	}

	// Recursive doubling.
	for mask := 1; mask < powerOfTwo; mask *= 2 {
		peer := rank ^ mask
		c.Sendrecv(signal, peer, signal, peer)
	}

	// Release.
	if isProxy {
		c.Ssend(signal, extraRank)
	}
}

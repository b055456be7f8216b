package base

import "github.com/collsim/collsim/algorithms/coll"

// AllgatherRecursiveDoubling is recursive doubling, number 3 in tuned.
//
// Idea: in round k a rank swaps all that it has with the rank that differs
// from it in bit k. With 8 ranks:
//
//	round 1: 0↔1 2↔3 4↔5 6↔7   one block each way
//	round 2: 0↔2 1↔3 4↔6 5↔7   two
//	round 3: 0↔4 1↔5 2↔6 3↔7   four
//
// Open MPI 4.1.4: ompi_coll_base_allgather_intra_recursivedoubling.
var AllgatherRecursiveDoubling = &coll.Algorithm{
	Collective: coll.Allgather,
	Name:       "recursive_doubling",
	Idea:       "Pairs swap all that they hold, then pairs of pairs, and so on.",
	Fallback:   func(s coll.Shape, _ coll.Tuning) *coll.Fallback { return IfNotPowerOfTwo(s, AllgatherBruck) },
	Cost:       doublingBlocks,
	Run:        allgatherRecursiveDoubling,
}

func allgatherRecursiveDoubling(c coll.Comm, a coll.Args) {
	rank := c.Rank()
	c.Copy(a.RecvBlock(rank), a.Send)

	// At the start of a round, each group of mask ranks holds the blocks of all its members.
	for mask := 1; mask < c.Size(); mask *= 2 {
		peer := rank ^ mask
		group, peerGroup := groupStart(rank, mask), groupStart(peer, mask)
		outgoing := a.RecvBlocks.Range(a.Recv, group, group+mask)
		incoming := a.RecvBlocks.Range(a.Recv, peerGroup, peerGroup+mask)
		c.Sendrecv(outgoing, peer, incoming, peer)
	}
}

package base

import "github.com/collsim/collsim/algorithms/coll"

// AllgatherTwoProc is the allgather of two ranks, number 6 in tuned.
//
// Idea: swap first, and copy the rank's own block afterwards.
//
//	0↔1
//
// Open MPI 4.1.4: ompi_coll_base_allgather_intra_two_procs.
var AllgatherTwoProc = &coll.Algorithm{
	Collective: coll.Allgather,
	Name:       "two_proc",
	Idea:       "The two ranks swap their blocks.",
	Check:      onlyTwoRanks,
	Cost:       oneSwap,
	Run:        allgatherTwoProc,
}

// AllgathervTwoProc is AllgatherTwoProc for blocks of any length, number 5 in tuned.
//
// Open MPI 4.1.4: ompi_coll_base_allgatherv_intra_two_procs.
var AllgathervTwoProc = &coll.Algorithm{
	Collective: coll.Allgatherv,
	Name:       "two_proc",
	Idea:       AllgatherTwoProc.Idea,
	Check:      onlyTwoRanks,
	Cost:       ForEqualBlocks(oneSwap),
	Run:        allgatherTwoProc,
}

var oneSwap = coll.Cost{Formula: "α + nβ", Time: BlockByBlock.Time}

func allgatherTwoProc(c coll.Comm, a coll.Args) {
	peer := c.Rank() ^ 1
	if peer < c.Size() {
		c.Sendrecv(a.Send, peer, a.RecvBlock(peer), peer)
	}
	c.Copy(a.RecvBlock(c.Rank()), a.Send)
}

package basic

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// In these collectives on an intercommunicator, every rank talks to the whole
// other side at once, in rank order. Rank a1, with three ranks on side b:
//
//	receives from: b0 b1 b2
//	sends to:      b0 b1 b2
//
// Only alltoall sends empty blocks.

// Open MPI 4.1.4: mca_coll_basic_alltoall_inter.
var alltoallInter = exchangeAcross(coll.Alltoall, base.AlltoallvBasicLinear.Run)

// Open MPI 4.1.4: mca_coll_basic_alltoallv_inter and mca_coll_basic_alltoallw_inter.
var (
	alltoallvInter = exchangeAcross(coll.Alltoallv, exchangeUnlessEmpty)
	alltoallwInter = exchangeAcross(coll.Alltoallw, exchangeUnlessEmpty)
)

// Open MPI 4.1.4: mca_coll_basic_allgatherv_inter.
var allgathervInter = &coll.Algorithm{
	Collective: coll.Allgatherv,
	Inter:      true,
	Name:       "inter",
	Idea:       "An all-to-all in which a rank sends the same block to every rank of the other side.",
	Cost:       base.ForEqualBlocks(base.QueueingAcross),
	Run: func(c coll.Comm, a coll.Args) {
		a.SameToAll = true
		c.Call(coll.Alltoallv, a)
	},
}

func exchangeAcross(k coll.Collective, run coll.Func) *coll.Algorithm {
	return &coll.Algorithm{
		Collective: k,
		Inter:      true,
		Name:       "inter",
		Idea:       "Post a receive and a send for every rank of the other side at once, then wait.",
		Cost:       base.QueueingAcross,
		Run:        run,
	}
}

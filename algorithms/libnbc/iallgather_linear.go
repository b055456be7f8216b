package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// iallgatherLinear is the allgather of one round, number 1 and the default.
//
// Idea: every rank posts a receive and a send for every other rank, in rank
// order. So all ranks start on rank 0, and queue there. Rank 2 of 5:
//
//	receives from:      0 1 3 4
//	sends its block to: 0 1 3 4
//
// It takes p(p−1) messages, but needs no progress after the start.
//
// Open MPI: allgather_sched_linear.
var iallgatherLinear = &coll.Algorithm{
	Collective:  coll.Allgather,
	Nonblocking: true,
	Name:        "linear",
	Idea:        "Every rank sends its block to every other rank, all at once and in rank order.",
	Cost:        base.AlltoallvBasicLinear.Cost,
	Run:         runIallgatherLinear,
}

func runIallgatherLinear(c coll.Comm, a coll.Args) {
	own := a.RecvBlock(c.Rank())
	c.Copy(own, a.Send)
	a.Send, a.SameToAll = own, true
	base.ExchangeInRankOrder(c, &a, base.SendEmpty)
}

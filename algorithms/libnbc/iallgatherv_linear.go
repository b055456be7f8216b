package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
)

// iallgathervLinear is the allgatherv of one round.
//
// Idea: every rank posts a receive and a send for every other rank. Sends go
// forwards round the ring, so no two ranks start on the same destination. Rank 2 of 5:
//
//	receives from:      1 0 4 3
//	sends its block to: 3 4 0 1
//
// Empty blocks are sent too.
//
// Open MPI: nbc_allgatherv_init.
var iallgathervLinear = &coll.Algorithm{
	Collective:  coll.Allgatherv,
	Nonblocking: true,
	Name:        "linear",
	Idea:        "Every rank sends its block to every other rank, all at once, starting with its ring neighbour.",
	Cost:        base.ForEqualBlocks(base.BlockByBlock),
	Run:         runIallgathervLinear,
}

func runIallgathervLinear(c coll.Comm, a coll.Args) {
	own := a.RecvBlock(c.Rank())
	c.Copy(own, a.Send)

	requests := make([]ranks.Request, 0, 2*c.Size())
	for distance := 1; distance < c.Size(); distance++ {
		source := base.Behind(c, distance)
		requests = append(requests, c.Irecv(a.RecvBlock(source), source))
		requests = append(requests, c.Isend(own, base.Ahead(c, distance)))
	}
	c.WaitAll(requests...)
}

package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
)

// The gathers have one round.
//
// Idea: every rank sends its block to the root, which has posted a receive for
// each. With 4 ranks and root 0:
//
//	1→0 2→0 3→0
//
// Empty blocks are sent too.
//
// Open MPI: nbc_gather_init and nbc_gatherv_init.
var igatherLinear = &coll.Algorithm{
	Collective:  coll.Gather,
	Nonblocking: true,
	Name:        "linear",
	Idea:        "Every rank sends its block to the root, which receives them all at once.",
	Cost:        base.BlockByBlock,
	Run:         gatherAtOnce,
}

var igathervLinear = &coll.Algorithm{
	Collective:  coll.Gatherv,
	Nonblocking: true,
	Name:        "linear",
	Idea:        igatherLinear.Idea,
	Cost:        base.ForEqualBlocks(base.BlockByBlock),
	Run:         gatherAtOnce,
}

func gatherAtOnce(c coll.Comm, a coll.Args) {
	if c.Rank() != a.Root {
		c.Send(a.Send, a.Root)
		return
	}
	receives := make([]ranks.Request, c.Size())
	for peer := range c.Size() {
		if peer == a.Root {
			c.Copy(a.RecvBlock(peer), a.Send)
		} else {
			receives[peer] = c.Irecv(a.RecvBlock(peer), peer)
		}
	}
	c.WaitAll(receives...)
}

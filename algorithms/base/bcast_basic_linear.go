package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
)

// BcastBasicLinear is the flat broadcast, number 1 in tuned.
//
// Idea: the root starts a send to every other rank, in rank order, and waits
// for them all. With 4 ranks and root 2:
//
//	2→0 2→1 2→3
//
// Cost: (p−1)(α + nβ). It does better than that where the receivers do the
// copying, as they do inside a node.
//
// Open MPI 4.1.4: ompi_coll_base_bcast_intra_basic_linear.
var BcastBasicLinear = &coll.Algorithm{
	Collective: coll.Bcast,
	Name:       "basic_linear",
	Idea:       "The root sends the data to every other rank itself.",
	Cost:       oneByOneCost,
	Run:        bcastBasicLinear,
}

func bcastBasicLinear(c coll.Comm, a coll.Args) {
	if c.Rank() != a.Root {
		c.Recv(a.Recv, a.Root)
		return
	}
	sends := make([]ranks.Request, c.Size())
	for peer := range c.Size() {
		if peer != a.Root {
			sends[peer] = c.Isend(a.Send, peer)
		}
	}
	c.WaitAll(sends...)
}

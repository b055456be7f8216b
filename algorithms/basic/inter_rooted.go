package basic

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// An intercommunicator joins two groups of ranks, its sides. To a rank, MPI calls
// its own side the local group and the other side the remote group. A peer is
// always a rank of the other side.
//
// On an intercommunicator, the root deals with every rank of the other side
// itself. The rest of its own side does nothing. With sides a and b, and root a1:
//
//	bcast, scatter: a1→b0 a1→b1 a1→b2
//	reduce, gather: b0→a1 b1→a1 b2→a1
//
// Empty blocks are sent too.

// Open MPI 4.1.4: mca_coll_basic_bcast_lin_inter.
var bcastInter = &coll.Algorithm{
	Collective: coll.Bcast,
	Inter:      true,
	Name:       "inter",
	Idea:       "The root sends the data to every rank of the other side at once.",
	Cost:       base.RankByRank,
	Run:        base.BcastAcross,
}

// Open MPI 4.1.4: mca_coll_basic_reduce_lin_inter.
var reduceInter = &coll.Algorithm{
	Collective:  coll.Reduce,
	Inter:       true,
	Name:        "inter",
	Idea:        "The root receives the vector of every rank of the other side in turn, and combines it.",
	Commutative: true,
	Cost:        base.RankByRank,
	Run: func(c coll.Comm, a coll.Args) {
		if a.Root == coll.IsRoot {
			c.Recv(a.Recv, 0)
			incoming := c.AllocLike(a.Recv)
			addRemoteVectors(c, a.Op, incoming, a.Recv)
		} else {
			c.Send(a.Send, a.Root)
		}
	},
}

// Open MPI 4.1.4: mca_coll_basic_gather_inter.
var gatherInter = &coll.Algorithm{
	Collective: coll.Gather,
	Inter:      true,
	Name:       "inter",
	Idea:       "The root receives the block of every rank of the other side in turn.",
	Cost:       base.RankByRank,
	Run: func(c coll.Comm, a coll.Args) {
		if a.Root != coll.IsRoot {
			c.Send(a.Send, a.Root)
			return
		}
		for peer := range c.RemoteSize() {
			c.Recv(a.RecvBlock(peer), peer)
		}
	},
}

// Open MPI 4.1.4: mca_coll_basic_gatherv_inter.
var gathervInter = &coll.Algorithm{
	Collective: coll.Gatherv,
	Inter:      true,
	Name:       "inter",
	Idea:       "The root receives the blocks of all ranks of the other side at once.",
	Cost:       base.ForEqualBlocks(base.RankByRank),
	Run:        base.GatherAcross,
}

// Open MPI 4.1.4: mca_coll_basic_scatter_inter, but for its crash.
var scatterInter = &coll.Algorithm{
	Collective: coll.Scatter,
	Inter:      true,
	Name:       "inter",
	Idea:       "The root sends every rank of the other side its block, all at once.",
	Cost:       base.RankByRank,
	Run:        base.ScatterAcross,
}

// Open MPI 4.1.4: mca_coll_basic_scatterv_inter.
var scattervInter = &coll.Algorithm{
	Collective: coll.Scatterv,
	Inter:      true,
	Name:       "inter",
	Idea:       scatterInter.Idea,
	Cost:       base.ForEqualBlocks(base.RankByRank),
	Run:        scatterInter.Run,
}

// addRemoteVectors adds the vectors of remote ranks 1, 2, … to sum. Each goes
// on the left, so the operands end up in reverse order.
func addRemoteVectors(c coll.Comm, op data.Op, incoming, sum data.Buffer) {
	for peer := 1; peer < c.RemoteSize(); peer++ {
		c.Recv(incoming, peer)
		c.Combine(op, incoming, sum)
	}
}

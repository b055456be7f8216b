package basic

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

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
	Cost:       rankByRank,
	Run: func(c coll.Comm, a coll.Args) {
		if a.Root == coll.IsRoot {
			sendToRemote(c, a.Send, 0)
		} else {
			c.Recv(a.Recv, a.Root)
		}
	},
}

// Open MPI 4.1.4: mca_coll_basic_reduce_lin_inter.
var reduceInter = &coll.Algorithm{
	Collective:  coll.Reduce,
	Inter:       true,
	Name:        "inter",
	Idea:        "The root receives the vector of every rank of the other side in turn, and combines it.",
	Commutative: true,
	Cost:        rankByRank,
	Run: func(c coll.Comm, a coll.Args) {
		if a.Root == coll.IsRoot {
			c.Recv(a.Recv, 0)
			combineTheRest(c, a.Op, c.AllocLike(a.Recv), a.Recv)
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
	Cost:       rankByRank,
	Run: func(c coll.Comm, a coll.Args) {
		if a.Root != coll.IsRoot {
			c.Send(a.Send, a.Root)
			return
		}
		for rank := range c.RemoteSize() {
			c.Recv(a.RecvBlock(rank), rank)
		}
	},
}

// Open MPI 4.1.4: mca_coll_basic_gatherv_inter.
var gathervInter = &coll.Algorithm{
	Collective: coll.Gatherv,
	Inter:      true,
	Name:       "inter",
	Idea:       "The root receives the blocks of all ranks of the other side at once.",
	Cost:       base.ForEqualBlocks(rankByRank),
	Run: func(c coll.Comm, a coll.Args) {
		if a.Root == coll.IsRoot {
			withRemote(c, 0, c.Irecv, a.RecvBlock)
		} else {
			c.Send(a.Send, a.Root)
		}
	},
}

// Open MPI 4.1.4: mca_coll_basic_scatter_inter, but for its crash.
var scatterInter = &coll.Algorithm{
	Collective: coll.Scatter,
	Inter:      true,
	Name:       "inter",
	Idea:       "The root sends every rank of the other side its block, all at once.",
	Cost:       rankByRank,
	Run: func(c coll.Comm, a coll.Args) {
		if a.Root == coll.IsRoot {
			withRemote(c, 0, c.Isend, a.SendBlock)
		} else {
			c.Recv(a.Recv, a.Root)
		}
	},
}

// Open MPI 4.1.4: mca_coll_basic_scatterv_inter.
var scattervInter = &coll.Algorithm{
	Collective: coll.Scatterv,
	Inter:      true,
	Name:       "inter",
	Idea:       scatterInter.Idea,
	Cost:       base.ForEqualBlocks(rankByRank),
	Run:        scatterInter.Run,
}

var rankByRank = coll.Cost{
	Formula: "p(α + nβ)",
	Time:    func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration { return m.Rounds(s.Ranks, s.Bytes()) },
}

// withRemote starts a send or a receive for each remote rank from first on, and waits for all.
func withRemote(c coll.Comm, first int, start func(data.Buffer, int) ranks.Request, bufferOf func(rank int) data.Buffer) {
	requests := make([]ranks.Request, c.RemoteSize())
	for rank := first; rank < c.RemoteSize(); rank++ {
		requests[rank] = start(bufferOf(rank), rank)
	}
	c.WaitAll(requests...)
}

// sendToRemote sends one buffer to each remote rank from first on.
func sendToRemote(c coll.Comm, buf data.Buffer, first int) {
	withRemote(c, first, c.Isend, func(int) data.Buffer { return buf })
}

// combineTheRest adds the vectors of remote ranks 1, 2, … to a result. Each goes
// on the left, so the operands end up in reverse order.
func combineTheRest(c coll.Comm, op data.Op, scratch, result data.Buffer) {
	for rank := 1; rank < c.RemoteSize(); rank++ {
		c.Recv(scratch, rank)
		c.Combine(op, scratch, result)
	}
}

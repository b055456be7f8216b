package basic

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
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
	Cost:       rankByRank,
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
	Cost:       base.ForEqualBlocks(rankByRank),
	Run: func(c coll.Comm, a coll.Args) {
		if a.Root == coll.IsRoot {
			receiveRemoteBlocks(c, &a)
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
			sendRemoteBlocks(c, &a)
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

// receiveRemoteBlocks receives a block from every remote rank, all at once.
func receiveRemoteBlocks(c coll.Comm, a *coll.Args) {
	requests := make([]ranks.Request, c.RemoteSize())
	for peer := range c.RemoteSize() {
		requests[peer] = c.Irecv(a.RecvBlock(peer), peer)
	}
	c.WaitAll(requests...)
}

// sendRemoteBlocks sends every remote rank its block, all at once.
func sendRemoteBlocks(c coll.Comm, a *coll.Args) {
	requests := make([]ranks.Request, c.RemoteSize())
	for peer := range c.RemoteSize() {
		requests[peer] = c.Isend(a.SendBlock(peer), peer)
	}
	c.WaitAll(requests...)
}

// sendToRemote sends one buffer to every remote rank from first on, all at once.
func sendToRemote(c coll.Comm, buf data.Buffer, first int) {
	requests := make([]ranks.Request, c.RemoteSize())
	for peer := first; peer < c.RemoteSize(); peer++ {
		requests[peer] = c.Isend(buf, peer)
	}
	c.WaitAll(requests...)
}

// addRemoteVectors adds the vectors of remote ranks 1, 2, … to sum. Each goes
// on the left, so the operands end up in reverse order.
func addRemoteVectors(c coll.Comm, op data.Op, incoming, sum data.Buffer) {
	for peer := 1; peer < c.RemoteSize(); peer++ {
		c.Recv(incoming, peer)
		c.Combine(op, incoming, sum)
	}
}

package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// This file has what components share on an intercommunicator, where a peer is
// always a rank of the other side. The rest of a root's own side passes NoRank
// as the root, and so does nothing.

// BcastAcross has the root send to every rank of the other side at once.
func BcastAcross(c coll.Comm, a coll.Args) {
	if a.Root == coll.IsRoot {
		SendToRemote(c, a.Send, 0)
	} else {
		c.Recv(a.Recv, a.Root)
	}
}

// GatherAcross has the root receive from every rank of the other side at once.
func GatherAcross(c coll.Comm, a coll.Args) {
	if a.Root == coll.IsRoot {
		ReceiveRemoteBlocks(c, &a)
	} else {
		c.Send(a.Send, a.Root)
	}
}

// ScatterAcross has the root send every rank of the other side its block, all at once.
func ScatterAcross(c coll.Comm, a coll.Args) {
	if a.Root != coll.IsRoot {
		c.Recv(a.Recv, a.Root)
		return
	}
	requests := make([]ranks.Request, c.RemoteSize())
	for peer := range c.RemoteSize() {
		requests[peer] = c.Isend(a.SendBlock(peer), peer)
	}
	c.WaitAll(requests...)
}

// ReceiveRemoteBlocks receives a block from every remote rank, all at once.
func ReceiveRemoteBlocks(c coll.Comm, a *coll.Args) {
	requests := make([]ranks.Request, c.RemoteSize())
	for peer := range c.RemoteSize() {
		requests[peer] = c.Irecv(a.RecvBlock(peer), peer)
	}
	c.WaitAll(requests...)
}

// SendToRemote sends one buffer to every remote rank from first on, all at once.
func SendToRemote(c coll.Comm, buf data.Buffer, first int) {
	requests := make([]ranks.Request, c.RemoteSize())
	for peer := first; peer < c.RemoteSize(); peer++ {
		requests[peer] = c.Isend(buf, peer)
	}
	c.WaitAll(requests...)
}

// AddRemoteInOrder adds the vectors of remote ranks 1, 2, … to that of remote rank 0, which
// is in sum. The two buffers trade places for each, and it returns the one with the result.
func AddRemoteInOrder(c coll.Comm, op data.Op, sum, incoming data.Buffer) data.Buffer {
	for peer := 1; peer < c.RemoteSize(); peer++ {
		c.Recv(incoming, peer)
		c.Combine(op, sum, incoming) // the lower ranks' data must be the left operand
		sum, incoming = incoming, sum
	}
	return sum
}

// RankByRank is the cost of a root that deals with every rank of the other side.
var RankByRank = coll.Cost{
	Formula: "p(α + nβ)",
	Time:    func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration { return m.Rounds(s.Ranks, s.Bytes()) },
}

// QueueingAcross allows for all ranks of a side starting on the same destination.
var QueueingAcross = Roughly(RankByRank, func(s coll.Shape, _ coll.Tuning) bool { return s.Ranks == 1 }, 2)

// ReduceThenScatterAcross is the cost of a rank that adds the other side's vectors, and scatters the sum over its own.
var ReduceThenScatterAcross = coll.Cost{
	Formula: "p(α + nβ) + (p−1)(α + n/p·β), if the scatter is linear",
	Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
		return m.Rounds(s.Ranks, sim.Bytes(s.Ranks)*s.Bytes()) + m.Rounds(s.Ranks-1, s.Bytes())
	},
}

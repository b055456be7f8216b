package basic

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// In these collectives on an intercommunicator, rank 0 of each side is its
// leader, and collects from the whole other side. With sides a and b:
//
//	collect:   b0→a0 b1→a0 b2→a0    a0→b0 a1→b0
//	swap:      a0↔b0
//	hand out:  a0→b1 a0→b2          b0→a1
//
// After the swap a leader holds what the other side is to get. The
// reduce-scatters do without it, and scatter within their own side.

// leader is the rank that speaks for a side. As a peer, it is the other side's.
const leader = 0

// Open MPI 4.1.4: mca_coll_basic_allgather_inter.
var allgatherInter = &coll.Algorithm{
	Collective: coll.Allgather,
	Inter:      true,
	Name:       "inter",
	Idea:       "Each side's rank 0 gathers from the other side; the two swap what they have, and send it back across.",
	Cost: coll.Cost{
		Formula: "p(2α + (p+1)nβ)",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return m.Rounds(s.Ranks, s.Bytes()) + m.Rounds(s.Ranks, sim.Bytes(s.Ranks)*s.Bytes())
		},
	},
	Run: runAllgatherInter,
}

func runAllgatherInter(c coll.Comm, a coll.Args) {
	if c.Rank() != leader {
		c.Send(a.Send, leader)
		c.Recv(a.Recv, leader)
		return
	}

	// Collect the other side's blocks.
	request := c.Isend(a.Send, leader)
	base.ReceiveRemoteBlocks(c, &a)
	c.Wait(request)

	// Swap them for this side's blocks, and hand those out.
	count := a.SendBlocks.Start(c.Size())
	localBlocks := c.Alloc(a.Send.Type(), count)
	swapSendingFirst(c, a.Recv, localBlocks)
	base.SendToRemote(c, localBlocks, 1)
}

// Open MPI 4.1.4: mca_coll_basic_allreduce_inter.
var allreduceInter = &coll.Algorithm{
	Collective:  coll.Allreduce,
	Inter:       true,
	Name:        "inter",
	Idea:        "Each side's rank 0 reduces the other side's vectors; the two swap results, and send them back across.",
	Commutative: true,
	Cost: coll.Cost{
		Formula: "2p(α + nβ)",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return m.Rounds(2*s.Ranks, s.Bytes())
		},
	},
	Run: runAllreduceInter,
}

func runAllreduceInter(c coll.Comm, a coll.Args) {
	if c.Rank() != leader {
		c.Send(a.Send, leader)
		c.Recv(a.Recv, leader)
		return
	}

	// Collect and add the other side's vectors.
	incoming := c.AllocLike(a.Recv)
	c.Sendrecv(a.Send, leader, a.Recv, leader)
	addRemoteVectors(c, a.Op, incoming, a.Recv)

	// Swap that sum for this side's sum, and hand that out.
	c.Sendrecv(a.Recv, leader, incoming, leader)
	base.SendToRemote(c, incoming, 1)
}

// Open MPI 4.1.4: mca_coll_basic_barrier_inter_lin.
var barrierInter = &coll.Algorithm{
	Collective: coll.Barrier,
	Inter:      true,
	Name:       "inter",
	Idea:       "An allreduce of one integer, which no rank can finish before the whole other side has entered.",
	Cost: coll.Cost{
		Formula: "2p(α + 4β), if the allreduce is basic's",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return m.Rounds(2*s.Ranks, data.Int32.Size())
		},
	},
	Run: func(c coll.Comm, _ coll.Args) {
		send, recv := c.Alloc(data.Int32, 1), c.Alloc(data.Int32, 1)
		c.Call(coll.Allreduce, coll.Args{Send: send, Recv: recv, Op: data.Max})
	},
}

// Open MPI 4.1.4: mca_coll_basic_reduce_scatter_inter.
var reduceScatterInter = &coll.Algorithm{
	Collective: coll.ReduceScatter,
	Inter:      true,
	Name:       "inter",
	Idea:       "Each side's rank 0 reduces the other side's vectors, and scatters the result over its own side.",
	Cost:       base.ForEqualBlocks(base.ReduceThenScatterAcross),
	Run:        func(c coll.Comm, a coll.Args) { reduceAndScatter(c, coll.Scatterv, a) },
}

// Open MPI 4.1.4: mca_coll_basic_reduce_scatter_block_inter.
var reduceScatterBlockInter = &coll.Algorithm{
	Collective: coll.ReduceScatterBlock,
	Inter:      true,
	Name:       "inter",
	Idea:       reduceScatterInter.Idea,
	Cost:       base.ReduceThenScatterAcross,
	Run:        func(c coll.Comm, a coll.Args) { reduceAndScatter(c, coll.Scatter, a) },
}

func reduceAndScatter(c coll.Comm, scatter coll.Collective, a coll.Args) {
	// Phase 1: the leader adds the other side's vectors, in rank order.
	sum := a.Send // the scatter reads only the leader's
	if c.Rank() != leader {
		c.Send(a.Send, leader)
	} else {
		sum = c.AllocLike(a.Send)
		incoming := c.AllocLike(a.Send)
		swapSendingFirst(c, a.Send, sum)
		sum = base.AddRemoteInOrder(c, a.Op, sum, incoming)
	}

	// Phase 2: it scatters the sum over its own side.
	c.Local().Call(scatter, coll.Args{Send: sum, SendBlocks: a.SendBlocks, Recv: a.Recv})
}

// swapSendingFirst is a Sendrecv between the leaders that posts the send first.
func swapSendingFirst(c coll.Comm, outgoing, incoming data.Buffer) {
	request := c.Isend(outgoing, leader)
	c.Recv(incoming, leader)
	c.Wait(request)
}

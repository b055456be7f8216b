package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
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
// Only iallreduce swaps. The reduce-scatters hand out within their own side.

// leader is the rank that speaks for a side. As a peer, it is the other side's.
const leader = 0

// Open MPI: allred_sched_linear.
var iallreduceInter = across(coll.Allreduce,
	"Each side's rank 0 reduces the other side's vectors; the two swap results, and send them back across.",
	coll.Cost{
		Formula: "2p(α + nβ)",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return m.Rounds(2*s.Ranks, s.Bytes())
		},
	},
	allreduceAcross)

func allreduceAcross(c coll.Comm, a coll.Args) {
	if c.Rank() != leader {
		c.Sendrecv(a.Send, leader, a.Recv, leader)
		return
	}

	// Collect and add the other side's vectors.
	scratch := c.AllocLike(a.Recv)
	sum, incoming := endingIn(c, a.Recv, scratch)
	c.Sendrecv(a.Send, leader, sum, leader)
	base.AddRemoteInOrder(c, a.Op, sum, incoming)

	// Swap that sum for this side's sum, and hand that out.
	c.Sendrecv(a.Recv, leader, scratch, leader)
	base.SendToRemote(c, scratch, 1)
}

// ibarrierInter has no swap. So b1 leaves when its own side and a0 have entered,
// though MPI says that it must wait for all of side a.
//
// Open MPI: nbc_barrier_inter_init.
var ibarrierInter = &coll.Algorithm{
	Collective:  coll.Barrier,
	Nonblocking: true,
	Inter:       true,
	Name:        "inter",
	Idea:        "Each side's rank 0 hears from every rank of the other side, and then releases them.",
	Flaw: &coll.Flaw{
		Affects: func(g *ranks.Group, _ coll.Shape) bool { return min(g.Size(), g.Peers().Size()) > 1 },
		Effect:  "can let a rank leave before the whole other side of an intercommunicator has entered",
	},
	Cost: coll.Cost{
		Formula: "(2p−1)α",
		Time:    func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration { return m.Rounds(2*s.Ranks-1, 0) },
	},
	Run: barrierAcross,
}

func barrierAcross(c coll.Comm, _ coll.Args) {
	var signal data.Buffer
	if c.Rank() != leader {
		c.Sendrecv(signal, leader, signal, leader)
		return
	}
	arrivals := make([]ranks.Request, c.RemoteSize())
	for peer := 1; peer < c.RemoteSize(); peer++ {
		arrivals[peer] = c.Irecv(signal, peer)
	}
	c.Sendrecv(signal, leader, signal, leader)
	c.WaitAll(arrivals...)

	base.SendToRemote(c, signal, 1)
}

const reduceScatterIdea = "Each side's rank 0 reduces the other side's vectors, and scatters the result over its own side."

// Open MPI: nbc_reduce_scatter_inter_init and nbc_reduce_scatter_block_inter_init.
var (
	ireduceScatterInter      = across(coll.ReduceScatter, reduceScatterIdea, base.ForEqualBlocks(base.ReduceThenScatterAcross), reduceScatterAcross)
	ireduceScatterBlockInter = across(coll.ReduceScatterBlock, reduceScatterIdea, base.ReduceThenScatterAcross, reduceScatterAcross)
)

func reduceScatterAcross(c coll.Comm, a coll.Args) {
	if c.Rank() != leader {
		request := c.Isend(a.Send, leader)
		c.Local().Recv(a.Recv, leader)
		c.Wait(request)
		return
	}
	sum, incoming := c.AllocLike(a.Send), c.AllocLike(a.Send)
	c.Sendrecv(a.Send, leader, sum, leader)
	sum = base.AddRemoteInOrder(c, a.Op, sum, incoming)

	scatterAtOnce(c.Local(), coll.Args{Send: sum, SendBlocks: a.SendBlocks, Recv: a.Recv})
}

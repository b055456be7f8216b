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
	Run: func(c coll.Comm, a coll.Args) {
		if c.Rank() != 0 {
			askRemoteLeader(c, a)
			return
		}
		outgoing := c.Isend(a.Send, 0)
		withRemote(c, 0, c.Irecv, a.RecvBlock)
		c.Wait(outgoing)

		ourBlocks := c.Alloc(a.Send.Type(), a.SendBlocks.Start(c.Size()))
		swapSendingFirst(c, a.Recv, ourBlocks)
		sendToRemote(c, ourBlocks, 1)
	},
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
	Run: func(c coll.Comm, a coll.Args) {
		if c.Rank() != 0 {
			askRemoteLeader(c, a)
			return
		}
		scratch := c.AllocLike(a.Recv)
		c.Sendrecv(a.Send, 0, a.Recv, 0)
		combineTheRest(c, a.Op, scratch, a.Recv)
		c.Sendrecv(a.Recv, 0, scratch, 0)
		sendToRemote(c, scratch, 1)
	},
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
		c.Call(coll.Allreduce, coll.Args{Send: c.Alloc(data.Int32, 1), Recv: c.Alloc(data.Int32, 1), Op: data.Max})
	},
}

// Open MPI 4.1.4: mca_coll_basic_reduce_scatter_inter.
var reduceScatterInter = &coll.Algorithm{
	Collective: coll.ReduceScatter,
	Inter:      true,
	Name:       "inter",
	Idea:       "Each side's rank 0 reduces the other side's vectors, and scatters the result over its own side.",
	Cost:       base.ForEqualBlocks(reduceThenScatter),
	Run:        func(c coll.Comm, a coll.Args) { reduceAndScatter(c, coll.Scatterv, a) },
}

// Open MPI 4.1.4: mca_coll_basic_reduce_scatter_block_inter.
var reduceScatterBlockInter = &coll.Algorithm{
	Collective: coll.ReduceScatterBlock,
	Inter:      true,
	Name:       "inter",
	Idea:       reduceScatterInter.Idea,
	Cost:       reduceThenScatter,
	Run:        func(c coll.Comm, a coll.Args) { reduceAndScatter(c, coll.Scatter, a) },
}

var reduceThenScatter = coll.Cost{
	Formula: "p(α + nβ) + (p−1)(α + n/p·β), if the scatter is linear",
	Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
		return m.Rounds(s.Ranks, sim.Bytes(s.Ranks)*s.Bytes()) + m.Rounds(s.Ranks-1, s.Bytes())
	},
}

func reduceAndScatter(c coll.Comm, scatter coll.Collective, a coll.Args) {
	if c.Rank() != 0 {
		c.Send(a.Send, 0)
	} else {
		partial, spare := c.AllocLike(a.Send), c.AllocLike(a.Send)
		swapSendingFirst(c, a.Send, partial)
		for rank := 1; rank < c.RemoteSize(); rank++ {
			partial, spare = combineInto(c, a.Op, partial, spare, rank), partial
		}
		a.Send = partial
	}
	c.Local().Call(scatter, coll.Args{Send: a.Send, SendBlocks: a.SendBlocks, Recv: a.Recv})
}

func askRemoteLeader(c coll.Comm, a coll.Args) {
	c.Send(a.Send, 0)
	c.Recv(a.Recv, 0)
}

func swapSendingFirst(c coll.Comm, out, in data.Buffer) {
	outgoing := c.Isend(out, 0)
	c.Recv(in, 0)
	c.Wait(outgoing)
}

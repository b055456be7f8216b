package inter

import (
	"math"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// gather, with sides a and b, and root a1:
//
//	a gather within b, then b0→a1 with all blocks
//
// Open MPI 4.1.4: mca_coll_inter_gather_inter.
var gather = throughLeaders(coll.Gather,
	"The other side gathers at its rank 0, which sends all blocks to the root.",
	"p·α + (2p−1)nβ", gatherTime,
	func(c coll.Comm, a coll.Args) { gatherThroughLeader(c, coll.Gather, &a) })

// gatherv is gather, but the leader first has to gather the counts.
//
// Open MPI 4.1.4: mca_coll_inter_gatherv_inter.
var gatherv = throughLeaders(coll.Gatherv,
	"The other side gathers its counts and then its blocks at its rank 0, which sends all blocks to the root.",
	"(p−1)(α + 4β) + p·α + (2p−1)nβ", gathervTime,
	func(c coll.Comm, a coll.Args) { gatherThroughLeader(c, coll.Gatherv, &a) })

func gatherThroughLeader(c coll.Comm, k coll.Collective, a *coll.Args) {
	switch a.Root {
	case ranks.NoRank: // the rest of the root's side does nothing
	case coll.IsRoot:
		c.Recv(a.Recv, leader)
	default:
		localBlocks := gatherAtLeader(c, k, a)
		if c.Rank() == leader {
			c.Send(localBlocks, a.Root)
		}
	}
}

// allgather:
//
//	a gather within each side, then a0↔b0, then a bcast within each side
//
// Open MPI 4.1.4: mca_coll_inter_allgather_inter.
var allgather = throughLeaders(coll.Allgather,
	"Each side gathers at its rank 0; the two swap all blocks, and each broadcasts within its side.",
	"(2p−1)α + (p²+p−1)nβ", allgatherTime, runAllgather)

func runAllgather(c coll.Comm, a coll.Args) {
	localBlocks := gatherAtLeader(c, coll.Gather, &a)
	swapBetweenLeaders(c, localBlocks, a.Recv)
	if a.Recv.Count() <= math.MaxInt32 {
		c.Local().Bcast(a.Recv, leader)
		return
	}
	for owner := range c.RemoteSize() { // too many elements for MPI's count
		c.Local().Bcast(a.RecvBlock(owner), leader)
	}
}

// allgatherv is allgather, but the leaders first have to gather the counts, and
// they broadcast the blocks as one element.
//
// Open MPI 4.1.4: mca_coll_inter_allgatherv_inter.
var allgatherv = throughLeaders(coll.Allgatherv,
	"Each side gathers its counts and then its blocks at its rank 0; the two swap all blocks, and each broadcasts within its side.",
	"(p−1)(α + 4β) + (2p−1)α + (p²+p−1)nβ", allgathervTime, runAllgatherv)

func runAllgatherv(c coll.Comm, a coll.Args) {
	localBlocks := gatherAtLeader(c, coll.Gatherv, &a)
	swapBetweenLeaders(c, localBlocks, a.Recv)
	c.Local().Bcast(a.Recv.AsLump(), leader)
}

// gatherAtLeader returns a buffer that, on the leader, holds the blocks of its
// side. The collective k is Gather or Gatherv; Gatherv needs the counts first.
func gatherAtLeader(c coll.Comm, k coll.Collective, a *coll.Args) data.Buffer {
	if k == coll.Gatherv {
		count := c.Alloc(data.Int32, 1)
		counts := c.Alloc(data.Int32, int64(c.Size()))
		c.Local().Call(coll.Gather, coll.Args{Send: count, Recv: counts, RecvBlocks: coll.EqualBlocks(1), Root: leader})
	}
	total := a.SendBlocks.Start(c.Size())
	localBlocks := c.Alloc(a.Send.Type(), total)
	c.Local().Call(k, coll.Args{Send: a.Send, Recv: localBlocks, RecvBlocks: a.SendBlocks, Root: leader})
	return localBlocks
}

// gatherTime is the time to move a side's blocks one by one, and then all together.
func gatherTime(m coll.AlphaBeta, p int, n sim.Bytes) sim.Duration {
	return m.Rounds(p-1, n) + m.Message(sim.Bytes(p)*n)
}

// allgatherTime goes on to send all the blocks to each other rank of a side.
func allgatherTime(m coll.AlphaBeta, p int, n sim.Bytes) sim.Duration {
	return gatherTime(m, p, n) + m.Rounds(p-1, sim.Bytes(p)*n)
}

func gathervTime(m coll.AlphaBeta, p int, n sim.Bytes) sim.Duration {
	counts := m.Rounds(p-1, data.Int32.Size())
	return counts + gatherTime(m, p, n)
}

func allgathervTime(m coll.AlphaBeta, p int, n sim.Bytes) sim.Duration {
	counts := m.Rounds(p-1, data.Int32.Size())
	return counts + allgatherTime(m, p, n)
}

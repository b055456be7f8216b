package inter

import (
	"math"

	"github.com/collsim/collsim/algorithms/coll"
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
	"p·α + (2p−1)nβ", blocksAndBundle,
	func(c coll.Comm, a coll.Args) { collectForRoot(c, a, gatherAtLeader) })

// gatherv is gather, but the leader first has to gather the counts.
//
// Open MPI 4.1.4: mca_coll_inter_gatherv_inter.
var gatherv = throughLeaders(coll.Gatherv,
	"The other side gathers its counts and then its blocks at its rank 0, which sends all blocks to the root.",
	"(p−1)(α + 4β) + p·α + (2p−1)nβ", afterGatheringCounts(blocksAndBundle),
	func(c coll.Comm, a coll.Args) { collectForRoot(c, a, gathervAtLeader) })

// allgather:
//
//	a gather within each side, then a0↔b0, then a bcast within each side
//
// Open MPI 4.1.4: mca_coll_inter_allgather_inter.
var allgather = throughLeaders(coll.Allgather,
	"Each side gathers at its rank 0; the two swap all blocks, and each broadcasts within its side.",
	"(2p−1)α + (p²+p−1)nβ", blocksAndBundles,
	func(c coll.Comm, a coll.Args) {
		swapLeaders(c, gatherAtLeader(c, a), a.Recv)
		if a.Recv.Count() <= math.MaxInt32 {
			c.Local().Bcast(a.Recv, leader)
			return
		}
		for rank := range c.RemoteSize() { // too many elements for MPI's count
			c.Local().Bcast(a.RecvBlock(rank), leader)
		}
	})

// allgatherv is allgather, but the leaders first have to gather the counts, and
// they broadcast the blocks as one element.
//
// Open MPI 4.1.4: mca_coll_inter_allgatherv_inter.
var allgatherv = throughLeaders(coll.Allgatherv,
	"Each side gathers its counts and then its blocks at its rank 0; the two swap all blocks, and each broadcasts within its side.",
	"(p−1)(α + 4β) + (2p−1)α + (p²+p−1)nβ", afterGatheringCounts(blocksAndBundles),
	func(c coll.Comm, a coll.Args) {
		swapLeaders(c, gathervAtLeader(c, a), a.Recv)
		c.Local().Bcast(a.Recv.AsLump(), leader)
	})

func gatherAtLeader(c coll.Comm, a coll.Args) data.Buffer {
	return gatherWithin(c, coll.Gather, a.Send, a.SendBlocks)
}

func gathervAtLeader(c coll.Comm, a coll.Args) data.Buffer {
	gatherWithin(c, coll.Gather, c.Alloc(data.Int32, 1), coll.EqualBlocks(1))
	return gatherWithin(c, coll.Gatherv, a.Send, a.SendBlocks)
}

func gatherWithin(c coll.Comm, k coll.Collective, mine data.Buffer, blocks coll.Blocks) data.Buffer {
	all := c.Alloc(mine.Type(), blocks.Start(c.Size()))
	c.Local().Call(k, coll.Args{Send: mine, Recv: all, RecvBlocks: blocks, Root: leader})
	return all
}

// blocksAndBundle is the time to move a side's blocks one by one, and then all together.
func blocksAndBundle(m coll.AlphaBeta, p int, n sim.Bytes) sim.Duration {
	return m.Rounds(p-1, n) + m.Message(sim.Bytes(p)*n)
}

// blocksAndBundles goes on to give the bundle to each other rank of a side.
func blocksAndBundles(m coll.AlphaBeta, p int, n sim.Bytes) sim.Duration {
	return blocksAndBundle(m, p, n) + m.Rounds(p-1, sim.Bytes(p)*n)
}

func afterGatheringCounts(rest timing) timing {
	return func(m coll.AlphaBeta, p int, n sim.Bytes) sim.Duration {
		return m.Rounds(p-1, data.Int32.Size()) + rest(m, p, n)
	}
}

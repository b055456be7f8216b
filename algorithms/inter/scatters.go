package inter

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// scatter, with sides a and b, and root a1:
//
//	a1→b0 with all blocks, then a scatter within b
//
// Open MPI 4.1.4: mca_coll_inter_scatter_inter.
var scatter = throughLeaders(coll.Scatter,
	"The root sends all blocks to the other side's rank 0, which scatters them within its side.",
	"p·α + (2p−1)nβ", gatherTime, // the same messages, the other way
	func(c coll.Comm, a coll.Args) { scatterThroughLeader(c, coll.Scatter, &a) })

// scatterv is scatter, but the root first has to send the counts.
//
// Open MPI 4.1.4: mca_coll_inter_scatterv_inter.
var scatterv = throughLeaders(coll.Scatterv,
	"The root sends the counts and then all blocks to the other side's rank 0, which scatters them within its side.",
	"(α + 4pβ) + p·α + (2p−1)nβ", scattervTime, runScatterv)

func runScatterv(c coll.Comm, a coll.Args) {
	if a.Root == coll.IsRoot {
		counts := c.Alloc(data.Int32, int64(c.RemoteSize()))
		c.Send(counts, leader)
	} else if c.Rank() == leader {
		counts := c.Alloc(data.Int32, int64(c.Size()))
		c.Recv(counts, a.Root)
	}
	scatterThroughLeader(c, coll.Scatterv, &a)
}

func scatterThroughLeader(c coll.Comm, k coll.Collective, a *coll.Args) {
	switch a.Root {
	case ranks.NoRank: // the rest of the root's side does nothing
	case coll.IsRoot:
		c.Send(a.Send, leader)
	default:
		total := a.RecvBlocks.Start(c.Size())
		localBlocks := c.Alloc(a.Recv.Type(), total)
		if c.Rank() == leader {
			c.Recv(localBlocks, a.Root)
		}
		c.Local().Call(k, coll.Args{Send: localBlocks, SendBlocks: a.RecvBlocks, Recv: a.Recv, Root: leader})
	}
}

func scattervTime(m coll.AlphaBeta, p int, n sim.Bytes) sim.Duration {
	counts := m.Message(sim.Bytes(p) * data.Int32.Size())
	return counts + gatherTime(m, p, n)
}

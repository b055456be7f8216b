package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// GatherLinearSync is the linear gather with a handshake, number 3 in tuned.
//
// Idea: a rank sends only when the root asks, so the root is never flooded. Each
// block comes in two parts, and the root asks the next rank as soon as the first
// part is in. With 3 ranks and root 0:
//
//	0→1 go   1→0 first part   1→0 rest
//	                          0→2 go     2→0 first part   2→0 rest
//
// The first part is one segment. The rest is sent even if it is empty.
//
// Open MPI 4.1.4: ompi_coll_base_gather_intra_linear_sync.
var GatherLinearSync = &coll.Algorithm{
	Collective: coll.Gather,
	Name:       "linear_sync",
	Idea:       "The root asks each rank for its block in turn, and asks the next once the first segment has come.",
	Knobs:      coll.SegmentSize,
	Cost: coll.Cost{
		Formula: "α + (p−1)(2α + nβ)",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return m.Rounds(min(s.Ranks-1, 1), 0) + sim.Duration(s.Ranks-1)*m.Messages(2, s.Bytes())
		},
	},
	Run: gatherLinearSync,
}

func gatherLinearSync(c coll.Comm, a coll.Args) {
	first := segmentsOf(a.Send.Count(), a.Send.Type(), a.SegmentSize).length
	if c.Rank() != a.Root {
		c.Recv(data.Buffer{}, a.Root)
		c.Send(a.Send.First(first), a.Root)
		c.Send(a.Send.From(first), a.Root)
		return
	}

	rests := make([]ranks.Request, c.Size())
	for rank := range c.Size() {
		if rank == a.Root {
			continue
		}
		block := a.RecvBlock(rank)
		firstPart := c.Irecv(block.First(first), rank)
		c.Send(data.Buffer{}, rank)
		rests[rank] = c.Irecv(block.From(first), rank)
		c.Wait(firstPart)
	}
	c.Copy(a.RecvBlock(a.Root), a.Send)
	c.WaitAll(rests...)
}

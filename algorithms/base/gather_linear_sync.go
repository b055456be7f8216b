package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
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
	firstCount := SegmentsOf(a.Send.Count(), a.Send.Type(), a.SegmentSize).length
	if c.Rank() != a.Root {
		c.Recv(signal, a.Root)
		c.Send(a.Send.First(firstCount), a.Root)
		c.Send(a.Send.From(firstCount), a.Root)
		return
	}

	restRequests := make([]ranks.Request, c.Size())
	for peer := range c.Size() {
		if peer == a.Root {
			continue
		}
		block := a.RecvBlock(peer)
		firstRequest := c.Irecv(block.First(firstCount), peer)
		c.Send(signal, peer)
		restRequests[peer] = c.Irecv(block.From(firstCount), peer)
		c.Wait(firstRequest)
	}
	c.Copy(a.RecvBlock(a.Root), a.Send)
	c.WaitAll(restRequests...)
}

package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
)

// ScatterLinearNb is the linear scatter with non-blocking sends, number 3 in tuned.
//
// Idea: the root starts a send to each rank and waits at the end. To keep
// requests from piling up, the send to every MaxRequests-th rank blocks. With
// 7 ranks, root 0 and a limit of 3:
//
//	to:   1     2     3    4     5     6
//	mode: isend isend send isend isend send
//
// With a limit below 2 no send blocks.
//
// Open MPI 4.1.4: ompi_coll_base_scatter_intra_linear_nb.
var ScatterLinearNb = &coll.Algorithm{
	Collective: coll.Scatter,
	Name:       "linear_nb",
	Idea:       "The root starts a send to every rank, and waits for them all at the end.",
	Knobs:      coll.MaxRequests,
	Cost:       BlockByBlock,
	Run:        scatterLinearNb,
}

func scatterLinearNb(c coll.Comm, a coll.Args) {
	if c.Rank() != a.Root {
		c.Recv(a.Recv, a.Root)
		return
	}
	limit := int(a.MaxRequests)
	sends := make([]ranks.Request, c.Size())
	for peer := range c.Size() {
		block := a.SendBlock(peer)
		switch {
		case peer == a.Root:
			c.Copy(a.Recv, block)
		case limit > 1 && peer%limit == 0:
			c.Send(block, peer)
		default:
			sends[peer] = c.Isend(block, peer)
		}
	}
	c.WaitAll(sends...)
}

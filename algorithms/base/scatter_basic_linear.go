package base

import "github.com/collsim/collsim/algorithms/coll"

// ScatterBasicLinear is the linear scatter, number 1 in tuned.
//
// Idea: the root sends each rank its block, in rank order, and each send
// returns before the next starts. With 4 ranks and root 0:
//
//	0→1, then 0→2, then 0→3
//
// Empty blocks are skipped, which lets basic's scatterv run the same code.
//
// Open MPI 4.1.4: ompi_coll_base_scatter_intra_basic_linear.
var ScatterBasicLinear = &coll.Algorithm{
	Collective: coll.Scatter,
	Name:       "basic_linear",
	Idea:       "The root sends each rank its block, one after the other.",
	Cost:       BlockByBlock,
	Run:        scatterBasicLinear,
}

func scatterBasicLinear(c coll.Comm, a coll.Args) {
	if c.Rank() != a.Root {
		if a.Recv.Count() > 0 {
			c.Recv(a.Recv, a.Root)
		}
		return
	}
	for peer := range c.Size() {
		block := a.SendBlock(peer)
		if peer == a.Root {
			c.Copy(a.Recv, block)
		} else if block.Count() > 0 {
			c.Send(block, peer)
		}
	}
}

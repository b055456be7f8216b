package base

import "github.com/collsim/collsim/algorithms/coll"

// GatherBasicLinear is the linear gather, number 1 in tuned.
//
// Idea: every rank sends its block to the root, which receives them in rank
// order. With 4 ranks and root 0:
//
//	1→0, then 2→0, then 3→0
//
// Empty blocks are skipped, which lets basic's gatherv run the same code.
//
// Open MPI 4.1.4: ompi_coll_base_gather_intra_basic_linear.
var GatherBasicLinear = &coll.Algorithm{
	Collective: coll.Gather,
	Name:       "basic_linear",
	Idea:       "Every rank sends its block to the root, which receives them in rank order.",
	Cost:       BlockByBlock,
	Run:        gatherBasicLinear,
}

func gatherBasicLinear(c coll.Comm, a coll.Args) {
	if c.Rank() != a.Root {
		if a.Send.Count() > 0 {
			c.Send(a.Send, a.Root)
		}
		return
	}
	for peer := range c.Size() {
		block := a.RecvBlock(peer)
		if peer == a.Root {
			c.Copy(block, a.Send)
		} else if block.Count() > 0 {
			c.Recv(block, peer)
		}
	}
}

package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// GatherBinomial is the binomial-tree gather, number 2 in tuned.
//
// Idea: a rank collects the blocks of the ranks that follow it, in ever larger
// bundles, and passes them all up in one message. With 8 ranks, numbered from the root:
//
//	round 1: 1→0 3→2 5→4 7→6   one block each
//	round 2: 2→0     6→4       two
//	round 3: 4→0               four
//
// A root other than 0 then has to rotate the blocks into rank order.
//
// Open MPI 4.1.4: ompi_coll_base_gather_intra_binomial.
var GatherBinomial = &coll.Algorithm{
	Collective: coll.Gather,
	Name:       "binomial",
	Idea:       "Blocks flow up a binomial tree, in bundles that double at each level.",
	Cost:       Roughly(doublingBlocks, PowerOfTwoRanks, 1.5),
	Run:        gatherBinomial,
}

func gatherBinomial(c coll.Comm, a coll.Args) {
	r, blocks := FromRoot(c, a.Root), a.RecvBlocks
	subtree := binomialSubtree(r.Me, r.Size)

	var bundle data.Buffer
	switch {
	case r.Me%2 == 1:
		bundle = a.Send
	case r.Me == 0 && a.Root == 0:
		bundle = a.Recv
	default:
		bundle = c.Alloc(a.Send.Type(), blocks.Start(subtree))
	}
	c.Copy(bundle, a.Send)

	for held := 1; held < subtree; held *= 2 {
		// Open MPI posts room for all the blocks that the rank does not hold.
		c.Recv(blocks.Range(bundle, held, r.Size), r.Rank(r.Me+held))
	}

	if r.Me != 0 {
		c.Send(bundle, r.Rank(r.Me&(r.Me-1)))
	} else if a.Root != 0 {
		rotateBlocks(c, a.Recv, bundle, blocks, r.Size-a.Root)
	}
}

package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// ScatterBinomial is the binomial-tree scatter, number 2 in tuned.
//
// Idea: a rank that holds a bundle of blocks sends the upper half away, again
// and again, until only its own is left. With 8 ranks, numbered from the root:
//
//	round 1: 0→4               four blocks
//	round 2: 0→2     4→6       two each
//	round 3: 0→1 2→3 4→5 6→7   one each
//
// A root other than 0 first has to rotate the blocks into that numbering.
//
// Open MPI 4.1.4: ompi_coll_base_scatter_intra_binomial.
var ScatterBinomial = &coll.Algorithm{
	Collective: coll.Scatter,
	Name:       "binomial",
	Idea:       "Blocks flow down a binomial tree, in bundles that halve at each level.",
	Cost:       doublingBlocks,
	Run:        scatterBinomial,
}

func scatterBinomial(c coll.Comm, a coll.Args) {
	r, blocks := FromRoot(c, a.Root), a.SendBlocks
	held := binomialSubtree(r.Me, r.Size)

	var bundle data.Buffer
	switch {
	case r.Me%2 == 1:
		bundle = a.Recv
	case r.Me == 0 && a.Root == 0:
		bundle = a.Send
	default:
		bundle = c.Alloc(a.Recv.Type(), blocks.Start(held))
	}
	if r.Me != 0 {
		c.Recv(bundle, r.Rank(r.Me&(r.Me-1)))
	} else if a.Root != 0 {
		rotateBlocks(c, bundle, a.Send, blocks, a.Root)
	}

	if r.Me != 0 || !a.InPlace {
		c.Copy(a.Recv, blocks.Of(bundle, 0))
	}
	for held > 1 {
		kept := 1 << FloorLog2(held-1)
		c.Send(blocks.Range(bundle, kept, held), r.Rank(r.Me+kept))
		held = kept
	}
}

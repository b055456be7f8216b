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
	r := FromRoot(c, a.Root)
	blocks := a.SendBlocks
	subtreeSize := binomialSubtreeSize(r)

	// The blocks of the rank's subtree lie in one buffer, in vrank order.
	var subtree data.Buffer
	switch {
	case r.Vrank%2 == 1: // a leaf
		subtree = a.Recv
	case r.Vrank == 0 && a.Root == 0: // vrank order is rank order
		subtree = a.Send
	default:
		count := blocks.Start(subtreeSize)
		subtree = c.Alloc(a.Recv.Type(), count)
	}

	// Receive from the parent. The root has none, and puts its blocks in vrank order.
	if r.Vrank != 0 {
		parent := r.RankOf(r.Vrank - lowestBit(r.Vrank))
		c.Recv(subtree, parent)
	} else if a.Root != 0 {
		rotateBlocks(c, subtree, a.Send, blocks, a.Root)
	}

	// Keep the first block.
	if r.Vrank != 0 || !a.InPlace {
		c.Copy(a.Recv, blocks.Of(subtree, 0))
	}

	// Send to the children, the farthest first.
	for held := subtreeSize; held > 1; {
		mask := 1 << FloorLog2(held-1) // the largest power of two below held
		child := r.RankOf(r.Vrank + mask)
		outgoing := blocks.Range(subtree, mask, held)
		c.Send(outgoing, child)
		held = mask
	}
}

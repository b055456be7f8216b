package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// ReduceInOrderBinary is the tree reduction that keeps rank order, number 6 in
// tuned.
//
// Idea: every subtree is a run of ranks with the last on top, so each rank can
// put its children's sums in front of its own. The tree ends at the last rank,
// which hands the result to the root. With 7 ranks and root 0:
//
//	level 2: 4→5 3→5 1→2 0→2
//	level 1: 5→6 2→6            (x0∘x1∘x2) ∘ (x3∘x4∘x5) ∘ x6
//	result:  6→0
//
// Cost: that of the binary tree, and α + nβ unless the root is the last rank.
//
// Open MPI 4.1.4: ompi_coll_base_reduce_intra_in_order_binary.
var ReduceInOrderBinary = &coll.Algorithm{
	Collective: coll.Reduce,
	Name:       "in-order_binary",
	Idea:       "A binary tree that keeps rank order ends at the last rank, which hands the result to the root.",
	Knobs:      coll.SegmentSize | coll.MaxRequests,
	Cost: coll.Cost{
		Formula: "2(⌊log₂ p⌋ − 1 + k)(α + nβ/k) + α + nβ",
		Time: func(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
			return binaryTreeCost.Time(m, s, t) + m.Message(s.Bytes())
		},
		Exact:  binaryTreeCost.Exact,
		Within: 2,
	},
	Run: reduceInOrderBinary,
}

func reduceInOrderBinary(c coll.Comm, a coll.Args) {
	me, top := c.Rank(), c.Size()-1
	t := inOrderBinaryTree(me, c.Size())
	switch {
	case me == top && me != a.Root:
		a.Recv = c.AllocLike(a.Send)
		reduceUp(c, &a, t)
		c.Send(a.Recv, a.Root)
	case me == a.Root && me != top:
		if a.InPlace {
			a.Send = copyOf(c, a.Send)
		}
		reduceUp(c, &a, t)
		c.Recv(a.Recv, top)
	default:
		reduceUp(c, &a, t)
	}
}

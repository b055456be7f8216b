package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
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
	rank := c.Rank()
	top := c.Size() - 1
	t := inOrderBinaryTree(rank, c.Size())
	switch {
	case rank == top && rank != a.Root:
		a.Recv = c.AllocLike(a.Send)
		reduceUpTree(c, &a, &t)
		c.Send(a.Recv, a.Root)
	case rank == a.Root && rank != top:
		if a.InPlace {
			a.Send = copyOf(c, a.Send)
		}
		reduceUpTree(c, &a, &t)
		c.Recv(a.Recv, top)
	default:
		reduceUpTree(c, &a, &t)
	}
}

// inOrderBinaryTree puts the last rank of a subtree on top, and divides the
// others between its two children. The upper half comes first.
//
//	6 ─┬─ 5 ─┬─ 4
//	   │     └─ 3
//	   └─ 2 ─┬─ 1
//	         └─ 0
func inOrderBinaryTree(rank, p int) (t tree) {
	// Walk down from the top of the whole tree to the rank. The subtree at each
	// step is the ranks from first to top, and its upper half starts at middle.
	t.parent = ranks.NoRank
	first, middle, top := 0, p/2, p-1
	for rank != top {
		t.parent = top
		if rank < middle {
			top = middle - 1
		} else {
			first = middle
			top--
		}
		middle = (first + top + 1) / 2
	}

	if middle < top {
		t.addChild(top - 1)
	}
	if first < middle {
		t.addChild(middle - 1)
	}
	return t
}

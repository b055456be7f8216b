package base

import "github.com/collsim/collsim/algorithms/coll"

// ReduceBinary is the binary-tree reduction, number 4 in tuned.
//
// Idea: each rank combines every segment of two children with its own, and
// sends it up. With 7 ranks, numbered from the root:
//
//	level 2: 3→1 5→1 4→2 6→2
//	level 1: 1→0 2→0
//
// Cost: 2(⌊log₂ p⌋ − 1 + k)(α + nβ/k) for k segments, if the tree is full.
//
// Restrictions: the operation must be commutative.
//
// Open MPI 4.1.4: ompi_coll_base_reduce_intra_binary.
var ReduceBinary = &coll.Algorithm{
	Collective:  coll.Reduce,
	Name:        "binary",
	Idea:        "Each rank combines every segment of two children with its own, and sends it up.",
	Commutative: true,
	Knobs:       coll.SegmentSize | coll.MaxRequests,
	Cost:        binaryTreeCost,
	Run:         reduceBinary,
}

func reduceBinary(c coll.Comm, a coll.Args) {
	r := FromRoot(c, a.Root)
	t := binaryTree(r)
	reduceUpTree(c, &a, &t)
}

package base

import "github.com/collsim/collsim/algorithms/coll"

// BcastBinaryTree is the binary-tree broadcast, number 5 in tuned.
//
// Idea: each rank passes every segment on to two children. With 7 ranks,
// numbered from the root:
//
//	level 1: 0→1 0→2
//	level 2: 1→3 1→5 2→4 2→6
//
// Cost: 2(⌊log₂ p⌋ − 1 + k)(α + nβ/k) for k segments, if the tree is full. With
// many segments that nears 2nβ, whatever the number of ranks.
//
// Open MPI 4.1.4: ompi_coll_base_bcast_intra_bintree.
var BcastBinaryTree = &coll.Algorithm{
	Collective: coll.Bcast,
	Name:       "binary_tree",
	Idea:       "Each rank passes every segment on to two children.",
	Knobs:      coll.SegmentSize,
	Cost:       binaryTreeCost,
	Run:        bcastBinaryTree,
}

func bcastBinaryTree(c coll.Comm, a coll.Args) {
	r := FromRoot(c, a.Root)
	t := binaryTree(r)
	bcastDownTree(c, &a, &t)
}

// binaryTree fills each level with first children, then with second children.
// So odd vranks lie under 1, and even ones under 2.
//
//	0 ─┬─ 1 ─┬─ 3
//	   │     └─ 5
//	   └─ 2 ─┬─ 4
//	         └─ 6
func binaryTree(r Rooted) (t tree) {
	width := 1 << FloorLog2(r.Vrank+1) // of the rank's level
	levelStart := width - 1
	vparent := r.Vrank - width/2
	if vparent >= levelStart { // the rank is a second child
		vparent = r.Vrank - width
	}
	t.setParent(r, vparent)

	for _, vchild := range [2]int{r.Vrank + width, r.Vrank + 2*width} {
		if vchild < r.Size {
			t.addChild(r.RankOf(vchild))
		}
	}
	return t
}

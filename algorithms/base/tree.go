package base

import "github.com/collsim/collsim/ranks"

// maxFanout is the most chains that Open MPI will hang from a root.
const maxFanout = 32

// tree is one rank's place in a tree: its parent, and its children in the order
// in which it serves them. No rank ever builds the whole tree.
//
// Each shape of tree is in the file of the algorithm that is named after it.
type tree struct {
	parent       int // ranks.NoRank at the root
	degree       int // the number of children
	children     [maxFanout]int32
	moreChildren []int32 // only a large radix needs the heap
}

// setParent takes the parent's vrank, and ignores it at the root.
func (t *tree) setParent(r Rooted, vparent int) {
	t.parent = ranks.NoRank
	if r.Vrank != 0 {
		t.parent = r.RankOf(vparent)
	}
}

func (t *tree) addChild(rank int) {
	if t.degree < len(t.children) {
		t.children[t.degree] = int32(rank)
	} else {
		t.moreChildren = append(t.moreChildren, int32(rank))
	}
	t.degree++
}

// child is the rank of child i.
func (t *tree) child(i int) int {
	if i < len(t.children) {
		return int(t.children[i])
	}
	return int(t.moreChildren[i-len(t.children)])
}

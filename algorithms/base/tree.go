package base

import (
	"math/bits"

	"github.com/collsim/collsim/ranks"
)

// maxFanout is the most chains that Open MPI will hang from a root.
const maxFanout = 32

// tree is one rank's place in a tree: whom it hears from, and whom it serves
// in what order. No rank ever builds the whole tree.
type tree struct {
	parent int // ranks.NoRank at the root
	degree int
	few    [maxFanout]int32
	more   []int32 // only a large radix needs the heap
}

func (t *tree) add(child int) {
	if t.degree < len(t.few) {
		t.few[t.degree] = int32(child)
	} else {
		t.more = append(t.more, int32(child))
	}
	t.degree++
}

func (t *tree) child(i int) int {
	if i < len(t.few) {
		return int(t.few[i])
	}
	return int(t.more[i-len(t.few)])
}

// below starts a place whose parent has the given number, unless it is the root's.
func below(r Rooted, parent int) tree {
	if r.Vrank == 0 {
		return tree{parent: ranks.NoRank}
	}
	return tree{parent: r.RankOf(parent)}
}

// chainCount is the fan-out that Open MPI really uses.
func chainCount(p int, fanout int32) int { return max(1, min(int(fanout), maxFanout, p-1)) }

// chains hangs the other ranks from the root in runs of nearly equal length.
//
//	0 ─┬─ 1 ─ 2 ─ 3
//	   └─ 4 ─ 5
func chains(r Rooted, fanout int32) tree {
	runs := evenParts{int64(r.Size - 1), int64(chainCount(r.Size, fanout))}
	t := below(r, 0)
	for i := range runs.parts {
		head, next := 1+int(runs.start(i)), 1+int(runs.start(i+1))
		if r.Vrank == 0 && head < next {
			t.add(r.RankOf(head))
		}
		if head < r.Vrank && r.Vrank < next {
			t.parent = r.RankOf(r.Vrank - 1)
		}
		if head <= r.Vrank && r.Vrank+1 < next {
			t.add(r.RankOf(r.Vrank + 1))
		}
	}
	return t
}

// binaryTree fills each level with first children, then with second children.
// So odd numbers lie under 1, and even ones under 2.
//
//	0 ─┬─ 1 ─┬─ 3
//	   │     └─ 5
//	   └─ 2 ─┬─ 4
//	         └─ 6
func binaryTree(r Rooted) tree {
	width := 1 << FloorLog2(r.Vrank+1) // of my level, which starts at width-1
	parent := r.Vrank - width/2
	if parent >= width-1 {
		parent -= width / 2
	}
	t := below(r, parent)
	for child := r.Vrank + width; child <= r.Vrank+2*width && child < r.Size; child += width {
		t.add(r.RankOf(child))
	}
	return t
}

// binomialTree finds the parent by clearing the highest set bit. The nearest
// child has the largest subtree.
//
//	0 ─┬─ 1 ─┬─ 3 ─ 7
//	   │     └─ 5
//	   ├─ 2 ─ 6
//	   └─ 4
func binomialTree(r Rooted) tree {
	stride := 1 << bits.Len(uint(r.Vrank))
	t := below(r, r.Vrank-stride/2)
	for ; r.Vrank+stride < r.Size; stride *= 2 {
		t.add(r.RankOf(r.Vrank + stride))
	}
	return t
}

// inOrderBinomialTree finds the parent by clearing the lowest set bit, so each
// subtree is a run of numbers. The nearest child has the smallest.
//
//	0 ─┬─ 1
//	   ├─ 2 ─ 3
//	   └─ 4 ─┬─ 5
//	         └─ 6 ─ 7
func inOrderBinomialTree(r Rooted) tree {
	t := below(r, r.Vrank&(r.Vrank-1))
	for stride := 1; r.Vrank&stride == 0 && r.Vrank+stride < r.Size; stride *= 2 {
		t.add(r.RankOf(r.Vrank + stride))
	}
	return t
}

// knomialTree finds the parent by clearing the lowest digit that is not 0, in
// base radix. The largest subtrees come first. In base 3:
//
//	0 ─┬─ 3 ─┬─ 4
//	   │     └─ 5
//	   ├─ 6 ─┬─ 7
//	   │     └─ 8
//	   ├─ 1
//	   └─ 2
func knomialTree(r Rooted, radix int) tree {
	span := 1 // of my subtree
	for span < r.Size && r.Vrank%(span*radix) == 0 {
		span *= radix
	}
	t := below(r, r.Vrank-r.Vrank%(span*radix))
	for ; span > 1; span /= radix {
		stride, end := span/radix, min(r.Vrank+span, r.Size)
		for child := r.Vrank + stride; child < end; child += stride {
			t.add(r.RankOf(child))
		}
	}
	return t
}

// inOrderBinaryTree puts the last rank of a run on top, and halves the rest
// between its children. The upper half comes first.
//
//	6 ─┬─ 5 ─┬─ 4
//	   │     └─ 3
//	   └─ 2 ─┬─ 1
//	         └─ 0
func inOrderBinaryTree(me, p int) tree {
	t := tree{parent: ranks.NoRank}
	first, top := 0, p-1
	for {
		upper := first + (top-first+1)/2 // where the upper half starts
		if me == top {
			if upper < top {
				t.add(top - 1)
			}
			if first < upper {
				t.add(upper - 1)
			}
			return t
		}
		if t.parent = top; me < upper {
			top = upper - 1
		} else {
			first, top = upper, top-1
		}
	}
}

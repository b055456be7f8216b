package base

import (
	"math/bits"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// BcastBinomial is the binomial-tree broadcast, number 6 in tuned.
//
// Idea: every rank that holds the data passes it on, so the holders double
// each round. With 8 ranks, numbered from the root:
//
//	round 1: 0→1
//	round 2: 0→2 1→3
//	round 3: 0→4 1→5 2→6 3→7
//
// Cost: ⌈log₂ p⌉(kα + nβ) for k segments. Good for short messages; long ones pay
// nβ again in every round, and segments cannot help, as the root is never idle.
//
// Open MPI 4.1.4: ompi_coll_base_bcast_intra_binomial.
var BcastBinomial = &coll.Algorithm{
	Collective: coll.Bcast,
	Name:       "binomial",
	Idea:       "Every rank that holds the data passes it on, so the holders double each round.",
	Knobs:      coll.SegmentSize,
	Cost:       binomialTreeCost,
	Run:        bcastBinomial,
}

func bcastBinomial(c coll.Comm, a coll.Args) {
	r := FromRoot(c, a.Root)
	t := binomialTree(r)
	bcastDownTree(c, &a, &t)
}

// BcastDownBinomialTree is BcastBinomial for any numbering of the ranks, and without segments.
func BcastDownBinomialTree(c coll.Comm, buf data.Buffer, r Rooted) {
	t := binomialTree(r)
	bcastDownTree(c, &coll.Args{Recv: buf}, &t)
}

// binomialTree gives a rank a child for each bit above the highest bit of its
// vrank. Clearing that highest bit gives the parent. The nearest child has the
// largest subtree.
//
//	0 ─┬─ 1 ─┬─ 3 ─ 7
//	   │     └─ 5
//	   ├─ 2 ─ 6
//	   └─ 4
func binomialTree(r Rooted) (t tree) {
	firstMask := 1 << bits.Len(uint(r.Vrank)) // the lowest power of two above the vrank
	highestBit := firstMask / 2
	t.setParent(r, r.Vrank-highestBit)
	for mask := firstMask; r.Vrank+mask < r.Size; mask *= 2 {
		child := r.RankOf(r.Vrank + mask)
		t.addChild(child)
	}
	return t
}

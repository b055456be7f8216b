package base

import (
	"iter"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
)

// ReduceBinomial is the binomial-tree reduction, number 5 in tuned.
//
// Idea: in every round half of the ranks that are left hand their sums to the
// other half. With 8 ranks, numbered from the root:
//
//	round 1: 1→0 3→2 5→4 7→6
//	round 2: 2→0 6→4
//	round 3: 4→0
//
// Cost: ⌈log₂ p⌉(kα + nβ) for k segments.
//
// Restrictions: the operation must be commutative.
//
// Open MPI 4.1.4: ompi_coll_base_reduce_intra_binomial.
var ReduceBinomial = &coll.Algorithm{
	Collective:  coll.Reduce,
	Name:        "binomial",
	Idea:        "In every round, half of the ranks that are left hand their sums to the other half.",
	Commutative: true,
	Knobs:       coll.SegmentSize | coll.MaxRequests,
	Cost:        binomialTreeCost,
	Run:         reduceBinomial,
}

func reduceBinomial(c coll.Comm, a coll.Args) {
	r := FromRoot(c, a.Root)
	t := inOrderBinomialTree(r)
	reduceUpTree(c, &a, &t)
}

// inOrderBinomialTree gives a rank a child for each bit below the lowest bit of
// its vrank. Clearing that lowest bit gives the parent. So the vranks of a
// subtree follow each other, and the nearest child has the smallest subtree.
//
//	0 ─┬─ 1
//	   ├─ 2 ─ 3
//	   └─ 4 ─┬─ 5
//	         └─ 6 ─ 7
func inOrderBinomialTree(r Rooted) (t tree) {
	t.parent = InOrderParent(r)
	for child := range InOrderChildren(r) {
		t.addChild(child)
	}
	return t
}

// InOrderParent is the rank of the caller's parent in that tree, or NoRank at the root.
func InOrderParent(r Rooted) int {
	if r.Vrank == 0 {
		return ranks.NoRank
	}
	return r.RankOf(r.Vrank - lowestBit(r.Vrank))
}

// InOrderChildren yields the ranks of the caller's children in that tree, from the nearest.
func InOrderChildren(r Rooted) iter.Seq[int] {
	return func(yield func(int) bool) {
		for mask := 1; r.Vrank&mask == 0 && r.Vrank+mask < r.Size; mask *= 2 {
			if !yield(r.RankOf(r.Vrank + mask)) {
				return
			}
		}
	}
}

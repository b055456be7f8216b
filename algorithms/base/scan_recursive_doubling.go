package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// ScanRecursiveDoubling is the butterfly prefix reduction, number 2 in tuned.
//
// Idea: groups of 1, 2, 4 and so on ranks swap their totals. A rank adds every
// total to its group's, but only those from below to its result. With 4 ranks:
//
//	round 1: 0↔1 2↔3    results x0, x0∘x1, x2, x2∘x3
//	round 2: 0↔2 1↔3    2 and 3 put x0∘x1 in front
//
// Cost: ⌈log₂ p⌉(α + nβ).
//
// Open MPI 4.1.4: ompi_coll_base_scan_intra_recursivedoubling.
var ScanRecursiveDoubling = &coll.Algorithm{
	Collective: coll.Scan,
	Name:       "recursive_doubling",
	Idea:       "Groups of 1, 2, 4 and so on ranks swap their totals; a rank adds those from below to its own vector.",
	Cost:       prefixDoublingCost,
	Run:        scanRecursiveDoubling,
}

var prefixDoublingCost = coll.Cost{Formula: "⌈log₂ p⌉(α + nβ)", Time: doublingTime, Exact: PowerOfTwoRanks, Within: 1.5}

func scanRecursiveDoubling(c coll.Comm, a coll.Args) {
	c.Copy(a.Recv, a.Send)
	swapTotals(c, a.Op, a.Recv, func(lower data.Buffer) { c.Combine(a.Op, lower, a.Recv) })
}

// swapTotals hands fromBelow the totals of the groups that make up the lower
// ranks, the nearest first.
func swapTotals(c coll.Comm, op data.Op, input data.Buffer, fromBelow func(data.Buffer)) {
	me := c.Rank()
	total, theirs := copyOf(c, input), c.AllocLike(input)
	for distance := 1; distance < c.Size(); distance *= 2 {
		partner := me ^ distance
		if partner >= c.Size() {
			continue
		}
		c.Sendrecv(total, partner, theirs, partner)
		if partner < me {
			fromBelow(theirs)
		} else if !op.Commutative() {
			total, theirs = theirs, total // the sum lands in the right-hand operand
		}
		c.Combine(op, theirs, total)
	}
}

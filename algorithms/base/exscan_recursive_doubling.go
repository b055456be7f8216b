package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// ExscanRecursiveDoubling is the exclusive butterfly prefix reduction, number 2
// in tuned.
//
// Idea: as in the scan, groups of 1, 2, 4 and so on ranks swap their totals, but
// a rank's result starts with the first total from below. With 4 ranks:
//
//	round 1: 0↔1 2↔3    1 has x0, 3 has x2
//	round 2: 0↔2 1↔3    2 has x0∘x1, 3 has x0∘x1∘x2
//
// Cost: ⌈log₂ p⌉(α + nβ).
//
// Open MPI 4.1.4: ompi_coll_base_exscan_intra_recursivedoubling.
var ExscanRecursiveDoubling = &coll.Algorithm{
	Collective: coll.Exscan,
	Name:       "recursive_doubling",
	Idea:       "Groups of 1, 2, 4 and so on ranks swap their totals; a rank's result is the sum of those from below.",
	Cost:       prefixDoublingCost,
	Run:        exscanRecursiveDoubling,
}

func exscanRecursiveDoubling(c coll.Comm, a coll.Args) {
	started := false
	swapTotals(c, a.Op, a.Send, func(lower data.Buffer) {
		if started {
			c.Combine(a.Op, lower, a.Recv)
		} else {
			c.Copy(a.Recv, lower)
		}
		started = true
	})
}

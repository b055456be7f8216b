package base

import "github.com/collsim/collsim/algorithms/coll"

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
	rank, p := c.Rank(), c.Size()
	c.Copy(a.Recv, a.Send)
	total := copyOf(c, a.Recv) // of the rank's group
	incoming := c.AllocLike(a.Recv)

	for mask := 1; mask < p; mask *= 2 {
		peer := rank ^ mask
		if peer >= p {
			continue
		}
		c.Sendrecv(total, peer, incoming, peer)

		// Only a total from below belongs in the result.
		if peer < rank {
			c.Combine(a.Op, incoming, a.Recv)
		}

		// The two groups become one.
		if rank < peer && !a.Op.Commutative() {
			total, incoming = incoming, total // the lower rank's data must be the left operand
		}
		c.Combine(a.Op, incoming, total)
	}
}

package base

import "github.com/collsim/collsim/algorithms/coll"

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
	rank, p := c.Rank(), c.Size()
	total := copyOf(c, a.Send) // of the rank's group
	incoming := c.AllocLike(a.Send)
	hasResult := false

	for mask := 1; mask < p; mask *= 2 {
		peer := rank ^ mask
		if peer >= p {
			continue
		}
		c.Sendrecv(total, peer, incoming, peer)

		// Only a total from below belongs in the result. The first one starts it.
		if peer < rank {
			if hasResult {
				c.Combine(a.Op, incoming, a.Recv)
			} else {
				c.Copy(a.Recv, incoming)
			}
			hasResult = true
		}

		// The two groups become one.
		if rank < peer && !a.Op.Commutative() {
			total, incoming = incoming, total // the lower rank's data must be the left operand
		}
		c.Combine(a.Op, incoming, total)
	}
}

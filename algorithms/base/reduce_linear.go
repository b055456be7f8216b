package base

import "github.com/collsim/collsim/algorithms/coll"

// ReduceLinear is the flat reduction, number 1 in tuned.
//
// Idea: every rank sends its vector to the root, which starts from the last
// rank's and works down. That keeps rank order, for any operation. With 4 ranks:
//
//	x0 ∘ (x1 ∘ (x2 ∘ x3))
//
// Cost: (p−1)(α + nβ).
//
// Open MPI 4.1.4: ompi_coll_base_reduce_intra_basic_linear.
var ReduceLinear = &coll.Algorithm{
	Collective: coll.Reduce,
	Name:       "linear",
	Idea:       "Every rank sends its vector to the root, which combines them from the last rank down.",
	Cost:       oneByOneCost,
	Run:        reduceLinear,
}

func reduceLinear(c coll.Comm, a coll.Args) {
	if c.Rank() != a.Root {
		c.Send(a.Send, a.Root)
		return
	}
	incoming := c.AllocLike(a.Send)
	sum := a.Recv
	if a.InPlace {
		sum = c.AllocLike(a.Send) // the root's input must last until its turn
	}

	// Start from the last rank's vector.
	last := c.Size() - 1
	if a.Root == last {
		c.Copy(sum, a.Send)
	} else {
		c.Recv(sum, last)
	}

	// Put each lower rank's vector in front.
	for peer := last - 1; peer >= 0; peer-- {
		if peer == a.Root {
			c.Combine(a.Op, a.Send, sum)
		} else {
			c.Recv(incoming, peer)
			c.Combine(a.Op, incoming, sum)
		}
	}
	c.Copy(a.Recv, sum)
}

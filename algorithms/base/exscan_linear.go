package base

import "github.com/collsim/collsim/algorithms/coll"

// ExscanLinear is the exclusive prefix reduction along a line, number 1 in tuned.
//
// Idea: each rank keeps the sum from the rank before as its result, and passes
// it on with its own vector added. Rank 0 gets no result. With 4 ranks:
//
//	0→1 x0, then 1→2 x0∘x1, then 2→3 x0∘x1∘x2
//
// Cost: (p−1)(α + nβ).
//
// Open MPI 4.1.4: ompi_coll_base_exscan_intra_linear. That crashes on one rank,
// where this does nothing.
var ExscanLinear = &coll.Algorithm{
	Collective: coll.Exscan,
	Name:       "linear",
	Idea:       "Each rank keeps the sum from the rank before, and passes it on with its own vector added.",
	Cost:       oneByOneCost,
	Run:        exscanLinear,
}

func exscanLinear(c coll.Comm, a coll.Args) {
	rank := c.Rank()
	last := c.Size() - 1
	switch {
	case last == 0: // a single rank has nothing to do
	case rank == 0:
		c.Send(a.Send, 1)
	case rank == last:
		c.Recv(a.Recv, rank-1)
	default:
		sum := copyOf(c, a.Send)
		c.Recv(a.Recv, rank-1)
		c.Combine(a.Op, a.Recv, sum)
		c.Send(sum, rank+1)
	}
}

package base

import "github.com/collsim/collsim/algorithms/coll"

// ScanLinear is the prefix reduction along a line, number 1 in tuned.
//
// Idea: each rank adds its vector to the sum from the rank before, and passes
// the result on. With 4 ranks:
//
//	0→1 x0, then 1→2 x0∘x1, then 2→3 x0∘x1∘x2
//
// Cost: (p−1)(α + nβ).
//
// Open MPI 4.1.4: ompi_coll_base_scan_intra_linear.
var ScanLinear = &coll.Algorithm{
	Collective: coll.Scan,
	Name:       "linear",
	Idea:       "Each rank adds its vector to the sum from the rank before, and passes the result on.",
	Cost:       oneByOneCost,
	Run:        scanLinear,
}

func scanLinear(c coll.Comm, a coll.Args) {
	rank := c.Rank()
	c.Copy(a.Recv, a.Send)
	if rank > 0 {
		incoming := c.AllocLike(a.Recv)
		c.Recv(incoming, rank-1)
		c.Combine(a.Op, incoming, a.Recv)
	}
	if rank < c.Size()-1 {
		c.Send(a.Recv, rank+1)
	}
}

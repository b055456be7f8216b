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
	me := c.Rank()
	c.Copy(a.Recv, a.Send)
	if me > 0 {
		before := c.AllocLike(a.Recv)
		c.Recv(before, me-1)
		c.Combine(a.Op, before, a.Recv)
	}
	if me < c.Size()-1 {
		c.Send(a.Recv, me+1)
	}
}

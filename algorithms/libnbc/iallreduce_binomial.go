package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// iallreduceBinomial reduces and then broadcasts, number 2. It is the default
// for short vectors, and for every call in place.
//
// Idea: the sums go up one binomial tree to rank 0, and the result goes down
// another. With 8 ranks:
//
//	up:   1→0 3→2 5→4 7→6, then 2→0 6→4, then 4→0
//	down: 0→1, then 0→2 1→3, then 0→4 1→5 2→6 3→7
//
// Cost: 2⌈log₂ p⌉(α + nβ), which is twice that of recursive doubling.
//
// Open MPI: allred_sched_diss.
var iallreduceBinomial = &coll.Algorithm{
	Collective:  coll.Allreduce,
	Nonblocking: true,
	Name:        "binomial",
	Idea:        "The sums go up a binomial tree to rank 0, and the result goes down another.",
	Cost: coll.Cost{
		Formula: "2⌈log₂ p⌉(α + nβ)",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return m.Rounds(2*base.CeilLog2(s.Ranks), s.Bytes())
		},
		Exact:  base.PowerOfTwoRanks,
		Within: 1.5,
	},
	Run: runIallreduceBinomial,
}

func runIallreduceBinomial(c coll.Comm, a coll.Args) {
	r := base.FromRoot(c, 0)
	sum := addChildren(c, a.Op, r, a.Send, a.Recv)

	// The send to the parent is in one round with the receive of the result.
	request := c.Isend(sum, base.InOrderParent(r))
	base.BcastDownBinomialTree(c, a.Recv, r)
	c.Wait(request)
}

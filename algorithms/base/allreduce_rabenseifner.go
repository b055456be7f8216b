package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// AllreduceRabenseifner is Rabenseifner's allreduce, number 6 in tuned.
//
// Idea: ranks trade halves, then quarters and so on, until each holds the
// finished sum of one small part. They then retrace their steps, swapping
// finished parts. With 4 ranks and quarters a to d:
//
//	halves:   0↔1 2↔3    0 and 2 keep ab, 1 and 3 keep cd
//	quarters: 0↔2 1↔3    0 has a, 2 has b, 1 has c, 3 has d
//	quarters: 0↔2 1↔3    0 and 2 have ab, 1 and 3 have cd
//	halves:   0↔1 2↔3    all have abcd
//
// Cost: 2α·log₂ p + 2nβ(p−1)/p: the ring's bytes in few rounds. Other rank counts
// fold pairs of ranks into one and unfold them at the end, for 3α + 2nβ more.
//
// Restrictions: it becomes basic_linear if the operation is not commutative, or
// the count is below the largest power of two within p.
//
// Open MPI 4.1.4: ompi_coll_base_allreduce_intra_redscat_allgather.
var AllreduceRabenseifner = &coll.Algorithm{
	Collective: coll.Allreduce,
	Name:       "rabenseifner",
	Idea:       "Ranks trade halves, quarters and so on until each has one part of the sum, then retrace their steps to share the parts.",
	Fallback:   func(s coll.Shape, _ coll.Tuning) *coll.Fallback { return ifUnfitToHalve(s, AllreduceBasicLinear) },
	Cost: coll.Cost{
		Formula: "2α·log₂ q + 2nβ(q−1)/q for q = 2^⌊log₂ p⌋, plus 3α + 2nβ if q < p",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return 2*halvingTime(m, s.Ranks, s.Bytes()) + ifFolded(s, m.Messages(3, 2*s.Bytes()))
		},
		Exact:  halvesEvenly,
		Within: 1.35,
	},
	Run: allreduceRabenseifner,
}

func allreduceRabenseifner(c coll.Comm, a coll.Args) {
	me, f := c.Rank(), foldOf(c.Size())
	c.Copy(a.Recv, a.Send)
	var h halving
	if !h.reduceScatter(c, a.Op, f, a.Recv) {
		c.Recv(a.Recv, me-1)
		return
	}
	for i := h.rounds - 1; i >= 0; i-- {
		partner := f.firstRank(f.vrank(me) ^ 1<<i)
		c.Sendrecv(h.kept[i], partner, h.given[i], partner)
	}
	if f.isPaired(me) {
		c.Send(a.Recv, me+1)
	}
}

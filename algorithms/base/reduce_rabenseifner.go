package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// ReduceRabenseifner is Rabenseifner's reduction, number 7 in tuned.
//
// Idea: ranks trade halves, then quarters and so on, until each holds the
// finished sum of one small part. The parts are then gathered at the root along
// the same links. With 4 ranks, root 0 and quarters a to d:
//
//	halves:   0↔1 2↔3    0 and 2 keep ab, 1 and 3 keep cd
//	quarters: 0↔2 1↔3    0 has a, 2 has b, 1 has c, 3 has d
//	gather:   2→0 b  3→1 d, then 1→0 cd
//
// Cost: 2α·log₂ p + 2nβ(p−1)/p. Other rank counts first fold pairs of ranks into
// one, for 2α + nβ more. The work of combining is shared out too.
//
// Restrictions: it becomes linear if the operation is not commutative, or the
// count is below the largest power of two within p.
//
// Open MPI 4.1.4: ompi_coll_base_reduce_intra_redscat_gather.
var ReduceRabenseifner = &coll.Algorithm{
	Collective: coll.Reduce,
	Name:       "rabenseifner",
	Idea:       "Ranks trade halves, quarters and so on until each has one part of the sum; the root gathers the parts.",
	Fallback:   func(s coll.Shape, _ coll.Tuning) *coll.Fallback { return ifUnfitToHalve(s, ReduceLinear) },
	Cost: coll.Cost{
		Formula: "2α·log₂ q + 2nβ(q−1)/q for q = 2^⌊log₂ p⌋, plus 2α + nβ if q < p",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return 2*halvingTime(m, s.Ranks, s.Bytes()) + ifFolded(s, m.Messages(2, s.Bytes()))
		},
		Exact:  halvesEvenly,
		Within: 1.35,
	},
	Run: reduceRabenseifner,
}

func reduceRabenseifner(c coll.Comm, a coll.Args) {
	me, f := c.Rank(), foldOf(c.Size())
	sum := a.Recv
	if me != a.Root {
		sum = c.AllocLike(a.Send)
	}
	c.Copy(sum, a.Send)
	var h halving
	active := h.reduceScatter(c, a.Op, f, sum)

	// A root that was folded away comes back, in the place of rank 0.
	number, root := f.vrank(me), f.vrank(a.Root)
	if f.firstRank(root) != a.Root {
		root = 0
		switch me {
		case 0:
			c.Send(h.kept[h.rounds-1], a.Root)
			active = false
		case a.Root:
			h.plan(sum, f, 0)
			c.Recv(h.kept[h.rounds-1], 0)
			active, number = true, 0
		}
	}

	for i := h.rounds - 1; active && i >= 0; i-- {
		partner := f.firstRank(number ^ 1<<i)
		if number^1<<i == root {
			partner = a.Root
		}
		if active = number>>i == root>>i; active {
			c.Recv(h.given[i], partner)
		} else {
			c.Send(h.kept[i], partner)
		}
	}
}

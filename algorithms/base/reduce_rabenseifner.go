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
	Fallback:   func(s coll.Shape, _ coll.Tuning) *coll.Fallback { return IfUnfitToHalve(s, ReduceLinear) },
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
	rank := c.Rank()
	fold := foldOf(c.Size())
	sum := a.Recv
	if rank != a.Root {
		sum = c.AllocLike(a.Send)
	}
	c.Copy(sum, a.Send)
	scratch := c.AllocLike(sum)

	// Fold: the even rank of a pair takes over. The odd one is done, unless it is the root.
	if fold.isPaired(rank) {
		foldByHalves(c, a.Op, sum, scratch)
	}
	if fold.isOddOfPair(rank) && rank != a.Root {
		return
	}

	// Phase 1, reduce-scatter by recursive halving, as in AllreduceRabenseifner.
	vrank := fold.vrank(rank)
	var halves halving
	if !fold.isOddOfPair(rank) {
		halves.plan(sum, vrank, fold.size)
		reduceScatterByHalving(c, a.Op, fold, &halves, scratch)
	}

	// A root that was folded away comes back, and takes vrank 0 from rank 0.
	vroot := fold.vrank(a.Root)
	lastRound := FloorLog2(fold.size) - 1
	if fold.isOddOfPair(a.Root) {
		vroot = 0
		switch rank {
		case 0:
			c.Send(halves.kept[lastRound], a.Root)
			return
		case a.Root:
			vrank = 0
			halves.plan(sum, vrank, fold.size)
			c.Recv(halves.kept[lastRound], 0)
		}
	}

	// Phase 2, binomial gather: the same rounds, backwards. Of two peers, the
	// one that differs from the root in the mask bit sends, and is done.
	for round := lastRound; round >= 0; round-- {
		mask := 1 << round
		vpeer := vrank ^ mask
		peer := fold.firstRank(vpeer)
		if vpeer == vroot {
			peer = a.Root
		}
		if vrank&mask != vroot&mask {
			c.Send(halves.kept[round], peer)
			return
		}
		c.Recv(halves.given[round], peer)
	}
}

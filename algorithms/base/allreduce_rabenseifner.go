package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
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
	Fallback:   func(s coll.Shape, _ coll.Tuning) *coll.Fallback { return IfUnfitToHalve(s, AllreduceBasicLinear) },
	Cost: coll.Cost{
		Formula: "2α·log₂ q + 2nβ(q−1)/q for q = 2^⌊log₂ p⌋, plus 3α + 2nβ if q < p",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return 2*halvingTime(m, s.Ranks, s.Bytes()) + ifFolded(s, m.Messages(3, 2*s.Bytes()))
		},
		Exact:  halvesEvenly,
		Within: 1.35,
	},
	Symmetry: &coll.Symmetry{Xor: true, Unless: dividesUnevenly},
	Run:      allreduceRabenseifner,
}

func allreduceRabenseifner(c coll.Comm, a coll.Args) {
	rank := c.Rank()
	fold := foldOf(c.Size())
	sum := a.Recv
	c.Copy(sum, a.Send)
	scratch := c.AllocLike(sum)

	// Fold: the even rank of a pair takes over, and the odd one waits for the result.
	if fold.isPaired(rank) {
		foldByHalves(c, a.Op, sum, scratch)
	}
	if fold.isOddOfPair(rank) {
		c.Recv(sum, rank-1)
		return
	}

	// Phase 1, reduce-scatter by recursive halving.
	vrank := fold.vrank(rank)
	var halves halving
	halves.plan(sum, vrank, fold.size)
	reduceScatterByHalving(c, a.Op, fold, &halves, scratch)

	// Phase 2, allgather by recursive doubling: the same rounds, backwards.
	for round := halves.rounds - 1; round >= 0; round-- {
		mask := 1 << round
		peer := fold.firstRank(vrank ^ mask)
		c.Sendrecv(halves.kept[round], peer, halves.given[round], peer)
	}

	// Unfold: the even rank of a pair hands back the result.
	if fold.isEvenOfPair(rank) {
		c.Send(sum, rank+1)
	}
}

// foldByHalves adds the vectors of a pair into the sum of its even rank. Each
// of the two ranks adds one half.
func foldByHalves(c coll.Comm, op data.Op, sum, scratch data.Buffer) {
	rank := c.Rank()
	peer := rank ^ 1
	isEven := rank%2 == 0
	kept, given := halve(sum, isEven)
	incoming, _ := halve(scratch, isEven)
	c.Sendrecv(given, peer, incoming, peer)
	c.Combine(op, incoming, kept)
	if isEven {
		c.Recv(given, peer)
	} else {
		c.Send(kept, peer)
	}
}

// reduceScatterByHalving leaves a finished sum in the last half that the rank keeps.
func reduceScatterByHalving(c coll.Comm, op data.Op, fold folding, halves *halving, scratch data.Buffer) {
	vrank := fold.vrank(c.Rank())
	incoming := scratch
	for round := range halves.rounds {
		mask := 1 << round
		peer := fold.firstRank(vrank ^ mask)
		kept, given := halves.kept[round], halves.given[round]
		isLower := vrank&mask == 0
		incoming, _ = halve(incoming, isLower) // the same part of scratch as kept is of the sum
		c.Sendrecv(given, peer, incoming, peer)
		c.Combine(op, incoming, kept)
	}
}

// halving lists, for each round, the half that a rank keeps and the half that it
// gives to its peer. Each round halves what was kept in the round before.
type halving struct {
	rounds      int
	kept, given [maxRounds]data.Buffer
}

const maxRounds = 24 // enough for ranks.MaxRanks

// plan fills in the list for one of size vranks.
func (h *halving) plan(buf data.Buffer, vrank, size int) {
	h.rounds = FloorLog2(size)
	for round := range h.rounds {
		mask := 1 << round
		isLower := vrank&mask == 0
		h.kept[round], h.given[round] = halve(buf, isLower)
		buf = h.kept[round]
	}
}

// halve lets the lower of two peers keep the first half, and the upper one the
// second half, which may be longer.
func halve(buf data.Buffer, isLower bool) (kept, given data.Buffer) {
	middle := buf.Count() / 2
	if isLower {
		return buf.First(middle), buf.From(middle)
	}
	return buf.From(middle), buf.First(middle)
}

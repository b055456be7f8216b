package base

import (
	"math/bits"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// ReduceScatterButterfly is Träff's reduce_scatter, number 4 in tuned.
//
// Idea: halve the blocks as recursive halving does, but meet the nearest rank
// first, which keeps rank order for any operation. A rank then ends with the
// block of its mirror, whose number has the same bits in reverse, and the two
// swap. With 4 ranks and blocks a to d:
//
//	round 1: 0↔1 2↔3    0 and 2 keep ab, 1 and 3 keep cd
//	round 2: 0↔2 1↔3    0 has a, 1 has c, 2 has b, 3 has d
//	swap:    1↔2
//
// Cost: α(log₂ p + 1) + nβ. If p is not a power of two, the first ranks pair
// off and one of each pair works for both, for 2α + nβ(p+1)/p more.
//
// Open MPI 4.1.4: ompi_coll_base_reduce_scatter_intra_butterfly.
var ReduceScatterButterfly = &coll.Algorithm{
	Collective: coll.ReduceScatter,
	Name:       "butterfly",
	Idea:       "Ranks halve their blocks with partners at distances 1, 2, 4 and so on, which keeps rank order; a last swap brings each block home.",
	Cost: coll.Cost{
		Formula: "α(log₂ q + 1) + nβ for q = 2^⌊log₂ p⌋, plus 2α + nβ(p+1)/p if q < p",
		Time:    butterflyTime,
		Exact:   PowerOfTwoRanks,
		Within:  1.5,
	},
	Run: reduceScatterButterfly,
}

func reduceScatterButterfly(c coll.Comm, a coll.Args) {
	me, f := c.Rank(), foldOf(c.Size())
	mirror := reverseBits(f.vrank(me), f.size)
	even, partner := f.firstRank(mirror), f.lastRank(mirror)

	sum, inbox := copyOf(c, a.Send), c.AllocLike(a.Send)
	if !f.intoOdd(c, a.Op, sum, inbox) {
		c.Recv(a.Recv, partner)
		return
	}
	sum = butterfly(c, &a, f, sum, inbox)

	if even != partner {
		c.Send(a.SendBlocks.Of(sum, even), even)
	}
	if block := a.SendBlocks.Of(sum, partner); partner == me {
		c.Copy(a.Recv, block)
	} else {
		c.Sendrecv(block, partner, a.Recv, partner)
	}
}

// butterfly returns the buffer, mine or theirs, in which the blocks of the
// caller's mirror end up fully summed.
func butterfly(c coll.Comm, a *coll.Args, f folding, mine, theirs data.Buffer) data.Buffer {
	number := f.vrank(c.Rank())
	kept := 0 // the first number whose blocks I still look after
	for distance, half := 1, f.size/2; half > 0; distance, half = 2*distance, half/2 {
		lower := number&distance == 0
		if !lower {
			kept += half
		}
		part := func(buf data.Buffer, first int) data.Buffer { return f.blocks(a.SendBlocks, buf, first, half) }
		partner := f.lastRank(number ^ distance)
		c.Sendrecv(part(mine, kept^half), partner, part(theirs, kept), partner)
		if lower {
			mine, theirs = theirs, mine // the sum lands in the right-hand operand
		}
		c.Combine(a.Op, part(theirs, kept), part(mine, kept))
	}
	return mine
}

// reverseBits mirrors a number below size, which is a power of two.
func reverseBits(number, size int) int {
	return int(bits.Reverse32(uint32(number)) >> (32 - FloorLog2(size)))
}

func butterflyTime(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
	if s.Ranks < 4 { // every number is its own mirror
		return foldedHalvingTime(m, s, t)
	}
	return foldedHalvingTime(m, s, t) + m.Message(s.Bytes()/sim.Bytes(foldOf(s.Ranks).size))
}

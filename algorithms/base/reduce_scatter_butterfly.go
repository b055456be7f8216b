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
// block of its mirror, whose vrank has the same bits in reverse, and the two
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
	rank := c.Rank()
	fold := foldOf(c.Size())
	vmirror := reverseBits(fold.vrank(rank), fold.size)
	mirror := fold.lastRank(vmirror)
	sum := copyOf(c, a.Send)
	incoming := c.AllocLike(a.Send)

	// Fold: the even rank of a pair hands over its vector, and waits for its block.
	if fold.isEvenOfPair(rank) {
		c.Send(sum, rank+1)
		c.Recv(a.Recv, mirror)
		return
	}
	if fold.isOddOfPair(rank) {
		c.Recv(incoming, rank-1)
		c.Combine(a.Op, incoming, sum)
	}

	sum = butterflyRounds(c, &a, fold, sum, incoming)

	// Unfold: if the mirror works for a pair, the even rank gets its block from here.
	if fold.isPaired(mirror) {
		even := mirror - 1
		c.Send(a.SendBlocks.Of(sum, even), even)
	}

	// Swap blocks with the mirror.
	block := a.SendBlocks.Of(sum, mirror)
	if mirror == rank {
		c.Copy(a.Recv, block)
	} else {
		c.Sendrecv(block, mirror, a.Recv, mirror)
	}
}

// butterflyRounds sums the blocks of the caller's mirror. It returns the buffer
// in which they end up, which may be either of the two.
func butterflyRounds(c coll.Comm, a *coll.Args, fold folding, sum, incoming data.Buffer) data.Buffer {
	vrank := fold.vrank(c.Rank())
	// The rank keeps the blocks of n vranks, from first on. Each round halves n.
	first, n := 0, fold.size
	for mask := 1; mask < fold.size; mask *= 2 {
		peer := fold.lastRank(vrank ^ mask)
		isLower := vrank&mask == 0
		n /= 2
		peerFirst := first + n
		if !isLower {
			first, peerFirst = peerFirst, first
		}

		given := fold.blocks(a.SendBlocks, sum, peerFirst, n)
		kept := fold.blocks(a.SendBlocks, sum, first, n)
		received := fold.blocks(a.SendBlocks, incoming, first, n)
		c.Sendrecv(given, peer, received, peer)

		// The lower rank's data must be the left operand.
		if isLower {
			c.Combine(a.Op, kept, received)
			sum, incoming = incoming, sum
		} else {
			c.Combine(a.Op, received, kept)
		}
	}
	return sum
}

// reverseBits is the mirror of one of size vranks, where size is a power of two.
// Of 8 vranks, 1 (001 in binary) has the mirror 4 (100).
func reverseBits(vrank, size int) int {
	unusedBits := 32 - FloorLog2(size)
	return int(bits.Reverse32(uint32(vrank)) >> unusedBits)
}

func butterflyTime(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
	if s.Ranks < 4 { // every vrank is its own mirror
		return foldedHalvingTime(m, s, t)
	}
	return foldedHalvingTime(m, s, t) + m.Message(s.Bytes()/sim.Bytes(foldOf(s.Ranks).size))
}

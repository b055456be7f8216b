package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// folding lets an algorithm that needs a power of two of ranks run on any
// number. The first ranks form pairs, and one rank of each pair works for both.
// Each pair, and each rank that is left, gets a virtual rank. With 6 ranks:
//
//	rank:  0 1  2 3  4  5
//	vrank:  0    1   2  3
type folding struct {
	size  int // the number of vranks: the largest power of two within p
	pairs int
}

func foldOf(p int) folding {
	size := 1 << FloorLog2(p)
	return folding{size: size, pairs: p - size}
}

func (f folding) isPaired(rank int) bool     { return rank < 2*f.pairs }
func (f folding) isEvenOfPair(rank int) bool { return f.isPaired(rank) && rank%2 == 0 }
func (f folding) isOddOfPair(rank int) bool  { return f.isPaired(rank) && rank%2 == 1 }

func (f folding) vrank(rank int) int {
	if f.isPaired(rank) {
		return rank / 2
	}
	return rank - f.pairs
}

// firstRank is the even rank of a vrank's pair, or its only rank.
func (f folding) firstRank(vrank int) int { return vrank + min(vrank, f.pairs) }

// lastRank is the odd rank of a vrank's pair, or its only rank.
func (f folding) lastRank(vrank int) int { return vrank + min(vrank+1, f.pairs) }

// blocks is the part of buf that belongs to n vranks, from vrank on.
func (f folding) blocks(b coll.Blocks, buf data.Buffer, vrank, n int) data.Buffer {
	first := f.firstRank(vrank)
	end := f.firstRank(vrank + n)
	return b.Range(buf, first, end)
}

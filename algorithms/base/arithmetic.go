package base

import (
	"fmt"
	"math/bits"

	"github.com/collsim/collsim/algorithms/coll"
)

// CeilLog2 is ⌈log₂ n⌉: how many doublings take 1 to n or beyond.
func CeilLog2(n int) int { return bits.Len(uint(n - 1)) }

// FloorLog2 is ⌊log₂ n⌋.
func FloorLog2(n int) int { return bits.Len(uint(n)) - 1 }

// IsPowerOfTwo reports whether n is 1, 2, 4, 8 and so on.
func IsPowerOfTwo(n int) bool { return n&(n-1) == 0 }

// PowerOfTwoRanks is the Cost.Exact of an algorithm that works by doubling.
func PowerOfTwoRanks(s coll.Shape, _ coll.Tuning) bool { return IsPowerOfTwo(s.Ranks) }

// Never is the Cost.Exact of a formula that is only ever an estimate.
func Never(coll.Shape, coll.Tuning) bool { return false }

// ceilDiv is ⌈a/b⌉.
func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }

// wrap is i modulo p, for i from -p up to, but without, 2p.
func wrap(i, p int) int {
	switch {
	case i < 0:
		return i + p
	case i >= p:
		return i - p
	}
	return i
}

// Ahead is the rank that is a distance further round the ring of all ranks.
func Ahead(c coll.Comm, distance int) int { return wrap(c.Rank()+distance, c.Size()) }

// Behind is the rank that is a distance back round the ring of all ranks.
func Behind(c coll.Comm, distance int) int { return wrap(c.Rank()-distance, c.Size()) }

// groupStart is the first rank of the group that a rank is in. The size of the
// groups is a power of two. For size 4, it is 0 for ranks 0 to 3, and 4 for 4 to 7.
func groupStart(rank, size int) int { return rank &^ (size - 1) }

// lowestBit is the lowest bit that is set in n: 4 for 12, which is 1100 in binary.
func lowestBit(n int) int { return n & -n }

// Rooted gives each rank a virtual rank, or vrank: its distance round the ring
// from the root. An algorithm can then be written for root 0. With root 2:
//
//	rank:  0 1 2 3 4
//	vrank: 3 4 0 1 2
type Rooted struct {
	Vrank int // the caller's
	Size  int
	root  int
	swaps bool
}

// FromRoot numbers the ranks of a communicator from a root.
func FromRoot(c coll.Comm, root int) Rooted {
	return Rooted{Vrank: Behind(c, root), Size: c.Size(), root: root}
}

// SwappingRoot is the numbering of libnbc, in which only the root and rank 0 trade places. With root 2:
//
//	rank:  0 1 2 3 4
//	vrank: 2 1 0 3 4
func SwappingRoot(c coll.Comm, root int) Rooted {
	r := Rooted{Size: c.Size(), root: root, swaps: true}
	r.Vrank = r.RankOf(c.Rank()) // a swap undoes itself
	return r
}

// RankOf turns a vrank back into a rank.
func (r Rooted) RankOf(vrank int) int {
	switch {
	case !r.swaps:
		return wrap(vrank+r.root, r.Size)
	case vrank == 0:
		return r.root
	case vrank == r.root:
		return 0
	}
	return vrank
}

// onlyTwoRanks is the Check of the two_proc algorithms.
func onlyTwoRanks(s coll.Shape, _ coll.Tuning) error {
	if s.Ranks <= 2 {
		return nil
	}
	return &coll.MPIError{
		Code:    "MPI_ERR_UNSUPPORTED_OPERATION",
		Because: fmt.Sprintf("two_proc needs 2 ranks, not %d", s.Ranks),
	}
}

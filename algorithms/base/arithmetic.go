// Package base holds the algorithms that components share, one to a file.
//
// Each sends the same messages, in the same order, as its namesake in Open MPI
// 4.1.4, and combines operands in the same order. Costs are for p ranks and n
// bytes, where a message of n bytes takes α + nβ.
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

// Rooted numbers the ranks round the ring from the root, which becomes 0.
type Rooted struct {
	Me, Size int // Me is the caller's number
	root     int
}

// FromRoot numbers the ranks of a communicator from a root.
func FromRoot(c coll.Comm, root int) Rooted { return Rooted{Behind(c, root), c.Size(), root} }

// Rank is the rank that has a number.
func (r Rooted) Rank(number int) int { return wrap(number+r.root, r.Size) }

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

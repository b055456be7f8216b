package base

import (
	"fmt"

	"github.com/collsim/collsim/algorithms/coll"
)

// ifCountBelowRanks is the fallback of an algorithm that gives every rank a
// block of the vector.
func ifCountBelowRanks(s coll.Shape, instead *coll.Algorithm) *coll.Fallback {
	if s.Count >= int64(s.Ranks) {
		return nil
	}
	return &coll.Fallback{To: instead, Because: fmt.Sprintf("the count %d is below the %d ranks", s.Count, s.Ranks)}
}

// IfNotPowerOfTwo is the fallback of an algorithm that pairs all ranks in every round.
func IfNotPowerOfTwo(s coll.Shape, instead *coll.Algorithm) *coll.Fallback {
	if IsPowerOfTwo(s.Ranks) {
		return nil
	}
	return &coll.Fallback{To: instead, Because: fmt.Sprintf("%d ranks are not a power of two", s.Ranks)}
}

// IfNotCommutative is the fallback of an algorithm that combines out of rank
// order, and knows it.
func IfNotCommutative(s coll.Shape, instead *coll.Algorithm) *coll.Fallback {
	if s.Op.Commutative() {
		return nil
	}
	return &coll.Fallback{To: instead, Because: fmt.Sprintf("%v is not commutative", s.Op)}
}

// IfUnfitToHalve is the fallback of Rabenseifner's algorithms.
func IfUnfitToHalve(s coll.Shape, instead *coll.Algorithm) *coll.Fallback {
	vranks := foldOf(s.Ranks).size
	if s.Count < int64(vranks) {
		return &coll.Fallback{To: instead, Because: fmt.Sprintf("the count %d is below the %d ranks that would share it", s.Count, vranks)}
	}
	return IfNotCommutative(s, instead)
}

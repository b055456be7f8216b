package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// These are the costs that the doubling and halving algorithms share.

// doublingTime is ⌈log₂ p⌉(α + nβ).
func doublingTime(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
	return m.Rounds(CeilLog2(s.Ranks), s.Bytes())
}

// foldedDoublingTime has a round more at each end, if ranks must be folded.
func foldedDoublingTime(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
	return m.Rounds(FloorLog2(s.Ranks), s.Bytes()) + ifFolded(s, m.Rounds(2, s.Bytes()))
}

// ifFolded is a time that only a rank count other than a power of two pays.
func ifFolded(s coll.Shape, extra sim.Duration) sim.Duration {
	if IsPowerOfTwo(s.Ranks) {
		return 0
	}
	return extra
}

// halvingTime is the time of rounds that send n/2, n/4 and so on, among the
// largest power of two of the ranks.
func halvingTime(m coll.AlphaBeta, p int, n sim.Bytes) sim.Duration {
	return m.Messages(FloorLog2(p), allButOneBlock(n, foldOf(p).size))
}

// allButOneBlock is n(p−1)/p.
func allButOneBlock(n sim.Bytes, p int) sim.Bytes { return n - n/sim.Bytes(p) }

func halvesEvenly(s coll.Shape, _ coll.Tuning) bool {
	return IsPowerOfTwo(s.Ranks) && s.Count%int64(s.Ranks) == 0
}

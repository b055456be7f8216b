package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// Algorithms that double a distance want a power of two of ranks. Open MPI has
// two ways to do without: fold the extra ranks away, or relay to the unpaired.

// fold pairs off the first ranks until a power of two remains. One rank of each
// pair works for both. With 6 ranks:
//
//	rank:   0 1  2 3  4  5
//	number:  0    1   2  3
type fold struct {
	size  int // how many numbers there are
	pairs int
}

func foldOf(p int) fold {
	size := 1 << FloorLog2(p)
	return fold{size, p - size}
}

func (f fold) paired(rank int) bool { return rank < 2*f.pairs }

func (f fold) number(rank int) int { return max(rank/2, rank-f.pairs) }

// first and last are the ranks that a number stands for: a pair, or one rank.
func (f fold) first(number int) int { return number + min(number, f.pairs) }
func (f fold) last(number int) int  { return f.first(number+1) - 1 }

// blocks is the part of buf that belongs to the ranks of a run of numbers.
func (f fold) blocks(b coll.Blocks, buf data.Buffer, number, count int) data.Buffer {
	return b.Range(buf, f.first(number), f.first(number+count))
}

// intoOdd has the even rank of each pair hand its vector to the odd one, which
// combines the two in mine. It reports whether the caller carries on.
func (f fold) intoOdd(c coll.Comm, op data.Op, mine, inbox data.Buffer) bool {
	switch me := c.Rank(); {
	case !f.paired(me):
	case me%2 == 0:
		c.Send(mine, me+1)
		return false
	default:
		c.Recv(inbox, me-1)
		c.Combine(op, inbox, mine)
	}
	return true
}

// relayToUnpaired ends a round of doubling in which a group of ranks met a
// shorter one. Those who found a partner pass on what they got, until the whole
// group has it. With 5 ranks at distance 4, only 0 has met 4:
//
//	0→2, then 0→1 2→3
func relayToUnpaired(c coll.Comm, r Rooted, distance int, out, in data.Buffer) {
	paired := r.Size - (r.Me^distance)&^(distance-1) // the length of the other group
	if paired <= 0 || paired >= distance {
		return
	}
	for step := distance / 2; step > 0; step /= 2 {
		// In each run of 2·step ranks, those in the first places have it.
		place := r.Me % (2 * step)
		switch has, otherHas := place < paired, place^step < paired; {
		case has && !otherHas:
			c.Send(out, r.Rank(r.Me+step))
		case otherHas && !has:
			c.Recv(in, r.Rank(r.Me-step))
		}
	}
}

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
	return m.Messages(FloorLog2(p), allButOneShare(n, foldOf(p).size))
}

// allButOneShare is n(p−1)/p.
func allButOneShare(n sim.Bytes, p int) sim.Bytes { return n - n/sim.Bytes(p) }

func halvesEvenly(s coll.Shape, _ coll.Tuning) bool {
	return IsPowerOfTwo(s.Ranks) && s.Count%int64(s.Ranks) == 0
}

package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// halving is a rank's plan in Rabenseifner's algorithms. In round i it meets the
// number at distance 2ⁱ, gives it one half of what it still looks after, and
// keeps the other. With 4 ranks and quarters a to d:
//
//	number:        0   1   2   3
//	after round 0: ab  cd  ab  cd
//	after round 1: a   c   b   d
type halving struct {
	rounds      int
	kept, given [maxRounds]data.Buffer
}

const maxRounds = 24 // enough for ranks.MaxRanks

func (h *halving) plan(buf data.Buffer, f folding, number int) {
	h.rounds = FloorLog2(f.size)
	for i := range h.rounds {
		h.kept[i], h.given[i] = halve(buf, number>>i)
		buf = h.kept[i]
	}
}

// halve gives an even number the first half, and an odd one the second, which
// may be longer.
func halve(buf data.Buffer, number int) (kept, given data.Buffer) {
	first, second := buf.First(buf.Count()/2), buf.From(buf.Count()/2)
	if number%2 == 0 {
		return first, second
	}
	return second, first
}

// reduceScatter leaves the finished sum of the last part kept in sum, which
// starts as the rank's input. It reports false to the odd rank of a pair, which
// helps only to fold the pair's vectors into one.
func (h *halving) reduceScatter(c coll.Comm, op data.Op, f folding, sum data.Buffer) bool {
	inbox := c.Alloc(sum.Type(), sum.Count()-sum.Count()/2)
	trade := func(kept, given data.Buffer, partner int) {
		theirs := inbox.First(kept.Count())
		c.Sendrecv(given, partner, theirs, partner)
		c.Combine(op, theirs, kept)
	}

	me := c.Rank()
	if f.isPaired(me) {
		kept, given := halve(sum, me)
		trade(kept, given, me^1)
		if me%2 == 1 {
			c.Send(kept, me-1)
			return false
		}
		c.Recv(given, me+1)
	}
	number := f.vrank(me)
	h.plan(sum, f, number)
	for i := range h.rounds {
		trade(h.kept[i], h.given[i], f.firstRank(number^1<<i))
	}
	return true
}

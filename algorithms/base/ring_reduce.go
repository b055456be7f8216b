package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// reduceRoundRing sends every piece once round the ring, and each rank adds its
// own part to the pieces that pass. A rank starts off the piece numbered first,
// and ends with the finished sum of the one after it. Every receive is posted a
// round early, into one of two inboxes that would hold the longest piece.
func reduceRoundRing(c coll.Comm, op data.Op, inboxes [2]data.Buffer, first int, piece func(int) data.Buffer) {
	p, left, right := c.Size(), Behind(c, 1), Ahead(c, 1)
	next := c.Irecv(inboxes[1], left)
	c.Send(piece(first), right)
	for round := 1; round < p; round++ {
		present, passesOn := next, round < p-1
		if passesOn {
			next = c.Irecv(inboxes[(round+1)%2], left)
		}
		c.Wait(present)
		sum := piece(wrap(first-round, p))
		c.Combine(op, inboxes[round%2].First(sum.Count()), sum)
		if passesOn {
			c.Send(sum, right)
		}
	}
}

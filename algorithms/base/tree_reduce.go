package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
)

// reduceUp combines the ranks' vectors up a tree, segment by segment, into the
// Recv of the tree's root. A rank takes its children in turn, and always has
// the next receive posted while it combines the last.
func reduceUp(c coll.Comm, a *coll.Args, t tree) {
	cut := segmentsOf(a.Send.Count(), a.Send.Type(), a.SegmentSize)
	if t.degree == 0 {
		sendSegments(c, a.Send, cut, t.parent, int64(a.MaxRequests))
		return
	}
	sum := a.Recv
	if t.parent != ranks.NoRank {
		sum = c.AllocLike(a.Send)
	}
	// If the order is free, the first child's data lands in the sum itself and
	// the rank's own is added to it. That saves a copy.
	direct := a.Op.Commutative() && !sum.StartsWith(a.Send)
	if !direct {
		c.Copy(sum, a.Send)
	}
	inboxes := twoInboxes(c, sum.Type(), cut.length)

	// Messages are numbered child by child within segment by segment.
	degree := int64(t.degree)
	count := cut.count() * degree
	expect := func(message int64) (_ ranks.Request, operand data.Buffer) {
		if message == count {
			return ranks.Request{}, operand
		}
		i, child := message/degree, int(message%degree)
		if direct && child == 0 {
			return c.Irecv(cut.of(sum, i), t.child(child)), cut.of(a.Send, i)
		}
		inbox := inboxes[message%2].First(cut.of(sum, i).Count())
		return c.Irecv(inbox, t.child(child)), inbox
	}

	present, operand := expect(0)
	for message := range count {
		next, nextOperand := expect(message + 1)
		c.Wait(present)
		segment := cut.of(sum, message/degree)
		c.Combine(a.Op, operand, segment)
		if message%degree == degree-1 {
			c.Send(segment, t.parent)
		}
		present, operand = next, nextOperand
	}
}

// sendSegments is the part of a leaf. Given a limit, it sends synchronously and
// keeps no more than that many under way, so that it cannot flood its parent.
func sendSegments(c coll.Comm, buf data.Buffer, cut segments, parent int, limit int64) {
	if limit <= 0 || cut.count() <= limit {
		for i := range cut.count() {
			c.Send(cut.of(buf, i), parent)
		}
		return
	}
	window := make([]ranks.Request, limit)
	for i := range cut.count() {
		c.Wait(window[i%limit])
		window[i%limit] = c.Issend(cut.of(buf, i), parent)
	}
	c.WaitAll(window...)
}

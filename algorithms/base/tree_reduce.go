package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
)

// reduceUpTree combines the ranks' vectors up a tree of any shape, segment by
// segment, into the Recv of the tree's root. A rank takes its children in turn,
// and posts each receive before it combines the message before.
func reduceUpTree(c coll.Comm, a *coll.Args, t *tree) {
	segments := SegmentsOf(a.Send.Count(), a.Send.Type(), a.SegmentSize)
	if t.degree == 0 {
		sendFromLeaf(c, a.Send, segments, t.parent, int(a.MaxRequests))
		return
	}
	sum := a.Recv
	if t.parent != ranks.NoRank {
		sum = c.AllocLike(a.Send)
	}
	// If the order is free, the first child's data is received into the sum
	// itself, and the rank's own data is added to it. That saves a copy.
	receiveIntoSum := a.Op.Commutative() && !sum.StartsWith(a.Send)
	if !receiveIntoSum {
		c.Copy(sum, a.Send)
	}
	scratch := c.Alloc(sum.Type(), segments.length)
	otherScratch := c.Alloc(sum.Type(), segments.length)

	var previous childMessage
	for i := range segments.k {
		segment := segments.Of(sum, i)
		for j := range t.degree {
			incoming := scratch.First(segment.Count())
			operand := incoming
			if receiveIntoSum && j == 0 {
				incoming = segment
				operand = segments.Of(a.Send, i)
			}
			request := c.Irecv(incoming, t.child(j))
			previous.finish(c, a.Op, t.parent)
			previous = childMessage{request: request, operand: operand, segment: segment, isLast: j == t.degree-1}
			scratch, otherScratch = otherScratch, scratch
		}
	}
	previous.finish(c, a.Op, t.parent)
}

// childMessage is a segment that is on its way from a child.
type childMessage struct {
	request ranks.Request
	operand data.Buffer // what to add, once the message is in
	segment data.Buffer // the part of the sum to add it to
	isLast  bool        // it is from the last child, so it completes the segment
}

// finish waits for the message and adds it. A complete segment goes to the parent.
func (m *childMessage) finish(c coll.Comm, op data.Op, parent int) {
	if m.request == (ranks.Request{}) {
		return // no receive has been posted yet
	}
	c.Wait(m.request)
	c.Combine(op, m.operand, m.segment)
	if m.isLast {
		c.Send(m.segment, parent)
	}
}

// sendFromLeaf sends all segments to the parent. Given a limit, it sends
// synchronously and keeps no more than that many under way, so that it cannot
// flood the parent.
func sendFromLeaf(c coll.Comm, buf data.Buffer, segments Segmentation, parent, limit int) {
	if limit <= 0 || segments.k <= limit {
		for i := range segments.k {
			c.Send(segments.Of(buf, i), parent)
		}
		return
	}
	sends := make([]ranks.Request, limit)
	for i := range segments.k {
		oldest := i % limit
		c.Wait(sends[oldest])
		sends[oldest] = c.Issend(segments.Of(buf, i), parent)
	}
	c.WaitAll(sends...)
}

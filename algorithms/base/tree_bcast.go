package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
)

// bcastDownTree sends a buffer down a tree of any shape, segment by segment. A
// rank posts the receive for the next segment before it passes on this one, so
// that all levels of the tree work at once.
//
// The root runs the same code: its parent is NoRank, so its receives do nothing.
func bcastDownTree(c coll.Comm, a *coll.Args, t *tree) {
	buf := a.Recv
	segments := SegmentsOf(buf.Count(), buf.Type(), a.SegmentSize)
	if segments.k == 0 {
		return
	}
	sends := make([]ranks.Request, 0, maxFanout)

	nextRequest := c.Irecv(segments.AtFullLength(buf, 0), t.parent)
	for i := range segments.k {
		// Receive segment i from the parent.
		request := nextRequest
		if i+1 < segments.k {
			nextSegment := segments.AtFullLength(buf, i+1)
			nextRequest = c.Irecv(nextSegment, t.parent)
		}
		c.Wait(request)

		// Send it to all the children at once.
		segment := segments.Of(buf, i)
		sends = sends[:0]
		for j := range t.degree {
			sends = append(sends, c.Isend(segment, t.child(j)))
		}
		c.WaitAll(sends...)
	}
}

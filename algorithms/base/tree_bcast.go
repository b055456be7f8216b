package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
)

// bcastDown sends a buffer down a tree, segment by segment. A rank posts the
// receive for the next segment before it passes on the present one, so that all
// levels of the tree work at once.
func bcastDown(c coll.Comm, a *coll.Args, t tree) {
	buf := a.Recv
	cut := segmentsOf(buf.Count(), buf.Type(), a.SegmentSize)
	count := cut.count()
	expect := func(i int64) ranks.Request {
		if i == count {
			return ranks.Request{}
		}
		return c.Irecv(cut.room(buf, i), t.parent)
	}

	sends := make([]ranks.Request, 0, maxFanout)
	present := expect(0)
	for i := range count {
		next := expect(i + 1)
		c.Wait(present)
		for child := range t.degree {
			sends = append(sends, c.Isend(cut.of(buf, i), t.child(child)))
		}
		c.WaitAll(sends...)
		present, sends = next, sends[:0]
	}
}

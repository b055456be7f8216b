package han

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
)

// BcastIntra is BcastSimple as a pipeline, number 1 in han.
//
// Idea: while a segment spreads within the nodes, the next one crosses the
// network in a non-blocking call. The segments that move, with 3 of them:
//
//	round:   1  2  3  4
//	across:  0  1  2
//	within:     0  1  2
//
// Cost: a leader sends at both levels, and the textbook's rank sends one message
// at a time. So the formula gains nothing from the overlap; a real machine does.
//
// Open MPI 5.0.10: mca_coll_han_bcast_intra.
var BcastIntra = &coll.Algorithm{
	Collective: coll.Bcast,
	Name:       Intra,
	Idea:       "Each segment goes to one leader on each node, and spreads within the nodes while the next one crosses the network.",
	Calls:      []coll.Collective{coll.Bcast},
	Knobs:      coll.SegmentSize,
	Cost:       pipelinedTreesCost,
	Run:        bcastIntra,
}

func bcastIntraPhases(c call) []phase {
	if c.segments > 1 {
		second := min(c.segment, c.count-c.segment)
		return []phase{across(coll.Bcast, c.segment), startedAcross(coll.Bcast, second), within(coll.Bcast, c.segment)}
	}
	return bcastSimplePhases(c)
}

func bcastIntra(c coll.Comm, a coll.Args) {
	s := c.SplitByNode()
	leader, root := s.Locate(a.Root)
	isLeader := s.Node.Rank() == leader
	segments := base.SegmentsOf(a.Recv.Count(), a.Recv.Type(), a.SegmentSize)

	if isLeader {
		s.Across.Bcast(segments.Of(a.Recv, 0), root)
	}
	for i := range segments.Count() {
		var crossing ranks.Request
		if isLeader && i+1 < segments.Count() {
			next := segments.Of(a.Recv, i+1)
			crossing = s.Across.Start(coll.Bcast, coll.Args{Send: next, Recv: next, Root: root})
		}
		s.Node.Bcast(segments.Of(a.Recv, i), leader)
		c.Wait(crossing)
	}
}

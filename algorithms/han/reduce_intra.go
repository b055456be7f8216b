package han

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
)

// ReduceIntra is ReduceSimple as a pipeline, number 1 in han.
//
// Idea: while the leaders reduce a segment in a non-blocking call, each node
// reduces the next one. The segments that move, with 3 of them:
//
//	round:   1  2  3  4
//	within:  0  1  2
//	across:     0  1  2
//
// Open MPI 5.0.10: mca_coll_han_reduce_intra.
var ReduceIntra = &coll.Algorithm{
	Collective: coll.Reduce,
	Name:       Intra,
	Idea:       "Each node reduces a segment to its leader, while the leaders reduce the segment before it to the root.",
	Calls:      []coll.Collective{coll.Reduce},
	Knobs:      coll.SegmentSize,
	Cost:       pipelinedTreesCost,
	Run:        reduceIntra,
}

func reduceIntraPhases(c call) []phase {
	return []phase{within(coll.Reduce, c.segment), startedAcross(coll.Reduce, c.segment)}
}

func reduceIntra(c coll.Comm, a coll.Args) {
	s := c.SplitByNode()
	leader, root := s.Locate(a.Root)
	isLeader, isRoot := s.Node.Rank() == leader, c.Rank() == a.Root
	segments := base.SegmentsOf(a.Send.Count(), a.Send.Type(), a.SegmentSize)

	// The root sums into its result. Another leader has room for two segments, which take turns.
	scratch := scratchIf(isLeader && !isRoot, c, a.Send.Type(), 2*segments.Length())
	nodeSum := func(i int) data.Buffer {
		result := segments.Of(a.Recv, i)
		if isRoot {
			return result
		}
		return segments.AtFullLength(scratch, i%2).First(result.Count())
	}

	for i := range segments.Count() + 1 {
		var crossing ranks.Request
		if isLeader && i > 0 {
			crossing = s.Across.Start(coll.Reduce, coll.Args{Send: nodeSum(i - 1), Recv: segments.Of(a.Recv, i-1), Op: a.Op, Root: root, InPlace: isRoot})
		}
		if i < segments.Count() {
			s.Node.Reduce(segments.Of(a.Send, i), nodeSum(i), a.Op, leader)
		}
		c.Wait(crossing)
	}
}

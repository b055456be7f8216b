package han

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// AllreduceIntra is a pipeline of four stages, number 1 in han.
//
// Idea: a segment is reduced within the nodes and then across them, to rank 0.
// It returns the same way. The two stages across the nodes are non-blocking, so
// four segments are under way at once. With 3 segments:
//
//	round:          1  2  3  4  5  6
//	reduce within:  0  1  2
//	reduce across:     0  1  2
//	bcast across:         0  1  2
//	bcast within:            0  1  2
//
// Open MPI 5.0.10: mca_coll_han_allreduce_intra.
var AllreduceIntra = &coll.Algorithm{
	Collective: coll.Allreduce,
	Name:       Intra,
	Idea:       "Segments follow each other through four stages: reduce within the nodes, reduce across them, bcast across, and bcast within.",
	Calls:      []coll.Collective{coll.Reduce, coll.Bcast},
	Knobs:      coll.SegmentSize,
	Cost: twoLevels("2⌈log₂ N⌉(kα + nβ) + 2⌈log₂ q⌉(kα′ + nβ′)", func(within, across level, k int, n sim.Bytes) sim.Duration {
		return 2 * twoTrees(within, across, k, n)
	}),
	Run: allreduceIntra,
}

func allreduceIntraPhases(c call) []phase {
	return []phase{
		within(coll.Reduce, c.segment), startedAcross(coll.Reduce, c.segment),
		startedAcross(coll.Bcast, c.segment), within(coll.Bcast, c.segment),
	}
}

func allreduceIntra(c coll.Comm, a coll.Args) {
	segments := base.SegmentsOf(a.Recv.Count(), a.Recv.Type(), a.SegmentSize)
	allreducePipeline(c, &a, segments, func(i int) data.Buffer { return segments.Of(a.Recv, i) })
}

// allreducePipeline leaves each segment of the result in sum(i), and broadcasts all of that buffer.
func allreducePipeline(c coll.Comm, a *coll.Args, segments base.Segmentation, sum func(i int) data.Buffer) {
	s := c.SplitByNode()
	isLeader := s.Node.Rank() == 0
	exists := func(i int) bool { return i >= 0 && i < segments.Count() }

	for i := range segments.Count() + 3 {
		var spreading, summing ranks.Request
		if isLeader && exists(i-2) {
			done := sum(i - 2)
			spreading = s.Across.Start(coll.Bcast, coll.Args{Send: done, Recv: done})
		}
		if isLeader && exists(i-1) {
			nodeSum := sum(i - 1).First(segments.Of(a.Send, i-1).Count())
			summing = s.Across.Start(coll.Reduce, coll.Args{Send: nodeSum, Recv: nodeSum, Op: a.Op, InPlace: s.Across.Rank() == 0})
		}
		if exists(i) {
			input := segments.Of(a.Send, i)
			s.Node.Reduce(input, sum(i).First(input.Count()), a.Op, 0)
		}
		if exists(i - 3) {
			s.Node.Bcast(sum(i-3), 0)
		}
		c.WaitAll(spreading, summing)
	}
}

// allreduceWithFullSegments sends what Open MPI sends before 4.1.6: it broadcasts
// a short last segment at full length. Here that goes into scratch, not past the buffer's end.
func allreduceWithFullSegments(c coll.Comm, a coll.Args) {
	segments := base.SegmentsOf(a.Recv.Count(), a.Recv.Type(), a.SegmentSize)
	last, padded := segments.Count()-1, c.Alloc(a.Recv.Type(), segments.Length())
	allreducePipeline(c, &a, segments, func(i int) data.Buffer {
		if i == last {
			return padded
		}
		return segments.Of(a.Recv, i)
	})
	tail := segments.Of(a.Recv, last)
	c.Copy(tail, padded.First(tail.Count()))
}

package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// A broadcast down a tree and a reduction up it cost the same, since local work
// is free. In both, the busiest rank handles every segment once for each of its
// children, and the rest of the time goes into filling the pipeline.

// streamTime is the time in which a rank passes on the whole vector, segment by
// segment, a number of times, plus that of some more hops of one segment.
func streamTime(m coll.AlphaBeta, s coll.Shape, t coll.Tuning, times, hops int) sim.Duration {
	segments := SegmentsOf(s.Count, s.Type, t.SegmentSize)
	segmentSize := sim.Bytes(segments.length) * s.Type.Size()
	wholeVector := m.Messages(segments.k, s.Bytes())
	return sim.Duration(times)*wholeVector + m.Rounds(hops, segmentSize)
}

func equalSegments(s coll.Shape, t coll.Tuning) bool {
	return s.Count%SegmentsOf(s.Count, s.Type, t.SegmentSize).length == 0
}

var oneByOneCost = coll.Cost{
	Formula: "(p−1)(α + nβ)",
	Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
		return m.Rounds(s.Ranks-1, s.Bytes())
	},
}

var pipelineCost = coll.Cost{
	Formula: "(p − 2 + k)(α + nβ/k)",
	Time: func(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
		return streamTime(m, s, t, 1, s.Ranks-2)
	},
}

var chainsCost = coll.Cost{
	Formula: "(⌈(p−1)/f⌉ − 1 + fk)(α + nβ/k) for fan-out f",
	Time: func(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
		f := chainCount(s.Ranks, t.Fanout)
		return streamTime(m, s, t, f, (s.Ranks-2)/f)
	},
	Exact: func(s coll.Shape, t coll.Tuning) bool {
		return (s.Ranks-1)%chainCount(s.Ranks, t.Fanout) == 0 && equalSegments(s, t)
	},
	Within: 1.5,
}

var binaryTreeCost = coll.Cost{
	Formula: "2(⌊log₂ p⌋ − 1 + k)(α + nβ/k)",
	Time: func(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
		return streamTime(m, s, t, 2, 2*(FloorLog2(s.Ranks)-1))
	},
	Exact:  func(s coll.Shape, t coll.Tuning) bool { return IsPowerOfTwo(s.Ranks+1) && equalSegments(s, t) },
	Within: 2,
}

var binomialTreeCost = coll.Cost{
	Formula: "⌈log₂ p⌉(kα + nβ)",
	Time: func(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
		return streamTime(m, s, t, CeilLog2(s.Ranks), 0)
	},
}

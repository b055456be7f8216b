package base

import (
	"fmt"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// AllreduceSegmentedRing is the ring allreduce in segments, number 5 in tuned.
//
// Idea: as in the ring, but each block is summed one segment at a time, in k
// laps, so that the pieces fit a cache. The blocks are then shared whole. With
// 3 ranks and blocks a, b and c of two segments:
//
//	lap 1: a₁, b₁ and c₁ go round and are summed
//	lap 2: a₂, b₂ and c₂ go round and are summed
//	lap 3: a, b and c go round and are shared
//
// Cost: (p−1)((k+1)α + 2nβ/p).
//
// Restrictions: the operation must be commutative. It becomes the plain ring
// unless there is a whole segment for every rank.
//
// Open MPI 4.1.4: ompi_coll_base_allreduce_intra_ring_segmented.
var AllreduceSegmentedRing = &coll.Algorithm{
	Collective:  coll.Allreduce,
	Name:        "segmented_ring",
	Idea:        "As in the ring, but the blocks are summed one segment at a time, in several laps.",
	Commutative: true,
	Knobs:       coll.SegmentSize,
	Fallback:    ringIfTooFewSegments,
	Cost: coll.Cost{
		Formula: "(p−1)((k+1)α + 2nβ/p) for k segments in a block",
		Time: func(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
			laps := ringLaps(segmentsOf(s.Count, s.Type, t.SegmentSize), s.Ranks)
			return sim.Duration(s.Ranks-1) * m.Messages(int(laps)+1, 2*longestShare(s))
		},
	},
	Run: allreduceSegmentedRing,
}

func allreduceSegmentedRing(c coll.Comm, a coll.Args) {
	allreduceRing(c, &a, ringLaps(segmentsOf(a.Recv.Count(), a.Recv.Type(), a.SegmentSize), c.Size()))
}

// ringLaps is the number of segments in a block, to the nearest. What is left
// over gets a lap of its own only if it has an element for every rank.
func ringLaps(cut segments, p int) int64 {
	perLap := int64(p) * cut.length
	laps, rest := cut.total/perLap, cut.total%perLap
	if rest > perLap/2 && rest >= int64(p) {
		laps++
	}
	return laps
}

func ringIfTooFewSegments(s coll.Shape, t coll.Tuning) *coll.Fallback {
	length := segmentsOf(s.Count, s.Type, t.SegmentSize).length
	switch {
	case s.Count/int64(s.Ranks) >= length:
		return nil
	case length == s.Count:
		return &coll.Fallback{To: AllreduceRing, Because: fmt.Sprintf("a segment size of %d leaves the vector whole", t.SegmentSize)}
	}
	return &coll.Fallback{
		To:      AllreduceRing,
		Because: fmt.Sprintf("the count %d is below a segment of %d for each of the %d ranks", s.Count, length, s.Ranks),
	}
}

package base

import (
	"fmt"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// AllreduceSegmentedRing is the ring allreduce in segments, number 5 in tuned.
//
// Idea: as in the ring, but each block is cut into k segments that fit a cache,
// and is summed one segment at a time. The blocks are then shared whole. With
// 3 ranks and blocks a, b and c of two segments:
//
//	sum:   a₁, b₁ and c₁ go round the ring
//	       a₂, b₂ and c₂ go round the ring
//	share: a, b and c go round the ring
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
			k := segmentsPerBlock(s.Count, s.Type, t.SegmentSize, s.Ranks)
			return sim.Duration(s.Ranks-1) * m.Messages(k+1, 2*longestBlock(s))
		},
	},
	Run: allreduceSegmentedRing,
}

func allreduceSegmentedRing(c coll.Comm, a coll.Args) {
	p := c.Size()
	next, previous := Ahead(c, 1), Behind(c, 1)
	sum := a.Recv
	blocks := splitEvenly(sum.Count(), p)
	k := segmentsPerBlock(sum.Count(), sum.Type(), a.SegmentSize, p)
	longestSegment := splitEvenly(blocks.Longest(), k).Longest()
	incoming := newDoubleBuffer(c, sum.Type(), longestSegment)
	c.Copy(sum, a.Send)

	// Phase 1, k reduce-scatters: each sums segment i of every block.
	for i := range k {
		incoming.expect(c, p-1, previous)
		block := blocks.Of(sum, c.Rank())
		segment := splitEvenly(block.Count(), k).Of(block, i)
		for round := 1; round < p; round++ {
			c.Send(segment, next)
			block = blocks.Of(sum, Behind(c, round))
			segment = splitEvenly(block.Count(), k).Of(block, i)
			received := incoming.receive(c, segment.Count())
			c.Combine(a.Op, received, segment)
		}
	}

	// Phase 2, allgather: as in the plain ring.
	allgatherFinishedBlocks(c, sum, blocks)
}

// segmentsPerBlock is k, rounded to the nearest whole number. But it is rounded
// up only if the elements that are left over include one for every rank.
func segmentsPerBlock(count int64, t data.Type, segmentSize sim.Bytes, p int) int {
	oneForEachRank := int64(p) * SegmentsOf(count, t, segmentSize).length
	k, rest := count/oneForEachRank, count%oneForEachRank
	if rest > oneForEachRank/2 && rest >= int64(p) {
		k++
	}
	return int(k)
}

func ringIfTooFewSegments(s coll.Shape, t coll.Tuning) *coll.Fallback {
	length := SegmentsOf(s.Count, s.Type, t.SegmentSize).length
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

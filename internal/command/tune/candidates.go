package tune

import (
	"math"
	"math/bits"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/sim"
)

// candidate is what the rules can say about a call. The zero candidate is the default decision.
type candidate struct {
	algorithm   int
	fanout      int32
	segmentSize sim.Bytes
	han         string // as in results.TunedRule
}

func (c candidate) from(size sim.Bytes) results.TunedRule {
	return results.TunedRule{Size: size, Number: c.algorithm, Fanout: c.fanout, SegmentSize: c.segmentSize, Han: c.han}
}

// forAllRanks applies a candidate to communicators of any size.
func (c candidate) forAllRanks(k coll.Collective) *results.Tuning {
	return &results.Tuning{Collective: k.String(), Ranks: 2, RanksBelow: math.MaxInt32, Rules: []results.TunedRule{c.from(0)}}
}

// Segment sizes are the powers of two within these limits.
const (
	smallestSegment = sim.KiB
	largestSegment  = sim.GiB
	mostSegments    = 512
	// Finer segments take long to simulate, but can win by staying below a change of protocol.
	mostFineSegments = 2048
)

// candidates lists all of tuned's that may serve a cell in up to so many segments, those with the fewest first.
func (s *series) candidates(c *cell, commutative bool, segments sim.Bytes) []candidate {
	var whole []candidate
	for i, a := range s.menu.Algorithms(s.collective) {
		// A rule cannot tell the calls that meet a bug from the others.
		if slices.ContainsFunc(s.libraries, func(l *coll.Library) bool { return l.BugOf(a) != nil }) {
			continue
		}
		fanouts := []int32{0}
		if a.Knobs&coll.Fanout != 0 {
			fanouts = []int32{2, 4, 8} // one chain is the pipeline
		}
		for _, fanout := range fanouts {
			if (commutative || !a.Commutative) && tuned.FailsBetween(a, coll.Tuning{Fanout: fanout}, s.ranks, s.ranksBelow-1) == nil {
				whole = append(whole, candidate{algorithm: i + 1, fanout: fanout})
			}
		}
	}
	all, bytes := whole, c.trials[0].shape.Bytes()
	for segment := largestSegment; segment >= max(smallestSegment, bytes/segments); segment /= 2 {
		for _, w := range whole {
			if segment < bytes && s.menu.Numbered(s.collective, w.algorithm).Knobs&coll.SegmentSize != 0 {
				all = append(all, candidate{algorithm: w.algorithm, fanout: w.fanout, segmentSize: segment})
			}
		}
	}
	return all
}

// nested is the collectives with rules that an algorithm calls.
func nested(a *coll.Algorithm) []coll.Collective {
	return slices.DeleteFunc(slices.Clone(a.Calls), func(k coll.Collective) bool { return !slices.Contains(tuned.Collectives(), k) })
}

// effort is roughly the messages that trying a cell's candidates takes.
func (s *series) effort(c *cell) (messages int64) {
	ranks, k := int64(s.ranks), s.collective
	for _, candidate := range s.candidates(c, true, mostSegments) {
		switch {
		case candidate.segmentSize > 0 && k != coll.Gather:
			messages += ranks * int64(c.trials[0].shape.Bytes()/candidate.segmentSize)
		case k.Flow() == coll.Exchanging:
			messages += ranks * ranks
		case k.Rooted() || k == coll.Barrier || tuned.RuleMeasure(k) == tuned.ElementPerRank:
			messages += ranks * int64(bits.Len(uint(ranks)))
		default: // some are rings
			messages += ranks * ranks / 3
		}
	}
	return messages * int64(len(c.trials))
}

package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// chainNeighbours is the ranks before and after the caller in a line that starts
// at the root. Beyond its ends is NoRank, with which messages do nothing.
func chainNeighbours(c coll.Comm, root int) (towardsRoot, awayFromRoot int) {
	r := base.SwappingRoot(c, root)
	towardsRoot, awayFromRoot = ranks.NoRank, ranks.NoRank
	if r.Vrank > 0 {
		towardsRoot = r.RankOf(r.Vrank - 1)
	}
	if r.Vrank < r.Size-1 {
		awayFromRoot = r.RankOf(r.Vrank + 1)
	}
	return towardsRoot, awayFromRoot
}

// segmentation cuts a vector as libnbc does. The segment size only sets the number of
// segments. They share the elements equally, and the last also takes what is left over.
type segmentation struct{ k, length int64 }

// segmentsOf leaves the vector whole if the size is below one element.
func segmentsOf(count int64, t data.Type, size sim.Bytes) segmentation {
	if count == 0 || size < t.Size() {
		return segmentation{k: 1, length: count}
	}
	bytes := sim.Bytes(count) * t.Size()
	k := int64((bytes + size - 1) / size)
	return segmentation{k: k, length: count / k}
}

func (s segmentation) of(buf data.Buffer, i int64) data.Buffer {
	if i == s.k-1 {
		return buf.From(i * s.length)
	}
	return buf.Slice(i*s.length, s.length)
}

// chainCost is that of the whole vector on one link, and of the last segment on the others.
var chainCost = coll.Cost{
	Formula: "(p − 2 + k)(α + nβ/k)",
	Time: func(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
		if s.Ranks == 1 {
			return 0
		}
		segments := segmentsOf(s.Count, s.Type, t.SegmentSize)
		last := segments.of(data.NewBuffer(0, s.Type, s.Count), segments.k-1)
		return m.Messages(int(segments.k), s.Bytes()) + m.Rounds(s.Ranks-2, last.Bytes())
	},
}

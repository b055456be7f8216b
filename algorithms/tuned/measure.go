package tuned

import (
	"math"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// Measure is what the size of a call means. That depends on the collective, and
// differs between the default decisions and a rules file.
type Measure uint8

// The measures.
const (
	Unsized Measure = iota
	Vector
	Block
	MeanBlock
	AllBlocks
	// AllBlocks32 counts the elements in a C int, which wraps from 2³¹ on.
	AllBlocks32
	// ElementPerRank does not depend on the count at all.
	ElementPerRank
)

func (m Measure) String() string {
	return [...]string{"always 0", "a message", "a block", "a mean block", "block × ranks", "block × ranks", "element × ranks"}[m]
}

// Of is the size of a call.
func (m Measure) Of(s coll.Shape) sim.Bytes {
	ranks := sim.Bytes(s.Ranks)
	switch m {
	case Vector, Block:
		return s.Bytes()
	case MeanBlock:
		return s.Bytes() / ranks
	case AllBlocks:
		return s.Bytes() * ranks
	case AllBlocks32:
		if elements := int32(s.Count) * int32(s.Ranks); elements >= 0 {
			return sim.Bytes(elements) * s.Type.Size()
		}
		return math.MaxInt64 // Open MPI's sizes have no sign
	case ElementPerRank:
		return s.Type.Size() * ranks
	case Unsized:
	}
	return 0
}

// Wraps reports whether Open MPI's arithmetic overflows on a call.
func (m Measure) Wraps(s coll.Shape) bool { return m == AllBlocks32 && m.Of(s) != AllBlocks.Of(s) }

// RuleMeasure is what size means in a collective's rules.
func RuleMeasure(k coll.Collective) Measure {
	switch k {
	case coll.Allreduce, coll.Bcast, coll.Reduce, coll.ReduceScatter:
		return Vector
	case coll.Allgather, coll.Alltoall:
		return AllBlocks
	case coll.Gather, coll.Scatter, coll.ReduceScatterBlock:
		return AllBlocks32
	case coll.Allgatherv:
		return MeanBlock
	case coll.Scan, coll.Exscan:
		return ElementPerRank
	default:
		return Unsized
	}
}

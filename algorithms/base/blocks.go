package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// BlockByBlock is the cost of an algorithm in which some rank sends or receives
// a block for each other rank, one after the other.
var BlockByBlock = oneByOneCost

// WholeVectorPerLevel is the cost of a binomial tree without segments.
var WholeVectorPerLevel = coll.Cost{Formula: "⌈log₂ p⌉(α + nβ)", Time: doublingTime}

// doublingBlocks is the cost of moving those blocks in messages that double in length.
var doublingBlocks = coll.Cost{
	Formula: "⌈log₂ p⌉α + (p−1)nβ",
	Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
		return m.Messages(CeilLog2(s.Ranks), sim.Bytes(s.Ranks-1)*s.Bytes())
	},
}

// Roughly is a cost that holds exactly for some shapes, and within a factor for the rest.
func Roughly(cost coll.Cost, exact func(coll.Shape, coll.Tuning) bool, within float64) coll.Cost {
	cost.Exact, cost.Within = exact, within
	return cost
}

// UpToTwoRanks is the Cost.Exact of an algorithm in which more ranks get in each other's way.
func UpToTwoRanks(s coll.Shape, _ coll.Tuning) bool { return s.Ranks <= 2 }

// ForEqualBlocks turns a cost into that of the v form, whose Shape counts all blocks together.
func ForEqualBlocks(cost coll.Cost) coll.Cost {
	plain := cost.Time
	cost.Time = func(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
		s.Count /= int64(s.Ranks)
		return plain(m, s, t)
	}
	return cost
}

// binomialSubtreeSize counts a vrank and all below it in the tree of gather and
// scatter. Their vranks follow each other, so their blocks make one message.
func binomialSubtreeSize(r Rooted) int {
	if r.Vrank == 0 {
		return r.Size
	}
	return min(lowestBit(r.Vrank), r.Size-r.Vrank)
}

// rotateBlocks copies the p blocks of src to dst, starting with block first.
func rotateBlocks(c coll.Comm, dst, src data.Buffer, blocks coll.Blocks, first int) {
	head := blocks.Range(src, first, c.Size())
	tail := blocks.Range(src, 0, first)
	c.Copy(dst, head)
	c.Copy(dst.From(head.Count()), tail)
}

package han

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// The cost of a phase depends on the component that serves it. The formulas take
// binomial trees, and recursive doubling where there is no root.

// level is one level of the textbook machine: the nodes, or the ranks of one node.
type level struct {
	coll.AlphaBeta
	members int
}

// tree is the time to move a vector up or down a binomial tree, in k segments.
func (l level) tree(k int, n sim.Bytes) sim.Duration {
	return sim.Duration(base.CeilLog2(l.members)) * l.Messages(k, n)
}

// blocks is the time to move a block from or to each other member, in messages that double in length.
func (l level) blocks(n sim.Bytes) sim.Duration {
	return l.Messages(base.CeilLog2(l.members), sim.Bytes(l.members-1)*n)
}

// twoLevels is a cost for n bytes in k segments. It is exact if the trees are full, and no segments overlap.
func twoLevels(formula string, time func(within, across level, k int, n sim.Bytes) sim.Duration) coll.Cost {
	return coll.Cost{
		Formula: formula + " with binomial trees", TwoLevels: true, Within: 2,
		Exact: func(s coll.Shape, t coll.Tuning) bool {
			return base.IsPowerOfTwo(s.Ranks) && base.SegmentsOf(s.Count, s.Type, t.SegmentSize).Count() <= 1
		},
		Time: func(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
			q := m.Node.Ranks
			k := base.SegmentsOf(s.Count, s.Type, t.SegmentSize).Count()
			return time(level{m.Node.AlphaBeta, q}, level{m, (s.Ranks + q - 1) / q}, k, s.Bytes())
		},
	}
}

func twoTrees(within, across level, k int, n sim.Bytes) sim.Duration {
	return across.tree(k, n) + within.tree(k, n)
}

func twoGathers(within, across level, _ int, n sim.Bytes) sim.Duration {
	return within.blocks(n) + across.blocks(sim.Bytes(within.members)*n)
}

var (
	simpleTreesCost    = twoLevels("⌈log₂ N⌉(α + nβ) + ⌈log₂ q⌉(α′ + nβ′)", twoTrees)
	pipelinedTreesCost = twoLevels("⌈log₂ N⌉(kα + nβ) + ⌈log₂ q⌉(kα′ + nβ′)", twoTrees)
	blocksCost         = twoLevels("⌈log₂ N⌉α + (N−1)qnβ + ⌈log₂ q⌉α′ + (q−1)nβ′", twoGathers)
)

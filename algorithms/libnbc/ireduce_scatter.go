package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// The reduce-scatters reduce, and then scatter.
//
// Idea: the whole vector goes up a binomial tree to rank 0, which sends every
// rank its block at once. With 4 ranks:
//
//	reduce:  1→0 3→2, then 2→0
//	scatter: 0→1 0→2 0→3
//
// Cost: ⌈log₂ p⌉(α + nβ) + (p−1)(α + nβ/p). For long vectors that is about log₂ p
// times what a blocking reduce-scatter takes.
//
// Open MPI: nbc_reduce_scatter_init and nbc_reduce_scatter_block_init.
var (
	ireduceScatter      = reduceThenScatter(coll.ReduceScatter, base.ForEqualBlocks(treeThenBlocks))
	ireduceScatterBlock = reduceThenScatter(coll.ReduceScatterBlock, treeThenBlocks)
)

var treeThenBlocks = coll.Cost{
	Formula: "⌈log₂ p⌉(α + nβ) + (p−1)(α + nβ/p)",
	Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
		vector := sim.Bytes(s.Ranks) * s.Bytes()
		return m.Rounds(base.CeilLog2(s.Ranks), vector) + m.Rounds(s.Ranks-1, s.Bytes())
	},
}

func reduceThenScatter(k coll.Collective, cost coll.Cost) *coll.Algorithm {
	return &coll.Algorithm{
		Collective:  k,
		Nonblocking: true,
		Name:        "binomial",
		Idea:        "The whole vector goes up a binomial tree to rank 0, which sends every rank its block.",
		Cost:        cost,
		Run:         runIreduceScatter,
	}
}

func runIreduceScatter(c coll.Comm, a coll.Args) {
	r := base.FromRoot(c, 0)
	sum := addChildren(c, a.Op, r, a.Send, c.AllocLike(a.Send))
	c.Send(sum, base.InOrderParent(r))

	scatterAtOnce(c, coll.Args{Send: sum, SendBlocks: a.SendBlocks, Recv: a.Recv})
}

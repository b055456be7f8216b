package base

import (
	"math"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// ReduceScatterBlockBasicLinear is reduce_scatter_block by its definition,
// number 1 in tuned.
//
// Idea: a reduce of the whole vector to rank 0, then a scatter, each by
// whichever component and algorithm is selected for it. With 4 ranks, a binomial
// tree and blocks a to d:
//
//	reduce:  1→0 3→2, then 2→0
//	scatter: 0→1 b  0→2 c  0→3 d
//
// Cost: the sum of the two; here ⌈log₂ p⌉(α + nβ) + (p−1)(α + nβ/p).
//
// Restrictions: a vector too long for a C int is reduced one block at a time.
//
// Open MPI 4.1.4: ompi_coll_base_reduce_scatter_block_basic_linear.
var ReduceScatterBlockBasicLinear = &coll.Algorithm{
	Collective: coll.ReduceScatterBlock,
	Name:       "basic_linear",
	Idea:       "The selected reduce brings the whole sum to rank 0, and the selected scatter deals it out.",
	Calls:      []coll.Collective{coll.Reduce, coll.Scatter},
	Cost: coll.Cost{
		Formula: ReduceScatterNonOverlapping.Cost.Formula,
		Time: func(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
			return ReduceScatterNonOverlapping.Cost.Time(m, wholeVector(s), t)
		},
	},
	Run: reduceScatterBlockBasicLinear,
}

func reduceScatterBlockBasicLinear(c coll.Comm, a coll.Args) {
	if a.Send.Count() > math.MaxInt32 {
		reduceBlockByBlock(c, &a)
		return
	}
	sum := c.AllocLike(a.Send) // only rank 0 touches it
	c.Reduce(a.Send, sum, a.Op, 0)
	c.Call(coll.Scatter, coll.Args{Send: sum, SendBlocks: a.SendBlocks, Recv: a.Recv})
}

// reduceBlockByBlock reduces one block at a time to rank 0, which sends it to its owner.
func reduceBlockByBlock(c coll.Comm, a *coll.Args) {
	rank := c.Rank()
	sum := c.AllocLike(a.Recv)
	for owner := range c.Size() {
		c.Reduce(a.SendBlock(owner), sum, a.Op, 0)
		switch {
		case rank == 0 && owner == 0:
			c.Copy(a.Recv, sum)
		case rank == 0:
			c.Send(sum, owner)
		case rank == owner:
			c.Recv(a.Recv, 0)
		}
	}
}

// wholeVector is the shape of the reduce_scatter that has the same blocks.
func wholeVector(s coll.Shape) coll.Shape {
	s.Count *= int64(s.Ranks)
	return s
}

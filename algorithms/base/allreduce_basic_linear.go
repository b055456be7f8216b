package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// AllreduceBasicLinear is the flat allreduce, number 1 in tuned.
//
// Idea: a linear reduction to rank 0, then a linear broadcast, whatever is
// selected for those two collectives. With 4 ranks:
//
//	reduce: 3→0 2→0 1→0
//	bcast:  0→1 0→2 0→3
//
// Cost: 2(p−1)(α + nβ).
//
// Open MPI 4.1.4: ompi_coll_base_allreduce_intra_basic_linear.
var AllreduceBasicLinear = &coll.Algorithm{
	Collective: coll.Allreduce,
	Name:       "basic_linear",
	Idea:       "Rank 0 collects and combines every vector, then sends the result to each rank.",
	Cost: coll.Cost{
		Formula: "2(p−1)(α + nβ)",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return m.Rounds(2*(s.Ranks-1), s.Bytes())
		},
	},
	Run: allreduceBasicLinear,
}

func allreduceBasicLinear(c coll.Comm, a coll.Args) {
	reduceLinear(c, coll.Args{Send: a.Send, Recv: a.Recv, Op: a.Op, InPlace: a.InPlace})
	bcastBasicLinear(c, coll.Args{Send: a.Recv, Recv: a.Recv})
}

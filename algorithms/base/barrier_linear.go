package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// BarrierLinear is the barrier with a master, number 1 in tuned.
//
// Idea: every rank reports to rank 0, which takes the reports in any order and
// then releases the ranks one by one. With 4 ranks:
//
//	arrive:  1→0 2→0 3→0
//	release: 0→1 0→2 0→3
//
// Cost: 2(p−1)α, all of it at rank 0.
//
// Open MPI 4.1.4: ompi_coll_base_barrier_intra_basic_linear.
var BarrierLinear = &coll.Algorithm{
	Collective: coll.Barrier,
	Name:       "linear",
	Idea:       "Every rank reports to rank 0, which then releases them one by one.",
	Cost: coll.Cost{
		Formula: "2(p−1)α",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return m.Rounds(2*(s.Ranks-1), 0)
		},
	},
	Run: barrierLinear,
}

// signal is an empty message: it says only that its sender has come this far.
var signal data.Buffer

func barrierLinear(c coll.Comm, _ coll.Args) {
	if c.Rank() != 0 {
		c.Send(signal, 0)
		c.Recv(signal, 0)
		return
	}
	reports := make([]ranks.Request, c.Size()-1)
	for i := range reports {
		reports[i] = c.Irecv(signal, ranks.AnySource)
	}
	c.WaitAll(reports...)
	for peer := 1; peer < c.Size(); peer++ {
		c.Send(signal, peer)
	}
}

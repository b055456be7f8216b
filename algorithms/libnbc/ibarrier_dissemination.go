package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// ibarrierDissemination is base.BarrierBruck. With 4 ranks:
//
//	round 1: 0→1 1→2 2→3 3→0
//	round 2: 0→2 1→3 2→0 3→1
//
// Open MPI: nbc_barrier_init.
var ibarrierDissemination = &coll.Algorithm{
	Collective:  coll.Barrier,
	Nonblocking: true,
	Name:        "dissemination",
	Idea:        base.BarrierBruck.Idea,
	Cost:        base.BarrierBruck.Cost,
	Run:         base.BarrierBruck.Run,
}

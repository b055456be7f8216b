package basic

import (
	"math/bits"

	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// barrierLog is the barrier above the crossover.
//
// Idea: arrivals flow up the binomial tree of the broadcast, and the release
// flows down it again. With 8 ranks:
//
//	up:   4→0 5→1 6→2 7→3, then 2→0 3→1, then 1→0
//	down: 0→1, then 0→2 1→3, then 0→4 1→5 2→6 3→7
//
// Open MPI 4.1.4: mca_coll_basic_barrier_intra_log.
var barrierLog = &coll.Algorithm{
	Collective: coll.Barrier,
	Name:       "log",
	Idea:       "Arrivals flow up a binomial tree to rank 0, and the release flows back down.",
	Cost: coll.Cost{
		Formula: "2⌈log₂ p⌉α",
		Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
			return m.Rounds(2*base.CeilLog2(s.Ranks), 0)
		},
	},
	Run: runBarrierLog,
}

func runBarrierLog(c coll.Comm, _ coll.Args) {
	p, me := c.Size(), c.Rank()
	var signal data.Buffer

	// The highest bit of a rank is the distance back to its parent. Each larger
	// power of two is the distance on to a child.
	nearest := 1 << bits.Len(uint(me))
	for distance := 1 << base.CeilLog2(p); distance >= nearest; distance /= 2 {
		if me+distance < p {
			c.Recv(signal, me+distance)
		}
	}
	if me != 0 {
		c.Send(signal, me-nearest/2)
		c.Recv(signal, me-nearest/2)
	}
	for distance := nearest; me+distance < p; distance *= 2 {
		c.Send(signal, me+distance)
	}
}

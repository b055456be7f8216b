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
	rank, p := c.Rank(), c.Size()
	var signal data.Buffer

	// A rank has a child for each bit above its highest bit. Clearing that highest
	// bit gives the parent.
	firstMask := 1 << bits.Len(uint(rank)) // the lowest power of two above the rank
	parent := rank - firstMask/2

	// Up: hear from the children, the farthest first, and tell the parent.
	for mask := 1 << base.CeilLog2(p); mask >= firstMask; mask /= 2 {
		child := rank + mask
		if child < p {
			c.Recv(signal, child)
		}
	}
	if rank != 0 {
		c.Send(signal, parent)
	}

	// Down: hear from the parent, and tell the children, the nearest first.
	if rank != 0 {
		c.Recv(signal, parent)
	}
	for mask := firstMask; rank+mask < p; mask *= 2 {
		child := rank + mask
		c.Send(signal, child)
	}
}

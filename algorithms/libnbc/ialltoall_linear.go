package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// The all-to-alls have one round, unless they are in place.
//
// Idea: post a receive and a send for every other rank, in rank order. So all
// ranks start on rank 0, and queue there. Rank 2 of 5:
//
//	receives from: 0 1 3 4
//	sends to:      0 1 3 4
//
// Only ialltoall sends empty blocks.
//
// Open MPI: a2a_sched_linear, a2av_sched_linear and a2aw_sched_linear.
var (
	ialltoallLinear  = linearExchange(ialltoallInPlace, base.AlltoallvBasicLinear)
	ialltoallvLinear = linearExchange(ialltoallvInPlace, base.AlltoallvSkippingEmpty)
	ialltoallwLinear = linearExchange(ialltoallwInPlace, base.AlltoallvSkippingEmpty)
)

func linearExchange(inPlace, blocking *coll.Algorithm) *coll.Algorithm {
	return &coll.Algorithm{
		Collective:  inPlace.Collective,
		Nonblocking: true,
		Name:        "linear",
		Idea:        blocking.Idea,
		Fallback:    base.IfInPlace(inPlace),
		Cost:        blocking.Cost,
		Run:         blocking.Run,
	}
}

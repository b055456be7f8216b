package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// ibcastLinear is base.BcastBasicLinear, number 1. It is the default up to 4
// ranks, and has one round. With root 2:
//
//	2→0 2→1 2→3
//
// Open MPI: bcast_sched_linear.
var ibcastLinear = &coll.Algorithm{
	Collective:  coll.Bcast,
	Nonblocking: true,
	Name:        "linear",
	Idea:        base.BcastBasicLinear.Idea,
	Cost:        base.BcastBasicLinear.Cost,
	Run:         base.BcastBasicLinear.Run,
}

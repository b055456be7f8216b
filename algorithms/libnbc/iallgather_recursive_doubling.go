package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// iallgatherRecursiveDoubling is base.AllgatherRecursiveDoubling, number 2. With 4 ranks:
//
//	round 1: 0↔1 2↔3   one block each way
//	round 2: 0↔2 1↔3   two
//
// Restrictions: it becomes linear unless p is a power of two.
//
// Open MPI: allgather_sched_recursivedoubling.
var iallgatherRecursiveDoubling = &coll.Algorithm{
	Collective:  coll.Allgather,
	Nonblocking: true,
	Name:        "recursive_doubling",
	Idea:        base.AllgatherRecursiveDoubling.Idea,
	Fallback: func(s coll.Shape, _ coll.Tuning) *coll.Fallback {
		return base.IfNotPowerOfTwo(s, iallgatherLinear)
	},
	Cost: base.AllgatherRecursiveDoubling.Cost,
	Run:  base.AllgatherRecursiveDoubling.Run,
}

package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// iallreduceRecursiveDoubling is base.AllreduceRecursiveDoubling, number 4. It
// is never the default. With 4 ranks:
//
//	round 1: 0↔1 2↔3
//	round 2: 0↔2 1↔3
//
// Open MPI: allred_sched_recursivedoubling.
var iallreduceRecursiveDoubling = &coll.Algorithm{
	Collective:  coll.Allreduce,
	Nonblocking: true,
	Name:        "recursive_doubling",
	Idea:        base.AllreduceRecursiveDoubling.Idea,
	Cost:        base.AllreduceRecursiveDoubling.Cost,
	Run:         afterCopyRound(base.AllreduceRecursiveDoubling.Run),
}

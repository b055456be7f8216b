package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// iallreduceRabenseifner is base.AllreduceRabenseifner, number 3. It is the
// default from 4 ranks and 64 KiB. With 4 ranks and quarters a to d:
//
//	reduce-scatter: 0↔1 2↔3, then 0↔2 1↔3    0 has a, 2 has b, 1 has c, 3 has d
//	allgather:      0↔2 1↔3, then 0↔1 2↔3    all have abcd
//
// Restrictions: it becomes ring if the operation is not commutative, or the count
// is below the largest power of two within p. The ring then gives a wrong result
// for such an operation.
//
// Open MPI: allred_sched_redscat_allgather.
var iallreduceRabenseifner = &coll.Algorithm{
	Collective:  coll.Allreduce,
	Nonblocking: true,
	Name:        "rabenseifner",
	Idea:        base.AllreduceRabenseifner.Idea,
	Fallback:    func(s coll.Shape, _ coll.Tuning) *coll.Fallback { return base.IfUnfitToHalve(s, IallreduceRing) },
	Cost:        base.AllreduceRabenseifner.Cost,
	Run:         afterCopyRoundUnlessInPlace(base.AllreduceRabenseifner.Run),
}

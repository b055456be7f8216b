package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// ireduceRabenseifner is base.ReduceRabenseifner, number 3. It is the default from
// 3 ranks, however short the vector is. With 4 ranks, root 0 and quarters a to d:
//
//	reduce-scatter: 0↔1 2↔3, then 0↔2 1↔3    0 has a, 2 has b, 1 has c, 3 has d
//	gather:         2→0 b  3→1 d, then 1→0 cd
//
// Restrictions: it becomes chain on fewer than 3 ranks, if the operation is not
// commutative, or if the count is below the largest power of two within p.
//
// Open MPI: red_sched_redscat_gather.
var ireduceRabenseifner = &coll.Algorithm{
	Collective:  coll.Reduce,
	Nonblocking: true,
	Name:        "rabenseifner",
	Idea:        base.ReduceRabenseifner.Idea,
	Fallback: func(s coll.Shape, _ coll.Tuning) *coll.Fallback {
		instead := base.IfUnfitToHalve(s, ireduceChain)
		if s.Ranks < 3 {
			instead = &coll.Fallback{To: ireduceChain, Because: "there are fewer than 3 ranks"}
		}
		if instead != nil {
			instead.Tuning.SegmentSize = reduceSegment
		}
		return instead
	},
	Cost: base.ReduceRabenseifner.Cost,
	Run:  afterCopyRoundUnlessInPlace(base.ReduceRabenseifner.Run),
}

package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// iexscanLinear is base.ExscanLinear, number 1 and the default. With 4 ranks:
//
//	0→1 x0, then 1→2 x0∘x1, then 2→3 x0∘x1∘x2
//
// Open MPI: exscan_sched_linear.
var iexscanLinear = &coll.Algorithm{
	Collective:  coll.Exscan,
	Nonblocking: true,
	Name:        "linear",
	Idea:        base.ExscanLinear.Idea,
	Cost:        base.ExscanLinear.Cost,
	Run:         base.ExscanLinear.Run,
}

// iexscanRecursiveDoubling is base.ExscanRecursiveDoubling, number 2. With 4 ranks:
//
//	round 1: 0↔1 2↔3    1 has x0, 3 has x2
//	round 2: 0↔2 1↔3    2 has x0∘x1, 3 has x0∘x1∘x2
//
// Open MPI: exscan_sched_recursivedoubling.
var iexscanRecursiveDoubling = &coll.Algorithm{
	Collective:  coll.Exscan,
	Nonblocking: true,
	Name:        "recursive_doubling",
	Idea:        base.ExscanRecursiveDoubling.Idea,
	Cost:        base.ExscanRecursiveDoubling.Cost,
	Run:         afterCopyRound(base.ExscanRecursiveDoubling.Run),
}

package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// iscanLinear is base.ScanLinear, number 1 and the default. With 4 ranks:
//
//	0→1 x0, then 1→2 x0∘x1, then 2→3 x0∘x1∘x2
//
// Open MPI: scan_sched_linear.
var iscanLinear = &coll.Algorithm{
	Collective:  coll.Scan,
	Nonblocking: true,
	Name:        "linear",
	Idea:        base.ScanLinear.Idea,
	Cost:        base.ScanLinear.Cost,
	Run:         base.ScanLinear.Run,
}

// iscanRecursiveDoubling is base.ScanRecursiveDoubling, number 2. With 4 ranks:
//
//	round 1: 0↔1 2↔3    results x0, x0∘x1, x2, x2∘x3
//	round 2: 0↔2 1↔3    2 and 3 put x0∘x1 in front
//
// Open MPI: scan_sched_recursivedoubling.
var iscanRecursiveDoubling = &coll.Algorithm{
	Collective:  coll.Scan,
	Nonblocking: true,
	Name:        "recursive_doubling",
	Idea:        base.ScanRecursiveDoubling.Idea,
	Cost:        base.ScanRecursiveDoubling.Cost,
	Run:         afterCopyRound(base.ScanRecursiveDoubling.Run),
}

package libnbc

import (
	"fmt"

	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// ibcastKnomial is base.BcastKnomial without segments, number 4. With 9 ranks,
// numbered from the root, and radix 3:
//
//	0→3 0→6, then 0→1 0→2   3→4 3→5   6→7 6→8
//
// Restrictions: it becomes linear if the radix is below 2.
//
// Open MPI: bcast_sched_knomial.
var ibcastKnomial = &coll.Algorithm{
	Collective:  coll.Bcast,
	Nonblocking: true,
	Name:        "knomial",
	Idea:        base.BcastKnomial.Idea,
	Knobs:       coll.Radix,
	Fallback: func(_ coll.Shape, t coll.Tuning) *coll.Fallback {
		if t.Radix >= 2 {
			return nil
		}
		return &coll.Fallback{To: ibcastLinear, Because: fmt.Sprintf("the radix %d is below 2", t.Radix)}
	},
	Cost: coll.Cost{
		Formula: "(r−1)⌈log_r p⌉(α + nβ) for radix r",
		Time: func(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
			return base.BcastKnomial.Cost.Time(m, s, coll.Tuning{Radix: t.Radix})
		},
		Exact:  base.BcastKnomial.Cost.Exact,
		Within: base.BcastKnomial.Cost.Within,
	},
	Run: func(c coll.Comm, a coll.Args) {
		a.SegmentSize = 0
		base.BcastKnomial.Run(c, a)
	},
}

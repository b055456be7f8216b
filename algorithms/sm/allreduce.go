package sm

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// allreduceProtocol is sm's reduce to rank 0, then its bcast.
//
// It calls those two directly, not through the communicator's table. In place,
// rank 0 reduces in place and the others send from their receive buffers.
//
// Open MPI 4.1.4: mca_coll_sm_allreduce_intra.
func allreduceProtocol() protocol {
	return newProtocol(coll.Algorithm{
		Collective: coll.Allreduce,
		Name:       "reduce_bcast",
		Idea:       "Rank 0 combines everyone's fragments from shared memory, then broadcasts the result through it.",
		Knobs:      coll.SegmentSize | coll.Fanout,
		Cost: coll.Cost{
			Formula: "sm's reduce + sm's bcast",
			Time: func(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
				return reduceTime(m, s, t) + bcastTime(m, s, t)
			},
			Exact: base.Never, Within: 2,
		},
	}, allreduce, reduceNeeds)
}

func allreduce(s segment, a coll.Args) {
	a.Root = 0
	reduce(s, a)
	bcast(s, a)
}

// Package inter is coll/inter, which serves intercommunicators by default.
//
// Rank 0 of each side is its leader. The data crosses between the sides in one
// message; all else is an ordinary collective within a side, which goes to
// whichever component serves it there. The costs hold if those are linear.
package inter

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/sim"
)

const priority = "coll_inter_priority"

// Component is coll/inter.
func Component() *coll.Component {
	algorithms := []*coll.Algorithm{allgather, allgatherv, allreduce, bcast, gather, gatherv, reduce, scatter, scatterv}
	return &coll.Component{
		Name: "inter",
		Doc:  "Collectives on an intercommunicator, through a leader on each side",
		Parameters: []mca.Parameter{
			{Name: priority, Kind: mca.Int, Default: "40", Doc: "Priority of inter; at 0 it declines"},
			{Name: "coll_inter_verbose", Kind: mca.Int, Default: "0", Inert: true, Doc: "Has no effect, as in Open MPI"},
		},
		Algorithms: algorithms,
		Open: func(env coll.Env) (coll.Query, error) {
			return func(comm coll.Communicator) coll.Bid {
				switch {
				case !comm.Group.IsInter():
					return coll.Decline("it is not an intercommunicator")
				case env.MCA.Int(priority) <= 0:
					return coll.Decline("its priority is not above 0")
				}
				return coll.Offer(env.MCA.Int(priority), coll.Serving(algorithms...))
			}, nil
		},
	}
}

// leader is the rank that speaks for a side.
const leader = 0

// throughLeaders declares an algorithm. Its time is for p ranks a side and n bytes.
func throughLeaders(k coll.Collective, idea, formula string, time timing, run coll.Func) *coll.Algorithm {
	cost := coll.Cost{
		Formula: formula + ", if the calls within a side are linear",
		Time:    func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration { return time(m, s.Ranks, s.Bytes()) },
	}
	if k.Varies() {
		cost = base.ForEqualBlocks(cost)
	}
	return &coll.Algorithm{Collective: k, Inter: true, Name: "inter", Idea: idea, Cost: cost, Run: run}
}

type timing func(m coll.AlphaBeta, p int, n sim.Bytes) sim.Duration

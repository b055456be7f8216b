// Package self is coll/self, which serves a communicator of one rank. Each
// collective is then a local copy at most.
package self

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/sim"
)

const priority = "coll_self_priority"

// Component is coll/self.
func Component() *coll.Component {
	var algorithms []*coll.Algorithm
	for _, k := range coll.Collectives() {
		// Open MPI leaves these to basic.
		if k != coll.ReduceScatterBlock && !k.Neighbourly() {
			algorithms = append(algorithms, alone(k))
		}
	}
	return &coll.Component{
		Name:       "self",
		Doc:        "Collectives on a communicator of one rank",
		Parameters: []mca.Parameter{{Name: priority, Kind: mca.Int, Default: "75", Doc: "Priority of self"}},
		Algorithms: algorithms,
		Open: func(env coll.Env) (coll.Query, error) {
			return func(comm coll.Communicator) coll.Bid {
				switch {
				case comm.Group.IsInter():
					return coll.Decline("it is an intercommunicator")
				case comm.Group.Size() > 1:
					return coll.Decline("there is more than one rank")
				}
				return coll.Offer(env.MCA.Int(priority), coll.Serving(algorithms...))
			}, nil
		},
	}
}

// alone is a collective that has nobody to talk to.
func alone(k coll.Collective) *coll.Algorithm {
	a := &coll.Algorithm{
		Collective: k,
		Name:       "copy",
		Idea:       "The only rank's input is its result, so it copies one to the other.",
		Cost:       coll.Cost{Formula: "0", Time: func(coll.AlphaBeta, coll.Shape, coll.Tuning) sim.Duration { return 0 }},
		Run:        func(c coll.Comm, a coll.Args) { c.Copy(a.Recv, a.Send) },
	}
	if k == coll.Barrier || k == coll.Bcast || k == coll.Exscan {
		a.Name, a.Idea, a.Run = "nothing", "One rank alone has nothing to do.", func(coll.Comm, coll.Args) {}
	}
	return a
}

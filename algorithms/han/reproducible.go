package han

import "github.com/collsim/collsim/algorithms/coll"

// ReduceReproducible and AllreduceReproducible are number 3 in han.
//
// Idea: a sum of floats depends on the order of its terms, and in two levels that
// order depends on where the ranks are. These forms do without the levels. They
// have no code of their own: the call is tuned's, or basic's if tuned is not loaded.
//
// Open MPI 5.0.10: mca_coll_han_reduce_reproducible and mca_coll_han_allreduce_reproducible.
var (
	ReduceReproducible    = reproducible(coll.Reduce)
	AllreduceReproducible = reproducible(coll.Allreduce)
)

func reproducible(k coll.Collective) *coll.Algorithm {
	return &coll.Algorithm{
		Collective: k,
		Name:       Reproducible,
		Idea:       "tuned serves the call in one level, so that a sum of floats does not depend on where the ranks are.",
		Cost:       coll.Cost{Formula: "that of tuned's algorithm"},
	}
}

func (m *module) reproducible(k coll.Collective) coll.Server {
	for _, component := range []string{"tuned", "basic"} {
		if server := m.comm.Server(component, k); server != nil {
			return server
		}
	}
	return m.below[k]
}

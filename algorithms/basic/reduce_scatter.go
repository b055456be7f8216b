package basic

import (
	"fmt"

	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// longVector is the size in memory from which basic gives up recursive halving.
const longVector = 8 * sim.MiB

func chooseReduceScatter(s coll.Shape) coll.Choice {
	// The last element's padding does not count.
	inMemory := sim.Bytes(s.Count-1)*s.Type.Extent() + s.Type.Size()
	switch {
	case !s.Op.Commutative():
		return coll.Choose(reduceThenScatterv, s, coll.Tuning{}, fmt.Sprintf("%v is not commutative", s.Op))
	case inMemory >= longVector:
		return coll.Choose(reduceThenScatterv, s, coll.Tuning{}, fmt.Sprintf("the vector takes %v or more", longVector))
	}
	return coll.Choose(base.ReduceScatterRecursiveHalving, s, coll.Tuning{},
		fmt.Sprintf("%v is commutative, and the vector takes less than %v", s.Op, longVector))
}

// reduceThenScatterv is tuned's non-overlapping reduce-scatter, but rank 0
// reduces into a scratch buffer even if the call is in place.
//
// Open MPI 4.1.4: the second half of mca_coll_basic_reduce_scatter_intra.
var reduceThenScatterv = &coll.Algorithm{
	Collective: coll.ReduceScatter,
	Name:       base.ReduceScatterNonOverlapping.Name,
	Idea:       base.ReduceScatterNonOverlapping.Idea,
	Calls:      []coll.Collective{coll.Reduce, coll.Scatterv},
	Cost:       base.ReduceScatterNonOverlapping.Cost,
	Run: func(c coll.Comm, a coll.Args) {
		a.InPlace = false
		base.ReduceScatterNonOverlapping.Run(c, a)
	},
}

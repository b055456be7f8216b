// Package algorithms has the MPI libraries that collsim can simulate. Each is a
// list of the components in the folders below this one.
package algorithms

import (
	"sync"

	"github.com/collsim/collsim/algorithms/basic"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/demo"
	"github.com/collsim/collsim/algorithms/inter"
	"github.com/collsim/collsim/algorithms/self"
	"github.com/collsim/collsim/algorithms/sm"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/sim/machine"
)

// Default is the library of a scenario that names none: Open MPI 4.1.4.
func Default() *coll.Library { return openMPI414() }

// Libraries lists the built-in libraries.
func Libraries() []*coll.Library { return []*coll.Library{openMPI414()} }

var openMPI414 = sync.OnceValue(func() *coll.Library {
	return &coll.Library{
		Name: "openmpi-4.1.4",
		// This order settles ties as Debian's build does.
		Components: []*coll.Component{
			sm.Component(),
			tuned.Component(),
			inter.Component(),
			self.Component(),
			basic.Component(),
			demo.Component(),
		},
		Mpirun:     machine.Defaults{MapBy: machine.ByNuma, BindTo: machine.ByNuma},
		Unmodelled: unmodelled,
		Bystanders: []string{"libnbc", "cuda", "monitoring"},
		Needs:      []string{"libnbc"}, // for MPI_Ibcast and the like
		Elsewhere:  []string{"accelerator", "acoll", "fca", "ftagree", "hierarch", "ml", "portals4", "xhc"},
	}
})

var unmodelled = []coll.Unmodelled{
	{Name: "adapt", Serves: []coll.Collective{coll.Bcast, coll.Reduce}},
	{Name: "han", BetweenNodes: true, Serves: []coll.Collective{
		coll.Allgather, coll.Allreduce, coll.Barrier, coll.Bcast, coll.Gather, coll.Reduce, coll.Scatter,
	}},
	{Name: "hcoll", Priority: 90, Switches: []string{"enable"}, SwitchedOn: true, HasThreshold: true, Serves: []coll.Collective{
		coll.Allgather, coll.Allgatherv, coll.Allreduce, coll.Alltoall, coll.Alltoallv, coll.Barrier, coll.Bcast,
		coll.Gather, coll.Gatherv, coll.Reduce, coll.ReduceScatter, coll.ReduceScatterBlock, coll.Scatterv,
	}},
	{Name: "sync", Priority: 50, Switches: []string{"barrier_before", "barrier_after"}, Serves: []coll.Collective{
		coll.Bcast, coll.Exscan, coll.Gather, coll.Gatherv, coll.Reduce, coll.ReduceScatter, coll.Scan, coll.Scatter, coll.Scatterv,
	}},
	{Name: "ucc", Priority: 10, Switches: []string{"enable"}, HasThreshold: true, Serves: []coll.Collective{
		coll.Allgather, coll.Allgatherv, coll.Allreduce, coll.Alltoall, coll.Alltoallv, coll.Barrier, coll.Bcast, coll.Reduce,
	}},
}

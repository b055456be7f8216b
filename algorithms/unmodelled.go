package algorithms

import "github.com/collsim/collsim/algorithms/coll"

// The components of Open MPI that collsim lacks, as far as their bids go.
var (
	adapt = coll.Unmodelled{Name: "adapt", Serves: []coll.Collective{coll.Bcast, coll.Reduce}, Starts: []coll.Collective{coll.Bcast, coll.Reduce}}
	hcoll = coll.Unmodelled{Name: "hcoll", Priority: 90, Switches: []string{"enable"}, SwitchedOn: true, HasThreshold: true, Serves: []coll.Collective{
		coll.Allgather, coll.Allgatherv, coll.Allreduce, coll.Alltoall, coll.Alltoallv, coll.Barrier, coll.Bcast,
		coll.Gatherv, coll.Reduce, coll.ReduceScatter, coll.ReduceScatterBlock, coll.Scatterv,
	}, Starts: []coll.Collective{
		coll.Allgather, coll.Allgatherv, coll.Allreduce, coll.Alltoallv, coll.Barrier, coll.Bcast, coll.Gatherv, coll.Reduce,
	}}
	syncs = coll.Unmodelled{Name: "sync", Priority: 50, Switches: []string{"barrier_before", "barrier_after"}, Serves: []coll.Collective{
		coll.Bcast, coll.Exscan, coll.Gather, coll.Gatherv, coll.Reduce, coll.ReduceScatter, coll.Scan, coll.Scatter, coll.Scatterv,
	}}
	ucc = coll.Unmodelled{Name: "ucc", Priority: 10, Switches: []string{"enable"}, HasThreshold: true, Serves: ofUCC, Starts: ofUCC}

	ofUCC = []coll.Collective{coll.Allgather, coll.Allgatherv, coll.Allreduce, coll.Alltoall, coll.Alltoallv, coll.Barrier, coll.Bcast, coll.Reduce}
)

package base

import "github.com/collsim/collsim/algorithms/coll"

// AlltoallTwoProc is the all-to-all of two ranks, number 5 in tuned.
//
// Idea: the one round of AlltoallPairwise.
//
//	0↔1
//
// Open MPI 4.1.4: ompi_coll_base_alltoall_intra_two_procs.
var AlltoallTwoProc = &coll.Algorithm{
	Collective: coll.Alltoall,
	Name:       "two_proc",
	Idea:       "The two ranks swap a block.",
	Check:      onlyTwoRanks,
	Fallback:   IfInPlace(AlltoallInPlace),
	Cost:       oneSwap,
	Run:        alltoallPairwise,
}

package base

import "github.com/collsim/collsim/algorithms/coll"

// BarrierTwoProc is the barrier of two ranks, number 5 in tuned.
//
// Idea: each signals the other.
//
//	0↔1
//
// Cost: α.
//
// Restrictions: more than two ranks are an error.
//
// Open MPI 4.1.4: ompi_coll_base_barrier_intra_two_procs.
var BarrierTwoProc = &coll.Algorithm{
	Collective: coll.Barrier,
	Name:       "two_proc",
	Idea:       "Two ranks signal each other.",
	Check:      onlyTwoRanks,
	Cost:       coll.Cost{Formula: "α", Time: doublingTime},
	Run:        barrierBruck, // whose first round is just that
}

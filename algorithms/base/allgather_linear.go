package base

import (
	"math"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// AllgatherLinear is a gather and then a broadcast, number 1 in tuned.
//
// Idea: rank 0 collects every block and hands out the whole. With 4 ranks:
//
//	gather: 1→0 2→0 3→0   one block each
//	bcast:  0→1 0→2 0→3   four blocks each
//
// Both calls go to whichever component serves them, so neither need be linear.
//
// Open MPI 4.1.4: ompi_coll_base_allgather_intra_basic_linear.
var AllgatherLinear = &coll.Algorithm{
	Collective: coll.Allgather,
	Name:       "linear",
	Idea:       "Gather all blocks at rank 0, then broadcast them, each by the algorithm selected for it.",
	Calls:      []coll.Collective{coll.Gather, coll.Bcast},
	Cost:       gatherThenBcast,
	Run:        allgatherLinear,
}

// AllgathervDefault is AllgatherLinear for blocks of any length, number 1 in tuned.
// It broadcasts the blocks as one element, so the broadcast cannot use segments.
//
// Open MPI 4.1.4: ompi_coll_base_allgatherv_intra_basic_default.
var AllgathervDefault = &coll.Algorithm{
	Collective: coll.Allgatherv,
	Name:       "default",
	Idea:       "Gather all blocks at rank 0, then broadcast them as one element that cannot be cut into segments.",
	Calls:      []coll.Collective{coll.Gatherv, coll.Bcast},
	Cost:       ForEqualBlocks(gatherThenBcast),
	Run:        allgathervDefault,
}

// gatherThenBcast holds if both calls are linear.
var gatherThenBcast = coll.Cost{
	Formula: "(p−1)(2α + (p+1)nβ), if gather and bcast are linear",
	Time: func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration {
		return m.Rounds(s.Ranks-1, s.Bytes()) + m.Rounds(s.Ranks-1, sim.Bytes(s.Ranks)*s.Bytes())
	},
}

func allgatherLinear(c coll.Comm, a coll.Args) {
	gatherAtZero(c, coll.Gather, a)
	all := a.Recv
	if all.Count() >= math.MaxInt32 { // too many for MPI's count, so Open MPI takes larger elements
		elementSize := sim.Bytes(c.Size()) * all.Type().Size()
		all = all.As(data.Lump(elementSize))
	}
	c.Bcast(all, 0)
}

func allgathervDefault(c coll.Comm, a coll.Args) {
	gatherAtZero(c, coll.Gatherv, a)
	c.Bcast(a.Recv.AsLump(), 0)
}

func gatherAtZero(c coll.Comm, gather coll.Collective, a coll.Args) {
	a.Root = 0
	a.InPlace = a.InPlace && c.Rank() == 0 // only the root of a gather can be
	c.Call(gather, a)
}

package basic

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// gathervLinear is the linear gather, for blocks of any length. Empty ones are skipped.
//
// Open MPI 4.1.4: mca_coll_basic_gatherv_intra.
var gathervLinear = &coll.Algorithm{
	Collective: coll.Gatherv,
	Name:       "linear",
	Idea:       base.GatherBasicLinear.Idea,
	Cost:       base.ForEqualBlocks(base.GatherBasicLinear.Cost),
	Run:        base.GatherBasicLinear.Run,
}

// scattervLinear is the linear scatter, for blocks of any length. Empty ones are skipped.
//
// Open MPI 4.1.4: mca_coll_basic_scatterv_intra.
var scattervLinear = &coll.Algorithm{
	Collective: coll.Scatterv,
	Name:       "linear",
	Idea:       base.ScatterBasicLinear.Idea,
	Cost:       base.ForEqualBlocks(base.ScatterBasicLinear.Cost),
	Run:        base.ScatterBasicLinear.Run,
}

// alltoallwLinear is the linear alltoallv, except that it skips empty blocks.
//
// Open MPI 4.1.4: mca_coll_basic_alltoallw_intra.
var alltoallwLinear = &coll.Algorithm{
	Collective: coll.Alltoallw,
	Name:       "linear",
	Idea:       base.AlltoallvBasicLinear.Idea,
	Fallback:   base.IfInPlace(base.AlltoallwInPlace),
	Cost:       base.AlltoallvBasicLinear.Cost,
	Run:        exchangeUnlessEmpty,
}

func exchangeUnlessEmpty(c coll.Comm, a coll.Args) {
	base.ExchangeInRankOrder(c, &a, base.SkipEmpty)
}

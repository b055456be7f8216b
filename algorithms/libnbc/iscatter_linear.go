package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
)

// The scatters are base.ScatterLinearNb without a limit on requests, and so have
// one round. With 4 ranks and root 0:
//
//	0→1 0→2 0→3
//
// Empty blocks are sent too.
//
// Open MPI: nbc_scatter_init and nbc_scatterv_init.
var iscatterLinear = &coll.Algorithm{
	Collective:  coll.Scatter,
	Nonblocking: true,
	Name:        "linear",
	Idea:        base.ScatterLinearNb.Idea,
	Cost:        base.BlockByBlock,
	Run:         scatterAtOnce,
}

var iscattervLinear = &coll.Algorithm{
	Collective:  coll.Scatterv,
	Nonblocking: true,
	Name:        "linear",
	Idea:        iscatterLinear.Idea,
	Cost:        base.ForEqualBlocks(base.BlockByBlock),
	Run:         scatterAtOnce,
}

func scatterAtOnce(c coll.Comm, a coll.Args) {
	a.MaxRequests = 0
	base.ScatterLinearNb.Run(c, a)
}

package libnbc

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
)

// neighbourhood is the five neighbourhood collectives, each of one round.
//
// Idea: post a receive for every neighbour, then a send. Rank 4 of a 3×3 grid:
//
//	    1          neighbours, in the order of the blocks: 1 7 3 5
//	3   4   5
//	    7
//
// Empty blocks are sent too.
//
// Restrictions: all messages have one tag. If one rank is both the lower and the upper
// neighbour, its two blocks match in order, so the all-to-alls get them the wrong way round.
//
// Open MPI: nbc_neighbor_allgather_init and its kin.
var neighbourhood = []*coll.Algorithm{
	withNeighbours(coll.NeighborAllgather),
	withNeighbours(coll.NeighborAllgatherv),
	withNeighbours(coll.NeighborAlltoall),
	withNeighbours(coll.NeighborAlltoallv),
	withNeighbours(coll.NeighborAlltoallw),
}

func withNeighbours(k coll.Collective) *coll.Algorithm {
	a := &coll.Algorithm{
		Collective:  k,
		Nonblocking: true,
		Name:        "linear",
		Idea:        "Post a receive for every neighbour, then a send, all at once.",
		Cost:        base.NeighbourByNeighbour,
		Run: func(c coll.Comm, a coll.Args) {
			a.SameToAll = k.Flow() == coll.Gathering
			base.PlainEdges(c).Exchange(&a)
		},
	}
	if k.Flow() == coll.Exchanging {
		a.Flaw = &coll.Flaw{Affects: hasTwinNeighbours, Effect: "swaps the two blocks of a periodic dimension of 1 or 2 ranks"}
	}
	return a
}

// hasTwinNeighbours reports whether a grid has the same rank on both sides in some dimension.
func hasTwinNeighbours(g *ranks.Group, _ coll.Shape) bool {
	grid, _ := g.Topology().(ranks.Grid)
	for i, length := range grid.Dims {
		if grid.Periods[i] && length <= 2 {
			return true
		}
	}
	return false
}

package basic

import (
	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
)

// neighbourhood is the five neighbourhood collectives.
//
// Idea: post a receive and a send for every neighbour, and wait for them all.
// The allgathers post the two in turn, the all-to-alls the receives first. Rank 4
// of a 3×3 grid:
//
//	    1          neighbours, in the order of the blocks: 1 7 3 5
//	3   4   5
//	    7
//
// Empty blocks are sent too.
//
// Open MPI 4.1.4: mca_coll_basic_neighbor_allgather and its kin.
var neighbourhood = []*coll.Algorithm{
	withNeighbours(coll.NeighborAllgather, "Send the same block to every neighbour, and receive one from each, all at once.", neighborAllgather),
	withNeighbours(coll.NeighborAllgatherv, "Send the same block to every neighbour, and receive one of any length from each, all at once.", neighborAllgather),
	withNeighbours(coll.NeighborAlltoall, swapWithNeighbours, neighborAlltoall),
	withNeighbours(coll.NeighborAlltoallv, swapWithNeighbours, neighborAlltoall),
	withNeighbours(coll.NeighborAlltoallw, swapWithNeighbours, neighborAlltoall),
}

const swapWithNeighbours = "Swap a different block with each neighbour, all at once."

func withNeighbours(k coll.Collective, idea string, run coll.Func) *coll.Algorithm {
	return &coll.Algorithm{Collective: k, Name: "linear", Idea: idea, Run: run, Cost: base.NeighbourByNeighbour}
}

func neighborAllgather(c coll.Comm, a coll.Args) {
	e := base.DirectedEdges(c)
	requests := make([]ranks.Request, 0, 2*len(e.Neighbours))
	for i := range e.Neighbours {
		requests = append(requests, e.Irecv(a.RecvBlock(i), i))
		requests = append(requests, e.Isend(a.Send, i))
	}
	c.WaitAll(requests...)
}

func neighborAlltoall(c coll.Comm, a coll.Args) { base.DirectedEdges(c).Exchange(&a) }

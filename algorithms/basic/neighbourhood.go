package basic

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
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
	return &coll.Algorithm{Collective: k, Name: "linear", Idea: idea, Run: run, Cost: coll.Cost{
		Formula: "d(α + nβ) for d neighbours; 2 on a ring",
		Time:    func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration { return m.Rounds(2, s.Bytes()) },
	}}
}

func neighborAllgather(c coll.Comm, a coll.Args) {
	e := edgesOf(c)
	requests := make([]ranks.Request, 0, 2*len(e.neighbours))
	for i := range e.neighbours {
		requests = append(requests, e.irecv(a.RecvBlock(i), i))
		requests = append(requests, e.isend(a.Send, i))
	}
	c.WaitAll(requests...)
}

func neighborAlltoall(c coll.Comm, a coll.Args) {
	e := edgesOf(c)
	requests := make([]ranks.Request, 0, 2*len(e.neighbours))
	for i := range e.neighbours {
		requests = append(requests, e.irecv(a.RecvBlock(i), i))
	}
	for i := range e.neighbours {
		requests = append(requests, e.isend(a.SendBlock(i), i))
	}
	c.WaitAll(requests...)
}

// edges is a rank's links to its neighbours. On a grid that wraps round, one rank
// can be both the lower and the upper neighbour, so each direction has its own tag.
type edges struct {
	comm       ranks.Comm
	neighbours []int
	isGrid     bool
}

func edgesOf(c coll.Comm) edges {
	topology := c.Group().Topology()
	_, isGrid := topology.(ranks.Grid)
	return edges{c.Comm, topology.Neighbours(c.Rank()), isGrid}
}

func (e edges) irecv(buf data.Buffer, i int) ranks.Request {
	return e.tagged(i).Irecv(buf, e.neighbours[i])
}

// isend tags a message for the direction from which it arrives, which is the opposite one.
func (e edges) isend(buf data.Buffer, i int) ranks.Request {
	opposite := i ^ 1
	return e.tagged(opposite).Isend(buf, e.neighbours[i])
}

func (e edges) tagged(direction int) ranks.Comm {
	if !e.isGrid {
		return e.comm
	}
	tag := e.comm.Tag() + direction%coll.TagsPerCall
	return e.comm.WithTag(tag)
}

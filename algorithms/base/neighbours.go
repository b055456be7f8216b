package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// NeighbourByNeighbour is the cost of a neighbourhood collective.
var NeighbourByNeighbour = coll.Cost{
	Formula: "d(α + nβ) for d neighbours; 2 on a ring",
	Time:    func(m coll.AlphaBeta, s coll.Shape, _ coll.Tuning) sim.Duration { return m.Rounds(2, s.Bytes()) },
}

// Edges is a rank's links to its neighbours.
type Edges struct {
	Neighbours     []int
	comm           ranks.Comm
	tagsDirections bool
}

// PlainEdges have one tag between them, so messages from one rank match in order.
func PlainEdges(c coll.Comm) Edges {
	return Edges{Neighbours: c.Group().Topology().Neighbours(c.Rank()), comm: c.Comm}
}

// DirectedEdges have a tag for each direction of a grid. On a grid that wraps
// round, one rank can be both the lower and the upper neighbour.
func DirectedEdges(c coll.Comm) Edges {
	e := PlainEdges(c)
	_, e.tagsDirections = c.Group().Topology().(ranks.Grid)
	return e
}

// Exchange posts a receive for every neighbour, then a send, and waits for them all.
func (e Edges) Exchange(a *coll.Args) {
	requests := make([]ranks.Request, 0, 2*len(e.Neighbours))
	for i := range e.Neighbours {
		requests = append(requests, e.Irecv(a.RecvBlock(i), i))
	}
	for i := range e.Neighbours {
		requests = append(requests, e.Isend(a.SendBlock(i), i))
	}
	e.comm.WaitAll(requests...)
}

// Irecv starts a receive from neighbour i.
func (e Edges) Irecv(buf data.Buffer, i int) ranks.Request {
	return e.tagged(i).Irecv(buf, e.Neighbours[i])
}

// Isend starts a send to neighbour i, where it arrives from the opposite direction.
func (e Edges) Isend(buf data.Buffer, i int) ranks.Request {
	opposite := i ^ 1
	return e.tagged(opposite).Isend(buf, e.Neighbours[i])
}

func (e Edges) tagged(direction int) ranks.Comm {
	if !e.tagsDirections {
		return e.comm
	}
	tag := e.comm.Tag() + direction%coll.TagsPerCall
	return e.comm.WithTag(tag)
}

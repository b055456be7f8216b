package mpispec

import (
	"iter"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
)

// HasResult reports whether MPI defines the contents of a rank's receive buffer.
func (c *Call) HasResult(rank int, p *Part) bool {
	k := c.step.Collective
	staysPut := p.Args.InPlace && k.Rooted() && k.Flow() == coll.Scattering
	return p.Receives && !staysPut && (k != coll.Exscan || rank > 0)
}

// Result defines the result of a rank that has one, piece by piece.
func (c *Call) Result(rank int) iter.Seq[Piece] {
	a, k, peers := c.Part(rank).Args, c.step.Collective, c.group.Peers()
	if flow := k.Flow(); flow == coll.Gathering || flow == coll.Exchanging {
		return c.blocksOf(rank, a.RecvBlocks)
	}

	piece := Piece{Count: a.Recv.Count(), Sources: Sources{Group: peers, End: peers.Size()}, Length: a.Send.Count()}
	switch {
	case k == coll.Scan:
		piece.End = rank + 1
	case k == coll.Exscan:
		piece.End = rank
	case !k.Reduces():
		piece.First, piece.End = c.root, c.root+1
	}
	if k.Flow() == coll.Scattering {
		piece.From, piece.Length = c.own.Start(rank), c.own.Start(c.group.Size())
	}
	return func(yield func(Piece) bool) {
		if piece.Count > 0 {
			yield(piece)
		}
	}
}

// blocksOf is a result that has a block from each peer.
func (c *Call) blocksOf(rank int, blocks coll.Blocks) iter.Seq[Piece] {
	k := c.step.Collective
	var neighbours []int
	if k.Neighbourly() {
		neighbours = c.group.Topology().Neighbours(rank)
	}
	return func(yield func(Piece) bool) {
		for block := range c.peerCount(rank) {
			source := block
			if k.Neighbourly() {
				source = neighbours[block]
			}
			if source == ranks.NoRank || blocks.Count(block) == 0 {
				continue
			}
			piece := Piece{
				At: blocks.Start(block), Count: blocks.Count(block),
				Sources: Sources{Group: c.group.Peers(), First: source, End: source + 1},
			}
			switch {
			case k.Flow() == coll.Gathering && !k.Rooted():
				piece.Length = piece.Count
			case k.Flow() == coll.Gathering:
			case k.Neighbourly():
				piece.From = c.edges(source, true).Start(c.returnEdge(rank, neighbours, block))
			default:
				piece.From = c.startFor(rank, source)
			}
			if !yield(piece) {
				return
			}
		}
	}
}

// startFor is where in a source's all-to-all input the block for a rank starts.
func (c *Call) startFor(rank, source int) int64 {
	if c.step.Matrix == nil {
		return c.own.Start(rank)
	}
	row, start := c.step.Matrix[c.group.Peers().WorldRank(source)], int64(0)
	for earlier := range rank {
		start += row[c.group.WorldRank(earlier)]
	}
	return start
}

// returnEdge is the place in a neighbour's list of the edge that is a rank's edge-th.
func (c *Call) returnEdge(rank int, neighbours []int, edge int) int {
	graph, isGraph := c.group.Topology().(ranks.Graph)
	if !isGraph {
		return edge ^ 1 // I am the upper neighbour of my lower one
	}
	// Repeated edges pair off in order.
	repeats := 0
	for _, earlier := range neighbours[:edge] {
		if earlier == neighbours[edge] {
			repeats++
		}
	}
	back := 0
	for list := graph[neighbours[edge]]; list[back] != rank || repeats > 0; back++ {
		if list[back] == rank {
			repeats--
		}
	}
	return back
}

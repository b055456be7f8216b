package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// AllgatherBruck is Bruck's algorithm, number 2 in tuned.
//
// Idea: each rank keeps its blocks in a row that starts with its own. In each
// round it gets the row of the rank whose block comes next, so the row doubles.
// Rank 2 of 6:
//
//	start:           2
//	round 1, from 3: 2 3
//	round 2, from 4: 2 3 4 5
//	round 3, from 0: 2 3 4 5 0 1   only two were missing
//	rotated:         0 1 2 3 4 5
//
// Any number of ranks takes the fewest rounds possible; the price is the rotation.
//
// Open MPI 4.1.4: ompi_coll_base_allgather_intra_bruck.
var AllgatherBruck = &coll.Algorithm{
	Collective: coll.Allgather,
	Name:       "bruck",
	Idea:       "In each round a rank gets all that the rank twice as far ahead as before holds; a local rotation then puts the blocks in order.",
	Cost:       doublingBlocks,
	Run:        allgatherBruck,
}

func allgatherBruck(c coll.Comm, a coll.Args) {
	p, me := c.Size(), c.Rank()
	row := func(first, count int) data.Buffer { return a.RecvBlocks.Range(a.Recv, first, first+count) }

	c.Copy(a.Recv, a.Send)
	for held := 1; held < p; held *= 2 {
		count := min(held, p-held)
		c.Sendrecv(row(0, count), Behind(c, held), row(held, count), Ahead(c, held))
	}

	if me != 0 {
		fromMe := c.AllocLike(row(0, p-me))
		c.Copy(fromMe, row(0, p-me))
		c.Copy(row(0, me), row(p-me, me))
		c.Copy(row(me, p-me), fromMe)
	}
}

package base

import "github.com/collsim/collsim/algorithms/coll"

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
	rank, p := c.Rank(), c.Size()
	blocks := a.RecvBlocks
	c.Copy(a.Recv, a.Send)

	// Phase 1: double the row. At the start of a round it has distance blocks.
	for distance := 1; distance < p; distance *= 2 {
		destination, source := Behind(c, distance), Ahead(c, distance)
		n := min(distance, p-distance) // the last round moves only the blocks that are missing
		outgoing := blocks.Range(a.Recv, 0, n)
		incoming := blocks.Range(a.Recv, distance, distance+n)
		c.Sendrecv(outgoing, destination, incoming, source)
	}

	// Phase 2: rotate the row into rank order. Rank 0's is in order already.
	if rank != 0 {
		placeOfZero := p - rank
		head := blocks.Range(a.Recv, 0, placeOfZero) // the blocks of this rank and those above
		tail := blocks.Range(a.Recv, placeOfZero, p) // the blocks of the ranks below
		savedHead := copyOf(c, head)
		c.Copy(blocks.Range(a.Recv, 0, rank), tail)
		c.Copy(blocks.Range(a.Recv, rank, p), savedHead)
	}
}

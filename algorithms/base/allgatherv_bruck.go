package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// AllgathervBruck is Bruck's algorithm for blocks of any length, number 2 in tuned.
//
// Idea: the rounds of AllgatherBruck, but every block goes straight to its final
// place, so no rotation follows. Rank 4 of 6:
//
//	start:           . . . . 4 .
//	round 1, from 5: . . . . 4 5
//	round 2, from 0: 0 1 . . 4 5
//	round 3, from 2: 0 1 2 3 4 5
//
// A message that wraps round the end of the buffer is in two pieces, which the
// sender packs and the receiver unpacks.
//
// Open MPI 4.1.4: ompi_coll_base_allgatherv_intra_bruck.
var AllgathervBruck = &coll.Algorithm{
	Collective: coll.Allgatherv,
	Name:       "bruck",
	Idea:       "In each round a rank gets all that the rank twice as far ahead as before holds, straight into place.",
	Cost:       ForEqualBlocks(doublingBlocks),
	Run:        allgathervBruck,
}

func allgathervBruck(c coll.Comm, a coll.Args) {
	p, me := c.Size(), c.Rank()
	// pieces is count blocks from first on: up to the end of the buffer, and what wraps round.
	pieces := func(first, count int) (head, tail data.Buffer) {
		return a.RecvBlocks.Range(a.Recv, first, min(first+count, p)), a.RecvBlocks.Range(a.Recv, 0, max(first+count-p, 0))
	}
	joined := func(head, tail data.Buffer) data.Buffer {
		if tail.Count() == 0 {
			return head
		}
		return c.Alloc(head.Type(), head.Count()+tail.Count())
	}

	c.Copy(a.RecvBlock(me), a.Send)
	for held := 1; held < p; held *= 2 {
		count, source := min(held, p-held), Ahead(c, held)
		head, tail := pieces(me, count)
		out := joined(head, tail)
		c.Copy(out, head)
		c.Copy(out.From(head.Count()), tail)

		head, tail = pieces(source, count)
		in := joined(head, tail)
		c.Sendrecv(out, Behind(c, held), in, source)
		c.Copy(head, in.First(head.Count()))
		c.Copy(tail, in.From(head.Count()))
	}
}

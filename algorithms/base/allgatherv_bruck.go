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
	rank, p := c.Rank(), c.Size()
	c.Copy(a.RecvBlock(rank), a.Send)

	for distance := 1; distance < p; distance *= 2 {
		destination, source := Behind(c, distance), Ahead(c, distance)
		n := min(distance, p-distance) // the last round moves only the blocks that are missing

		// Pack the n blocks from the rank's own on.
		head, tail := wrappedBlocks(&a, rank, n, p)
		outgoing := messageBuffer(c, head, tail)
		c.Copy(outgoing, head)
		c.Copy(outgoing.From(head.Count()), tail)

		// Receive and unpack the n blocks from the source's own on.
		head, tail = wrappedBlocks(&a, source, n, p)
		incoming := messageBuffer(c, head, tail)
		c.Sendrecv(outgoing, destination, incoming, source)
		c.Copy(head, incoming.First(head.Count()))
		c.Copy(tail, incoming.From(head.Count()))
	}
}

// wrappedBlocks is n of the p blocks of Recv, from first on. The head stops at
// the end of the buffer, and the tail is what wraps round to its start.
func wrappedBlocks(a *coll.Args, first, n, p int) (head, tail data.Buffer) {
	headEnd := min(first+n, p)
	tailEnd := first + n - headEnd
	head = a.RecvBlocks.Range(a.Recv, first, headEnd)
	tail = a.RecvBlocks.Range(a.Recv, 0, tailEnd)
	return head, tail
}

// messageBuffer can hold a head and a tail in one piece. Without a tail it is
// the head itself, so that packing and unpacking copy nothing. Open MPI
// allocates none: it describes the two pieces with a derived datatype.
func messageBuffer(c coll.Comm, head, tail data.Buffer) data.Buffer {
	if tail.Count() == 0 {
		return head
	}
	count := head.Count() + tail.Count()
	return c.AllocStaging(head.Type(), count)
}

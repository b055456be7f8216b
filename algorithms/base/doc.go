// Package base holds the algorithms that components share, one to a file.
//
// Each sends the same messages, in the same order, as its namesake in Open MPI
// 4.1.4, and combines operands in the same order. Costs are for p ranks and n
// bytes, where a message of n bytes takes α + nβ.
//
// The code uses these words:
//
//	rank, p    the caller's rank, and the number of ranks
//	vrank      a virtual rank: the ranks numbered again, from the root (Rooted)
//	           or so that there is a power of two of them (folding)
//	peer       the rank at the other end of a message; vpeer is its vrank
//	distance   how far a peer is round the ring of ranks
//	mask       a power of two: the bit in which a rank and its peer differ
//	group      1, 2, 4 or more ranks in a row that agree in all their higher bits
//	block      the part of a buffer that belongs to one rank
//	segment    a part of a long message that is sent on its own; there are k
//	count      a number of elements
//	capacity   the count of a receive; the message that comes may be shorter
//	sum        the result of a reduction so far, whatever the operation is
//	outgoing   the buffer that is sent to a peer
//	incoming   the buffer into which a peer's data is received
package base

package coll

// Symmetry says that all ranks do the same in a call with equal blocks, each from its own
// place. A large run can then be folded: a few nodes stand in for all.
type Symmetry struct {
	// Xor: the partners of a rank differ from it in one bit, if p is a power of two.
	// Otherwise they are at distances round the ring that are the same for all ranks.
	Xor bool
	// Pairs: only the ranks two apart do the same.
	Pairs bool
	// Rounds, if not nil, is the last round of its loops on p ranks. They count from
	// round 1 by Comm.NextRound, so that a folded run can skip most of them.
	Rounds func(p int) int
	// Spreads: the messages of round k go k ranks far.
	Spreads bool
	// Unless, if not nil, says why all this is not true of a call, or gives "".
	Unless func(Shape, Tuning) string
}

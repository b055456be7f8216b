package coll

import (
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// IsRoot is MPI_ROOT: the Root that the root of an intercommunicator passes.
// The others on its side pass ranks.NoRank.
const IsRoot = -4

// Args are one rank's arguments to a collective.
type Args struct {
	// Send holds the rank's input and Recv takes its result; in a bcast they are
	// the same. One that MPI ignores on this rank has a type and a count, but no memory.
	Send, Recv data.Buffer
	// SendBlocks and RecvBlocks divide the buffers among the peers, where the
	// collective's Flow has blocks. Every rank gets them, not only the root. In a
	// gather or a scatter, the other has what each rank of the caller's side moves.
	SendBlocks, RecvBlocks Blocks
	Root                   int
	Op                     data.Op
	// InPlace is MPI_IN_PLACE. Send and Recv then overlap just as MPI lays down:
	// in a gather Send is the rank's own block of Recv, in a scatter Recv is the
	// root's own block of Send, and in the rest both start at one address. So
	// Copy(result, input) is right either way, and few algorithms need to ask.
	InPlace bool
	// SameToAll: every peer's block is the whole of Send, as if each displacement were 0.
	SameToAll bool
	// IsIdle, if not nil, reports whether all the blocks of some rank are empty.
	// Only an all-to-all in place has it, and only if the blocks vary.
	IsIdle func(rank int) bool
	Tuning
}

// SendBlock is the part of Send that is meant for a peer.
func (a *Args) SendBlock(peer int) data.Buffer {
	if a.SameToAll {
		return a.Send
	}
	return a.SendBlocks.Of(a.Send, peer)
}

// RecvBlock is the part of Recv that comes from a peer.
func (a *Args) RecvBlock(peer int) data.Buffer { return a.RecvBlocks.Of(a.Recv, peer) }

// Tuning holds the knobs of an algorithm, as Open MPI passes them.
type Tuning struct {
	SegmentSize sim.Bytes
	Fanout      int32
	Radix       int32
	MaxRequests int32
}

// Blocks cuts a buffer into blocks that follow each other without gaps.
type Blocks struct {
	each   int64
	starts *[]int64 // nil if the blocks are equal
}

// EqualBlocks is blocks of count elements each.
func EqualBlocks(count int64) Blocks { return Blocks{each: count} }

// VaryingBlocks is blocks of the given lengths.
func VaryingBlocks(counts []int64) Blocks {
	starts := make([]int64, len(counts)+1)
	for i, count := range counts {
		starts[i+1] = starts[i] + count
	}
	return Blocks{starts: &starts}
}

// Start is the number of elements before block i, which may be one past the last.
func (b Blocks) Start(i int) int64 {
	if b.starts == nil {
		return int64(i) * b.each
	}
	return (*b.starts)[i]
}

// Count is the number of elements in block i.
func (b Blocks) Count(i int) int64 { return b.Start(i+1) - b.Start(i) }

// Of is block i of a buffer.
func (b Blocks) Of(buf data.Buffer, i int) data.Buffer { return b.Range(buf, i, i+1) }

// Range is the blocks of a buffer from first up to, but without, end.
func (b Blocks) Range(buf data.Buffer, first, end int) data.Buffer {
	return buf.Slice(b.Start(first), b.Start(end)-b.Start(first))
}

// Shape is what the choice of an algorithm may depend on. All ranks of a call
// see the same Shape, and so make the same choice.
type Shape struct {
	Ranks int
	// Count is MPI's count argument: one block, where the collective has equal
	// blocks. Where they vary it is the sum of all, and 0 in the all-to-alls.
	Count   int64
	Type    data.Type
	Op      data.Op
	InPlace bool // only for collectives without a root
}

// Bytes is the size of Count elements.
func (s Shape) Bytes() sim.Bytes { return sim.Bytes(s.Count) * s.Type.Size() }

// Shape is the shape of a call on a communicator of the given size.
func (a *Args) Shape(k Collective, ranks int) Shape {
	s := Shape{Ranks: ranks, Type: a.Recv.Type(), Op: a.Op, InPlace: a.InPlace && !k.Rooted()}
	switch flow := k.Flow(); {
	case flow == Whole:
		s.Count = a.Send.Count()
	case !k.Varies() && flow == Scattering:
		s.Count = a.SendBlocks.each
	case !k.Varies():
		s.Count = a.RecvBlocks.each
	case flow == Scattering:
		s.Count = a.Send.Count()
	case flow == Gathering && !k.Neighbourly():
		s.Count = a.Recv.Count()
	}
	return s
}

package data

import "github.com/collsim/collsim/sim"

// Buffer names a run of elements in a rank's memory. It holds no bytes itself,
// so one algorithm serves runs with and without real data. The zero Buffer is
// empty, and is what a barrier sends.
//
// Like a C pointer, a Buffer may reach past its allocation: Open MPI often
// posts a receive for more than will come. Touching memory there fails the run.
type Buffer struct {
	offset sim.Bytes
	count  int64
	region int32
	typ    Type
}

// NewBuffer names the start of a region. Algorithms call Comm.Alloc instead.
func NewBuffer(region int32, t Type, count int64) Buffer {
	return Buffer{region: region, typ: t, count: count}
}

// Count is the number of elements.
func (b Buffer) Count() int64 { return b.count }

// Type is the datatype of the elements.
func (b Buffer) Type() Type { return b.typ }

// Bytes is the size of the buffer as a message.
func (b Buffer) Bytes() sim.Bytes { return sim.Bytes(b.count) * b.typ.Size() }

// Region identifies the allocation among its rank's.
func (b Buffer) Region() int32 { return b.region }

// Offset is the distance from the start of the allocation.
func (b Buffer) Offset() sim.Bytes { return b.offset }

// Slice is count elements, starting at element first.
func (b Buffer) Slice(first, count int64) Buffer {
	b.offset += sim.Bytes(first) * b.typ.Size()
	b.count = count
	return b
}

// First is the first count elements.
func (b Buffer) First(count int64) Buffer { return b.Slice(0, count) }

// From is the rest of the buffer from element first on.
func (b Buffer) From(first int64) Buffer { return b.Slice(first, b.count-first) }

// As views the same memory as whole elements of another type.
func (b Buffer) As(t Type) Buffer {
	b.count, b.typ = int64(b.Bytes()/t.Size()), t
	return b
}

// AsLump views the whole buffer as one element, even if it is empty.
func (b Buffer) AsLump() Buffer {
	b.count, b.typ = 1, Lump(b.Bytes())
	return b
}

// StartsWith reports whether two buffers begin at the same address.
func (b Buffer) StartsWith(other Buffer) bool {
	return b.region == other.region && b.offset == other.offset
}

// Overlaps reports whether two buffers of one rank share a byte.
func (b Buffer) Overlaps(other Buffer) bool {
	return b.region == other.region && max(b.offset, other.offset) < min(b.offset+b.Bytes(), other.offset+other.Bytes())
}

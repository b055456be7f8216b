package base

import (
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// segments cuts a vector into pieces of one length; the last may be shorter.
type segments struct {
	total, length int64 // in elements
}

// segmentsOf rounds a segment size to the nearest whole element, halves down.
// A size below one element, such as 0, leaves the vector whole.
func segmentsOf(count int64, t data.Type, size sim.Bytes) segments {
	element := t.Size()
	if size < element || size >= sim.Bytes(count)*element {
		return segments{count, max(count, 1)}
	}
	return segments{count, int64((size + (element-1)/2) / element)}
}

func (s segments) count() int64 { return (s.total + s.length - 1) / s.length }

// of is segment i of a buffer.
func (s segments) of(buf data.Buffer, i int64) data.Buffer { return s.run(buf, i, i+1) }

// run is the segments from first up to, but without, end. Past the last they are empty.
func (s segments) run(buf data.Buffer, first, end int64) data.Buffer {
	from, to := min(first*s.length, s.total), min(end*s.length, s.total)
	return buf.Slice(from, to-from)
}

// room is segment i at full length, as Open MPI posts it even for a short last one.
func (s segments) room(buf data.Buffer, i int64) data.Buffer { return buf.Slice(i*s.length, s.length) }

// evenParts cuts a total into parts that differ by at most one, the longer first.
type evenParts struct {
	total, parts int64
}

func (e evenParts) start(i int64) int64 { return i*(e.total/e.parts) + min(i, e.total%e.parts) }

func (e evenParts) longest() int64 { return e.start(1) }

// of is part i of a buffer.
func (e evenParts) of(buf data.Buffer, i int64) data.Buffer {
	first := e.start(i)
	return buf.Slice(first, e.start(i+1)-first)
}

// evenSplit cuts a count into parts that differ by at most one element. The
// longer parts come first: 11 elements in 4 parts are 3, 3, 3 and 2.
type evenSplit struct {
	shortCount int64 // the elements in a short part
	longParts  int64 // how many parts have one more
}

func splitEvenly(count int64, parts int) evenSplit {
	return evenSplit{shortCount: count / int64(parts), longParts: count % int64(parts)}
}

// Start is the number of elements before part i, which may be one past the last.
func (e evenSplit) Start(i int) int64 { return int64(i)*e.shortCount + min(int64(i), e.longParts) }

// Count is the number of elements in part i.
func (e evenSplit) Count(i int) int64 {
	if int64(i) < e.longParts {
		return e.shortCount + 1
	}
	return e.shortCount
}

// Longest is the number of elements in the longest part.
func (e evenSplit) Longest() int64 { return e.Count(0) }

// Of is part i of a buffer.
func (e evenSplit) Of(buf data.Buffer, i int) data.Buffer { return buf.Slice(e.Start(i), e.Count(i)) }

package base

import (
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// Segmentation cuts a vector into segments of one length; the last may be shorter.
type Segmentation struct {
	total  int64 // the elements in the vector
	length int64 // the elements in a full segment
	k      int   // the number of segments
}

// SegmentsOf rounds a segment size to the nearest whole element, halves down.
// A size below one element, such as 0, leaves the vector whole.
func SegmentsOf(count int64, t data.Type, size sim.Bytes) Segmentation {
	if count == 0 {
		return Segmentation{length: 1}
	}
	elementSize := t.Size()
	if size < elementSize || size >= sim.Bytes(count)*elementSize {
		return Segmentation{total: count, length: count, k: 1}
	}
	length := int64((size + (elementSize-1)/2) / elementSize)
	return Segmentation{total: count, length: length, k: int(ceilDiv(count, length))}
}

// Count is the number of segments.
func (s Segmentation) Count() int { return s.k }

// Length is the number of elements in a full segment.
func (s Segmentation) Length() int64 { return s.length }

// Of is segment i of a buffer.
func (s Segmentation) Of(buf data.Buffer, i int) data.Buffer { return s.Range(buf, i, i+1) }

// Range is the segments from first up to, but without, end. Past the last they are empty.
func (s Segmentation) Range(buf data.Buffer, first, end int) data.Buffer {
	from := min(int64(first)*s.length, s.total)
	to := min(int64(end)*s.length, s.total)
	return buf.Slice(from, to-from)
}

// AtFullLength is segment i with the capacity of a full segment, even if it is
// a short last one. Open MPI posts some receives in that way.
func (s Segmentation) AtFullLength(buf data.Buffer, i int) data.Buffer {
	return buf.Slice(int64(i)*s.length, s.length)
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

// EvenBlock is block i of a buffer that is cut into p, which differ by at most one element.
func EvenBlock(buf data.Buffer, p, i int) data.Buffer { return splitEvenly(buf.Count(), p).Of(buf, i) }

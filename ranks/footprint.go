package ranks

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
)

// This file tells the cost model what a call's buffers mean for caches and pages.

// BeginCall says that the buffers made so far are the application's, long in
// use. Those that follow in the step are scratch, new from the allocator.
func (c Comm) BeginCall() { c.recorder.inCall = true }

// hold changes the size of the rank's buffers.
func (s *recorder) hold(footprint sim.Bytes) {
	if max(s.footprint, footprint) >= cost.HoldsFrom && !s.env.traits.FreeWork {
		s.emit(opHold, 0, 0, int64(footprint))
	}
	s.footprint = footprint
}

// isUnmapped reports whether a new buffer comes without pages.
func (s *recorder) isUnmapped(size sim.Bytes) bool {
	from := s.env.traits.MapsFrom
	return s.inCall && from > 0 && size >= from
}

// write notes that a stretch of a region is written, and maps what is new of it.
func (s *recorder) write(r *region, offset, n sim.Bytes) {
	if offset < r.writtenFrom || offset+n > r.writtenTo {
		s.grow(r, offset, n)
	}
}

func (s *recorder) grow(r *region, offset, n sim.Bytes) {
	if n <= 0 {
		return
	}
	before := max(r.writtenTo-r.writtenFrom, 0)
	r.writtenFrom, r.writtenTo = min(r.writtenFrom, offset), max(r.writtenTo, offset+n)
	if grown := r.writtenTo - r.writtenFrom - before; r.unmapped && grown > 0 {
		s.emit(opMap, 0, 0, int64(grown))
	}
}

package ranks

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
)

// This file is the program's side of what buffers mean for caches and pages;
// pages.go is the actor's. Scratch memory costs nothing until it is written.

// regionKind says how a region counts.
type regionKind uint8

const (
	// inUse is a buffer from before the call, so writing to it changes nothing.
	inUse regionKind = iota
	// smallScratch fits a core's own cache, so its written span is exact enough.
	smallScratch
	// largeScratch is counted by the actor, which alone learns how long a message is.
	largeScratch
)

// BeginCall says that the buffers made so far are the application's, long in
// use. Those that follow in the step are scratch, new from the allocator.
func (c Comm) BeginCall() { c.recorder.inCall = true }

// hold changes the size of the rank's buffers, apart from large scratch.
func (s *recorder) hold(footprint sim.Bytes) {
	if max(s.footprint, footprint) >= s.holdsFrom {
		s.emit(opHold, 0, 0, int64(footprint))
	}
	s.footprint = footprint
}

// freeAll ends the life of the rank's buffers.
func (s *recorder) freeAll() {
	if s.holdsFrom == 0 {
		s.holdsFrom = cost.HoldsFrom
		s.footprint = 0
		s.emit(opFree, 0, 0, 0)
	}
	s.regions, s.inCall = s.regions[:1], false
	s.hold(0)
}

// admit counts the next region, and returns its kind.
func (s *recorder) admit(size sim.Bytes) regionKind {
	switch {
	case !s.inCall || s.env.traits.FreeWork:
		s.hold(min(s.footprint+size, maxTraffic))
		return inUse
	case size < cost.HoldsFrom && !s.isUnmapped(size):
		return smallScratch
	}
	if s.holdsFrom > 0 { // the actor adds to the footprint from now on, so it must know all of it
		s.holdsFrom = 0
		s.emit(opTrack, 0, 0, int64(s.footprint))
	}
	return largeScratch
}

// isUnmapped reports whether a scratch buffer comes without pages.
func (s *recorder) isUnmapped(size sim.Bytes) bool {
	from := s.env.traits.MapsFrom
	return from > 0 && size >= from
}

// write notes that the rank itself writes n bytes of a region.
func (s *recorder) write(id int32, offset, n sim.Bytes) {
	r, written := &s.regions[id], stretch{offset, offset + n}
	if !s.widen(r, written) {
		return
	}
	s.aim(id, offset)
	s.emit(opWrite, 0, 0, int64(n))
	if r.counted.meets(written) {
		r.counted = r.counted.join(written)
	} else if n > r.counted.length() {
		r.counted = written
	}
}

// expect notes that the next receive may write up to n bytes of a region, and
// returns a flag for that receive.
func (s *recorder) expect(id int32, offset, n sim.Bytes) op {
	if !s.widen(&s.regions[id], stretch{offset, offset + n}) {
		return 0
	}
	s.aim(id, max(offset, 0))
	s.emit(opExpect, s.borrow(), 0, 0) // the receive takes the same slot
	return lands
}

// widen adds to a region's written span, and reports whether the counting is left to the actor.
func (s *recorder) widen(r *region, written stretch) bool {
	if written.to <= written.from {
		return false
	}
	before := r.written
	r.written = before.join(written)
	if r.kind == largeScratch {
		return true
	}
	r.counted = r.written
	if r.kind == smallScratch { // a receive may claim more room than there is
		s.hold(s.footprint + min(r.written.length(), r.size) - min(before.length(), r.size))
	}
	return false
}

func (s *recorder) aim(id int32, offset sim.Bytes) {
	o := opAim
	if s.isUnmapped(s.regions[id].size) {
		o |= unmapped
	}
	s.emit(o, id, 0, int64(offset))
}

package shmmodel

import (
	"slices"
	"sort"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
)

// LineBytes is the size of a cache line.
const LineBytes sim.Bytes = 64

const nobody = -1

// lines is a run of cache lines with one history. Runs are cut where an access
// starts or ends, so a fragment of 128 lines costs no more to follow than a flag.
type lines struct {
	first, end sim.Bytes
	writer     int32    // who wrote them last
	readers    []int32  // who else has a copy
	settled    sim.Time // when the last write to a word of the line is visible
}

func lineAfter(offset sim.Bytes) sim.Bytes { return (offset + LineBytes - 1) / LineBytes * LineBytes }

// covering returns the runs of exactly the lines that n bytes lie in.
func (s *Segment) covering(offset, n sim.Bytes) []*lines {
	first := s.cut(offset / LineBytes * LineBytes)
	end := s.cut(lineAfter(offset + n))
	return s.runs[first:end]
}

// cut makes a run start at an offset, and returns its index.
func (s *Segment) cut(at sim.Bytes) int {
	i := sort.Search(len(s.runs), func(i int) bool { return s.runs[i].end > at })
	if i == len(s.runs) || s.runs[i].first == at {
		return i
	}
	rest := *s.runs[i]
	rest.first, rest.readers, s.runs[i].end = at, slices.Clone(rest.readers), at
	s.runs = slices.Insert(s.runs, i+1, &rest)
	return i + 1
}

// share gives a rank a copy of the lines, and says how far it had to come.
// Lines that nobody has written come from as far as the ranks are apart, which
// is what a call costs once the segment has been in use.
func (s *Segment) share(l *lines, rank int32) (from machine.Level, missed bool) {
	if l.writer == rank || slices.Contains(l.readers, rank) {
		return 0, false
	}
	l.readers = append(l.readers, rank)
	if l.writer == nobody {
		return s.widest, true
	}
	return s.placement.Level(int(rank), int(l.writer)), true
}

// own makes a rank the only holder of the lines, and says how far away the
// farthest other holder was.
func (s *Segment) own(l *lines, rank int32) (from machine.Level, missed bool) {
	for _, holder := range append(l.readers, l.writer) {
		if holder == nobody {
			from, missed = s.widest, true
		} else if holder != rank {
			from, missed = max(from, s.placement.Level(int(rank), int(holder))), true
		}
	}
	l.writer, l.readers = rank, l.readers[:0]
	return from, missed
}

// Read notes that a rank reads n bytes, and counts those that others hold.
func (s *Segment) Read(rank int32, offset, n sim.Bytes) cost.Misses {
	return s.access(s.share, rank, offset, n)
}

// Write notes that a rank writes n bytes, and counts those that others hold.
func (s *Segment) Write(rank int32, offset, n sim.Bytes) cost.Misses {
	return s.access(s.own, rank, offset, n)
}

func (s *Segment) access(take func(*lines, int32) (machine.Level, bool), rank int32, offset, n sim.Bytes) cost.Misses {
	var misses cost.Misses
	for _, l := range s.covering(offset, n) {
		if from, missed := take(l, rank); missed {
			misses[from] += min(l.end, offset+n) - max(l.first, offset)
		}
	}
	return misses
}

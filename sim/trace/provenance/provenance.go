// Package provenance replays a trace's moves to say whose input each part of
// memory holds. It works on stretches of bytes, so its cost depends on the
// number of moves and not on their size.
package provenance

import (
	"slices"
	"sort"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// Stretch is a run of bytes that got where they are by the same moves.
type Stretch struct {
	Offset, Bytes sim.Bytes
	// Value is that of the first byte.
	Value Value
	Writing
}

// Writing is the last write to some bytes: by whom, when, and at which line of a script, or 0.
type Writing struct {
	Rank, Line int32
	At         sim.Time
}

// End is the offset just past the stretch.
func (s Stretch) End() sim.Bytes { return s.Offset + s.Bytes }

// cut is the part of the stretch that lies between two offsets.
func (s Stretch) cut(from, to sim.Bytes) Stretch {
	from, to = max(from, s.Offset), min(to, s.End())
	return Stretch{from, to - from, s.Value.After(from - s.Offset), s.Writing}
}

// Memory is every region and message of a run, after some of its moves.
type Memory struct {
	regions  [][]Stretch // each in order and without gaps
	messages map[int32][]Stretch
}

// New is the memory of a run before its first move.
func New(t *trace.Trace) *Memory {
	m := &Memory{regions: make([][]Stretch, len(t.Regions)), messages: map[int32][]Stretch{}}
	for i, region := range t.Regions {
		m.regions[i] = []Stretch{{Bytes: region.Bytes}}
	}
	return m
}

// Result is what one byte of a rank's result held when the rank first left a
// step, as a stretch of that one byte. It reports false if there is no such byte.
func Result(t *trace.Trace, step, rank int, offset sim.Bytes) (Stretch, bool) {
	m := New(t)
	for _, move := range t.Moves {
		held := m.Apply(move)
		if move.Motion != trace.Output || int(move.Step) != step || int(move.Rank) != rank {
			continue
		}
		if offset < 0 || offset >= move.Bytes {
			break
		}
		return held[find(held, offset)].cut(offset, offset+1), true
	}
	return Stretch{}, false
}

// Read returns the stretches that make up n bytes, with offsets counted from the place.
func (m *Memory) Read(place trace.Place, n sim.Bytes) []Stretch {
	if n == 0 {
		return nil
	}
	region, end := m.regions[place.Region], place.Offset+n
	var found []Stretch
	for _, s := range region[find(region, place.Offset):] {
		if s.Offset >= end {
			break
		}
		s = s.cut(place.Offset, end)
		s.Offset -= place.Offset
		found = append(found, s)
	}
	return found
}

// Apply carries out the next move. It returns what the move wrote, or else what
// it read, with offsets counted from the start of that.
func (m *Memory) Apply(move trace.Move) []Stretch {
	if move.Bytes == 0 {
		return nil
	}
	var moved []Stretch
	switch move.Motion {
	case trace.Output:
		return m.Read(move.From, move.Bytes)
	case trace.Packed:
		moved = m.Read(move.From, move.Bytes)
		m.messages[move.Message] = slices.Clone(moved)
		return moved
	case trace.Input:
		moved = []Stretch{{Bytes: move.Bytes, Value: input(move.Rank, move.Step)}}
	case trace.Copied:
		moved = m.Read(move.From, move.Bytes)
	case trace.Combined:
		moved = combineAll(m.Read(move.From, move.Bytes), m.Read(move.To, move.Bytes))
	case trace.Unpacked:
		moved = m.messages[move.Message]
		delete(m.messages, move.Message)
	}
	for i := range moved {
		moved[i].Writing = Writing{move.Rank, move.Line, move.At}
	}
	m.write(move.To, moved)
	return moved
}

func (m *Memory) write(place trace.Place, stretches []Stretch) {
	if len(stretches) == 0 {
		return
	}
	region := m.regions[place.Region]
	from, to := place.Offset, place.Offset+stretches[len(stretches)-1].End()
	first, last := find(region, from), find(region, to-1)

	patch := make([]Stretch, 0, len(stretches)+2)
	if region[first].Offset < from {
		patch = append(patch, region[first].cut(0, from))
	}
	for _, s := range stretches {
		s.Offset += from
		patch = append(patch, s)
	}
	if end := region[last].End(); end > to {
		patch = append(patch, region[last].cut(to, end))
	}
	m.regions[place.Region] = slices.Replace(region, first, last+1, patch...)
}

// find is the index of the stretch that holds an offset.
func find(stretches []Stretch, offset sim.Bytes) int {
	return sort.Search(len(stretches), func(i int) bool { return stretches[i].End() > offset })
}

// combineAll combines two lists that cover the same offsets, cutting wherever either does.
func combineAll(lefts, rights []Stretch) []Stretch {
	var combined []Stretch
	for from := sim.Bytes(0); len(lefts) > 0; {
		to := min(lefts[0].End(), rights[0].End())
		value := combine(lefts[0].cut(from, to).Value, rights[0].cut(from, to).Value)
		combined = append(combined, Stretch{Offset: from, Bytes: to - from, Value: value})
		if lefts[0].End() == to {
			lefts = lefts[1:]
		}
		if rights[0].End() == to {
			rights = rights[1:]
		}
		from = to
	}
	return combined
}

package ranks

import (
	"maps"

	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/ranks/origin"
	"github.com/collsim/collsim/shmmodel"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// This file is the program's side of shared memory; shared.go is the actor's.

// Segment is one rank's view of memory that a communicator shares. The view
// lasts until the end of the step, and the memory until the end of the run.
type Segment struct {
	mapping *mapping
	region  int32
	rank    int32
}

// Word is a 32-bit flag in a Segment. Flags are apart from data: no Copy reads
// or changes one.
type Word struct {
	region int32
	offset sim.Bytes
}

// mapping is a segment as the world keeps it.
type mapping struct {
	*shmmodel.Segment
	memory  memory
	regions []int32 // each rank's last name for it
	turns   [][]int32
}

type mappingKey struct {
	group  *Group
	name   string
	serial int // from 1 for MapNew
}

// Map returns the communicator's segment with the layout's name. The first rank
// to ask makes it, full of zeros and at no cost in time.
func (c Comm) Map(layout shmmodel.Layout) Segment { return c.mapAs(layout, 0) }

// MapNew returns a segment that nobody has used. Each rank's first call gets the
// same one, and so on. It lasts until the end of the World.Run.
func (c Comm) MapNew(layout shmmodel.Layout) Segment {
	env := c.recorder.env
	if env.made == nil {
		env.made = map[*Group][]int{}
	}
	if env.made[c.group] == nil {
		env.made[c.group] = make([]int, c.Size())
	}
	env.made[c.group][c.rank]++
	return c.mapAs(layout, env.made[c.group][c.rank])
}

func (env *environment) unmapNew() {
	env.made = nil
	maps.DeleteFunc(env.mappings, func(key mappingKey, _ *mapping) bool { return key.serial > 0 })
}

func (c Comm) mapAs(layout shmmodel.Layout, serial int) Segment {
	s, key := c.recorder, mappingKey{c.group, layout.Name, serial}
	m := s.env.mappings[key]
	if m == nil {
		m = c.newMapping(layout)
		if s.env.mappings == nil {
			s.env.mappings = map[mappingKey]*mapping{}
		}
		s.env.mappings[key] = m
	}
	if m.Bytes != layout.Bytes {
		c.Failf("maps a shared segment of %d bytes, but another rank gave it %d", layout.Bytes, m.Bytes)
	}
	if s.tally != nil {
		s.tally.Shared.SegmentBytes = max(s.tally.Shared.SegmentBytes, m.Bytes)
	}
	id := &m.regions[c.rank]
	if int(*id) >= len(s.regions) || s.regions[*id].memory != &m.memory {
		*id = int32(len(s.regions))
		s.regions = append(s.regions, region{size: m.Bytes, written: stretch{from: m.Bytes}, memory: &m.memory})
	}
	return Segment{m, *id, c.rank}
}

func (c Comm) newMapping(layout shmmodel.Layout) *mapping {
	if c.group.IsInter() {
		c.Failf("maps a shared segment on an intercommunicator")
	}
	env, members := c.recorder.env, make([]int32, c.Size())
	for rank := range members {
		members[rank] = int32(c.group.WorldRank(rank))
	}
	segment, err := shmmodel.New(layout, members, env.config.Placement, env.shared)
	if err != nil {
		c.Failf("cannot map a segment: %v", err)
	}
	m := &mapping{
		Segment: segment, memory: memory{env: env, size: layout.Bytes, shared: segment, origins: origin.Zeroed()},
		regions: make([]int32, len(members)), turns: make([][]int32, len(members)),
	}
	if t := env.config.Trace; t != nil {
		m.memory.traced = int32(len(t.Regions))
		t.Regions = append(t.Regions, trace.Region{Owner: trace.None, Step: c.recorder.step, Bytes: layout.Bytes})
		areas := segment.NamedAreas()
		for i, area := range areas {
			if area.Owner != trace.None {
				areas[i].Owner = members[area.Owner]
			}
		}
		t.Segments = append(t.Segments, trace.Segment{Name: layout.Name, Region: m.memory.traced, Ranks: members, Areas: areas})
	}
	return m
}

// Mapped is a communicator's segment of that name, or nil if it has none yet.
func (w *World) Mapped(g *Group, name string) *shmmodel.Segment {
	if m := w.env.mappings[mappingKey{group: g, name: name}]; m != nil {
		return m.Segment
	}
	return nil
}

// Buffer names count elements of the segment, so that Copy and Combine pass
// data through it.
func (s Segment) Buffer(offset sim.Bytes, t data.Type, count int64) data.Buffer {
	return data.NewBuffer(s.region, data.Byte, 0).Slice(int64(offset), 0).As(t).First(count)
}

// Word names the word at an offset.
func (s Segment) Word(offset sim.Bytes) Word { return Word{s.region, offset} }

// Turn counts: it returns how often this rank has asked for that counter before.
// A protocol that reuses the segment learns from it how far the ranks have got.
func (s Segment) Turn(counter int) int {
	turns := &s.mapping.turns[s.rank]
	for counter >= len(*turns) {
		*turns = append(*turns, 0)
	}
	(*turns)[counter]++
	return int((*turns)[counter] - 1)
}

// Set stores a value in a word.
func (c Comm) Set(word Word, value int32) { c.recorder.flag(opSet, word, value) }

// Add adds to a word atomically.
func (c Comm) Add(word Word, amount int32) { c.recorder.flag(opAdd, word, amount) }

// Await spins until a word has the value.
func (c Comm) Await(word Word, value int32) { c.recorder.flag(opAwait|thenWait, word, value) }

// AwaitAtLeast spins until a word has the value or a larger one.
func (c Comm) AwaitAtLeast(word Word, value int32) {
	c.recorder.flag(opAwait|thenWait|orMore, word, value)
}

func (s *recorder) flag(o op, word Word, value int32) {
	at := address{s.regions[word.region].memory, word.offset}
	if !at.holds(shmmodel.WordBytes) {
		s.failf("uses a word at byte %d, which is not in a shared segment", word.offset)
	}
	var slot int32
	if o&thenWait != 0 {
		slot = s.borrow()
	} else if s.tally != nil {
		s.tally.Shared.FlagWrites++
	}
	s.emit(o|s.attach(operands{to: at}), slot, 0, int64(uint32(value)))
}

// SharedTraffic is what a step did with shared segments.
type SharedTraffic struct {
	Fragments    int64     // copies and reductions into a segment
	FlagWrites   int64     // stores and atomic additions
	BytesCopied  sim.Bytes // into, out of and within a segment, reductions included
	SegmentBytes sim.Bytes // of the largest segment
}

// workShared records a copy or a reduction that touches a segment.
func (s *recorder) workShared(kind op, o operands, n sim.Bytes) {
	if t := s.tally; t != nil {
		if t.Shared.BytesCopied += n; t.Shared.BytesCopied > maxTraffic {
			s.fail(ErrTooManyBytes)
		}
		if o.to.segment() != nil {
			t.Shared.Fragments++
		}
	}
	s.emit(kind-opCopy+opCopyShared|s.attach(o), 0, 0, int64(n))
}

func (a address) segment() *shmmodel.Segment {
	if a.memory == nil {
		return nil
	}
	return a.memory.shared
}

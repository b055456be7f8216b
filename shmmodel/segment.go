// Package shmmodel is memory that the ranks of one node share: real bytes, flag
// words with the ranks that wait on them, and who holds each cache line. It
// knows no protocol; coll/sm and users' scripts bring their own.
//
// Calls must come in order of virtual time. Each takes effect at once, and
// returns when its rank, or others, would see the effect.
package shmmodel

import (
	"fmt"
	"hash/crc32"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
)

// MaxBytes is the size of the largest segment.
const MaxBytes = 4 * sim.GiB

// Area is a named part of a segment.
type Area = trace.Area

// Layout describes a segment.
type Layout struct {
	Name  string
	Bytes sim.Bytes
	// Areas, if not nil, names the parts for pictures and errors. They are in
	// order of offset, and their owners are ranks of the communicator.
	Areas func() []Area
}

// Segment is one mapping. It starts as zeros. Its methods take world ranks.
type Segment struct {
	Layout
	prices    *cost.Shared
	placement *machine.Placement
	widest    machine.Level // between any two of its ranks

	bytes []byte
	words map[sim.Bytes]*Word // apart from the bytes, so that they work without data
	runs  []*lines
	cores map[int32]*core
}

// New makes a segment for ranks that are on one node.
func New(l Layout, ranks []int32, placement *machine.Placement, prices *cost.Shared) (*Segment, error) {
	if l.Bytes < 0 || l.Bytes > MaxBytes {
		return nil, fmt.Errorf("a shared segment has from 0 bytes to %v, not %v", MaxBytes, l.Bytes)
	}
	s := &Segment{
		Layout: l, prices: prices, placement: placement,
		words: map[sim.Bytes]*Word{}, cores: map[int32]*core{},
		runs: []*lines{{end: lineAfter(l.Bytes), writer: nobody}},
	}
	for _, rank := range ranks {
		s.cores[rank] = &core{prices: prices}
		if s.widest = max(s.widest, placement.Level(int(ranks[0]), int(rank))); s.widest == machine.Network {
			return nil, fmt.Errorf("ranks %d and %d are on different nodes, and share no memory", ranks[0], rank)
		}
	}
	return s, nil
}

// Memory is the segment's real bytes. A run without data never asks for them.
func (s *Segment) Memory() []byte {
	if s.bytes == nil {
		s.bytes = make([]byte, s.Bytes)
	}
	return s.bytes
}

// NamedAreas is the layout's areas, if it has any.
func (s *Segment) NamedAreas() []Area {
	if s.Areas == nil {
		return nil
	}
	return s.Areas()
}

// DataCRC32 is the IEEE checksum of the areas that hold data, in order.
func (s *Segment) DataCRC32() uint32 {
	var sum uint32
	for _, area := range s.NamedAreas() {
		if !area.Words {
			sum = crc32.Update(sum, crc32.IEEETable, s.Memory()[area.Offset:][:area.Bytes])
		}
	}
	return sum
}

// Describe names the word at an offset.
func (s *Segment) Describe(offset sim.Bytes) string {
	for _, area := range s.NamedAreas() {
		if area.Offset > offset || offset >= area.Offset+area.Bytes {
			continue
		}
		name := fmt.Sprintf("%s %d", area.Name, area.Index)
		if area.Owner != trace.None {
			name += fmt.Sprintf(" of rank %d", area.Owner)
		}
		if offset > area.Offset {
			name = fmt.Sprintf("byte %d of %s", offset-area.Offset, name)
		}
		return name
	}
	return fmt.Sprintf("the word at byte %d of the shared segment", offset)
}

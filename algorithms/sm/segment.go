package sm

import (
	"iter"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/shmmodel"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// SegmentName is the name under which sm maps a communicator's segment.
const SegmentName = "sm"

// segment is one rank's view of a communicator and its shared memory. With C
// the control size and F the fragment size, that holds in order:
//
//	for each rank    a barrier area of 4C: "in" words, "out" words, two unused
//	for each set     an in-use flag of C: how many ranks use the set, and for which pass
//	for each slot    control words, C for each rank; then fragments, F for each rank
//
// Open MPI calls a slot a segment. Slots come in sets, and a long call goes
// through the sets in passes, so that one can be filled while another is emptied.
type segment struct {
	coll.Comm
	geometry
	memory ranks.Segment
}

const (
	barrierUnits = 4 // of the control size, for each rank
	// noticeBytes is the size of a control word, and of an in-use flag's two words.
	noticeBytes = 8
)

// The counters that each rank keeps from call to call.
const (
	barriers = iota
	passes
)

func (g geometry) mapOn(c coll.Comm) segment {
	size := c.Size()
	layout := shmmodel.Layout{Name: SegmentName, Bytes: g.bytes(size), Areas: func() []shmmodel.Area { return g.areas(size) }}
	return segment{c, g, c.Map(layout)}
}

func (g geometry) barrierAt(rank int) sim.Bytes { return sim.Bytes(rank) * barrierUnits * g.control }

func (g geometry) inUseAt(size, set int) sim.Bytes {
	return g.barrierAt(size) + sim.Bytes(set)*g.control
}

func (g geometry) controlAt(size, slot, rank int) sim.Bytes {
	return g.inUseAt(size, g.sets) + sim.Bytes(slot*size)*(g.control+g.fragment) + sim.Bytes(rank)*g.control
}

func (g geometry) fragmentAt(size, slot, rank int) sim.Bytes {
	return g.controlAt(size, slot, size) + sim.Bytes(rank)*g.fragment
}

func (g geometry) areas(size int) []shmmodel.Area {
	var all []shmmodel.Area
	words := func(name string, index, owner int, at sim.Bytes) {
		all = append(all, shmmodel.Area{Name: name, Index: index, Owner: int32(owner), Words: true, Offset: at, Bytes: g.control})
	}
	for rank := range size {
		words("barrier in", 0, rank, g.barrierAt(rank))
		words("barrier out", 0, rank, g.barrierAt(rank)+g.control)
	}
	for set := range g.sets {
		words("in-use flag", set, trace.None, g.inUseAt(size, set))
	}
	for slot := range g.slots {
		for rank := range size {
			words("control", slot, rank, g.controlAt(size, slot, rank))
		}
		for rank := range size {
			all = append(all, shmmodel.Area{Name: "fragment", Index: slot, Owner: int32(rank), Offset: g.fragmentAt(size, slot, rank), Bytes: g.fragment})
		}
	}
	return all
}

// notice is a control word of a rank. It is zero, or the size of a fragment
// that is ready for that rank.
func (s segment) notice(slot, rank, word int) ranks.Word {
	return s.memory.Word(s.controlAt(s.Size(), slot, rank) + sim.Bytes(word)*noticeBytes)
}

// take waits for a notice of the fragment, and clears it for the next use.
func (s segment) take(notice ranks.Word) {
	s.AwaitAtLeast(notice, 1)
	s.Set(notice, 0)
}

// room is a rank's place in a slot, cut to the shape of a piece of data.
func (s segment) room(slot, rank int, piece data.Buffer) data.Buffer {
	return s.memory.Buffer(s.fragmentAt(s.Size(), slot, rank), piece.Type(), piece.Count())
}

// fragments cuts a buffer into pieces of whole elements, and gives each a slot.
//
// It does the work of the in-use flags. At the start of a pass the root waits
// until nobody uses the next set, and claims it for the users; the others wait
// for that. At the end each user signs off. The root is one if rootReads.
func (s segment) fragments(buf data.Buffer, root int, rootReads bool) iter.Seq2[int, data.Buffer] {
	perFragment, perSet := int64(s.fragment/buf.Type().Size()), s.slots/s.sets
	users := int32(s.Size() - 1)
	if rootReads {
		users++
	}
	return func(yield func(slot int, piece data.Buffer) bool) {
		for rest := buf; rest.Count() > 0; {
			pass := s.memory.Turn(passes)
			set := pass % s.sets
			inUse, claimedFor := s.memory.Word(s.inUseAt(s.Size(), set)), s.memory.Word(s.inUseAt(s.Size(), set)+shmmodel.WordBytes)
			if s.Rank() == root {
				s.Await(inUse, 0)
				s.Set(inUse, users)
				s.Set(claimedFor, int32(pass+1)) // from 1, because the memory starts as zeros
			} else {
				s.Await(claimedFor, int32(pass+1))
			}

			for slot := set * perSet; slot < (set+1)*perSet && rest.Count() > 0; slot++ {
				piece := rest.First(min(perFragment, rest.Count()))
				if !yield(slot, piece) {
					return
				}
				rest = rest.From(piece.Count())
			}

			if s.Rank() != root || rootReads {
				s.Add(inUse, -1)
			}
		}
	}
}

// family is the caller's place in a tree that is filled level by level, starting
// from the root. The root's parent means nothing.
func (s segment) family(root int) (parent int, children []int) {
	p := s.Size()
	me := (s.Rank() - root + p) % p
	for child := me*s.degree + 1; child <= (me+1)*s.degree && child < p; child++ {
		children = append(children, (child+root)%p)
	}
	return ((me-1)/s.degree + root + p) % p, children
}

package sm

import (
	"iter"

	"github.com/collsim/collsim/algorithms/base"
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
	offset := s.controlAt(s.Size(), slot, rank) + sim.Bytes(word)*noticeBytes
	return s.memory.Word(offset)
}

// awaitAndClear waits until a word has been set, and clears it for the next use.
func (s segment) awaitAndClear(word ranks.Word) {
	s.AwaitAtLeast(word, 1)
	s.Set(word, 0)
}

// sharedBuffer is where a rank puts its fragment in a slot. It has the type and count of like.
func (s segment) sharedBuffer(slot, rank int, like data.Buffer) data.Buffer {
	offset := s.fragmentAt(s.Size(), slot, rank)
	return s.memory.Buffer(offset, like.Type(), like.Count())
}

// rootRole says whether the root reads the slots, and so is one of their users.
type rootRole bool

const (
	rootOnlyWrites rootRole = false
	rootReads      rootRole = true
)

// fragments cuts a buffer into fragments of whole elements, and gives each a slot.
//
// It does the work of the in-use flags. At the start of a pass the root waits
// until nobody uses the next set, and claims it for the users; the others wait
// for that. At the end each user signs off.
func (s segment) fragments(buf data.Buffer, root int, role rootRole) iter.Seq2[int, data.Buffer] {
	capacity := int64(s.fragment / buf.Type().Size()) // of a fragment
	slotsPerSet := s.slots / s.sets
	users := int32(s.Size() - 1)
	if role == rootReads {
		users++
	}
	return func(yield func(slot int, fragment data.Buffer) bool) {
		for rest := buf; rest.Count() > 0; {
			pass := s.memory.Turn(passes)
			set := pass % s.sets
			flagAt := s.inUseAt(s.Size(), set)
			inUse := s.memory.Word(flagAt)
			claimedFor := s.memory.Word(flagAt + shmmodel.WordBytes)

			// Claim the set.
			claim := int32(pass + 1) // from 1, because the memory starts as zeros
			if s.Rank() == root {
				s.Await(inUse, 0)
				s.Set(inUse, users)
				s.Set(claimedFor, claim)
			} else {
				s.Await(claimedFor, claim)
			}

			// Run the caller's loop once for each of its slots.
			first := set * slotsPerSet
			for slot := first; slot < first+slotsPerSet && rest.Count() > 0; slot++ {
				count := min(capacity, rest.Count())
				if !yield(slot, rest.First(count)) {
					return
				}
				rest = rest.From(count)
			}

			// Sign off.
			if s.Rank() != root || role == rootReads {
				s.Add(inUse, -1)
			}
		}
	}
}

// tree is the caller's place in a tree that is filled level by level, starting
// from the root. The root's parent means nothing.
func (s segment) tree(root int) (parent int, children []int) {
	r := base.FromRoot(s.Comm, root)
	first := r.Vrank*s.degree + 1
	end := min(first+s.degree, r.Size)
	for vchild := first; vchild < end; vchild++ {
		children = append(children, r.RankOf(vchild))
	}
	vparent := (r.Vrank - 1) / s.degree
	return r.RankOf(vparent), children
}

package sm

import (
	"fmt"

	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// reduceProtocol is a pipelined linear reduction.
//
// Idea: every other rank copies a fragment into its buffer in a slot, and leaves
// a notice in its own one of the root's control words. The root starts from the
// last rank's fragment and combines the others into it, down to rank 0, so any
// operation comes out in rank order. There is no tree.
//
// Cost: the root reads p - 1 copies of each of the k fragments. One cache line
// brings it eight notices.
//
// Open MPI 4.1.4: reduce_inorder, behind mca_coll_sm_reduce_intra.
func reduceProtocol() protocol {
	return newProtocol(coll.Algorithm{
		Collective: coll.Reduce,
		Name:       "inorder",
		Idea:       "All ranks copy fragments into shared memory at once, and the root alone combines them, from the last rank down to the first.",
		Knobs:      coll.SegmentSize,
		Cost: coll.Cost{
			Formula: "(p − 1)·nβ + (k·⌈p/8⌉ + p + 2)·α",
			Time:    reduceTime, Exact: base.Never, Within: 2,
		},
	}, reduce, reduceNeeds)
}

func reduce(s segment, a coll.Args) {
	rank := s.Rank()
	if rank == a.Root {
		combineAtRoot(s, a)
		return
	}
	for slot, fragment := range s.fragments(a.Send, a.Root, rootReads) {
		shared := s.sharedBuffer(slot, rank, fragment)
		s.Copy(shared, fragment)
		notice := s.notice(slot, a.Root, rank)
		s.Set(notice, int32(fragment.Bytes()))
	}
}

func combineAtRoot(s segment, a coll.Args) {
	root := s.Rank()
	last := s.Size() - 1
	input := a.Send
	if a.InPlace && root != last {
		input = s.AllocLike(a.Send) // the last rank's data is about to overwrite it
		s.Copy(input, a.Send)
	}

	// Elements with padding are packed in the segment, and are unpacked before they are combined.
	var unpacked data.Buffer
	datatype := input.Type()
	if datatype.Extent() != datatype.Size() && input.Count() > 1 {
		capacity := int64(s.fragment / datatype.Size())
		unpacked = s.Alloc(datatype, capacity)
	}

	var done int64 // the elements before this fragment
	for slot, sum := range s.fragments(a.Recv, root, rootReads) {
		// Start from the last rank's fragment. If that is the root, it copies all of its input at once.
		if root != last {
			incoming := s.awaitFragment(slot, last, sum)
			s.Copy(sum, incoming)
		} else if done == 0 {
			s.Copy(a.Recv, input)
		}

		// Put each lower rank's fragment in front.
		for peer := last - 1; peer >= 0; peer-- {
			if peer == root {
				s.Combine(a.Op, input.Slice(done, sum.Count()), sum)
				continue
			}
			incoming := s.awaitFragment(slot, peer, sum)
			if unpacked.Count() > 0 {
				s.Copy(unpacked, incoming)
				incoming = unpacked.First(sum.Count())
			}
			s.Combine(a.Op, incoming, sum)
		}
		done += sum.Count()
	}
}

// awaitFragment waits for a peer's notice to the root, and returns the peer's
// fragment. That has the type and count of like.
func (s segment) awaitFragment(slot, peer int, like data.Buffer) data.Buffer {
	s.awaitAndClear(s.notice(slot, s.Rank(), peer))
	return s.sharedBuffer(slot, peer, like)
}

func reduceNeeds(g geometry, s coll.Shape) error {
	least := sim.Bytes(s.Ranks) * noticeBytes
	switch {
	case s.Type.Size() > g.control:
		return fmt.Errorf("an element of %v is larger than coll_sm_control_size, %d, and Open MPI would crash: it must be at least %d",
			s.Type, g.control, least)
	case g.control < least:
		return fmt.Errorf("coll_sm_control_size is %d, and in Open MPI the notices of %d ranks would spill out of it and corrupt the data: "+
			"it must be at least %d", g.control, s.Ranks, least)
	}
	return nil
}

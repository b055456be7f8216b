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
// Idea: every other rank copies a fragment into its room in a slot, and leaves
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
	if s.Rank() == a.Root {
		combineAtRoot(s, a)
		return
	}
	for slot, piece := range s.fragments(a.Send, a.Root, true) {
		s.Copy(s.room(slot, s.Rank(), piece), piece)
		s.Set(s.notice(slot, a.Root, s.Rank()), int32(piece.Bytes()))
	}
}

func combineAtRoot(s segment, a coll.Args) {
	me, last, own := s.Rank(), s.Size()-1, a.Send
	if a.InPlace && me != last {
		own = s.AllocLike(a.Send) // the last rank's data is about to overwrite it
		s.Copy(own, a.Send)
	}
	// Elements with padding are packed in the segment, and are unpacked before they are combined.
	var unpacked data.Buffer
	if t := own.Type(); t.Extent() != t.Size() && own.Count() > 1 {
		unpacked = s.Alloc(t, int64(s.fragment/t.Size()))
	}

	var done int64
	for slot, result := range s.fragments(a.Recv, me, true) {
		arrival := func(rank int) data.Buffer {
			s.take(s.notice(slot, me, rank))
			return s.room(slot, rank, result)
		}
		if me != last {
			s.Copy(result, arrival(last))
		} else if done == 0 {
			s.Copy(a.Recv, own)
		}
		for rank := last - 1; rank >= 0; rank-- {
			operand := own.Slice(done, result.Count())
			if rank != me {
				if operand = arrival(rank); unpacked.Count() > 0 {
					s.Copy(unpacked, operand)
					operand = unpacked.First(result.Count())
				}
			}
			s.Combine(a.Op, operand, result)
		}
		done += result.Count()
	}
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

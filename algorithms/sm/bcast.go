package sm

import (
	"fmt"

	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// bcastProtocol is a pipelined broadcast down a tree.
//
// Idea: the root copies a fragment into its room in a slot, and leaves a notice
// in each child's control word. A child with children of its own copies the
// fragment on into its room and tells them; a leaf reads its parent's room.
// Meanwhile the root fills the next slot.
//
// Cost: the first of k fragments takes h steps to reach a leaf, and the others
// follow a step apart, but only as many as there are slots: 8 by default. The
// p - 1 readers take turns to sign off from a set.
//
// Open MPI 4.1.4: mca_coll_sm_bcast_intra.
func bcastProtocol() protocol {
	return newProtocol(coll.Algorithm{
		Collective: coll.Bcast,
		Name:       "fragment_tree",
		Idea:       "The root copies fragments into shared memory, and they flow down a tree while it copies the next.",
		Knobs:      coll.SegmentSize | coll.Fanout,
		Cost: coll.Cost{
			Formula: "max(h + k − 1, hk/8)·(α + (n/k)β) + ⌈k/4⌉·p·α, for a tree of height h",
			Time:    bcastTime, Exact: base.Never, Within: 2,
		},
	}, bcast, bcastNeeds)
}

func bcast(s segment, a coll.Args) {
	me := s.Rank()
	parent, children := s.family(a.Root)

	for slot, piece := range s.fragments(a.Recv.As(data.Byte), a.Root, false) {
		source := piece
		if me != a.Root {
			s.take(s.notice(slot, me, 0))
			source = s.room(slot, parent, piece)
		}
		if len(children) > 0 {
			mine := s.room(slot, me, piece)
			s.Copy(mine, source)
			for _, child := range children {
				s.Set(s.notice(slot, child, 0), int32(piece.Bytes()))
			}
			source = mine
		}
		if me != a.Root {
			s.Copy(piece, source)
		}
	}
}

func bcastNeeds(g geometry, _ coll.Shape) error {
	if g.control < noticeBytes {
		return fmt.Errorf("coll_sm_control_size is %d, and Open MPI's control words would overwrite each other: it must be at least %d",
			g.control, noticeBytes)
	}
	return nil
}

package sm

import (
	"fmt"

	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// bcastProtocol is a pipelined broadcast down a tree.
//
// Idea: the root copies a fragment into its buffer in a slot, and leaves a notice
// in each child's control word. A child with children of its own copies the
// fragment on into its buffer and tells them; a leaf reads its parent's buffer.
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
	rank := s.Rank()
	parent, children := s.tree(a.Root)
	bytes := a.Recv.As(data.Byte)

	for slot, fragment := range s.fragments(bytes, a.Root, rootOnlyWrites) {
		// Wait until the parent has the fragment.
		source := fragment
		if rank != a.Root {
			s.awaitAndClear(s.notice(slot, rank, 0))
			source = s.sharedBuffer(slot, parent, fragment)
		}

		// Pass it on to the children.
		if len(children) > 0 {
			shared := s.sharedBuffer(slot, rank, fragment)
			s.Copy(shared, source)
			for _, child := range children {
				notice := s.notice(slot, child, 0)
				s.Set(notice, int32(fragment.Bytes()))
			}
			source = shared
		}

		// Copy it out of shared memory.
		if rank != a.Root {
			s.Copy(fragment, source)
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

package base

import (
	"errors"
	"fmt"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// BcastSplitBinaryTree is the split-tree broadcast, number 4 in tuned.
//
// Idea: the root sends one half of the data down each side of a binary tree.
// Each rank then swaps halves with its peer on the other side. With 7 ranks,
// numbered from the root:
//
//	first half:  0→1, then 1→3 1→5
//	second half: 0→2, then 2→4 2→6
//	swap:        1↔2 3↔4 5↔6
//
// Cost: 2(⌊log₂ p⌋ − 1 + k)(α + nβ/2k) + α + nβ/2 for k segments in a half, if
// the tree is full. That nears 1.5nβ, against 2nβ for the plain binary tree.
//
// Restrictions: it becomes a single chain if a half is empty or is smaller than
// a segment.
//
// Open MPI 4.1.4: ompi_coll_base_bcast_intra_split_bintree.
var BcastSplitBinaryTree = &coll.Algorithm{
	Collective: coll.Bcast,
	Name:       "split_binary_tree",
	Idea:       "One half of the data goes down each side of a binary tree; then the two sides swap halves.",
	Knobs:      coll.SegmentSize,
	Check:      canRoundSegments,
	Fallback:   chainIfTooShortToSplit,
	Cost: coll.Cost{
		Formula: "2(⌊log₂ p⌋ − 1 + k)(α + nβ/2k) + α + nβ/2",
		Time: func(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
			s, t = longerHalf(s, t)
			return binaryTreeCost.Time(m, s, t) + m.Message(s.Bytes())
		},
		Exact:  Never, // the ranks that finish first start to swap, and hold up the rest
		Within: 2,
	},
	Run: bcastSplitBinaryTree,
}

func bcastSplitBinaryTree(c coll.Comm, a coll.Args) {
	r := FromRoot(c, a.Root)
	t := binaryTree(r)
	split := splitEvenly(a.Recv.Count(), 2)
	halves := [2]data.Buffer{split.Of(a.Recv, 0), split.Of(a.Recv, 1)}
	segmentSize := wholeElements(a.SegmentSize, a.Recv.Type())

	// Phase 1: half 0 goes down to the odd vranks, and half 1 to the even ones.
	side := 1 - r.Vrank%2
	if r.Vrank == 0 {
		sendHalves(c, halves, segmentSize, &t)
	} else {
		relayHalf(c, halves[side], segmentSize, &t)
	}

	// Phase 2: the sides swap halves. If p is even, the last vrank has no peer on
	// the other side, and gets the second half from the root.
	last := r.Size - 1
	lastIsAlone := r.Size%2 == 0
	switch {
	case r.Vrank == 0:
		if lastIsAlone {
			c.Send(halves[1], r.RankOf(last))
		}
	case r.Vrank == last && lastIsAlone:
		c.Recv(halves[1], a.Root)
	case side == 0:
		peer := r.RankOf(r.Vrank + 1)
		c.Sendrecv(halves[0], peer, halves[1], peer)
	default:
		peer := r.RankOf(r.Vrank - 1)
		c.Sendrecv(halves[1], peer, halves[0], peer)
	}
}

// sendHalves is the root's part: it sends its two children a segment each, in turn.
func sendHalves(c coll.Comm, halves [2]data.Buffer, segmentSize sim.Bytes, t *tree) {
	var segments [2]Segmentation
	for side, half := range halves {
		segments[side] = SegmentsOf(half.Count(), half.Type(), segmentSize)
	}
	for i := range segments[0].k { // half 0 is never the shorter
		for side := range t.degree {
			if i < segments[side].k {
				segment := segments[side].Of(halves[side], i)
				c.Send(segment, t.child(side))
			}
		}
	}
}

// relayHalf is the part of the other ranks. Unlike in bcastDownTree, its sends
// block, its receives are of the exact length, and a leaf posts one at a time.
func relayHalf(c coll.Comm, half data.Buffer, segmentSize sim.Bytes, t *tree) {
	segments := SegmentsOf(half.Count(), half.Type(), segmentSize)
	if t.degree == 0 {
		for i := range segments.k {
			c.Recv(segments.Of(half, i), t.parent)
		}
		return
	}
	nextRequest := c.Irecv(segments.Of(half, 0), t.parent)
	for i := range segments.k {
		request := nextRequest
		if i+1 < segments.k {
			nextSegment := segments.Of(half, i+1)
			nextRequest = c.Irecv(nextSegment, t.parent)
		}
		c.Wait(request)

		segment := segments.Of(half, i)
		for j := range t.degree {
			c.Send(segment, t.child(j))
		}
	}
}

// wholeElements rounds a segment size down, but to no less than one element.
func wholeElements(size sim.Bytes, t data.Type) sim.Bytes {
	if size == 0 {
		return 0
	}
	return max(size-size%t.Size(), t.Size())
}

func longerHalf(s coll.Shape, t coll.Tuning) (coll.Shape, coll.Tuning) {
	s.Count -= s.Count / 2
	t.SegmentSize = wholeElements(t.SegmentSize, s.Type)
	return s, t
}

// canRoundSegments refuses an element of no bytes, which only an allgatherv
// between two groups broadcasts.
func canRoundSegments(s coll.Shape, t coll.Tuning) error {
	if t.SegmentSize != 0 && s.Type.Size() == 0 {
		return errors.New("there is nothing to broadcast, and Open MPI would divide the segment size by zero")
	}
	return nil
}

func chainIfTooShortToSplit(s coll.Shape, t coll.Tuning) *coll.Fallback {
	if canRoundSegments(s, t) != nil {
		return nil // Open MPI does not get as far as its fallback
	}
	if t.SegmentSize > 0 {
		t.SegmentSize = max(t.SegmentSize, s.Type.Size())
	}
	chain := &coll.Fallback{To: BcastChain, Tuning: coll.Tuning{SegmentSize: t.SegmentSize, Fanout: 1}}
	half := sim.Bytes(s.Count/2) * s.Type.Size()
	switch {
	case half == 0:
		chain.Because = "a single element cannot be split"
	case t.SegmentSize > half || t.SegmentSize < 0: // Open MPI reads the size as unsigned
		chain.Because = fmt.Sprintf("a half of %d bytes is smaller than a segment of %d", half, uint32(t.SegmentSize))
	default:
		return nil
	}
	return chain
}

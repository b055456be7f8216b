package base

import (
	"fmt"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// BcastKnomial is the k-nomial tree broadcast, number 7 in tuned.
//
// Idea: every holder of the data serves r−1 others in a round, so the holders
// grow r-fold. With 9 ranks, numbered from the root, and radix 3:
//
//	round 1: 0→3 0→6
//	round 2: 0→1 0→2   3→4 3→5   6→7 6→8
//
// Cost: (r−1)⌈log_r p⌉(kα + nβ) for k segments. A radix above 2 pays only where a
// rank can have several messages under way at once.
//
// Restrictions: the radix must be 2 or more.
//
// Open MPI 4.1.4: ompi_coll_base_bcast_intra_knomial.
var BcastKnomial = &coll.Algorithm{
	Collective: coll.Bcast,
	Name:       "knomial",
	Idea:       "Every holder of the data serves radix − 1 others in a round, so the tree is wide and shallow.",
	Knobs:      coll.SegmentSize | coll.Radix,
	Check: func(_ coll.Shape, t coll.Tuning) error {
		if t.Radix < 2 {
			return fmt.Errorf("knomial needs a radix of 2 or more: with %d, Open MPI cannot build the tree, and hangs or crashes", t.Radix)
		}
		return nil
	},
	Cost: coll.Cost{
		Formula: "(r−1)⌈log_r p⌉(kα + nβ) for radix r",
		Time: func(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
			radix := min(int(t.Radix), s.Ranks)
			rounds, _ := knomialRounds(s.Ranks, radix)
			return streamTime(m, s, t, (radix-1)*rounds, 0)
		},
		Exact: func(s coll.Shape, t coll.Tuning) bool {
			_, reached := knomialRounds(s.Ranks, min(int(t.Radix), s.Ranks))
			return reached == s.Ranks
		},
		Within: 2,
	},
	Run: bcastKnomial,
}

func bcastKnomial(c coll.Comm, a coll.Args) {
	r := FromRoot(c, a.Root)
	t := knomialTree(r, int(a.Radix))
	bcastDownTree(c, &a, &t)
}

// knomialTree writes the vrank in base radix. Clearing the lowest digit that is
// not 0 gives the parent. The children with the largest subtrees come first. In base 3:
//
//	0 ─┬─ 3 ─┬─ 4
//	   │     └─ 5
//	   ├─ 6 ─┬─ 7
//	   │     └─ 8
//	   ├─ 1
//	   └─ 2
func knomialTree(r Rooted, radix int) (t tree) {
	subtreeSize := 1 // if the tree is full
	for subtreeSize < r.Size && r.Vrank%(subtreeSize*radix) == 0 {
		subtreeSize *= radix
	}
	distanceToParent := r.Vrank % (subtreeSize * radix)
	t.setParent(r, r.Vrank-distanceToParent)

	for size := subtreeSize; size > 1; size /= radix {
		distance := size / radix // between the children of this round
		end := min(r.Vrank+size, r.Size)
		for vchild := r.Vrank + distance; vchild < end; vchild += distance {
			t.addChild(r.RankOf(vchild))
		}
	}
	return t
}

// knomialRounds is how many rounds reach p ranks, and how many they could reach.
func knomialRounds(p, radix int) (rounds, reached int) {
	for reached = 1; reached < p; reached *= max(radix, 2) {
		rounds++
	}
	return rounds, reached
}

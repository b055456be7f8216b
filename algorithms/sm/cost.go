package sm

import (
	"cmp"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/shmmodel"
	"github.com/collsim/collsim/sim"
)

// On the textbook machine it takes α to see or add to a word that another rank
// wrote, and β to read each byte of its data. The formulas assume the default
// number of slots in a set. None is exact: they do not follow
// which ranks take turns when.

func barrierTime(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
	degree, height := treeOf(s, t)
	return m.Rounds(height*(degree+2), 0)
}

func bcastTime(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
	_, height := treeOf(s, t)
	k := fragmentsOf(s, t)
	steps := max(height+k-1, height*k/defaults.slots)
	fragmentSize := s.Bytes() / sim.Bytes(k)
	setsFilled := ceilDiv(k, defaults.slots/defaults.sets)
	return m.Rounds(steps, fragmentSize) + m.Rounds(setsFilled*s.Ranks, 0)
}

func reduceTime(m coll.AlphaBeta, s coll.Shape, t coll.Tuning) sim.Duration {
	linesOfNotices := ceilDiv(s.Ranks, int(shmmodel.LineBytes/noticeBytes))
	steps := fragmentsOf(s, t)*linesOfNotices + s.Ranks + 2
	bytesRead := sim.Bytes(s.Ranks-1) * s.Bytes()
	return m.Messages(steps, bytesRead)
}

// treeOf is the most children of a rank, and the number of levels below the root.
func treeOf(s coll.Shape, t coll.Tuning) (degree, height int) {
	degree = min(cmp.Or(int(t.Fanout), defaults.degree), s.Ranks-1)
	for rank := s.Ranks - 1; rank > 0; rank = (rank - 1) / degree {
		height++
	}
	return degree, height
}

func fragmentsOf(s coll.Shape, t coll.Tuning) int {
	fragmentSize := cmp.Or(t.SegmentSize, defaults.fragment)
	return max(ceilDiv(int(s.Bytes()), int(fragmentSize)), 1)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

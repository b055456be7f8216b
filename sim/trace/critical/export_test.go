package critical

import (
	"slices"

	"github.com/collsim/collsim/sim"
)

// Step is Slowest for the last time that each rank went through a step.
func (f *Finder) Step(step int) Path {
	stays := make([]Stay, len(f.byRank))
	for rank := range stays {
		stays[rank] = f.lastStay(rank, int32(step))
	}
	return f.Slowest(stays)
}

func (f *Finder) lastStay(rank int, step int32) (stay Stay) {
	for _, i := range slices.Backward(f.byRank[rank]) {
		switch s := &f.trace.Spans[i]; {
		case stay.Left > 0 && (s.Step != step || s.End != stay.Entered):
			return stay
		case s.Step == step:
			stay = Stay{s.Start, max(stay.Left, s.End)}
		}
	}
	return stay
}

// Total is the length of the path.
func (p Path) Total() sim.Duration {
	if len(p.Pieces) == 0 {
		return 0
	}
	return p.Pieces[len(p.Pieces)-1].End - p.Pieces[0].Start
}

// Time is how much of the path is in one category.
func (p Path) Time(c Category) sim.Duration {
	var sum sim.Duration
	for _, piece := range p.Pieces {
		if piece.Category == c {
			sum += piece.End - piece.Start
		}
	}
	return sum
}

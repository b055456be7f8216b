package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/collsim/collsim/internal/calibrate"
	"github.com/collsim/collsim/sim/machine"
)

type scoredSet struct {
	name string
	rows []calibrate.Prediction
}

func (s scoredSet) rangesWith(widths machine.Widths) calibrate.Ranges {
	for i := range s.rows {
		s.rows[i].SetRange(widths)
	}
	return calibrate.RangesOf(s.rows)
}

// penalty is the quantile loss: a fifth of a range's width, plus how far the
// measurement lies outside. It is least for ranges that hold four rows out of five.
func (s scoredSet) penalty(widths machine.Widths) float64 {
	var sum, rows float64
	for _, p := range s.rows {
		if p.SetRange(widths); p.High > 0 && p.Time > 0 {
			width, miss := math.Log(float64(p.High)/float64(p.Predicted)), math.Abs(math.Log(float64(p.Time)/float64(p.Predicted)))
			sum, rows = sum+width/5+max(miss-width, 0), rows+1
		}
	}
	return sum / rows
}

// bestWidths have the least penalty. Each set counts the same.
func bestWidths(sets []scoredSet) (best machine.Widths) {
	least := math.Inf(1)
	for _, algorithm := range []float64{0.05, 0.1, 0.15, 0.2} {
		for _, collective := range []float64{0.1, 0.15, 0.2, 0.25, 0.3, 0.4} {
			for _, doubling := range []float64{0.04, 0.08, 0.12, 0.16} {
				widths, penalty := machine.Widths{OtherAlgorithm: algorithm, OtherCollective: collective, PerDoubling: doubling}, 0.0
				for _, s := range sets {
					penalty += s.penalty(widths)
				}
				if penalty < least {
					best, least = widths, penalty
				}
			}
		}
	}
	return best
}

// printRangesOfEachSetLeftOut scores each set with the widths that the other sets would choose.
func printRangesOfEachSetLeftOut(sets []scoredSet) {
	fmt.Println("\n| Set left out | Widths that the others choose | In range | High / low |\n|---|---|---|---|")
	for i, s := range sets {
		widths := bestWidths(slices.Delete(slices.Clone(sets), i, i+1))
		ranges := s.rangesWith(widths)
		fmt.Printf("| %s | %v | %.0f%% | %.1f |\n", s.name, widths, 100*ranges.Held, ranges.Span)
	}
	fmt.Printf("\nAll sets together choose %+v.\n", bestWidths(sets))
}

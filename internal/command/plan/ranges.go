package plan

import (
	"fmt"
	"math"
	"slices"

	"github.com/collsim/collsim/results/table"
)

// This file says what the ranges of the trials' times leave open.

// EfficiencyRange is the efficiencies at the two ends of a time's range.
type EfficiencyRange struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// text rounds outwards, as a range of times does. E may be nil.
func (e *EfficiencyRange) text() string {
	if e == nil || e.Low == e.High {
		return ""
	}
	return fmt.Sprintf("%.1f–%s", math.Floor(1000*e.Low)/10, table.Percent(math.Ceil(1000*e.High)/1000))
}

// A test says whether a trial is good enough: as predicted, or at one end of its range.
type test func(*Trial) bool

func meets(t *Trial) bool      { return t.Meets }
func isSafe(t *Trial) bool     { return t.Meets && !t.Open }
func isPossible(t *Trial) bool { return t.Meets || t.Open }

func (a *Answer) hasRanges() bool {
	return slices.ContainsFunc(a.Evidence, func(t Trial) bool { return t.Range.IsWide() })
}

const rangeMeaning = "range: where the real value should lie, four times out of five. open: the target is inside the range."

// doubts name the value that is safe and, if it goes beyond the answer, the one that might still do.
func (r *Report) doubts(a *Answer) (sentences []string) {
	if !a.hasRanges() {
		return nil
	}
	if safe, _ := r.best(a, isSafe); safe != nil {
		sentences = append(sentences, fmt.Sprintf("Safe: %s, which meets the target even at the slow end of its range.", r.name(safe)))
	} else if a.Value != nil {
		sentences = append(sentences, "No value that was tried is safe: each misses the target at the slow end of its range.")
	}
	if possible, _ := r.best(a, isPossible); possible != nil && possible.Value != a.Value {
		sentences = append(sentences, fmt.Sprintf("Might still do: %s, which meets the target at the fast end of its range.", r.name(possible)))
	}
	return sentences
}

package results

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/collsim/collsim/sim"
)

// Range is where a real time should lie, four times out of five. Only the
// hierarchical model gives one, and results of older versions have none.
type Range struct {
	Low  Time `json:"low"`
	High Time `json:"high"`
}

// Range is that of the run's Time, or nil. The ends of the steps' ranges add
// up, because a machine that is slower than predicted is slower in every step.
func (r *Run) Range() *Range {
	if r.Application != nil {
		return r.Application.Range
	}
	if len(r.Steps) == 0 {
		return nil
	}
	var sum Range
	for i := range r.Steps {
		step := r.Steps[i].Range
		if step == nil {
			return nil
		}
		sum.Low, sum.High = sum.Low+step.Low, min(sum.High+step.High, Time(sim.Horizon))
	}
	return &sum
}

// IsWide reports whether there is any doubt to show. R may be nil.
func (r *Range) IsWide() bool { return r != nil && r.Low < r.High }

// Text is a range that IsWide in few digits, as in "50–118 µs", and otherwise "".
// It rounds outwards, so the predicted time never seems to lie outside.
func (r *Range) Text() string {
	if !r.IsWide() {
		return ""
	}
	_, name, _ := strings.Cut(r.High.String(), " ")
	unit, err := sim.ParseDuration("1" + name)
	if err != nil {
		return ""
	}
	// The last digit is at most a twentieth of the width, but a time has only four digits.
	low, high := float64(r.Low), float64(r.High)
	digit := math.Pow(10, math.Floor(math.Log10(max((high-low)/20, high/1000, 1))))
	decimals := max(int(math.Round(math.Log10(float64(unit)/digit))), 0)
	inUnits := func(digits float64) string {
		return strconv.FormatFloat(digits*digit/float64(unit), 'f', decimals, 64)
	}
	return fmt.Sprintf("%s–%s %s", inUnits(math.Floor(low/digit)), inUnits(math.Ceil(high/digit)), name)
}

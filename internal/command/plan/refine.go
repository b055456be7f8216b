package plan

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

// edge is a place to narrow down: where the values stop passing a test.
type edge struct {
	passes test
	// closeEnough is the ratio between a value that passes and one that does not at which the search ends.
	closeEnough float64
}

// The ends of a range are rough themselves, so they get fewer simulations.
var edges = []edge{{meets, 1.01}, {isSafe, 1.05}, {isPossible, 1.05}}

// Refine bisects between each answer and the next value beyond it, if the key is
// a rate or a time, and likewise for the safe and the possible value. Each is still
// a value that was simulated. Reload must read the scenario file again, with one more override.
func (r *Report) Refine(ctx context.Context, reload func(scenarios.Override) (*scenarios.File, error)) error {
	runner := run.NewRunner(run.Options{})
	defer runner.Close()
	for i := range r.Answers {
		a := &r.Answers[i]
		for value := r.next(a); value != ""; value = r.next(a) {
			file, err := reload(scenarios.Override{Key: r.Key, Value: value})
			if err != nil {
				return err
			}
			result, err := r.runAt(ctx, runner, sweep.Files(file), a.Point)
			if err != nil {
				return err
			}
			a.Evidence = append(a.Evidence, r.judge(&result))
			slices.SortStableFunc(a.Evidence, func(x, y Trial) int { return cmp.Compare(r.magnitude(&x), r.magnitude(&y)) })
		}
	}
	r.conclude()
	return nil
}

// next is the value to try now, or "" if every edge is narrow enough.
func (r *Report) next(a *Answer) string {
	for _, e := range edges {
		if value := r.midpoint(a, e); value != "" {
			return value
		}
	}
	return ""
}

// midpoint is the value to try at an edge, to three digits in the user's own unit, or "".
func (r *Report) midpoint(a *Answer, e edge) string {
	best, beyond := r.best(a, e.passes)
	if beyond == nil || beyond.Error != "" {
		return ""
	}
	low, high := min(r.magnitude(best), r.magnitude(beyond)), max(r.magnitude(best), r.magnitude(beyond))
	unitOf := func(t *Trial) string { return strings.TrimLeft(fmt.Sprint(t.Value), "0123456789._e+- ") }
	unit := cmp.Or(unitOf(best), unitOf(beyond)) // 0 needs none
	one, kind := results.Coordinate{Value: "1" + unit}.Quantity()
	if kind == results.Name || high <= low*e.closeEnough || low == 0 && high <= float64(sim.Nanosecond) {
		return ""
	}
	text := sim.Significant(cmp.Or(math.Sqrt(low*high), high/10)/one, 3) + unit
	if exact, _ := (results.Coordinate{Value: text}).Quantity(); exact <= low || exact >= high {
		return ""
	}
	return text
}

// runAt simulates the point at which the other keys have the given values.
func (r *Report) runAt(ctx context.Context, runner *run.Runner, points sweep.Points, others results.Point) (results.Run, error) {
	for i := range points.Len() {
		if name, point := points.Label(i); slices.Equal(point.Without(r.Key), others) {
			scenario, err := points.Scenario(i)
			if err != nil {
				return results.Run{}, err
			}
			scenario.Data = scenarios.DataNone // the values on both sides were checked
			result, err := runner.Run(ctx, scenario)
			result.Name, result.Point = name, point
			return result, err
		}
	}
	return results.Run{}, fmt.Errorf("the sweep has no point with %v", others)
}

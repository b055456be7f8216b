package run

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim/machine"
)

// This file folds a step: it simulates an orbit of a few nodes on a sample of the
// rounds, and checks the answer. fold_plan.go says which steps, fold_orbits.go which
// orbits, and fold_trial.go runs one orbit.

// foldTolerance is how far the checks may differ. It leaves room for what they cannot see, within 2% in all.
const foldTolerance = 0.01

var errFoldUnsure = errors.New("the answer depends too much on which nodes are simulated")

// foldSteps folds the steps that should be. The others are left to run in full.
func (t *trials) foldSteps(ctx context.Context) error {
	p := t.plan
	for i := range t.steps {
		step := &t.steps[i]
		if step.judge != nil && p.Scenario.Fold == scenarios.FoldAuto {
			continue // folding would lose the check of its data
		}
		plan := p.planFold(ctx, i)
		if plan == nil {
			continue
		}
		why := plan.obstacle
		for _, rung := range plan.rungs {
			if step.folded, why = t.foldChecked(ctx, i, rung); !errors.Is(why, errFoldUnsure) {
				break
			}
		}
		if step.folded != nil {
			step.judge = nil
			continue
		}
		unsure := errors.Is(why, errFoldUnsure)
		if !unsure && plan.obstacle == nil {
			return classify(step.Blame(i, why))
		}
		if p.Scenario.Fold == scenarios.FoldOn {
			p.warn(fmt.Sprintf("step %d is not folded, since %v", i+1, why))
		}
		if unsure && plan.isLong {
			if err := p.announceFullRun(ctx, i, why); err != nil {
				return step.Blame(i, err)
			}
		}
	}
	return nil
}

// announceFullRun is for a long step that Estimate expected to fold.
func (p *Plan) announceFullRun(ctx context.Context, index int, why error) error {
	if p.options.FoldFailed == nil {
		return nil
	}
	alone := p.stepAlone(index)
	full, err := Prepare(&alone, Options{})
	if err != nil {
		return err
	}
	effort, err := full.Estimate(ctx)
	if err != nil {
		return err
	}
	effort.Unfolded = why.Error()
	return p.options.FoldFailed(effort)
}

// foldChecked gives the answer of a rung's largest orbit, if all its orbits agree.
func (t *trials) foldChecked(ctx context.Context, step int, r rung) (*figures, error) {
	first, err := t.extended(ctx, step, r.orbit)
	if err != nil {
		return nil, err
	}
	if first.hidesQueues(&r.orbit) {
		return nil, errFoldUnsure
	}
	check := func(orbit *machine.Orbit) (*figures, error) {
		if orbit == nil {
			return first, nil
		}
		other, err := t.extended(ctx, step, *orbit)
		if err != nil {
			return nil, err
		}
		if first.differenceFrom(other) > foldTolerance {
			return nil, errFoldUnsure
		}
		return other, nil
	}
	if _, err := check(r.farthest); err != nil {
		return nil, err
	}
	return check(r.larger)
}

// extended is the figures of the whole step. If rounds are skipped, it runs two
// samples, one with twice the runs of the other, and extends the line through them.
func (t *trials) extended(ctx context.Context, step int, orbit machine.Orbit) (*figures, error) {
	short, err := t.run(ctx, step, orbit)
	if err != nil {
		return nil, err
	}
	long, sampled, missing := short, int64(1), int64(0)
	if sample := orbit.Sample; sample.Run > 0 {
		sampled = int64(sample.Strata * sample.Run)
		missing = int64(sample.Between()) - sampled
		orbit.Sample.Run *= 2
		if long, err = t.run(ctx, step, orbit); err != nil {
			return nil, err
		}
	}
	return short.extend(long, line{missing, sampled, int64(orbit.Of / orbit.Ranks)})
}

// hidesQueues reports whether an uplink sets the time in a way that the orbit cannot show. Over many rounds all its
// users get their share, but in a few rounds the mean latency depends on which of them comes first.
func (f *figures) hidesQueues(orbit *machine.Orbit) bool {
	if f.fabric == nil {
		return false
	}
	shareOfLast, isRough := f.fabric.RoughLimit(f.links)
	return isRough && (orbit.Sample.Run == 0 || shareOfLast > foldTolerance)
}

// differenceFrom is the larger of the relative differences in the mean and in the greatest latency.
func (f *figures) differenceFrom(other *figures) float64 {
	relative := func(a, b float64) float64 { return math.Abs(a-b) / max(a, b, 1) }
	return max(relative(float64(f.latency.Avg), float64(other.latency.Avg)), relative(float64(f.latency.Max), float64(other.latency.Max)))
}

package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
)

// alwaysReorderedFrom is the ranks from which an algorithm that reorders is sure to be wrong.
// Two operands may be in order by luck.
const alwaysReorderedFrom = 3

// verdict fills in whether a step's results are right, and how that is known.
func (s *simulation) verdict(step *stepState, r *results.Step) {
	switch j := step.judge; {
	case j != nil && j.mismatch != nil:
		r.Check, r.CheckedBy = results.Wrong, s.method.by
	case j != nil && !j.incomplete:
		r.Check, r.CheckedBy = results.OK, s.method.by
	case s.plan.Scenario.Data == scenarios.DataNone:
	default:
		if a := step.reordering(); a != nil {
			r.Check, r.CheckedBy = results.Wrong, results.ByAlgorithm
			r.Fault = fmt.Sprintf("the operands are out of order: %s does not keep the order of the ranks, and %v is not commutative", a.Name, step.Op)
		} else if flaw := step.spoilingFlaw(); flaw != nil {
			r.Check, r.CheckedBy, r.Fault = results.Wrong, results.ByAlgorithm, step.CallName()+" "+flaw.Effect
		}
	}
}

// spoilingFlaw is a flaw that is sure to spoil the step's result, or nil. Given counts may leave it only empty blocks.
func (s *PlannedStep) spoilingFlaw() *coll.Flaw {
	if s.Count == 0 || s.Counts != nil || s.Matrix != nil {
		return nil
	}
	for _, g := range s.groups {
		if g.Choice != nil && g.Choice.Algorithm.IsFlawed(g.Table.Group(), g.Shape) {
			return g.Choice.Algorithm.Flaw
		}
	}
	return nil
}

func (s *PlannedStep) needsOrder() bool { return s.Collective.Reduces() && !s.Op.Commutative() }

// isInDoubt reports whether only a check can tell if the step is right.
func (s *PlannedStep) isInDoubt() bool {
	return s.Custom != nil || s.needsOrder() && s.Shape.Ranks < alwaysReorderedFrom
}

// checkAlone checks each step in doubt by itself, if the whole run was too large to check.
func (r *Runner) checkAlone(ctx context.Context, p *Plan, result *results.Run) error {
	if p.Scenario.Data == scenarios.DataNone || len(p.Steps) == 1 {
		return nil
	}
	for i := range p.Steps {
		step := &result.Steps[i]
		if step.Check != results.Skipped || !p.Steps[i].isInDoubt() {
			continue
		}
		alone := oneIteration(p.Scenario)
		alone.Steps = alone.Steps[i : i+1]
		_, found, err := r.once(ctx, &alone, Options{DataBudget: p.options.DataBudget})
		if _, failed := errors.AsType[*Failure](err); failed {
			continue // it needs the other steps
		} else if err != nil {
			return err
		}
		copyVerdict(step, &found.Steps[0])
	}
	return nil
}

func copyVerdict(to, from *results.Step) {
	to.Check, to.CheckedBy, to.Fault = from.Check, from.CheckedBy, from.Fault
}

// whyUnchecked says why some of the steps have no verdict, or is "" if all have one.
func (s *simulation) whyUnchecked(steps []results.Step) string {
	isSkipped := func(step results.Step) bool {
		return step.Check == results.Skipped && step.IsCall()
	}
	switch {
	case s.plan.Scenario.Data == scenarios.DataNone:
		return "data is none"
	case !slices.ContainsFunc(steps, isSkipped):
		return ""
	case slices.ContainsFunc(s.steps, func(step stepState) bool { return step.folded != nil }):
		return "a folded step has only some of the ranks; fold: off checks it if it is small enough"
	}
	return fmt.Sprintf("real data would take %v, where data: auto allows %v, and there are too many messages or blocks to follow",
		s.method.dataBytes, s.plan.dataBudget())
}

// reordering is an algorithm of the step that is known to be wrong for its operation, or nil.
func (s *stepState) reordering() *coll.Algorithm {
	if !s.needsOrder() {
		return nil
	}
	if s.Custom != nil && !s.Custom.Commutative {
		return nil // what it calls may have another operation, or no part in its result
	}
	for i, g := range s.comm.groups {
		if min(g.Size(), g.Peers().Size()) < alwaysReorderedFrom {
			continue
		}
		if a := s.firstReordering(s.calls[i].Nested); a != nil {
			return a
		}
	}
	return nil
}

func (s *stepState) firstReordering(calls []*coll.Call) *coll.Algorithm {
	for _, call := range calls {
		if a := call.Choice.Algorithm; s.IsReorderedBy(a) {
			return a
		}
		if a := s.firstReordering(call.Nested); a != nil {
			return a
		}
	}
	return nil
}

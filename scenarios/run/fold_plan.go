package run

import (
	"context"
	"errors"
	"fmt"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/scenarios"
)

// foldFrom is the messages of a full run of a few seconds. Limits on folding count messages, not time, so that a run repeats exactly.
const foldFrom = 8_000_000

// foldPlan is how a step can be folded.
type foldPlan struct {
	// rungs are the tries in order. If there are none, obstacle says why.
	rungs    []rung
	obstacle error
	isLong   bool
}

// planFold is nil for a step that simply runs in full.
func (p *Plan) planFold(ctx context.Context, index int) *foldPlan {
	step, mode := &p.Steps[index], p.Scenario.Fold
	if mode == scenarios.FoldOff || !step.IsCall() || step.Choice == nil {
		return nil
	}
	symmetry, obstacle := p.symmetryOf(step)
	if obstacle != nil {
		return &foldPlan{obstacle: obstacle}
	}
	plan := &foldPlan{isLong: p.isLong(ctx, index)}
	if !plan.isLong && mode == scenarios.FoldAuto {
		return nil
	}
	if plan.rungs = newLadder(p, step, symmetry).rungs(); plan.rungs == nil {
		plan.obstacle = errors.New("its nodes do not divide into parts that are small enough to gain time")
	}
	return plan
}

// isLong rehearses a few ranks, until it is clear that the step has foldFrom messages.
func (p *Plan) isLong(ctx context.Context, index int) bool {
	const mostPerPair = 6 // messages between two ranks, in a ring allreduce in a benchmark's loop
	size := int64(p.Scenario.Ranks)
	if mostPerPair*size*size < foldFrom {
		return false
	}
	enough := 2*foldFrom/size + 1 // a message is two operations
	_, typical, err := rehearse(ctx, p.stepAlone(index), enough)
	return err == nil && typical.Operations >= enough
}

// stepAlone is the scenario of one step, in full.
func (p *Plan) stepAlone(index int) scenarios.Scenario {
	alone := *p.Scenario
	alone.Steps, alone.Fold = alone.Steps[index:index+1], scenarios.FoldOff
	return alone
}

// symmetryOf is what a step can be folded by, or why it cannot.
func (p *Plan) symmetryOf(step *PlannedStep) (*coll.Symmetry, error) {
	s, algorithm := p.Scenario, step.Choice.Algorithm
	symmetry, perNode := algorithm.Symmetry, p.Placement.RanksOn(0)
	hasEqualBlocks := step.Counts == nil && step.Matrix == nil && (!step.Shared || step.Count%int64(s.Ranks) == 0)
	if symmetry == nil {
		return nil, fmt.Errorf("the ranks of %s's %s do not all do the same", step.CallName(), algorithm.Name)
	}
	if symmetry.Unless != nil {
		if why := symmetry.Unless(step.Shape, step.Choice.Tuning); why != "" {
			return nil, errors.New(why)
		}
	}
	switch {
	case !hasEqualBlocks:
		return nil, errors.New("its blocks differ in length")
	case symmetry.Xor && s.Ranks&(s.Ranks-1) != 0:
		return nil, fmt.Errorf("the ranks of %s all do the same only if their number is a power of two", algorithm.Name)
	case step.comm.seats != nil:
		return nil, errors.New("it does not run on all ranks together")
	case perNode*p.Placement.Nodes() != s.Ranks:
		return nil, errors.New("the nodes differ in their number of ranks")
	case p.Placement.Address(perNode-1).Node != 0:
		return nil, errors.New("the ranks of a node are not consecutive")
	}
	return symmetry, p.needsEveryRank(step, symmetry)
}

// needsEveryRank says what, apart from the call, rules folding out.
func (p *Plan) needsEveryRank(step *PlannedStep, symmetry *coll.Symmetry) error {
	switch s := p.Scenario; {
	case s.Noise != nil:
		return errors.New("noise makes the ranks differ")
	case s.Data == scenarios.DataReal:
		return errors.New("real data needs every rank")
	case s.Bottleneck || p.options.Trace || p.options.Detail:
		return errors.New("pictures, details and the critical path need every rank")
	case s.Measure == scenarios.Flow || s.Measure == scenarios.PICO:
		return errors.New("only steps under measure: once or osu are folded")
	case !p.loopFor(step.Step).barrier:
		return nil
	}
	table, err := p.loopBarrier()
	if err != nil {
		return err
	}
	barrier := table.Choose(coll.Barrier, coll.Shape{Ranks: p.Scenario.Ranks}).Algorithm
	if barrier.Symmetry == nil || barrier.Symmetry.Xor != symmetry.Xor {
		return fmt.Errorf("the benchmark's barrier, %s, has another pattern than the call", barrier.Name)
	}
	return nil
}

// whyUnfolded is the obstacle of the first long step that has one, or "".
func (p *Plan) whyUnfolded(ctx context.Context) string {
	for i := range p.Steps {
		if plan := p.planFold(ctx, i); plan != nil && plan.obstacle != nil && p.isLong(ctx, i) {
			return plan.obstacle.Error()
		}
	}
	return ""
}

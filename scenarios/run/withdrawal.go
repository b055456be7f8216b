package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
)

// A component may withdraw from a communicator when it sees a call, as han does on
// uneven nodes. A step is served as it would be if it were repeated: after the
// withdrawals that it causes, and those of the steps before it.

// operationsBeforeWithdrawal is how far into a call its nested calls are looked for.
const operationsBeforeWithdrawal = 1 << 20

// planSteps plans every iteration as the second would be served.
func (p *Plan) planSteps() error {
	s := p.Scenario
	p.Steps = make([]PlannedStep, len(s.Steps))
	withdrew := false
	for pass := 0; pass == 0 || pass == 1 && withdrew && iterations(s) > 1; pass++ {
		for i := range s.Steps {
			planned, err := p.planStep(&s.Steps[i])
			if err == nil && p.withdrawAfter(&planned) {
				withdrew = true
				planned, err = p.planStep(&s.Steps[i])
			}
			if err != nil {
				return s.Steps[i].Blame(i, err)
			}
			p.Steps[i] = planned
		}
	}
	return nil
}

// withdrawAfter carries out the withdrawals that a step causes, and reports whether there were any.
func (p *Plan) withdrawAfter(step *PlannedStep) (withdrew bool) {
	for _, g := range step.groups {
		if g.Choice == nil || step.Nonblocking || !g.Table.MayChange() {
			continue
		}
		made := &coll.Call{Choice: g.Choice}
		if a := g.Choice.Algorithm; g.Choice.Phases == nil && (a.Calls != nil || a.Inter || step.Custom != nil) {
			program := func(c ranks.Comm) {
				part := g.call.Part(0)
				g.call.Allocate(c, 0, &part)
				g.Table.Bind(c, 0, made).Execute(step.Collective, g.Choice, part.Args)
			}
			ranks.Rehearse(context.Background(), p.Placement, program, g.Table.Group().WorldRank(0), operationsBeforeWithdrawal)
		}
		withdrew = p.Framework.Heed(made) || withdrew
	}
	return withdrew
}

// describeWithdrawal is "" unless a component that outbids the step's own has withdrawn.
func (s *PlannedStep) describeWithdrawal() string {
	for _, standing := range slices.Backward(s.Table.Standings) {
		if standing.Component == s.Choice.Component || s.Forcing.Algorithm != "" || s.Custom != nil {
			break
		}
		if because := standing.Withdrawn(s.Collective); because != "" && standing.Offers(s.Collective) {
			return fmt.Sprintf("%s has withdrawn, as %s", standing.Component, because)
		}
	}
	return ""
}

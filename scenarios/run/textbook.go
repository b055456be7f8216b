package run

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/results"
)

// textbook is the α-β cost of the algorithm that serves a step, or nil if it states none.
func (p *Plan) textbook(step *PlannedStep) *results.Textbook {
	if step.Choice == nil || step.Choice.Algorithm.Cost.Time == nil {
		return nil
	}
	cost := step.Choice.Algorithm.Cost
	alpha, beta := p.Scenario.Machine.AlphaBeta(p.Placement)
	if c := p.Library.Component(step.Choice.Worker()); c != nil && c.Segment != "" {
		alpha, beta = p.Scenario.Machine.SharedAlphaBeta(p.Placement)
	}
	return &results.Textbook{
		Formula: cost.Formula, Alpha: results.Time(alpha), Beta: beta,
		Time: results.Time(cost.Time(coll.AlphaBeta{Alpha: alpha, Beta: beta}, step.Shape, step.Choice.Tuning)),
	}
}

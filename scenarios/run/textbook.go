package run

import (
	"slices"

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
	m := coll.AlphaBeta{Alpha: alpha, Beta: beta}
	t := &results.Textbook{Formula: cost.Formula, Alpha: results.Time(alpha), Beta: beta}
	if cost.TwoLevels {
		m.Node = &coll.Node{Ranks: slices.Max(step.Table.Layout().PerNode)}
		m.Node.Alpha, m.Node.Beta = p.Scenario.Machine.NodeAlphaBeta(p.Placement)
		t.Node = &results.TextbookNode{Ranks: m.Node.Ranks, Alpha: results.Time(m.Node.Alpha), Beta: m.Node.Beta}
	}
	t.Time = results.Time(cost.Time(m, step.Shape, step.Choice.Tuning))
	return t
}

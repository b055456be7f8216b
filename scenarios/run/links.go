package run

import (
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// countLinks counts the bytes that some steps put on each link of the network
// while run runs them, and keeps each step's busiest.
func (s *simulation) countLinks(steps []stepState, run func() error) error {
	fabric := s.plan.fabric()
	if fabric == nil {
		return run()
	}
	for i := range steps {
		steps[i].tally.Fabric, steps[i].tally.Links = fabric, make([]sim.Bytes, fabric.Links())
	}
	err := run()
	for i := range steps {
		steps[i].busiestLink, steps[i].tally.Links = busiest(fabric, steps[i].tally.Links), nil
	}
	return err
}

// fabric is a new one, or nil if the model has no links or the run needs none.
func (p *Plan) fabric() *machine.Fabric {
	if m := &p.Scenario.Machine; m.Model == machine.Hierarchical && p.Placement.Nodes() > 1 {
		return machine.NewFabric(m, p.Placement)
	}
	return nil
}

// busiest is nil if no link had traffic.
func busiest(fabric *machine.Fabric, links []sim.Bytes) *results.LinkTraffic {
	if fabric == nil {
		return nil
	}
	if name, bytes, busy := fabric.Busiest(links); bytes > 0 {
		return &results.LinkTraffic{Link: name, Bytes: bytes, Busy: results.Time(busy)}
	}
	return nil
}

package run

import (
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// countLinks counts the bytes that some steps put on each link of the network
// while run runs them, and keeps each step's busiest.
func (s *simulation) countLinks(steps []stepState, run func() error) error {
	m, placement := &s.plan.Scenario.Machine, s.plan.Placement
	if m.Model != machine.Hierarchical || placement.Nodes() == 1 {
		return run()
	}
	fabric := machine.NewFabric(m, placement)
	for i := range steps {
		steps[i].tally.Fabric, steps[i].tally.Links = fabric, make([]sim.Bytes, fabric.Links())
	}
	err := run()
	for i := range steps {
		if name, bytes, busy := fabric.Busiest(steps[i].tally.Links); bytes > 0 {
			steps[i].busiestLink = &results.LinkTraffic{Link: name, Bytes: bytes, Busy: results.Time(busy)}
		}
		steps[i].tally.Links = nil
	}
	return err
}

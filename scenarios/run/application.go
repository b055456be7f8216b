package run

import (
	"cmp"

	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
)

// iterations is how often the steps run, one flowing into the next.
func iterations(s *scenarios.Scenario) int {
	if s.Measure != scenarios.Flow {
		return 1
	}
	return max(s.Iterations, 1)
}

// allSteps is one rank's program in an application.
func (s *simulation) allSteps(c ranks.Comm) {
	var open inFlight
	for iteration := range iterations(s.plan.Scenario) {
		for i := range s.steps {
			s.measure(c, i, iteration, &open)
		}
		open.waitFor(c, scenarios.WaitAll)
	}
}

// application sums up steps that flowed into each other.
func (s *simulation) application(steps []results.Step) *results.Application {
	scenario := s.plan.Scenario
	a := &results.Application{Iterations: iterations(scenario)}
	a.Iteration = results.Time(s.watch.end() / sim.Time(a.Iterations))

	var stated, alone float64
	for i, step := range scenario.Steps {
		if step.IsCompute {
			a.Compute += steps[i].Latency.Avg
			stated, alone = stated+float64(step.Compute), alone+float64(*cmp.Or(step.Alone, &step.Compute))
		} else {
			// The mean of all ranks, also of those that an intercommunicator leaves out.
			skipping := float64(s.watch.steps[i].skippers) / float64(scenario.Ranks)
			a.Communication += steps[i].Latency.Avg - results.Time(sim.Duration(steps[i].Latency.Avg).Scale(skipping))
		}
	}
	if overlaps(scenario) { // the steps' times cannot be added, and only what computation did not hide counts
		a.Communication = max(results.Time(s.watch.meanEnd()/sim.Time(a.Iterations))-a.Compute, 0)
	}
	if a.Communication > 0 {
		a.CommunicationShare = float64(a.Communication) / float64(a.Communication+a.Compute)
	}
	if stated == 0 || a.Iteration == 0 {
		return a
	}
	switch a.Efficiency = alone / float64(a.Iteration); {
	case scenario.Ranks == 1: // both kinds of scaling are the same
	case scenario.Scaling == scenarios.Strong, scenario.Scaling == scenarios.ScalingAuto && stated < alone:
		a.Scaling, a.Efficiency = scenarios.Strong.String(), a.Efficiency/float64(scenario.Ranks)
	default:
		a.Scaling = scenarios.Weak.String()
	}
	return a
}

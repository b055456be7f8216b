package run

import (
	"slices"

	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
)

// This file is the steps of an application that stay in flight while later ones run.

// overlaps reports whether a scenario has such steps.
func overlaps(s *scenarios.Scenario) bool {
	return s.Measure == scenarios.Flow && slices.ContainsFunc(s.Steps, func(step scenarios.Step) bool { return step.Nonblocking })
}

// inFlight is the calls that one rank has yet to wait for.
type inFlight []namedRequest

type namedRequest struct {
	name    string
	request ranks.Request
}

// hasCompany reports whether a step's call would be in flight beside a later step or an earlier call.
func (s *simulation) hasCompany(index int, open inFlight) bool {
	return index < len(s.steps)-1 || len(open) > 0
}

// start is perform for a call that stays in flight. The call sets the mark when it ends.
func (s *simulation) start(c ranks.Comm, index int, counts bool, mark int, open *inFlight) {
	step := &s.steps[index]
	var mine share
	if !s.prepare(c, step, counts, &mine) {
		c.Mark(mark)
		return
	}
	end := func() {
		mine.collect(c, step)
		c.Mark(mark)
	}
	if mine.Choice == nil {
		end()
		return
	}
	*open = append(*open, namedRequest{step.Name, mine.comm.Begin(step.Collective, mine.Choice, mine.part.Args, end)})
}

// waitFor takes the Wait of a step, which may be "".
func (open *inFlight) waitFor(c ranks.Comm, name string) {
	if open == nil || name == "" {
		return
	}
	*open = slices.DeleteFunc(*open, func(call namedRequest) bool {
		if name != scenarios.WaitAll && name != call.name {
			return false
		}
		c.Wait(call.request)
		return true
	})
}

// mayBeHidden is the most communication that an iteration can have done beside its computation.
// On a slower machine than was predicted, it may no longer fit there.
func mayBeHidden(s *scenarios.Scenario, a *results.Application, steps []results.Step) (hidden results.Time) {
	if s.Progress != scenarios.Background {
		return 0 // only a first round, since a call then stands still
	}
	for i := range steps {
		if steps[i].Nonblocking {
			hidden += steps[i].Latency.Avg
		}
	}
	return min(hidden, a.Compute)
}

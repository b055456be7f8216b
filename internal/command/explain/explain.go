// Package explain answers "what will run, and why?" without simulating.
package explain

import (
	"cmp"
	"context"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/host"
	"github.com/collsim/collsim/internal/host/parallel"
	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

// Document has the shape of a run's results, without what takes a simulation.
type Document struct {
	Schema int   `json:"schema"`
	Runs   []Run `json:"runs"`
}

// Run explains one point. Its Steps stand in for those of a result.
type Run struct {
	results.Run
	Steps []Step `json:"steps"`
}

// Step explains one step on world rank 0's communicator.
type Step struct {
	Collective string    `json:"collective"`
	Comm       string    `json:"comm,omitempty"`
	Size       sim.Bytes `json:"size"`
	Selection
	// Others has the step's communicators of other sizes, or that are served in another way.
	Others []Selection `json:"others,omitempty"`
}

// Selection is how a call is served on a communicator.
type Selection struct {
	Ranks int `json:"ranks,omitempty"`
	results.Choice
	// Fails is why the call would fail.
	Fails string `json:"fails,omitempty"`
	// Bids has every component, from the highest bid down.
	Bids []Bid `json:"bids,omitempty"`
}

// Bid is how a component fared.
type Bid struct {
	Component string `json:"component"`
	// Priority is absent if the component made no bid.
	Priority *int    `json:"priority,omitempty"`
	Outcome  Outcome `json:"outcome"`
	Because  string  `json:"because,omitempty"`
}

// Outcome is what came of a bid.
type Outcome string

// The outcomes.
const (
	Serves   Outcome = "serves"
	Outbid   Outcome = "outbid"
	Lacks    Outcome = "lacks it"
	Declines Outcome = "declines"
	// Withdrawn: it gave the collective up at this call, or at an earlier one.
	Withdrawn Outcome = "has withdrawn"
)

// Explain explains every point. One that would fail has its error in its run.
func Explain(ctx context.Context, points sweep.Points) (Document, error) {
	document := Document{results.Schema, make([]Run, points.Len())}
	return document, parallel.Each(ctx, host.Cores(), points.Len(), func(_, i int) error {
		document.Runs[i] = explainPoint(points, i)
		return nil
	})
}

func explainPoint(points sweep.Points, i int) Run {
	r := Run{Steps: []Step{}}
	scenario, err := points.Scenario(i)
	var plan *run.Plan
	if err == nil {
		plan, err = run.Prepare(scenario, run.Options{})
	}
	if err == nil {
		r.Run, err = plan.Describe(), plan.Check()
		for s := range plan.Steps {
			r.Steps = append(r.Steps, explainStep(&plan.Steps[s]))
		}
	}
	name, point := points.Label(i)
	if r.Name, r.Point = cmp.Or(r.Name, name), point; err != nil {
		sweep.SetError(&r.Run, err)
	}
	return r
}

func explainStep(planned *run.PlannedStep) Step {
	described := planned.Describe()
	step := Step{Collective: described.Collective, Comm: described.Comm, Size: described.Size}
	if !planned.IsCall() {
		return step
	}
	step.Selection = explainSelection(planned)
	seen := map[kind]bool{kindOf(planned.Selection): true}
	for _, selection := range planned.Selections() {
		if !seen[kindOf(selection)] {
			other := *planned
			other.Selection, seen[kindOf(selection)] = selection, true
			step.Others = append(step.Others, explainSelection(&other))
		}
	}
	return step
}

// kind tells a step's communicators apart. Those of one size may differ in how they lie on the nodes.
type kind struct {
	ranks, inFirstPhase int
	algorithm           *coll.Algorithm
}

func kindOf(s run.Selection) kind {
	k := kind{ranks: s.Shape.Ranks}
	if s.Choice != nil {
		k.algorithm = s.Choice.Algorithm
	}
	if s.Choice != nil && s.Choice.Phases != nil {
		k.inFirstPhase = s.Choice.Phases[0].Shape.Ranks
	}
	return k
}

func explainSelection(planned *run.PlannedStep) Selection {
	s := Selection{Ranks: planned.Shape.Ranks, Choice: planned.Describe().Choice}
	if planned.Choice != nil && planned.Choice.Err != nil {
		s.Fails = planned.Choice.Err.Error()
	}
	s.Bids = make([]Bid, 0, len(planned.Table.Standings))
	for _, standing := range slices.Backward(planned.Table.Standings) {
		s.Bids = append(s.Bids, explainBid(standing, planned.Collective, s.Component))
	}
	return s
}

func explainBid(s coll.Standing, k coll.Collective, winner string) Bid {
	bid := Bid{Component: s.Component, Outcome: Outbid, Because: s.Declined}
	if s.Declined == "" || s.Priority != 0 {
		bid.Priority = new(s.Priority)
	}
	switch {
	case s.Declined != "":
		bid.Outcome = Declines
	case s.Component == winner:
		bid.Outcome = Serves
	case !s.Offers(k):
		bid.Outcome = Lacks
	case s.Withdrawn(k) != "":
		bid.Outcome, bid.Because = Withdrawn, s.Withdrawn(k)
	}
	return bid
}

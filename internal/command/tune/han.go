package tune

import (
	"maps"
	"reflect"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/han"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim/machine"
)

// This file is what han adds to a search. Where han serves a call, tuned's rule for
// that communicator is bypassed. Two things steer the call instead: han's own rule, which
// picks one of its algorithms or hands the call to tuned, and tuned's rules for han's
// parts, which are the communicators within a node and across the nodes.

// hanForms lists the algorithms that a rule may pick for han. Only those with
// segments and without differ in time. The others differ in their bugs.
func (s *Search) hanForms(library *coll.Library, k coll.Collective) []string {
	hasSegments := func(a *coll.Algorithm) bool { return a.Knobs&coll.SegmentSize != 0 }
	if s.hasOldHan || !slices.ContainsFunc(library.Component(han.ComponentName).AlgorithmsOf(k), hasSegments) {
		return nil
	}
	return []string{han.Intra, han.Simple}
}

// withHan adds han's choices to tuned's candidates for a cell.
func (s *Search) withHan(c *cell, ofTuned []candidate) (all []candidate) {
	at := slices.IndexFunc(c.trials, func(t *trial) bool { return t.viaHan })
	if at < 0 {
		return ofTuned
	}
	for _, form := range s.hanForms(c.trials[at].scenario.LibraryOrDefault(), c.trials[at].step().Collective) {
		all = append(all, candidate{han: form})
	}
	if slices.ContainsFunc(c.trials, func(t *trial) bool { return !t.viaHan }) {
		all = append(all, ofTuned...) // han keeps its calls, and the rule steers the others
	}
	for _, flat := range slices.Insert(slices.Clone(ofTuned), 0, candidate{}) {
		flat.han = tuned.ComponentName
		all = append(all, flat)
	}
	return all
}

// partSizes lists the sizes of the parts into which han may split a step's communicators.
func partSizes(plan *run.Plan) []int {
	sizes := map[int]bool{}
	for _, selection := range plan.Steps[0].Selections() {
		if selection.Table.Owner(coll.Allreduce) != han.ComponentName {
			continue
		}
		group, perNode := selection.Table.Group(), selection.Table.Layout().PerNode
		perPlace := make([]int, slices.Max(perNode))
		for _, count := range perNode {
			for place := range count {
				perPlace[place]++
			}
		}
		for _, size := range slices.Concat(perNode, perPlace) {
			if size < group.Size() { // with one rank on each node, han withdraws
				sizes[size] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(sizes))
}

// addParts makes a trial of each call that han leaves to tuned in a trial, under any of its algorithms.
func (c *collector) addParts(whole *trial) error {
	for _, form := range append(c.hanForms(whole.scenario.LibraryOrDefault(), whole.step().Collective), "") {
		plan, err := whole.prepare(Result{candidate{han: form}.forAllRanks(whole.step().Collective)})
		if err != nil {
			return err
		}
		for _, phase := range plan.Steps[0].Choice.Phases {
			if phase.Worker() != tuned.ComponentName {
				continue
			}
			if err := c.addTrial(whole.onPart(phase, plan.Placement.Policy())); err != nil {
				return err
			}
		}
	}
	return nil
}

// onPart is a phase of han's as a job of its own: on one node, or with one rank on each node.
func (t *trial) onPart(phase *coll.Choice, policy machine.Policy) *trial {
	s, shape := t.scenario, phase.Shape
	s.Ranks, s.RanksPerNode, s.Communicators, s.Measure = shape.Ranks, 0, nil, scenarios.Once
	if phase.Level == coll.WithinNode {
		policy.Span = false
		s.Nodes, s.MapBy = 1, policy.Mapping()
	} else {
		s.Nodes, s.MapBy = shape.Ranks, machine.ByCore
	}
	s.Steps = []scenarios.Step{{
		Where: t.step().Where, Collective: phase.Algorithm.Collective,
		Count: shape.Count, Type: shape.Type, Op: shape.Op, InPlace: shape.InPlace,
	}}
	return &trial{scenario: s, point: t.point, part: phase.Level}
}

// standsFor reports whether a trial already times the call that a part would.
func (t *trial) standsFor(part *trial) bool {
	isSameCall := t.shape == part.shape || !t.step().Collective.Reduces() && t.shape.Bytes() == part.shape.Bytes()
	return isSameCall && t.placement == part.placement &&
		t.scenario.Library == part.scenario.Library && reflect.DeepEqual(t.scenario.Machine, part.scenario.Machine)
}

package scenarios

import (
	"slices"
	"strings"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/internal/files/document"
)

const (
	// defaultName leaves the choice of a component or an algorithm to Open MPI.
	defaultName = "default"
	// unforced is Open MPI's own word for that, which no algorithm has as its name.
	unforced = "ignore"
)

// findAlgorithm returns Open MPI's name for a name or a number, or "" for the default.
func findAlgorithm(k coll.Collective, n *document.Node) (name string, err error) {
	if tuned.Algorithms(k) == nil && slices.Contains([]string{defaultName, unforced, "0"}, document.Canonical(n.Text)) {
		return "", nil
	}
	number, err := tuned.Number(k, strings.TrimSpace(n.Text))
	if number > 0 {
		name = tuned.Name(k, number)
	}
	return name, n.Wrap(err)
}

func (s *stepDraft) readAlgorithm(n *document.Node) (err error) {
	if isAll(n) {
		return n.Errorf("algorithm: all belongs under sweep")
	}
	if s.Forcing.Algorithm, err = findAlgorithm(s.Collective, n); err != nil {
		s.scenario.failPoint(err)
	}
	if s.Forcing.Algorithm == defaultName && document.Canonical(n.Text) == defaultName {
		s.scenario.warn(n.Position, "default forces algorithm 1 of %s, which has that name; write 1 to say so, or 0 for Open MPI's own choice", s.Collective)
	}
	return nil
}

// warnOfIdleKnobs is quiet in a sweep of algorithms, where a knob is for those that have it.
func (s *stepDraft) warnOfIdleKnobs() {
	f := s.scenario.file
	if s.Forcing.Algorithm == "" || slices.ContainsFunc(f.grid.axes, func(a axis) bool { return a.path[0] == "algorithm" || a.path[0] == "collective" }) {
		return
	}
	for _, key := range coll.AllKnobs.Keys() {
		var heeding []string
		for _, a := range tuned.Algorithms(s.Collective) {
			if slices.Contains(a.Knobs.Keys(), key) {
				heeding = append(heeding, a.Name)
			}
		}
		switch n := s.node.Get(key); {
		case n == nil || slices.Contains(heeding, s.Forcing.Algorithm):
		case heeding == nil:
			s.scenario.warn(n.Position, "%s has no effect on any algorithm of %s", key, s.Collective)
		default:
			s.scenario.warn(n.Position, "%s has no effect on %s, only on %s", key, s.Forcing.Algorithm, strings.Join(heeding, ", "))
		}
	}
}

func isAll(n *document.Node) bool { return document.Canonical(n.Text) == "all" }

func (t target) isAll(n *document.Node) bool {
	return t.inSteps && t.path[0] == "algorithm" && isAll(n)
}

// takesAlgorithm says whether a step has a use for an algorithm that is meant for all steps.
func (s *stepDraft) takesAlgorithm(n *document.Node) bool {
	if component := s.node.Get("component"); component != nil && !slices.Contains([]string{tuned.ComponentName, defaultName}, document.Canonical(component.Text)) {
		return false
	}
	_, unknown := findAlgorithm(s.Collective, n)
	isInter := s.node.Get("comm") != nil && s.readComm(s.node.Get("comm")) == nil && s.scenario.Communicators[s.Comm].Inter != nil
	return unknown == nil && !isInter && !s.has("script")
}

// checkAlgorithmsTaken fails a point whose algorithm no step took. A name that no
// collective has is a slip, and fails the whole file.
func (d *draft) checkAlgorithmsTaken() error {
	for _, c := range d.changes {
		if c.name != "algorithm" || slices.Contains(d.used, c.name) {
			continue
		}
		if err := c.value.Expect(document.Scalar); err != nil {
			return err
		}
		d.used = append(d.used, c.name)
		if name, err := findAlgorithm(coll.Barrier, c.value); err == nil && name == "" {
			continue
		}
		has := func(k coll.Collective) bool {
			_, err := findAlgorithm(k, c.value)
			return err == nil
		}
		err := c.value.Errorf("no step can run the algorithm %s: it takes a collective that has it, served by tuned", c.value.Text)
		if i := slices.IndexFunc(d.Steps, func(s Step) bool { return !s.IsCompute && tuned.Algorithms(s.Collective) != nil }); i >= 0 && !has(d.Steps[i].Collective) {
			_, err = findAlgorithm(d.Steps[i].Collective, c.value)
		}
		if !slices.ContainsFunc(coll.Collectives(), has) {
			return err
		}
		d.failPoint(err)
	}
	return nil
}

package scenarios

import (
	"slices"
	"strings"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/files/document"
)

// defaultName leaves the choice of a component or an algorithm to the library.
const defaultName = "default"

// forcesNothing reports whether a value of algorithm is one of the words for the default.
func forcesNothing(n *document.Node) bool {
	return slices.Contains([]string{defaultName, coll.NoChoice, "0"}, document.Canonical(n.Text))
}

// findAlgorithm returns the library's name for a name or a number, or "" for the default.
func findAlgorithm(menus coll.Menus, k coll.Collective, n *document.Node) (name string, err error) {
	if menus.Entries(k) == nil && forcesNothing(n) {
		return "", nil
	}
	entry, err := menus.Find(k, strings.TrimSpace(n.Text))
	if entry.Algorithm == nil {
		return "", n.Wrap(err)
	}
	return entry.Name, nil
}

func (s *stepDraft) readAlgorithm(n *document.Node) (err error) {
	if isAll(n) {
		return n.Errorf("algorithm: all belongs under sweep")
	}
	if s.Forcing.Algorithm, err = findAlgorithm(s.Menus(s.scenario.Library), s.Collective, n); err != nil {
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
		for _, a := range s.Menus(s.scenario.Library).Entries(s.Collective) {
			if slices.Contains(a.Knobs.Keys(), key) {
				heeding = append(heeding, a.Name)
			}
		}
		switch n := s.node.Get(key); {
		case n == nil || slices.Contains(heeding, s.Forcing.Algorithm):
		case heeding == nil:
			s.scenario.warn(n.Position, "%s has no effect on any algorithm of %s", key, s.CallName())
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
	library, component := s.scenario.Library, defaultName
	if named := s.node.Get("component"); named != nil {
		component = document.Canonical(named.Text)
	}
	if component != defaultName && !library.HasMenu(component) {
		return false
	}
	_, unknown := findAlgorithm(library.MenusOf(component, s.Nonblocking), s.Collective, n)
	isInter := s.node.Get("comm") != nil && s.readComm(s.node.Get("comm")) == nil && s.scenario.Communicators[s.Comm].Inter != nil
	return unknown == nil && !isInter && !s.has("script")
}

// checkAlgorithmsTaken fails a point whose algorithm no step took. A name that no
// library has is a slip, and fails the whole file.
func (d *draft) checkAlgorithmsTaken() error {
	for _, c := range d.changes {
		if c.name != "algorithm" || slices.Contains(d.used, c.name) {
			continue
		}
		if err := c.value.Expect(document.Scalar); err != nil {
			return err
		}
		d.used = append(d.used, c.name)
		if forcesNothing(c.value) {
			continue
		}
		err := d.whyNoStepTakes(c.value)
		if !slices.ContainsFunc(d.file.libraries, func(l *coll.Library) bool { return hasAlgorithm(l, c.value) }) {
			return err
		}
		d.failPoint(err)
	}
	return nil
}

func (d *draft) whyNoStepTakes(algorithm *document.Node) error {
	menus := d.Library.Menus("")
	hasChoice := func(s Step) bool {
		return s.IsCall() && d.Library.MenusOf("", s.Nonblocking).Entries(s.Collective) != nil
	}
	if i := slices.IndexFunc(d.Steps, hasChoice); i >= 0 {
		menus = d.Library.MenusOf("", d.Steps[i].Nonblocking)
		if _, err := findAlgorithm(menus, d.Steps[i].Collective, algorithm); err != nil {
			return err
		}
	}
	return algorithm.Errorf("no step can run the algorithm %s: it takes a collective that has it, served by %v", algorithm.Text, menus)
}

func hasAlgorithm(l *coll.Library, algorithm *document.Node) bool {
	return slices.ContainsFunc(allForms(), func(f form) bool {
		_, err := findAlgorithm(l.MenusOf("", f.nonblocking), f.collective, algorithm)
		return err == nil
	})
}

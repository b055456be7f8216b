package scenarios

import (
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/internal/document"
	"github.com/collsim/collsim/ranks"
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

// takeAll replaces `all` by the default until listAlgorithms fills it in.
func (f *File) takeAll() (*axis, error) {
	var all *axis
	for i := range f.grid.axes {
		a := &f.grid.axes[i]
		if !a.isAll(a.values[0].node) {
			continue
		}
		if all != nil {
			return nil, a.at.Errorf("only one key of a sweep can be all")
		}
		all, a.values[0] = a, value{document.NewScalar(a.values[0].node.Position, unforced), defaultName}
	}
	return all, nil
}

// listAlgorithms turns `all` into the default and each algorithm that applies, point by point.
func (f *File) listAlgorithms(all *axis) error {
	g, standard := &f.grid, all.values[0]
	lists, known, points, longest := make([][]value, g.size()), map[string][]value{}, 0, 0
	for cell := range lists {
		var names []string
		if d, err := f.decode(g.values(cell)); err == nil && d.fault == nil && d.Validate() == nil {
			names = d.applicable(all.step)
		}
		key := strings.Join(names, " ")
		if known[key] == nil {
			known[key] = []value{standard}
			for _, name := range names {
				node := document.NewScalar(standard.node.Position, name)
				known[key] = append(known[key], value{node, all.label(node)})
			}
		}
		lists[cell], longest = known[key], max(longest, len(known[key]))
		if points += len(known[key]); points > MaxPoints {
			return tooManyPoints(all.at)
		}
	}
	all.values = slices.Repeat(all.values, longest)
	g.all, g.algorithms = all, lists
	for cell := range g.size() {
		if g.values(cell) != nil {
			g.cells = append(g.cells, int32(cell))
		}
	}
	return nil
}

// applicable names the algorithms that some step can run and that no step would fail with.
func (d *draft) applicable(onlyStep int) []string {
	var names, unfit []string
	if !d.loadsTuned() {
		return nil
	}
	for i := range d.Steps {
		s := &d.Steps[i]
		if s.IsCompute || s.Custom != nil || s.Component != "" && s.Component != tuned.ComponentName || onlyStep != 0 && onlyStep != i+1 {
			continue
		}
		groups := d.Communicators[s.Comm].Groups(new(ranks.Contexts), d.Ranks)
		groups = slices.DeleteFunc(groups, func(g *ranks.Group) bool { return g.IsInter() || g.Size() == 1 })
		for number, a := range tuned.Algorithms(s.Collective) {
			name := a.Name
			if name == defaultName { // allgatherv has one of that name
				name = strconv.Itoa(number + 1)
			}
			if slices.ContainsFunc(groups, func(g *ranks.Group) bool { return !s.canRun(a, g) }) {
				unfit = append(unfit, name)
			} else if len(groups) > 0 && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(unfit, name) })
}

func (s *Step) canRun(a *coll.Algorithm, g *ranks.Group) bool {
	shape := coll.Shape{Ranks: g.Size(), Count: s.Count, Type: s.Type, Op: s.Op, InPlace: s.InPlace && !s.Collective.Rooted()}
	if s.Collective.Varies() {
		shape.Count = s.total(g)
	}
	// A knob of the user's that an algorithm cannot take is an error to report, not a point to drop.
	choice := coll.Choose(a, shape, coll.Tuning{Fanout: tuned.DefaultFanout, Radix: tuned.DefaultRadix}, "")
	return choice.Err == nil && (s.Op.Commutative() || !a.Commutative && !choice.Algorithm.Commutative)
}

// loadsTuned leaves a faulty setting for the run to report.
func (d *draft) loadsTuned() bool {
	if !slices.Contains(d.file.catalog.Names(), tuned.ComponentName) {
		return false
	}
	type parametersKey struct{}
	declared, _ := cached(d.file, parametersKey{}, func() ([]mca.Parameter, error) { return d.file.catalog.Parameters(), nil })
	values, err := mca.Resolve(declared, d.MCA)
	return err != nil || tuned.IsEnabled(values)
}

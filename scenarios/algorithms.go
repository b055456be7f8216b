package scenarios

import (
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/document"
	"github.com/collsim/collsim/internal/suggest"
	"github.com/collsim/collsim/ranks"
)

const (
	// defaultName leaves the choice of a component or an algorithm to Open MPI.
	defaultName = "default"
	// unforced is Open MPI's own word for that, which no algorithm has as its name.
	unforced = "ignore"
	tuned    = "tuned"
)

// tunedAlgorithms are a collective's, in the order of their numbers from 1.
func (f *File) tunedAlgorithms(k coll.Collective) []*coll.Algorithm {
	found, _ := cached(f, k, func() (found []*coll.Algorithm, _ error) {
		if i := slices.Index(f.catalog.Names(), tuned); i >= 0 {
			found = slices.DeleteFunc(slices.Clone(f.catalog[i].Algorithms), func(a *coll.Algorithm) bool { return a.Collective != k })
		}
		return found, nil
	})
	return found
}

// findAlgorithm returns Open MPI's name for a name or a number, or "" for the default.
func (f *File) findAlgorithm(k coll.Collective, text string) (name string, found bool) {
	text = document.Canonical(text)
	for i, a := range f.tunedAlgorithms(k) {
		if text == document.Canonical(a.Name) || text == strconv.Itoa(i+1) {
			return a.Name, true
		}
	}
	return "", text == defaultName || text == unforced || text == "0"
}

func (s *stepDraft) readAlgorithm(n *document.Node) error {
	f := s.scenario.file
	name, found := f.findAlgorithm(s.Collective, n.Text)
	switch {
	case found:
		if s.Forcing.Algorithm = name; name == defaultName && document.Canonical(n.Text) == defaultName {
			s.scenario.warn(n.Position, "default forces algorithm 1 of %s, which has that name; write 1 to say so, or 0 for Open MPI's own choice", s.Collective)
		}
	case isAll(n):
		return n.Errorf("algorithm: all belongs under sweep")
	case len(f.tunedAlgorithms(s.Collective)) == 0:
		s.scenario.failPoint(n.Errorf("tuned has no %s, so there is no algorithm to choose", s.Collective))
	default:
		s.scenario.failPoint(f.unknownAlgorithm(n, s.Collective))
	}
	return nil
}

// knobKeys are the settings of a forced algorithm, in the order of the bits of coll.Knobs.
var knobKeys = []string{"segment_size", "fanout", "radix", "max_requests"}

// warnOfIdleKnobs is quiet in a sweep of algorithms, where a knob is for those that have it.
func (s *stepDraft) warnOfIdleKnobs() {
	f := s.scenario.file
	if s.Forcing.Algorithm == "" || slices.ContainsFunc(f.grid.axes, func(a axis) bool { return a.path[0] == "algorithm" || a.path[0] == "collective" }) {
		return
	}
	for bit, key := range knobKeys {
		var heeding []string
		for _, a := range f.tunedAlgorithms(s.Collective) {
			if a.Knobs&(1<<bit) != 0 {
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

func (f *File) unknownAlgorithm(n *document.Node, k coll.Collective) error {
	var names []string
	for _, a := range f.tunedAlgorithms(k) {
		names = append(names, a.Name)
	}
	if _, err := strconv.Atoi(n.Text); err == nil {
		return n.Errorf("%s has no algorithm %s: its numbers are 1 to %d (%s)", k, n.Text, len(names), strings.Join(names, ", "))
	}
	return n.Wrap(suggest.Unknown(k.String()+" algorithm", n.Text, names))
}

func isAll(n *document.Node) bool { return document.Canonical(n.Text) == "all" }

func (t target) isAll(n *document.Node) bool {
	return t.inSteps && t.path[0] == "algorithm" && isAll(n)
}

// takesAlgorithm says whether a step has a use for an algorithm that is meant for all steps.
func (s *stepDraft) takesAlgorithm(n *document.Node) bool {
	if component := s.node.Get("component"); component != nil && !slices.Contains([]string{tuned, defaultName}, document.Canonical(component.Text)) {
		return false
	}
	_, found := s.scenario.file.findAlgorithm(s.Collective, n.Text)
	isInter := s.node.Get("comm") != nil && s.readComm(s.node.Get("comm")) == nil && s.scenario.Communicators[s.Comm].Inter != nil
	return found && !isInter && !s.has("script")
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
		if name, found := d.file.findAlgorithm(coll.Barrier, c.value.Text); found && name == "" {
			continue
		}
		has := func(k coll.Collective) bool {
			_, found := d.file.findAlgorithm(k, c.value.Text)
			return found
		}
		err := c.value.Errorf("no step can run the algorithm %s: it takes a collective that has it, served by tuned", c.value.Text)
		if i := slices.IndexFunc(d.Steps, func(s Step) bool { return !s.IsCompute && len(d.file.tunedAlgorithms(s.Collective)) > 0 }); i >= 0 && !has(d.Steps[i].Collective) {
			err = d.file.unknownAlgorithm(c.value, d.Steps[i].Collective)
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
		if s.IsCompute || s.Custom != nil || s.Component != "" && s.Component != tuned || onlyStep != 0 && onlyStep != i+1 {
			continue
		}
		groups := d.Communicators[s.Comm].Groups(new(ranks.Contexts), d.Ranks)
		groups = slices.DeleteFunc(groups, func(g *ranks.Group) bool { return g.IsInter() || g.Size() == 1 })
		for number, a := range d.file.tunedAlgorithms(s.Collective) {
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
	choice := coll.Choose(a, shape, coll.Tuning{Fanout: 4, Radix: 4}, "")
	return choice.Err == nil && (s.Op.Commutative() || !a.Commutative && !choice.Algorithm.Commutative)
}

// loadsTuned is false if the coll list or a negative priority removes it.
func (d *draft) loadsTuned() bool {
	listed, enabled := true, true
	for _, s := range d.MCA {
		switch list := strings.ToLower(strings.TrimSpace(s.Value)); s.Name {
		case "coll":
			listed = list == "" || strings.Contains(list, tuned) != strings.HasPrefix(list, "^")
		case "coll_tuned_priority":
			enabled = !strings.HasPrefix(list, "-")
		}
	}
	return listed && enabled
}

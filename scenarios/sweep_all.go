package scenarios

import (
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/ranks"
)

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

package scenarios

import (
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/internal/lists"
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
		all, a.values[0] = a, value{document.NewScalar(a.values[0].node.Position, coll.NoChoice), defaultName}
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
	quiet := func(string) {}
	job, _ := d.Launch(quiet, quiet) // a faulty setting is left for the run to report
	var names, unfit []string
	for i := range d.Steps {
		s := &d.Steps[i]
		if !s.IsCall() || s.Custom != nil || s.Component != "" && !d.Library.HasMenu(s.Component) || onlyStep != 0 && onlyStep != i+1 {
			continue
		}
		groups := d.Communicators[s.Comm].Groups(job.Contexts, d.Ranks)
		groups = slices.DeleteFunc(groups, func(g *ranks.Group) bool { return g.IsInter() || g.Size() == 1 })
		var seen []string
		for _, entry := range s.Menus(d.Library).Entries(s.Collective) {
			name := entry.Name
			if name == defaultName { // allgatherv has one of that name
				name = strconv.Itoa(entry.Number)
			}
			switch {
			case len(groups) == 0 || slices.Contains(seen, name): // the name means the one on the first menu
			case slices.ContainsFunc(groups, func(g *ranks.Group) bool { return !s.canRun(entry, g) || s.isDeclined(job, entry, g) }):
				unfit = append(unfit, name)
			default:
				names = lists.AppendNew(names, name)
			}
			seen = append(seen, name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(unfit, name) })
}

func (s *Step) canRun(entry coll.Entry, g *ranks.Group) bool {
	shape := coll.Shape{Ranks: g.Size(), Count: s.Count, Type: s.Type, Op: s.Op, InPlace: s.InPlace && !s.Collective.Rooted()}
	if s.Collective.Varies() {
		shape.Count = s.total(g)
	}
	// A knob of the user's that an algorithm cannot take is an error to report, not a point to drop.
	choice := coll.Choose(entry.Algorithm, shape, entry.Component.Menu.Defaults, "")
	return choice.Err == nil && !s.IsReorderedBy(entry.Algorithm) && !s.IsReorderedBy(choice.Algorithm)
}

// isDeclined reports whether an algorithm's component is known not to serve a communicator.
func (s *Step) isDeclined(job Job, entry coll.Entry, g *ranks.Group) bool {
	if job.Framework == nil {
		return false
	}
	table, err := job.Framework.Select(g, s.Component)
	return err == nil && table.Standing(entry.Component.Name).Declined != ""
}

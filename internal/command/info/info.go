// Package info describes the components, as ompi_info does.
package info

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/results/table"
)

func columns(titles ...string) *table.Grid {
	grid := new(table.Grid)
	for _, title := range titles {
		grid.Columns = append(grid.Columns, table.Column{Title: title})
	}
	return grid
}

// WriteCatalog lists every component, its algorithms, and the parameters that have an effect.
func WriteCatalog(w io.Writer, style table.Style, catalog coll.Catalog) {
	components, algorithms := columns("component", "version", "priority", "what it is"), columns("component", "collective", "algorithms")
	for _, c := range catalog {
		priority := ""
		if i := slices.IndexFunc(c.Parameters, func(p mca.Parameter) bool { return strings.HasSuffix(p.Name, "_priority") }); i >= 0 {
			priority = c.Parameters[i].Default
		}
		components.Add(c.Name, c.Version, priority, c.Doc)
		for _, k := range coll.Collectives() {
			var names []string
			for i, a := range algorithmsOf(c, k) {
				names = append(names, strings.TrimSpace(number(c, i)+" "+a.Name))
			}
			if names != nil {
				algorithms.Add(c.Name, k.String(), strings.Join(names, ", "))
			}
		}
	}
	components.Write(w, style)
	fmt.Fprintln(w)
	algorithms.Write(w, style)
	writeParameters(w, style, slices.DeleteFunc(catalog.Parameters(), func(p mca.Parameter) bool { return p.Inert || p.Doc == "" }))
	fmt.Fprintln(w, "\ncollsim info COMPONENT has the rest.")
}

// WriteComponent describes one component in full.
func WriteComponent(w io.Writer, style table.Style, c *coll.Component) {
	fmt.Fprintf(w, "%s %s: %s\n\n", c.Name, c.Version, c.Doc)
	grid := columns("collective", "no.", "algorithm", "heeds", "operations", "textbook cost")
	for _, k := range coll.Collectives() {
		for i, a := range algorithmsOf(c, k) {
			knobs := ""
			if c.Name == tuned.ComponentName { // only its algorithms take a step's keys
				knobs = strings.Join(a.Knobs.Keys(), ", ")
			}
			grid.Add(k.String(), number(c, i), a.Name, knobs, map[bool]string{true: "commutative only"}[a.Commutative], a.Cost.Formula)
		}
	}
	if len(c.Algorithms) > 0 {
		grid.Write(w, style)
		fmt.Fprintln(w, "Costs are for p ranks, n bytes and k segments, where a message takes α + nβ.")
	}
	writeParameters(w, style, c.Parameters)
	if c.Name == tuned.ComponentName {
		writeDecisions(w, style, tuned.OpenMPI4())
	}
}

func algorithmsOf(c *coll.Component, k coll.Collective) []*coll.Algorithm {
	return slices.DeleteFunc(slices.Clone(c.Algorithms), func(a *coll.Algorithm) bool { return a.Collective != k })
}

// number is what parameters and rules call an algorithm, which only tuned's have.
func number(c *coll.Component, index int) string {
	if c.Name != tuned.ComponentName {
		return ""
	}
	return strconv.Itoa(index + 1)
}

func writeParameters(w io.Writer, style table.Style, parameters []mca.Parameter) {
	grid := columns("parameter", "type", "default", "meaning")
	for _, p := range parameters {
		grid.Add(p.Name, p.Kind.String(), cmp.Or(p.Default, `""`), p.Doc)
	}
	fmt.Fprintln(w)
	grid.Write(w, style)
}

func writeDecisions(w io.Writer, style table.Style, decisions tuned.Decisions) {
	fmt.Fprintf(w, "\nDefault decisions of Open MPI %s. Each algorithm runs from the size before it up to the next.\n", decisions.Version)
	for _, t := range decisions.Tables {
		heading := t.Collective.String()
		if t.Ops != tuned.AnyOp {
			heading += fmt.Sprintf(", %v operations", t.Ops)
		}
		if t.Size != tuned.Unsized {
			heading += fmt.Sprintf(", by the size of %v", t.Size)
		}
		grid := columns("ranks", "algorithms")
		for b, band := range t.Bands {
			picks := make([]string, len(band.Picks))
			for i, pick := range band.Picks {
				if picks[i] = tuned.Name(t.Collective, pick.Algorithm); i > 0 {
					picks[i] = pick.Size.String() + " " + picks[i]
				}
			}
			grid.Add(t.RankRange(b), strings.Join(picks, " | "))
		}
		fmt.Fprintf(w, "\n%s\n", heading)
		grid.Write(w, style)
	}
}

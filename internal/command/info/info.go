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
	"github.com/collsim/collsim/results/table"
)

func columns(titles ...string) *table.Grid {
	grid := new(table.Grid)
	for _, title := range titles {
		grid.Columns = append(grid.Columns, table.Column{Title: title})
	}
	return grid
}

// WriteLibrary lists every component, its algorithms, and the parameters that have an effect.
func WriteLibrary(w io.Writer, style table.Style, library *coll.Library) {
	components, algorithms := columns("component", "version", "priority", "what it is"), columns("component", "collective", "algorithms")
	for _, c := range library.Components {
		priority := ""
		if i := slices.IndexFunc(c.Parameters, func(p mca.Parameter) bool { return strings.HasSuffix(p.Name, "_priority") }); i >= 0 {
			priority = c.Parameters[i].Default
		}
		components.Add(c.Name, c.Version, priority, c.Doc)
		for _, k := range coll.Collectives() {
			var names []string
			var call string
			for i, a := range c.AlgorithmsOf(k) {
				names, call = append(names, strings.TrimSpace(number(c, a, i)+" "+a.Name)), a.CallName()
			}
			if names != nil {
				algorithms.Add(c.Name, call, strings.Join(names, ", "))
			}
		}
	}
	components.Write(w, style)
	fmt.Fprintln(w)
	algorithms.Write(w, style)
	writeParameters(w, style, slices.DeleteFunc(slices.Clone(library.Parameters()), func(p mca.Parameter) bool { return p.Inert || p.Doc == "" }))
	fmt.Fprintln(w, "\ncollsim info COMPONENT has the rest.")
}

// WriteComponent describes one component in full.
func WriteComponent(w io.Writer, style table.Style, c *coll.Component) {
	fmt.Fprintf(w, "%s %s: %s\n\n", c.Name, c.Version, c.Doc)
	grid := columns("collective", "no.", "algorithm", "heeds", "operations", "textbook cost")
	for _, k := range coll.Collectives() {
		for i, a := range c.AlgorithmsOf(k) {
			knobs := ""
			if c.Menu != nil { // only a forced algorithm takes a step's keys
				knobs = strings.Join(a.Knobs.Keys(), ", ")
			}
			grid.Add(a.CallName(), number(c, a, i), a.Name, knobs, map[bool]string{true: "commutative only"}[a.Commutative], a.Cost.Formula)
		}
	}
	if len(c.Algorithms) > 0 {
		grid.Write(w, style)
		fmt.Fprintln(w, "Costs are for p ranks, n bytes and k segments, where a message takes α + nβ.")
	}
	writeParameters(w, style, c.Parameters)
	if c.Appendix != nil {
		writeAppendix(w, style, c.Appendix())
	}
}

// number is what a step may call an algorithm on a menu.
func number(c *coll.Component, a *coll.Algorithm, index int) string {
	if c.Menu == nil || !a.FitsMenu() {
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

func writeAppendix(w io.Writer, style table.Style, appendix coll.Appendix) {
	fmt.Fprintf(w, "\n%s\n", appendix.Text)
	for _, listing := range appendix.Listings {
		grid := columns(listing.Columns...)
		for _, row := range listing.Rows {
			grid.Add(row...)
		}
		fmt.Fprintf(w, "\n%s\n", listing.Heading)
		grid.Write(w, style)
	}
}

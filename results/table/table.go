// Package table writes results for people to read.
package table

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/results"
)

// Write writes a table for each scenario in a document.
func Write(w io.Writer, document results.Document, style Style) {
	for i, runs := range results.Sweeps(document.Runs) {
		if i > 0 {
			fmt.Fprintln(w)
		}
		writeScenario(w, runs, style)
	}
}

// line is one step of one run.
type line struct {
	run    *results.Run
	number int
	*results.Step
}

// stepColumn is what a column shows of a step.
type stepColumn struct {
	Column
	text func(line) string
	// inHeading: in a sweep, a value that never changes is said once, above the table.
	inHeading bool
}

func stepColumns(n *notes) []stepColumn {
	ofCollective := func(text func(line) string) func(line) string {
		return func(l line) string {
			if !l.IsCall() {
				return ""
			}
			return text(l)
		}
	}
	// A single run has these in a note.
	ofSegment := func(text func(*results.Shared) string) func(line) string {
		return func(l line) string {
			if l.Shared == nil || !n.brief {
				return ""
			}
			return text(l.Shared)
		}
	}
	return []stepColumn{
		{Column: Column{"step", true}, text: func(l line) string {
			if len(l.run.Steps) == 1 {
				return ""
			}
			return strconv.Itoa(l.number)
		}},
		{Column: Column{"collective", false}, text: func(l line) string { return l.Collective }, inHeading: true},
		{Column: Column{"comm", false}, text: func(l line) string { return l.Comm }},
		{Column: Column{"size", true}, text: ofCollective(func(l line) string { return l.Size.Exact() }), inHeading: true},
		{Column: Column{"component", false}, text: func(l line) string { return ServedBy(l.Choice) }},
		{Column: Column{"algorithm", false}, text: func(l line) string { return RanAs(l.Choice) + n.mark(l) }},
		{Column: Column{"messages", true}, text: ofCollective(func(l line) string { return Count(l.Messages) })},
		{Column: Column{"bytes", true}, text: ofCollective(func(l line) string { return l.Bytes.String() })},
		{Column: Column{"fragments", true}, text: ofSegment(func(s *results.Shared) string { return Count(s.Fragments) })},
		{Column: Column{"flag writes", true}, text: ofSegment(func(s *results.Shared) string { return Count(s.FlagWrites) })},
		{Column: Column{"copied", true}, text: ofSegment(func(s *results.Shared) string { return s.BytesCopied.String() })},
		{Column: Column{"mapped", true}, text: ofSegment(func(s *results.Shared) string { return s.MappedBytes.String() })},
		{Column: Column{"avg latency", true}, text: func(l line) string { return l.Latency.Avg.String() }},
		{Column: Column{"max latency", true}, text: func(l line) string { return l.Latency.Max.String() }},
		{Column: Column{"range", true}, text: func(l line) string { return l.Range.Text() }},
		{Column: Column{"vs baseline", true}, text: func(l line) string { return ratio(&l.Findings) }},
		{Column: Column{"cliff", false}, text: func(l line) string { return n.cliffs(&l.Findings) }},
		{Column: Column{"check", false}, text: ofCollective(func(l line) string { return string(l.Check) })},
	}
}

func writeScenario(w io.Writer, runs []results.Run, style Style) {
	var lines []line
	for i := range runs {
		for s := range runs[i].Steps {
			lines = append(lines, line{&runs[i], s + 1, &runs[i].Steps[s]})
		}
	}
	n := &notes{brief: len(runs) > 1}
	keys, facts := results.SweptKeys(runs), describeRuns(runs)
	var columns []stepColumn
	for _, c := range stepColumns(n) {
		repeatsKey := func(l line) bool { return c.text(l) == Coordinate(l.run, c.Title) }
		switch {
		case slices.Contains(keys, c.Title) && all(lines, repeatsKey):
			continue
		case slices.Contains(keys, c.Title):
			c.Title = cmp.Or(map[string]string{"algorithm": "ran", "component": "served by"}[c.Title], c.Title)
		case c.inHeading && len(runs) > 1 && len(lines) > 0 && all(lines, func(l line) bool { return c.text(l) == c.text(lines[0]) }):
			facts = append(facts, c.text(lines[0]))
			continue
		}
		columns = append(columns, c)
	}

	if runs[0].Name != "" && !slices.Contains(keys, "name") {
		fmt.Fprintln(w, style.paint(bold, Plain(runs[0].Name)))
	}
	if len(facts) > 0 {
		fmt.Fprintf(w, "%s\n\n", Plain(strings.Join(facts, ", ")))
	}
	grid(runs, keys, columns).Write(w, style)
	writeApplications(w, runs, n, style)
	n.write(w, runs, lines)
	writeFindings(w, runs, style)
	for _, l := range lines {
		writeDetail(w, l, style)
	}
}

// keyGrid has a column for each swept key.
func keyGrid(runs []results.Run) *Grid {
	g := new(Grid)
	for _, key := range results.SweptKeys(runs) {
		isNumeric := func(r results.Run) bool { return strings.IndexAny(Coordinate(&r, key), "0123456789") == 0 }
		g.Columns = append(g.Columns, Column{key, all(runs, isNumeric)})
	}
	return g
}

func grid(runs []results.Run, keys []string, columns []stepColumn) *Grid {
	g := keyGrid(runs)
	for _, c := range columns {
		g.Columns = append(g.Columns, c.Column)
	}
	cells := make([]string, len(g.Columns))
	for i := range runs {
		run := &runs[i]
		for k, key := range keys {
			cells[k] = Coordinate(run, key)
		}
		if run.Error != "" {
			first, _, _ := strings.Cut(run.Error, "\n")
			g.AddWithTail(cells[:len(keys)], "error: "+first)
		}
		for s := range run.Steps {
			for k, c := range columns {
				cells[len(keys)+k] = c.text(line{run, s + 1, &run.Steps[s]})
			}
			g.Add(cells...)
		}
	}
	return g
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// Coordinate is a swept value as people read it.
func Coordinate(r *results.Run, key string) string {
	return results.Coordinate{Key: key, Value: r.Point.Get(key)}.Text()
}

// describeRuns lists what the runs that have results agree on.
func describeRuns(runs []results.Run) (facts []string) {
	done := slices.DeleteFunc(slices.Clone(runs), func(r results.Run) bool { return r.Error != "" })
	if len(runs) > 1 {
		facts = append(facts, Plural(len(runs), "point"))
	}
	for _, fact := range []func(results.Run) string{
		func(r results.Run) string { return Plural(r.Ranks, "rank") },
		func(r results.Run) string { return Plural(r.Nodes, "node") },
		func(r results.Run) string { return "machine " + cmp.Or(r.Machine, "unnamed") },
		func(r results.Run) string { return r.Model + " model" },
	} {
		if len(done) > 0 && fact(done[0]) != "machine unnamed" && all(done, func(r results.Run) bool { return fact(r) == fact(done[0]) }) {
			facts = append(facts, fact(done[0]))
		}
	}
	return facts
}

// ServedBy names a component, and the one that it wraps.
func ServedBy(c results.Choice) string {
	if c.Delegate != "" {
		return c.Component + " → " + c.Delegate
	}
	return c.Component
}

// RanAs names an algorithm, with its fallback and its segment size.
func RanAs(c results.Choice) string {
	text := c.Algorithm
	if len(c.Fallbacks) > 0 {
		text = c.Selected + " → " + text
	}
	if c.SegmentSize > 0 {
		text += " (" + c.SegmentSize.Exact() + " segments)"
	}
	return text
}

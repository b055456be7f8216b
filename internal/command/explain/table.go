package explain

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/table"
)

// Write explains a lone point step by step, and a sweep in a row for each step.
func (d Document) Write(w io.Writer, style table.Style) {
	if len(d.Runs) > 1 {
		d.writeSweep(w, style)
		return
	}
	r := d.Runs[0]
	if r.Name != "" {
		fmt.Fprintln(w, table.Plain(r.Name))
	}
	fmt.Fprintf(w, "%s on %s\n", table.Plural(r.Ranks, "rank"), table.Plural(r.Nodes, "node"))
	for i, step := range r.Steps {
		for _, s := range step.selections() {
			call := step.Collective
			if step.Size > 0 {
				call += " of " + step.Size.Exact()
			}
			fmt.Fprintf(w, "\nStep %d: %s on %s\n", i+1, call, table.Plain(strings.TrimSpace(table.Plural(s.Ranks, "rank")+" "+inComm(step.Comm))))
			writeSelection(w, style, s)
		}
	}
}

func inComm(name string) string {
	if name == "" {
		return ""
	}
	return "of " + name
}

// selections is nothing for a step of computation.
func (s Step) selections() []Selection {
	if s.Bids == nil {
		return nil
	}
	return append([]Selection{s.Selection}, s.Others...)
}

func writeSelection(w io.Writer, style table.Style, s Selection) {
	fmt.Fprintf(w, "%s selects %s: %s.\n", table.ServedBy(s.Choice), s.Selected, table.Plain(s.Reason))
	for _, f := range s.Fallbacks {
		fmt.Fprintf(w, "It falls back to %s: %s.\n", f.To, f.Because)
	}
	if s.SegmentSize > 0 {
		fmt.Fprintf(w, "The segment size is %v.\n", s.SegmentSize.Exact())
	}
	if s.Fails != "" {
		fmt.Fprintf(w, "It fails: %s.\n", table.Plain(s.Fails))
	}
	if phases := s.Phases(); phases != nil {
		fmt.Fprintln(w)
		writePhases(w, style, phases)
	}
	fmt.Fprintln(w)
	grid := table.Grid{Columns: []table.Column{{Title: "component"}, {Title: "priority", Right: true}, {Title: "outcome"}}}
	for _, bid := range s.Bids {
		grid.Add(bid.Component, bid.priority(), bid.outcome())
	}
	grid.Write(w, style)
}

// writePhases is for an algorithm that works in two levels.
func writePhases(w io.Writer, style table.Style, phases []results.Call) {
	grid := table.Grid{Columns: []table.Column{
		{Title: "phase"}, {Title: "ranks", Right: true}, {Title: "size", Right: true}, {Title: "served by"}, {Title: "algorithm"}, {Title: "why"},
	}}
	for _, call := range phases {
		size := ""
		if call.Size > 0 {
			size = call.Size.Exact()
		}
		grid.Add(call.Name(), table.Count(int64(call.Ranks)), size, call.Worker(), table.RanAs(call.Choice), call.Reason)
	}
	grid.Write(w, style)
}

func (b Bid) priority() string {
	if b.Priority == nil {
		return ""
	}
	return strconv.Itoa(*b.Priority)
}

func (b Bid) outcome() string {
	if b.Because != "" {
		return string(b.Outcome) + ": " + b.Because
	}
	return string(b.Outcome)
}

// Results is the runs without their steps.
func (d Document) Results() []results.Run {
	runs := make([]results.Run, len(d.Runs))
	for i := range runs {
		runs[i] = d.Runs[i].Run
	}
	return runs
}

func (d Document) writeSweep(w io.Writer, style table.Style) {
	keys := results.SweptKeys(d.Results())
	var grid table.Grid
	for _, title := range slices.Concat([]string{"scenario"}, keys, []string{"step", "served by", "algorithm", "why"}) {
		grid.Columns = append(grid.Columns, table.Column{Title: title, Right: title == "ranks" || title == "size" || title == "count"})
	}
	named := slices.ContainsFunc(d.Runs, func(r Run) bool { return r.Name != d.Runs[0].Name })
	var auctions []string
	numbers := map[string]int{}
	for _, r := range d.Runs {
		point := make([]string, 1, len(grid.Columns))
		if named {
			point[0] = r.Name
		}
		for _, key := range keys {
			point = append(point, table.Coordinate(&r.Run, key))
		}
		if len(r.Steps) == 0 {
			grid.AddWithTail(point, "error: "+r.Error)
		}
		for _, step := range r.Steps {
			for _, s := range step.selections() {
				auction, call, why := describeBids(s.Bids), "", s.Reason
				if numbers[auction] == 0 {
					auctions = append(auctions, auction)
					numbers[auction] = len(auctions)
				}
				if step.Comm != "" {
					call = fmt.Sprintf("%s on %d %s", step.Collective, s.Ranks, inComm(step.Comm))
				} else if r.Point.Get("collective") == nil {
					call = step.Collective
				}
				if s.Nested != nil {
					why += "; calls " + table.DescribeCalls(s.Nested)
				}
				if s.Fails != "" {
					why += "; it fails: " + s.Fails
				}
				grid.Add(append(point, call, fmt.Sprintf("%s [%d]", table.ServedBy(s.Choice), numbers[auction]), table.RanAs(s.Choice), why)...)
			}
		}
	}
	grid.Write(w, style)
	for i, auction := range auctions {
		fmt.Fprintf(w, "\n[%d] %s", i+1, auction)
	}
}

func describeBids(bids []Bid) string {
	lines := make([]string, len(bids))
	for i, bid := range bids {
		name := bid.Component
		if bid.Priority != nil {
			name += ", priority " + bid.priority() + ","
		}
		lines[i] = name + " " + table.Plain(bid.outcome()) + "\n"
	}
	return strings.Join(lines, "    ")
}

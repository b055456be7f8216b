package rulecheck

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/collsim/collsim/algorithms/han"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/results/table"
)

// Write writes the rules, the findings and the verdict.
func (r *Report) Write(w io.Writer, style table.Style) {
	if r.asMeant {
		fmt.Fprintf(w, "The rules as they are meant, in the %s format:\n\n", r.Format)
	} else if r.Dropped && len(r.Rows) > 0 {
		fmt.Fprint(w, "The rules as Open MPI reads them, until it gives up:\n\n")
	}
	if len(r.Rows) > 0 {
		r.grid().Write(w, style)
		fmt.Fprintln(w)
	}
	for _, f := range r.Findings {
		fmt.Fprintln(w, table.Plain(fmt.Sprintf("%s:%d: %s: %s", r.Path, f.Line, f.Kind, f.Text)))
	}
	switch {
	case r.Dropped:
		fmt.Fprintln(w, r.library.Title, "drops this file without a word, and runs as if it were not there.")
	case r.Faults() > 0:
		fmt.Fprintln(w, r.library.Title, "loads this file without a word about these faults.")
	case r.Component == han.ComponentName:
		fmt.Fprintf(w, "%s reads this file as written, as han's rules, if %s is 1.\n", r.library.Title, han.UseRules)
	default:
		fmt.Fprintf(w, "%s reads this file as written, if %s is 1.\n", r.library.Title, tuned.UseDynamicRules)
	}
}

func (r *Report) grid() *table.Grid {
	grid := &table.Grid{Columns: []table.Column{
		{Title: "line", Right: true}, {Title: "collective"}, {Title: "level"}, {Title: "ranks"},
		{Title: "from size", Right: true}, {Title: "below", Right: true}, {Title: "size is"}, {Title: "algorithm"},
		{Title: "fan-out", Right: true}, {Title: "segment", Right: true}, {Title: "max requests", Right: true},
	}}
	unlessZero := func(n int64) string {
		if n == 0 {
			return ""
		}
		return strconv.FormatInt(n, 10)
	}
	for _, row := range r.Rows {
		algorithm := strings.TrimSpace(cmp.Or(row.Component, strconv.Itoa(row.Number)) + " " + row.Algorithm)
		grid.Add(strconv.Itoa(row.Line), row.Collective, row.Level, tuned.RankRange(row.Ranks, row.RanksBelow),
			strconv.FormatInt(int64(row.Size), 10), unlessZero(int64(row.SizeBelow)), row.SizeMeans, algorithm,
			unlessZero(int64(row.Fanout)), unlessZero(int64(row.SegmentSize)), unlessZero(int64(row.MaxRequests)))
	}
	return grid
}

package measured

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/lists"
)

func (r *reading) findUnread() {
	for i, c := range r.header.columns {
		isFact := !c.isResult() && !slices.Contains([]string{ignoredColumn, sentColumn, unitFact, runFact}, c.meaning)
		if isFact && (!r.used[c.meaning] || r.header.of[c.meaning] != i) {
			r.unread = append(r.unread, i)
		}
	}
}

func (r *reading) isUnread(column int) bool { return slices.Contains(r.unread, column) }

// checkRepeats refuses rows that would count as repeats of one measurement, but differ in a column that was not read.
func (f *file) checkRepeats(readings []*reading) error {
	if !slices.ContainsFunc(readings, func(r *reading) bool { return r.unread != nil }) {
		return nil
	}
	type measurement struct {
		Setup
		slowest bool
	}
	first := map[measurement]*reading{}
	for _, r := range readings {
		key := measurement{r.Setup, r.Slowest}
		earliest := cmp.Or(first[key], r)
		first[key] = earliest
		for i, c := range r.header.columns {
			other, j := earliest, i
			if other.header != r.header {
				j = other.header.find(r.header.name(i))
			}
			if j >= 0 && (r.isUnread(i) || other.isUnread(j)) && !isSame(r.at(i), other.at(j)) {
				return f.notRepeats(other, r, i, readings)
			}
			if c.meaning == unread && c.heading != "" && r.at(i) != "" && f.given[whereFact+"="+c.heading] == "" {
				f.notef(r.header.line, "the column %q is not read; if it matters, say what it holds with --column", c.heading)
			}
		}
	}
	return f.checkCurves(readings)
}

// checkCurves refuses rows of different sizes whose labels take turns as the size grows. Those
// belong to different curves. A label that follows from the size, such as a protocol, does not come back.
func (f *file) checkCurves(readings []*reading) error {
	type curve struct {
		Setup
		*header
	}
	for _, sizes := range lists.GroupBy(readings, func(r *reading) curve {
		c := curve{r.Setup, r.header}
		c.Bytes = 0
		return c
	}) {
		slices.SortStableFunc(sizes, func(a, b *reading) int { return cmp.Compare(a.Bytes, b.Bytes) })
		for i := range sizes[0].header.columns {
			var last *reading
			seen := map[string]bool{}
			for _, r := range sizes {
				label := r.at(i)
				if label == "" || !r.isUnread(i) || isNumber(label) {
					continue
				}
				if seen[label] && !isSame(label, last.at(i)) {
					return f.notRepeats(last, r, i, readings)
				}
				last, seen[label] = r, true
			}
		}
	}
	return nil
}

func (f *file) notRepeats(first, second *reading, column int, all []*reading) error {
	var values []string
	for _, r := range all {
		if r.header == second.header {
			values = append(values, r.at(column))
		}
	}
	name := second.header.name(column)
	choices := [][2]string{
		{flag(whereFact, name, second.at(column)), "read only these rows"},
		{flag(columnFact, name, "NAME"), "it holds NAME, such as level, ranks or segment-size"},
		{flag(columnFact, name, runFact), "each value is a run; then give a list, as in --level l3,node,network"},
		{flag(columnFact, name, ignoredColumn), "the rows are repeats"},
	}
	text := ""
	for _, choice := range choices {
		text += fmt.Sprintf("\n  %-*s  %s", max(len(choices[0][0]), len(choices[3][0])), choice[0], choice[1])
	}
	return fmt.Errorf("%s: this row and line %d differ in the column %q, which was not read, so they are not repeats of one measurement. It has %s. Add one of these:%s",
		second.Where, first.line, name, someOf(values), text)
}

package measured

import (
	"errors"
	"fmt"
	"slices"
)

// reading is a record on its way to being a row.
type reading struct {
	*file
	*record
	// given is what the user says, and facts is all that is known.
	given, facts Facts
	// used has the facts that went into the row.
	used map[string]bool
	Row
}

// skipped is why a row is passed over.
type skipped string

func (s skipped) Error() string { return string(s) }

// rows turns the tables into measurements.
func (f *file) rows() ([]Row, error) {
	givenByTable, err := f.givenByTable()
	if err == nil {
		err = f.learnNotation()
	}
	var tables []*table // copies, from which rows may be removed
	for i, t := range f.tables {
		tables = append(tables, &table{t.line, t.stated, t.usual, slices.Clone(t.records)})
		if err == nil && givenByTable[i] == nil {
			tables[i].records = nil
		}
	}
	if err == nil {
		err = f.pick(tables)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.path, err)
	}

	var rows []Row
	var unwanted error
	for i, t := range tables {
		readings, other, err := f.readTable(t, givenByTable[i])
		if err == nil {
			err = f.checkRepeats(readings)
		}
		if err != nil {
			return nil, err
		}
		if other != "" {
			unwanted = fmt.Errorf("%s: this measures %s, not %s", f.where(t.line), other, givenByTable[i][benchmarkFact])
		}
		for _, r := range readings {
			rows = append(rows, r.Row)
		}
	}
	if len(rows) == 0 {
		return nil, unwanted
	}
	return rows, nil
}

// readTable also names a benchmark that it left out because the user wants another.
func (f *file) readTable(t *table, given Facts) (readings []*reading, unwanted string, err error) {
	// A name that collsim does not know is the user's own for the wanted benchmark, unless it stands among known ones.
	knowsNames := slices.ContainsFunc(t.records, func(r record) bool { return isBenchmark(r.cell(benchmarkFact)) })
	known := t.usual.with(given).with(t.stated)
	var skips []skipped
	skippedLines := map[skipped][]int{}
	ownNames := map[string]string{}
	for i := range t.records {
		r := &reading{file: f, record: &t.records[i], given: given, facts: known.with(nil), used: map[string]bool{}}
		r.Where = f.where(r.line)
		if name := r.cell(benchmarkFact); name != "" && (knowsNames || given[benchmarkFact] == "") {
			r.facts[benchmarkFact], r.used[benchmarkFact] = name, true
		}
		if wanted, found := given[benchmarkFact], r.facts[benchmarkFact]; wanted != "" && benchmarkName(wanted) != benchmarkName(found) {
			unwanted = benchmarkName(found)
			continue
		}
		err := r.read(t, ownNames)
		if reason, isSkipped := errors.AsType[skipped](err); isSkipped {
			if skippedLines[reason] = append(skippedLines[reason], r.line); len(skippedLines[reason]) == 1 {
				skips = append(skips, reason)
			}
			continue
		} else if err != nil {
			return nil, "", fmt.Errorf("%s: %w", r.Where, err)
		}
		r.facts = nil
		readings = append(readings, r)
	}
	for _, reason := range skips {
		if lines := skippedLines[reason]; len(lines) > 1 {
			f.skipf(lines[0], "skipped %d rows, up to line %d: %s", len(lines), lines[len(lines)-1], reason)
		} else {
			f.skipf(lines[0], "skipped: %s", reason)
		}
	}
	return readings, unwanted, nil
}

// isUnread reports whether a column had no part in the row, although it may say how that was run.
func (r *reading) isUnread(i int) bool {
	switch c := r.header.columns[i]; {
	case c.isResult() || slices.Contains([]string{ignoredColumn, sentColumn, unitFact, runFact}, c.meaning):
		return false
	default:
		return !r.used[c.meaning] || r.header.of[c.meaning] != i
	}
}

// checkRepeats refuses rows that would count as repeats of one measurement, but differ in a column that was not read.
func (f *file) checkRepeats(readings []*reading) error {
	type measurement struct {
		Setup
		slowest bool
	}
	first := map[measurement]*reading{}
	for _, r := range readings {
		key := measurement{r.Setup, r.Slowest}
		if first[key] == nil {
			first[key] = r
		}
		for i, c := range r.header.columns {
			other, j := first[key], i
			if other.header != r.header {
				j = other.header.find(r.header.name(i))
			}
			if j >= 0 && (r.isUnread(i) || other.isUnread(j)) && r.at(i) != other.at(j) && !isSame(r.at(i), other.at(j)) {
				return f.notRepeats(other, r, i, readings)
			}
			if c.meaning == unread && c.heading != "" && r.at(i) != "" && f.given[whereFact+"="+c.heading] == "" {
				f.notef(r.header.line, "the column %q is not read; if it matters, say what it holds with --column", c.heading)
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

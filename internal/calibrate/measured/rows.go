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
	// valueAt is the column of the time or the rate, or -1.
	valueAt int
	// unread has the columns that had no part in the row, although they may say how it was run.
	unread []int
	// sizeIsBlock: the file gives one rank's block of a reduce-scatter.
	sizeIsBlock bool
	Row
}

// job is what a record says of its facts, but for its size. A large file has few jobs, and each is read once.
type job struct {
	*header
	cells   string
	hasSize bool
}

func (f *file) jobOf(r *record) job {
	cells := append(append(make([]byte, 0, 64), f.statedLibrary(r)...), 0)
	for i, c := range r.header.columns {
		if c.meaning != sizeFact && slices.Contains(cellFacts, c.meaning) {
			cells = append(append(cells, r.at(i)...), 0)
		}
	}
	return job{r.header, string(cells), !isNoValue(r.cell(sizeFact))}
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
		rows = slices.Grow(rows, len(readings))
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
	earlier := map[job]*reading{}
	for i := range t.records {
		record := &t.records[i]
		var r *reading
		if like := earlier[f.jobOf(record)]; like != nil {
			r, err = like.again(record)
		} else {
			r = &reading{file: f, record: record, given: given, facts: known.with(nil), used: map[string]bool{}}
			if name := r.cell(benchmarkFact); name != "" && (knowsNames || given[benchmarkFact] == "") {
				r.facts[benchmarkFact], r.used[benchmarkFact] = name, true
			}
			if wanted, found := given[benchmarkFact], r.facts[benchmarkFact]; wanted != "" && benchmarkName(wanted) != benchmarkName(found) {
				unwanted = benchmarkName(found)
				continue
			}
			if err = r.read(t, ownNames); err == nil {
				earlier[f.jobOf(record)] = r
			}
		}
		r.Where = f.where(r.line)
		if reason, isSkipped := errors.AsType[skipped](err); isSkipped {
			if skippedLines[reason] = append(skippedLines[reason], r.line); len(skippedLines[reason]) == 1 {
				skips = append(skips, reason)
			}
			continue
		} else if err != nil {
			return nil, "", fmt.Errorf("%s: %w", r.Where, err)
		}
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

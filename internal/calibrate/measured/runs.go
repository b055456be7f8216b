package measured

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/lists"
)

// A mapping has commas of its own, as in socket:PE=2,span.
var modifierComma = input.Pattern(`(?i),(pe=|span|nooversubscribe|oversubscribe)`)

// givenByTable has what the user says of each table, or nil for one that is left out.
func (f *file) givenByTable() ([]Facts, error) {
	// A file's second table of the same benchmark belongs to its second run.
	seen, runOf, runs := map[string]int{}, make([]int, len(f.tables)), 0
	for i, t := range f.tables {
		heading := fmt.Sprint(t.stated)
		runOf[i] = seen[heading]
		seen[heading]++
		runs = max(runs, seen[heading])
	}
	byRun, err := factsByRun(f.given, runs)
	if err != nil {
		return nil, err
	}
	byTable := make([]Facts, len(f.tables))
	for i, run := range runOf {
		byTable[i] = byRun[run]
	}
	return byTable, nil
}

// factsByRun gives each run its item of every list. A run that is left out has nil.
func factsByRun(given Facts, runs int) ([]Facts, error) {
	byRun, listed := make([]Facts, runs), false
	for run := range byRun {
		byRun[run] = Facts{}
		for _, name := range slices.Sorted(maps.Keys(given)) {
			if strings.Contains(name, "=") || given[name] == "" {
				continue
			}
			items := strings.Split(modifierComma().ReplaceAllString(given[name], ":$1"), ",")
			if len(items) > 1 && len(items) != runs {
				return nil, fmt.Errorf("%s has %d values, but the file has %d runs; a list gives one value to each run", name, len(items), runs)
			}
			listed = listed || len(items) > 1
			byRun[run][name] = strings.TrimSpace(items[run%len(items)])
		}
	}
	switch choice := given[runFact]; {
	case choice == "" && runs > 1 && !listed:
		return nil, fmt.Errorf("it has %d runs, which may differ: give a value for each (as in --level l3,node or --ranks 4,8), pick one with --run, or pool repeats with --run all", runs)
	case choice == "" || choice == "all" || runs == 0:
		return byRun, nil
	}
	run, err := strconv.Atoi(given[runFact])
	if err != nil || run < 1 || run > runs {
		return nil, fmt.Errorf("run must be all, or from 1 to %d, not %q", runs, given[runFact])
	}
	only := make([]Facts, runs)
	only[run-1] = byRun[run-1]
	return only, nil
}

// byRun splits a CSV file into runs: by the column that the user calls run, or else by its parts.
func (f *file) byRun(t *table) (runs []*table) {
	groups := lists.GroupBy(t.records, func(r record) string { return r.cell(runFact) })
	if h := t.records[0].header; !h.has(runFact) && !h.has(levelFact) && (!h.has(ranksFact) || !h.has(algorithmFact)) {
		groups = f.byPart(t.records) // what the columns leave open may differ between the parts
	}
	for _, records := range groups {
		runs = append(runs, &table{line: t.line, stated: t.stated, usual: t.usual, records: records})
	}
	return runs
}

// byPart starts a run where a measurement comes again after a header or a comment.
func (f *file) byPart(records []record) (runs [][]record) {
	seen, start := map[string]bool{}, 0
	for i, r := range records {
		key := f.jobOf(&r).cells + r.cell(sizeFact)
		if seen[key] && slices.ContainsFunc(f.lines[records[i-1].line:max(r.line-1, records[i-1].line)], hasWords) {
			runs, start = append(runs, records[start:i]), i
			clear(seen)
		}
		seen[key] = true
	}
	return append(runs, records[start:])
}

func hasWords(line string) bool { return strings.ContainsFunc(line, unicode.IsLetter) }

package measured

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/suggest"
)

// Facts say how measurements were made, as text by name. One that comes from
// the command line may be a list, with an item for each run in a file.
type Facts map[string]string

// Fact describes a fact that can be given on the command line.
type Fact struct{ Name, Doc string }

// The names of facts.
const (
	benchmarkFact = "benchmark"
	levelFact     = "level"
	ranksFact     = "ranks"
	nodesFact     = "nodes"
	mapByFact     = "map-by"
	algorithmFact = "algorithm"
	runFact       = "run"

	componentFact = "component"
	datatypeFact  = "datatype"
	loopFact      = "loop"
	pairsFact     = "pairs"
	statisticFact = "statistic"
	windowFact    = "window"
)

// GivenFacts lists what a user may say of a file.
func GivenFacts() []Fact {
	return []Fact{
		{benchmarkFact, "what was measured: latency, bandwidth, bibw or a collective"},
		{levelFact, "the smallest domain that two ranks shared: l3, numa, socket, node or network"},
		{ranksFact, "how many ranks ran the collective"},
		{nodesFact, "on how many nodes"},
		{mapByFact, "how they were placed: slot (if not given), or a mapping of mpirun's, such as core, node or ppr:4:node:PE=8"},
		{algorithmFact, "the algorithm by name or number, or 0 if none was forced"},
		{runFact, "which of a file's runs to read, from 1, or all if they are repeats"},
	}
}

var (
	trailingFact = input.Pattern(`:([A-Za-z_-]+)=([^:/\\]*)$`)
	// A mapping has colons and commas of its own, as in ppr:4:socket:PE=2,span.
	trailingMapping = input.Pattern(`(?i):(map[_-]by)=((?:[:,]pe=|[^=/\\])*)$`)
	modifierComma   = input.Pattern(`(?i),(pe=|span|nooversubscribe|oversubscribe)`)
)

// splitArgument takes the facts off the end of a path, and lays them over the given ones.
func splitArgument(argument string, given Facts) (path string, facts Facts, err error) {
	var names []string
	for _, fact := range GivenFacts() {
		names = append(names, fact.Name)
	}
	path, facts = argument, given.with(nil)
	for {
		match := trailingMapping().FindStringSubmatch(path)
		if match == nil {
			match = trailingFact().FindStringSubmatch(path)
		}
		if match == nil {
			return path, facts, nil
		}
		name := strings.ReplaceAll(strings.ToLower(match[1]), "_", "-")
		if !slices.Contains(names, name) {
			return "", nil, fmt.Errorf("%s: %w", argument, suggest.Unknown("fact", match[1], names))
		}
		path, facts[name] = strings.TrimSuffix(path, match[0]), match[2]
	}
}

// with is a copy in which other facts win.
func (f Facts) with(other Facts) Facts {
	all := Facts{}
	maps.Copy(all, f)
	for name, value := range other {
		if value != "" {
			all[name] = value
		}
	}
	return all
}

// rows turns the tables into measurements.
func (f *file) rows(given Facts) ([]Row, error) {
	// A file's second table of the same benchmark belongs to its second run.
	seen, runOf, runs := map[string]int{}, make([]int, len(f.tables)), 0
	for i, t := range f.tables {
		heading := fmt.Sprint(t.stated)
		runOf[i] = seen[heading]
		seen[heading]++
		runs = max(runs, seen[heading])
	}
	byRun, err := factsByRun(given, runs)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.path, err)
	}

	var rows []Row
	var unwanted error
	sawZero := false
	for i, t := range f.tables {
		facts := byRun[runOf[i]]
		if facts == nil {
			continue
		}
		for _, r := range t.records {
			all := facts.with(t.stated).with(r.stated)
			if wanted, found := facts[benchmarkFact], all[benchmarkFact]; wanted != "" && benchmarkName(wanted) != benchmarkName(found) {
				unwanted = fmt.Errorf("%s: this measures %s, not %s", f.where(t.line), benchmarkName(found), wanted)
				continue
			}
			row, err := r.row(all)
			if row.Where = f.where(r.line); err != nil {
				return nil, fmt.Errorf("%s: %w", row.Where, err)
			}
			if row.Time == 0 && row.Bytes > 0 && !sawZero {
				sawZero = true
				f.notef(r.line, "the value is 0; such rows are neither fitted nor scored")
			}
			if row.Time > 0 || !row.isStream() {
				rows = append(rows, row)
			}
		}
	}
	if len(rows) == 0 {
		return nil, unwanted
	}
	return rows, nil
}

// factsByRun gives each run its item of every list. A run that is left out has nil.
func factsByRun(given Facts, runs int) ([]Facts, error) {
	byRun, listed := make([]Facts, runs), false
	for run := range byRun {
		byRun[run] = Facts{}
		for _, name := range slices.Sorted(maps.Keys(given)) {
			items := strings.Split(modifierComma().ReplaceAllString(given[name], ":$1"), ",")
			if len(items) > 1 && len(items) != runs {
				return nil, fmt.Errorf("%s has %d values, but the file has %d runs", name, len(items), runs)
			}
			listed = listed || len(items) > 1
			byRun[run][name] = strings.TrimSpace(items[run%len(items)])
		}
	}
	switch choice := given[runFact]; {
	case choice == "" && runs > 1 && !listed:
		return nil, fmt.Errorf("it has %d runs, which may differ in placement: give a value for each (as in --level l3,node), pick one with --run, or pool repeats with --run all", runs)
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

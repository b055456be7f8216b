package measured

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/suggest"
)

// Facts say how measurements were made, as text by name. One that comes from
// the command line may be a list, with an item for each run in a file.
// A fact about a column has its heading in the name, as in "where=Placement".
type Facts map[string]string

// Fact describes a fact that can be given on the command line.
type Fact struct {
	Name, Doc string
	// OfColumn: its value is COLUMN=SOMETHING, and it can be given many times.
	OfColumn bool
}

// The names of facts.
const (
	benchmarkFact   = "benchmark"
	levelFact       = "level"
	ranksFact       = "ranks"
	nodesFact       = "nodes"
	perNodeFact     = "ranks-per-node"
	mapByFact       = "map-by"
	algorithmFact   = "algorithm"
	segmentFact     = "segment-size"
	fanoutFact      = "fanout"
	radixFact       = "radix"
	maxRequestsFact = "max-requests"
	componentFact   = "component"
	datatypeFact    = "datatype"
	statisticFact   = "statistic"
	pairsFact       = "pairs"
	windowFact      = "window"
	sizeFact        = "size"
	unitFact        = "unit"
	decimalFact     = "decimal"
	runFact         = "run"
	headingsFact    = "headings"
	columnFact      = "column"
	whereFact       = "where"

	// Only files state these.
	loopFact    = "loop"
	waitingFact = "waiting"
	versionFact = "version" // of Intel's benchmarks
)

// GivenFacts lists what a user may say of a file.
func GivenFacts() []Fact {
	return []Fact{
		{Name: benchmarkFact, Doc: "what was measured: latency, bandwidth, bibw, mbw_mr, multi_lat or a collective"},
		{Name: levelFact, Doc: "the smallest domain that two ranks shared: l3, numa, socket, node or network"},
		{Name: ranksFact, Doc: "how many ranks ran the benchmark"},
		{Name: nodesFact, Doc: "how many nodes the job had"},
		{Name: perNodeFact, Doc: "the most ranks that a node could take"},
		{Name: mapByFact, Doc: "how they were placed: slot (if not given), or a mapping of mpirun's, such as core, node or ppr:4:node:PE=8"},
		{Name: algorithmFact, Doc: "the algorithm by name or number, or 0 if none was forced"},
		{Name: segmentFact, Doc: "the forced algorithm's segment size"},
		{Name: fanoutFact, Doc: "its number of chains"},
		{Name: radixFact, Doc: "its radix"},
		{Name: maxRequestsFact, Doc: "its limit on requests in flight"},
		{Name: componentFact, Doc: "the component that served the collective, such as sm"},
		{Name: LibraryFact, Doc: "the MPI library, such as openmpi-4.1.8, unless the file names one that collsim has"},
		{Name: datatypeFact, Doc: "the type of the elements"},
		{Name: statisticFact, Doc: "whether a time is the avg (if not given) or the max over the ranks"},
		{Name: pairsFact, Doc: "how many pairs of ranks ran at once"},
		{Name: windowFact, Doc: "how many messages a stream sends before it waits"},
		{Name: sizeFact, Doc: "the size of the message in bytes, such as 8 or 4KiB"},
		{Name: unitFact, Doc: "the unit of the times or rates, such as ms or MB/s"},
		{Name: decimalFact, Doc: "the mark before a number's decimals: point or comma"},
		{Name: runFact, Doc: "which of a file's runs to read, from 1, or all if they are repeats"},
		{Name: headingsFact, Doc: "what the headings are, in a table with several columns of times: the name of a flag above"},
		{Name: columnFact, OfColumn: true, Doc: "what a column holds, as `COLUMN=NAME`: the name of a flag above, time, round-trip, rate or ignore"},
		{Name: whereFact, OfColumn: true, Doc: "read only the rows with `COLUMN=VALUE`"},
	}
}

func factName(typed string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(typed)), "_", "-")
}

// Set gives a fact as a user wrote it.
func (f Facts) Set(name, value string) error {
	if name != columnFact && name != whereFact {
		f[name] = value
		return nil
	}
	heading, said, _ := strings.Cut(value, "=")
	if heading, said = strings.TrimSpace(heading), strings.TrimSpace(said); heading == "" || said == "" {
		return fmt.Errorf("%s needs a column and a value, as in --column NP=ranks or --where NP=16, but has %q", name, value)
	}
	key := name + "=" + heading
	if name == columnFact {
		if _, err := parseMeaning(said); err != nil {
			return fmt.Errorf("column %s: %w", heading, err)
		}
	} else if f[key] != "" {
		said = f[key] + "," + said
	}
	f[key] = said
	return nil
}

// ofColumns has the values of such a fact, by the column's name.
func (f Facts) ofColumns(fact string) map[string]string {
	values := map[string]string{}
	for key, value := range f {
		if heading, found := strings.CutPrefix(key, fact+"="); found {
			values[heading] = value
		}
	}
	return values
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

var factStart = input.Pattern(`:([A-Za-z_-]+)=`)

// splitArgument takes the facts off the end of a path.
func splitArgument(argument string) (path string, facts Facts, err error) {
	var names []string
	for _, fact := range GivenFacts() {
		names = append(names, fact.Name)
	}
	path, facts = argument, Facts{}
	for _, at := range slices.Backward(factStart().FindAllStringSubmatchIndex(argument, -1)) {
		typed, value := argument[at[2]:at[3]], path[at[1]:]
		name := factName(typed)
		switch {
		case name == "pe": // a part of a mapping, as in ppr:4:socket:PE=2
			continue
		case strings.ContainsAny(value, `/\`) && !slices.Contains([]string{columnFact, whereFact, unitFact}, name):
			return path, facts, nil // a folder's name
		case !slices.Contains(names, name):
			return "", nil, fmt.Errorf("%s: %w", argument, suggest.Unknown("fact", typed, names))
		}
		if err := facts.Set(name, value); err != nil {
			return "", nil, fmt.Errorf("%s: %w", argument, err)
		}
		path = path[:at[0]]
	}
	return path, facts, nil
}

var plainWord = input.Pattern(`^[\w=.,:/-]+$`)

// flag is a flag about a column, ready to be pasted into a shell.
func flag(fact, heading, value string) string {
	text := heading + "=" + value
	if !plainWord().MatchString(text) {
		text = "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	return "--" + fact + " " + text
}

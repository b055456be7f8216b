package measured

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// Limits on a point-to-point benchmark.
const (
	maxPairs  = 1024
	maxWindow = 4096
)

// otherNames has the usual name for each other one.
var otherNames = map[string]string{
	"pingpong": "latency", "multi_lat": "latency", "bw": "bandwidth", "mbw_mr": "bandwidth", "uniband": "bandwidth", "biband": "bibw", "broadcast": "bcast",
}

// allRanksPair has the benchmarks in which the first half of the ranks pairs with the second.
var allRanksPair = []string{"multi_lat", "mbw_mr", "uniband", "biband"}

func programName(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(document.Canonical(name), "osu_"), "mpi_")
}

// benchmarkName is the usual spelling of a benchmark's name.
func benchmarkName(name string) string {
	return cmp.Or(otherNames[programName(name)], programName(name))
}

func isBenchmark(name string) bool { return name != "" && new(Setup).setBenchmark(name) == nil }

func (s *Setup) setBenchmark(name string) (err error) {
	name = benchmarkName(name)
	for s.Kind = TwoStreams; s.Kind != Collective; s.Kind-- {
		if name == s.Benchmark() {
			return nil
		}
	}
	s.Collective, err = scenarios.ParseCollective(name)
	if err == nil && s.Collective.Neighbourly() {
		return fmt.Errorf("%s needs a topology, which a benchmark's output does not give", name)
	}
	return err
}

// read makes the row. OwnNames has, by fact, the name in the table that the user's flag stands for.
func (r *reading) read(t *table, ownNames map[string]string) error {
	if err := askFor(r.facts, "these numbers", benchmarkFact); err != nil {
		return err
	}
	if err := r.setBenchmark(r.facts[benchmarkFact]); err != nil {
		return r.withHint(benchmarkFact, err)
	}
	if err := r.takeCells(t, ownNames); err != nil {
		return err
	}
	if err := r.readValue(); err != nil {
		return err
	}
	if r.Kind == Collective {
		return r.readCollective()
	}
	return r.readPairs(t)
}

// takeCells lays the row's own facts over the others. A flag stands in for a name that collsim does not know.
func (r *reading) takeCells(t *table, ownNames map[string]string) error {
	for _, fact := range cellFacts {
		cell, given := r.cell(fact), r.given[fact]
		if noValue().MatchString(cell) {
			cell = ""
		}
		if cell == "" || given == "" || r.knows(fact, cell) {
			r.facts[fact] = cmp.Or(cell, r.facts[fact])
			if own := cmp.Or(cell, t.stated[fact]); own != "" && given != "" && fact != benchmarkFact && !isSame(own, given) && !r.noted[fact] {
				r.noted[fact] = true
				r.notef(r.line, "the file gives its own %s, so --%[1]s %s does not apply here", fact, given)
			}
			continue
		}
		heading := r.header.name(r.header.of[fact])
		if other := ownNames[fact]; other != "" && !isSame(other, cell) {
			return fmt.Errorf("the column %q has both %q and %q, which collsim does not know, and --%s can stand for only one. Pick it with %s, or give a list after %s",
				heading, other, cell, fact, flag(whereFact, heading, cell), flag(columnFact, heading, runFact))
		}
		ownNames[fact] = cell
		r.notef(r.line, "the %s %q is read as %s", fact, cell, given)
	}
	return nil
}

// cellFacts are those that a column can give. The component comes before the algorithms that it has.
var cellFacts = []string{
	benchmarkFact, levelFact, ranksFact, nodesFact, perNodeFact, mapByFact, componentFact, algorithmFact, segmentFact, fanoutFact,
	radixFact, maxRequestsFact, datatypeFact, statisticFact, pairsFact, windowFact, sizeFact,
}

// knows reports whether a name is one that the fact can have. It is true for facts that are no names.
func (r *reading) knows(fact, name string) bool {
	var err error
	switch fact {
	case benchmarkFact:
		return isBenchmark(name)
	case levelFact:
		_, err = parseLevel(name)
	case mapByFact:
		_, err = scenarios.ParseMapping(name)
	case algorithmFact:
		if name = algorithmName(name); name != "" && r.Kind == Collective && !isNumber(name) {
			_, err = algorithms.Default().Menus(document.Canonical(r.facts[componentFact])).Find(r.Collective, name)
		}
	}
	return err == nil
}

// withHint says how to deal with a name in a cell that collsim does not know.
func (r *reading) withHint(fact string, err error) error {
	if err == nil || r.cell(fact) != r.facts[fact] {
		return err
	}
	return fmt.Errorf("%w\nSay what %q stands for with --%s, or pick other rows with --where", err, r.cell(fact), fact)
}

// fact is the text of a fact, which now counts as read unless a flag stood in for the cell.
func (r *reading) fact(name string) string {
	cell := r.cell(name)
	r.used[name] = cell == r.facts[name] || noValue().MatchString(cell)
	return strings.TrimSpace(r.facts[name])
}

// whole reads a fact that counts something. It is 0 if the fact is absent.
func (r *reading) whole(fact string, lowest, highest int) (n int, err error) {
	text := r.fact(fact)
	if text == "" {
		return 0, nil
	}
	if text == r.cell(fact) {
		var unit string
		text, unit, err = r.notation.plain(text, true)
		text += unit
	}
	if err == nil {
		n, err = read(document.Whole(lowest, highest), text)
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", fact, err)
	}
	return n, nil
}

func parseLevel(name string) (machine.Level, error) {
	var levels []string
	for level := range machine.LevelCount {
		levels = append(levels, level.String())
	}
	return read(document.OneOf[machine.Level]("level", levels...), name)
}

func algorithmName(text string) string {
	name := strings.TrimSuffix(document.Canonical(text), ".0")
	if slices.Contains([]string{"0", "default", "ignore"}, name) {
		return ""
	}
	return name
}

func (r *reading) readMapping() error {
	mapping, err := scenarios.ParseMapping(cmp.Or(r.fact(mapByFact), string(machine.BySlot)))
	r.MapBy = string(mapping)
	if i, ok := r.header.of[mapByFact]; ok && r.header.columns[i].doubt == shownByValues {
		r.notef(r.header.line, "the column %q holds mappings of mpirun's, so it is read as map-by", r.header.name(i))
	}
	return r.withHint(mapByFact, err)
}

func (r *reading) readPairs(t *table) (err error) {
	subject := "this " + r.Benchmark() + " benchmark"
	if err := askFor(r.facts, subject, levelFact); err != nil {
		return err
	}
	if r.Level, err = parseLevel(r.fact(levelFact)); err != nil {
		return r.withHint(levelFact, err)
	}
	if r.Pairs, err = r.whole(pairsFact, 1, maxPairs); err != nil {
		return err
	}
	// A flag for the ranks may be meant for other files, so it counts only where all ranks are known to pair up.
	allPair := slices.Contains(allRanksPair, programName(r.facts[benchmarkFact]))
	if hasOwnRanks := r.cell(ranksFact) != "" || t.stated[ranksFact] != ""; r.Pairs == 0 && (allPair || hasOwnRanks) {
		if err := askFor(r.facts, subject, ranksFact); err != nil {
			return err
		}
		count, err := r.whole(ranksFact, 2, 2*maxPairs)
		if r.Pairs = count / 2; err != nil {
			return err
		}
	}
	if r.Pairs = max(r.Pairs, 1); r.Pairs > 1 && r.Kind == PingPong {
		r.Kind = ManyPingPongs
	}
	if r.IsStream() {
		r.Acknowledged = r.Kind == TwoStreams && programName(r.facts[benchmarkFact]) == "biband"
		if r.Window, err = r.whole(windowFact, 1, maxWindow); err != nil {
			return err
		}
	}
	if r.Level == machine.Network && (r.Pairs > 1 || r.facts[waitingFact] != "") {
		return r.readNodesOfPairs()
	}
	return nil
}

// readNodesOfPairs finds how many nodes the pairs were on, and so how many shared a NIC.
func (r *reading) readNodesOfPairs() error {
	nodes, nodesErr := r.whole(nodesFact, 1, ranks.MaxRanks)
	perNode, perNodeErr := r.whole(perNodeFact, 1, ranks.MaxRanks)
	if err := cmp.Or(nodesErr, perNodeErr, r.readMapping()); err != nil {
		return err
	}
	active, waiting, dealt := 2*r.Pairs, atoi(r.facts[waitingFact]), r.MapBy == string(machine.ByNode)
	if perNode == 0 && nodes > 0 && waiting > 0 {
		perNode = ceilDiv(active+waiting, nodes)
	}
	switch {
	case perNode > 0 && !dealt:
		nodes = ceilDiv(active, perNode)
	case nodes == 0 && waiting > 0 && !dealt:
		r.notef(r.line, "this table used only the first ranks of its job, which may have shared a node; give --nodes, and collsim will check")
		nodes = 2
	case nodes == 0 && r.cell(pairsFact) != "": // as the manual's layout says
		nodes = 2
	case nodes == 0 || nodes == 1 && r.cell(nodesFact) == "": // that flag is for other files
		r.notef(r.line, "the pairs are taken to be on 2 nodes, and to share their NICs; if the job had more, give --nodes")
		nodes = 2
	}
	if r.Nodes = min(nodes, active); r.Nodes == 1 || dealt && r.Pairs%r.Nodes == 0 {
		return skipped(fmt.Sprintf("with these nodes and --map-by %s, the two ranks of a pair were on one node, so the level is not network", r.MapBy))
	}
	if r.Pairs == 1 {
		r.Nodes, r.MapBy = 0, ""
	}
	return nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func (r *reading) readCollective() error {
	if err := r.readJob(); err != nil {
		return err
	}
	r.Algorithm, r.Component, r.Datatype = algorithmName(r.fact(algorithmFact)), document.Canonical(r.fact(componentFact)), r.fact(datatypeFact)
	if name := r.facts[algorithmFact]; !r.knows(algorithmFact, name) {
		_, err := algorithms.Default().Menus(r.Component).Find(r.Collective, r.Algorithm)
		return r.withHint(algorithmFact, err)
	}
	statistic, statisticErr := choose(Facts{statisticFact: r.fact(statisticFact)}, statisticFact, "avg", "max")
	loop, loopErr := choose(r.facts, loopFact, "osu", "pico", imbLoop)
	r.Slowest, r.PICO = r.Slowest || statistic == "max", loop == "pico"
	if err := cmp.Or(r.readMapping(), r.readKnobs(), statisticErr, loopErr); err != nil {
		return err
	}
	if version := imbVersion(r.facts[versionFact]); loop == imbLoop && r.Collective.ReducesAndScatters() && version.sizesAreBlocks() {
		if version == "" {
			r.notef(r.line, "the file does not name its version of Intel's benchmarks, so the size of %s is read as one rank's block, as since 2019", r.Benchmark())
		}
		if r.Bytes > sim.MaxBytes/sim.Bytes(r.Ranks) {
			return fmt.Errorf("%d blocks of %v are above the largest size, %v", r.Ranks, r.Bytes, sim.MaxBytes)
		}
		r.Bytes *= sim.Bytes(r.Ranks)
	}
	return nil
}

// readJob reads the ranks, the nodes and the ranks per node. Any two of them will do.
func (r *reading) readJob() error {
	var errs [3]error
	r.Ranks, errs[0] = r.whole(ranksFact, 1, ranks.MaxRanks)
	r.Nodes, errs[1] = r.whole(nodesFact, 1, ranks.MaxRanks)
	r.RanksPerNode, errs[2] = r.whole(perNodeFact, 1, ranks.MaxRanks)
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	r.Waiting = min(atoi(r.facts[waitingFact]), ranks.MaxRanks-r.Ranks)
	missing := []string{ranksFact, nodesFact, algorithmFact}
	if r.RanksPerNode > 0 && r.Ranks+r.Nodes > 0 {
		missing = missing[2:]
		r.Ranks = cmp.Or(r.Ranks, int(min(int64(r.Nodes)*int64(r.RanksPerNode), math.MaxInt32)))
		r.Nodes = cmp.Or(r.Nodes, ceilDiv(r.Ranks+r.Waiting, r.RanksPerNode))
	}
	if err := askFor(r.facts, "this "+r.Benchmark(), missing...); err != nil {
		return err
	}
	switch job := r.Ranks + r.Waiting; {
	case r.Ranks > ranks.MaxRanks:
		return errors.New("the job has more than the limit of " + strconv.Itoa(ranks.MaxRanks) + " ranks")
	case r.RanksPerNode > 0 && ceilDiv(job, r.RanksPerNode) > r.Nodes:
		return fmt.Errorf("%d ranks do not fit on %d nodes with %d on each; correct ranks, nodes or ranks-per-node", job, r.Nodes, r.RanksPerNode)
	case r.Nodes > job && r.cell(nodesFact) != "" && r.facts[mapByFact] == "":
		return fmt.Errorf("nodes: %d is more than the %d ranks; are the two columns swapped?", r.Nodes, job)
	}
	return nil
}

func (r *reading) readKnobs() error {
	if r.Algorithm == "" {
		return nil // Open MPI reads them only for an algorithm that is forced
	}
	if r.fact(segmentFact) != "" {
		size, err := r.bytes(segmentFact)
		if r.SegmentSize = (Knob[sim.Bytes]{size, true}); err != nil {
			return err
		}
	}
	for i, knob := range []*Knob[int32]{&r.Fanout, &r.Radix, &r.MaxRequests} {
		fact := []string{fanoutFact, radixFact, maxRequestsFact}[i]
		n, err := r.whole(fact, 0, math.MaxInt32)
		if *knob = (Knob[int32]{int32(n), r.facts[fact] != ""}); err != nil {
			return err
		}
	}
	return nil
}

// choose reads a fact that is one of some names, and by default the first.
func choose(facts Facts, name string, names ...string) (string, error) {
	return read(document.Named(name, names...), cmp.Or(strings.TrimSpace(facts[name]), names[0]))
}

// read reads text as a scenario file would.
func read[V any](t document.Type[V], text string) (V, error) {
	value, err := t.Read(document.NewScalar(document.Position{}, text))
	if cause := errors.Unwrap(err); cause != nil {
		err = cause // without the empty position
	}
	return value, err
}

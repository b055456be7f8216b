package measured

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// Limits on a stream.
const (
	maxPairs  = 1024
	maxWindow = 4096
)

// benchmarkName is the usual spelling of a benchmark's name.
func benchmarkName(name string) string {
	name = strings.TrimPrefix(strings.TrimPrefix(document.Canonical(name), "osu_"), "mpi_")
	return cmp.Or(map[string]string{
		"pingpong": "latency", "bw": "bandwidth", "mbw_mr": "bandwidth", "uniband": "bandwidth", "biband": "bibw", "broadcast": "bcast",
	}[name], name)
}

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

// row reads a record, given all that is known of it.
func (r *record) row(facts Facts) (Row, error) {
	var row Row
	if err := askFor(facts, "these numbers", benchmarkFact); err != nil {
		return row, err
	}
	if err := row.setBenchmark(facts[benchmarkFact]); err != nil {
		return row, err
	}
	if err := r.readValue(&row); err != nil {
		return row, err
	}
	if row.Kind == Collective {
		return row, row.readCollective(facts)
	}
	return row, row.readPair(facts)
}

func (r *record) readValue(row *Row) (err error) {
	isStream := row.isStream()
	if r.unit == megabytesPerSecond && !isStream {
		return fmt.Errorf("this is bandwidth in MB/s, and %s needs times", row.Benchmark())
	}
	if r.unit > 0 && isStream {
		return fmt.Errorf("these are times, and %s needs MB/s", row.Benchmark())
	}
	if r.size == "" && row.Benchmark() != "barrier" {
		return errors.New("the size is missing")
	}
	if row.Bytes, err = sim.ParseBytes(cmp.Or(r.size, "0")); err != nil {
		return err
	}
	if r.value == "" {
		return errors.New("the measured value is missing")
	}
	value, err := read(document.Number(0, 1e12), r.value)
	if isStream && value > 0 {
		row.Time = sim.Rate(value * 1e6).Time(row.Bytes)
	} else {
		row.Time = sim.Duration(cmp.Or(r.unit, microseconds)).Scale(value)
	}
	return err
}

func (s *Setup) readPair(facts Facts) error {
	if err := askFor(facts, "this "+s.Benchmark()+" benchmark", levelFact); err != nil {
		return err
	}
	var levels []string
	for level := range machine.LevelCount {
		levels = append(levels, level.String())
	}
	var levelErr, pairsErr error
	s.Level, levelErr = read(document.OneOf[machine.Level]("level", levels...), facts[levelFact])
	s.Pairs, pairsErr = read(document.Whole(1, maxPairs), cmp.Or(facts[pairsFact], "1"))
	var windowErr error
	if s.isStream() && facts[windowFact] != "" {
		s.Window, windowErr = read(document.Whole(1, maxWindow), facts[windowFact])
	}
	return cmp.Or(levelErr, pairsErr, windowErr)
}

func (row *Row) readCollective(facts Facts) (err error) {
	if err := askFor(facts, "this "+row.Benchmark(), ranksFact, nodesFact, algorithmFact); err != nil {
		return err
	}
	if row.Ranks, err = read(document.Whole(1, ranks.MaxRanks), facts[ranksFact]); err != nil {
		return fmt.Errorf("ranks: %w", err)
	}
	if row.Nodes, err = read(document.Whole(1, row.Ranks), facts[nodesFact]); err != nil {
		return fmt.Errorf("nodes: %w", err)
	}
	if row.Algorithm = strings.TrimSuffix(document.Canonical(facts[algorithmFact]), ".0"); slices.Contains([]string{"0", "default", "ignore"}, row.Algorithm) {
		row.Algorithm = ""
	}
	row.Component, row.Datatype = document.Canonical(facts[componentFact]), facts[datatypeFact]

	mapBy, mapErr := scenarios.ParseMapping(cmp.Or(strings.TrimSpace(facts[mapByFact]), string(machine.BySlot)))
	statistic, statisticErr := choose(facts, statisticFact, "avg", "max")
	loop, loopErr := choose(facts, loopFact, "osu", "pico", "imb")
	row.MapBy, row.Slowest, row.PICO = string(mapBy), statistic == "max", loop == "pico"
	return cmp.Or(mapErr, statisticErr, loopErr)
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

// askFor asks for all the missing facts at once.
func askFor(facts Facts, subject string, names ...string) error {
	var questions string
	for _, fact := range GivenFacts() {
		if slices.Contains(names, fact.Name) && facts[fact.Name] == "" {
			questions += fmt.Sprintf("\n  --%-10s %s", fact.Name, fact.Doc)
		}
	}
	if questions == "" {
		return nil
	}
	return fmt.Errorf("the file does not say enough about %s. Give these as flags, or after the file's name as FILE:NAME=VALUE%s", subject, questions)
}

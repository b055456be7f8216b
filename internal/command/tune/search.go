// Package tune finds the rules files that make a scenario's collectives fastest.
//
// The steps of all points are sorted into series, one for each collective and
// communicator size, because a band of a rules file knows no more than that.
// A series is a point of a sweep, and so can be sharded and resumed. It depends
// only on the scenario: a shard works out again the series that it needs.
package tune

import (
	"context"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/sweep"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

// Options say what counts as best.
type Options struct {
	// Commutative promises that no operation depends on the order of operands.
	Commutative bool
	// MinGain is the share of the default's time that a rule must save.
	MinGain float64
	// Average minimises the mean latency of the ranks, not that of the slowest.
	Average bool
}

// DefaultMinGain is the gain below which a rule is not worth having.
const DefaultMinGain = 0.03

// Search is a tuning search, as the points of a sweep.
type Search struct {
	// Warnings say what in the scenario is not tuned, and why.
	Warnings []string

	options Options
	source  sweep.Points
	series  []*series
	// hasOldHan: a han whose rules cannot name algorithms serves some call.
	hasOldHan bool
}

var _ sweep.Tasks = (*Search)(nil)

// MeetsHan reports whether han serves some call, so that it may get a rules file.
func (s *Search) MeetsHan() bool {
	return slices.ContainsFunc(s.series, func(series *series) bool {
		return slices.ContainsFunc(series.ownTrials(), func(t *trial) bool { return t.viaHan })
	})
}

// Len is the number of series.
func (s *Search) Len() int { return len(s.series) }

// Label names a series.
func (s *Search) Label(i int) (name string, point results.Point) {
	name, _ = s.source.Label(0)
	return name, results.Point{{Key: "collective", Value: s.series[i].collective.String()}, {Key: "ranks", Value: s.series[i].ranks}}
}

// Scenario is the first of a series' trials.
func (s *Search) Scenario(i int) (*scenarios.Scenario, error) {
	return &s.series[i].cells[0].trials[0].scenario, nil
}

// Fingerprint is equal for searches that give the same results.
func (s *Search) Fingerprint() string { return sweep.Digest("tune", s.source.Fingerprint(), s.options) }

// Effort is a rough guess at what a series takes.
func (s *Search) Effort(i int) run.Effort {
	const memoryPerRank, memoryPerPair = 16 * sim.KiB, 240
	series := s.series[i]
	effort := run.Effort{Memory: sim.Bytes(series.ranks) * memoryPerRank}
	if series.collective.Flow() == coll.Exchanging {
		effort.Memory += sim.Bytes(series.ranks) * sim.Bytes(series.ranks) * memoryPerPair
	}
	for _, c := range series.cells {
		effort.Messages += series.effort(c)
	}
	return effort
}

// Do tunes one series. Progress gets how much of its Effort is done.
func (s *Search) Do(ctx context.Context, i int, progress func(messages int64)) (results.Run, error) {
	series := s.series[i]
	b := newBench(s.options)
	defer b.close()
	chosen, err := s.solve(ctx, b, series, s.options.Commutative, progress)
	if err != nil {
		return results.Run{}, err
	}
	var unrestricted *solution
	if series.collective.Reduces() && !s.options.Commutative {
		if unrestricted, err = s.solve(ctx, b, series, true, func(int64) {}); err != nil {
			return results.Run{}, err
		}
	}
	result := series.cells[0].trials[0].described
	result.Steps, result.Warnings = []results.Step{}, slices.Concat(s.Warnings, series.warnings())
	if len(series.libraries) > 1 {
		result.Library = "" // the Tuning lists them
	}
	result.Tuning = series.describe(s.options, chosen, unrestricted)
	return result, nil
}

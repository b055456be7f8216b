package run

import (
	"context"
	"slices"
	"strings"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
	"github.com/collsim/collsim/sim/trace/critical"
)

const osNoise = "CPU, for OS noise"

// improvement is a better machine to try.
type improvement struct {
	name  string
	apply func(*machine.Machine)
}

func improvements(m *machine.Machine, p *machine.Placement) []improvement {
	var all []improvement
	if m.Model != machine.Hierarchical || p.Nodes() > 1 {
		all = append(all,
			improvement{"half the network latency", func(m *machine.Machine) { m.ScaleLatency(0.5) }},
			improvement{"twice the network bandwidth", func(m *machine.Machine) { m.ScaleBandwidth(2) }})
	}
	if m.Model == machine.Hierarchical && p.Nodes() < p.Ranks() {
		all = append(all,
			improvement{"half the latency in a node", func(m *machine.Machine) {
				for i := range m.Levels {
					m.Levels[i].Latency /= 2
					m.Levels[i].Step /= 2
					m.Levels[i].Setup /= 2
					m.Caches.Between[i].Latency /= 2
				}
			}},
			improvement{"twice the bandwidth in a node", func(m *machine.Machine) {
				for i := range m.Levels {
					m.Levels[i].EagerBandwidth *= 2
					m.Levels[i].Bandwidth *= 2
					m.Caches.Between[i].ReadRate *= 2
					m.Caches.Between[i].WriteRate *= 2
				}
				m.Memory.Bandwidth *= 2
				m.Memory.DRAMBandwidth *= 2
				m.Memory.UncachedRate *= 2
			}})
	}
	return all
}

// findBottlenecks adds to the result of a traced simulation what limits each
// collective, and the application.
func (st *study) findBottlenecks(ctx context.Context, s *simulation, result *results.Run) error {
	finder, times := critical.NewFinder(s.trace), result.Times()
	for i, timed := range times {
		switch {
		case i == len(s.steps):
			timed.Bottleneck = s.bottleneck(finder.Run().Pieces, result.Application.Iterations)
		case s.steps[i].IsCall():
			pieces, calls := s.watch.slowestPaths(finder, i)
			entering := sim.Duration(s.plan.withCallOverhead(results.Latency{}).Max) * sim.Duration(calls)
			pieces = append(pieces,
				critical.Piece{Category: critical.Overhead, Rank: trace.None, End: entering},
				critical.Piece{Category: critical.Queueing, Resource: osNoise, Rank: trace.None, End: s.steps[i].paused * sim.Duration(calls)})
			timed.Bottleneck = s.bottleneck(pieces, calls)
		}
	}
	for _, better := range improvements(&st.scenario.Machine, s.plan.Placement) {
		scenario := *st.scenario
		better.apply(&scenario.Machine)
		changed, err := st.time(ctx, scenario, s.plan.options.repetition)
		if err != nil {
			return err
		}
		for i, timed := range changed.Times() {
			if b := times[i].Bottleneck; b != nil {
				b.WhatIf = append(b.WhatIf, results.WhatIf{Change: better.name, Time: timed.Time})
			}
		}
	}
	return nil
}

// noteStay keeps what the critical path of a step starts and ends at.
func (t *timing) noteStay(rank int, entering bool, at sim.Time) {
	if stays := t.stays[rank]; entering {
		t.stays[rank] = append(stays, critical.Stay{Entered: at})
	} else {
		stays[len(stays)-1].Left = at
	}
}

// slowestPaths joins the paths of the rank with the greatest latency through all timed calls of a step.
func (w *stopwatch) slowestPaths(finder *critical.Finder, step int) (pieces []critical.Piece, calls int) {
	t := &w.steps[step]
	inCall := make([]critical.Stay, len(t.stays))
	for call := range t.stays[t.slowest] {
		for rank, stays := range t.stays {
			inCall[rank] = stays[call]
		}
		pieces = append(pieces, finder.Through(inCall, t.slowest).Pieces...)
	}
	return pieces, len(t.stays[t.slowest])
}

// bottleneck is the mean of several calls or iterations.
func (s *simulation) bottleneck(pieces []critical.Piece, calls int) *results.Bottleneck {
	b := &results.Bottleneck{Path: []results.Share{}, WhatIf: []results.WhatIf{}}
	// Rounding the running sum, and not each share, keeps the total exact.
	var sum, shown sim.Duration
	for _, share := range (critical.Path{Pieces: s.blameNoise(pieces)}).Shares() {
		sum += share.Time
		if mean := sum/sim.Duration(calls) - shown; mean > 0 {
			b.Path = append(b.Path, results.Share{Category: share.Category.String(), Resource: share.Resource, Time: results.Time(mean)})
			shown += mean
		}
	}
	return b
}

// blameNoise renames what a trace cannot tell from work: a late rank's delay,
// and the time in which the operating system had a CPU.
func (s *simulation) blameNoise(pieces []critical.Piece) []critical.Piece {
	var stolen []critical.Piece
	for i := range pieces {
		piece := &pieces[i]
		if piece.Category == critical.Computing && !s.steps[piece.Step].IsCompute && s.steps[piece.Step].Custom == nil {
			piece.Category = critical.Waiting
		}
		needsCPU := slices.Contains([]critical.Category{critical.Overhead, critical.Copying, critical.Reducing, critical.Computing}, piece.Category)
		if piece.Rank == trace.None || !needsCPU && !strings.HasSuffix(piece.Resource, "port") {
			continue
		}
		if lost := s.noise.Stolen(piece.Rank, piece.Start, piece.End); lost > 0 {
			piece.End -= lost
			stolen = append(stolen, critical.Piece{Category: critical.Queueing, Resource: osNoise, End: lost})
		}
	}
	return append(pieces, stolen...)
}

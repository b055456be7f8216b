package tune

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/tuned/rules"
	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

// bench times trials. Each candidate reaches tuned as the text of a rules file,
// so it runs just as it will from the file that the search writes.
type bench struct {
	average bool
	runner  *run.Runner
}

func newBench(options Options) *bench {
	return &bench{average: options.Average, runner: run.NewRunner(run.Options{})}
}

func (b *bench) close() { b.runner.Close() }

// prepare plans the trial under the rules of other collectives and, unless it is nil, a rule for its own.
func (t *trial) prepare(others []rules.Block, c *candidate) (*run.Plan, error) {
	if c != nil {
		others = append(slices.Clip(others), everywhere(t.step().Collective, []rules.Rule{c.from(0)}))
	}
	scenario := t.scenario
	scenario.FS = input.From(scenario.FS).With(input.Resolve(scenario.Dir, ownRules), text(others))
	return run.Prepare(&scenario, run.Options{})
}

func (c candidate) from(size sim.Bytes) rules.Rule {
	return rules.Rule{Size: size, Algorithm: c.algorithm, Tuning: coll.Tuning{Fanout: c.fanout, SegmentSize: c.segmentSize}}
}

// everywhere applies rules to communicators of any size.
func everywhere(k coll.Collective, bySize []rules.Rule) rules.Block {
	return rules.Block{Collective: k, Bands: []rules.Band{{Rules: bySize}}}
}

func text(blocks []rules.Block) []byte {
	var buffer bytes.Buffer
	_ = rules.Write(&buffer, blocks, func(coll.Collective, int) string { return "" }) // a buffer takes all
	return buffer.Bytes()
}

// runKey is all that a trial's time depends on.
type runKey struct {
	trial     *trial
	algorithm *coll.Algorithm
	tuning    coll.Tuning
	others    string // the rules of other collectives, if it calls any
}

// outcome is a latency, or a time that it is known to exceed.
type outcome struct {
	results.Contender
	cutOff bool
}

// time runs a candidate, unless the same algorithm with the same knobs has run
// before. It may give up on one that takes longer than the limit.
func (s *series) time(ctx context.Context, b *bench, t *trial, others []rules.Block, c candidate, limit sim.Duration) (outcome, error) {
	plan, err := t.prepare(others, &c)
	if err != nil {
		return outcome{}, err
	}
	choice := plan.Steps[0].Choice
	key := runKey{trial: t, algorithm: choice.Algorithm, tuning: heeded(choice)}
	if len(nested(choice.Algorithm)) > 0 || t.loopsOnBarrier() {
		key.others = string(text(others))
	}
	if known, found := s.times[key]; found && (!known.cutOff || sim.Duration(known.Latency) >= limit) {
		return known, nil
	}

	// Only where all ranks start at 0 is the slowest rank's latency the end of the run.
	var deadline sim.Time
	if t.scenario.Measure == scenarios.Once && !b.average && limit != sim.Never {
		deadline = limit
	}
	found := outcome{Contender: results.Contender{Algorithm: choice.Algorithm.Name, Fanout: key.tuning.Fanout, SegmentSize: key.tuning.SegmentSize}}
	switch result, err := b.runner.RunPlan(ctx, plan, deadline); {
	case errors.Is(err, ranks.ErrOverdue):
		found.Latency, found.cutOff = results.Time(limit), true
		s.spent.CutOff++
	case err != nil:
		return found, err
	default:
		if found.Latency = result.Steps[0].Latency.Max; b.average {
			found.Latency = result.Steps[0].Latency.Avg
		}
		s.spent.Finished++
	}
	s.times[key] = found
	return found, nil
}

// heeded is the knobs that make a difference to what runs.
func heeded(c *coll.Choice) (t coll.Tuning) {
	if c.Algorithm.Knobs&coll.SegmentSize != 0 {
		t.SegmentSize = c.Tuning.SegmentSize
	}
	if c.Algorithm.Knobs&coll.Fanout != 0 {
		t.Fanout = c.Tuning.Fanout
	}
	if c.Algorithm.Knobs&coll.MaxRequests != 0 {
		t.MaxRequests = c.Tuning.MaxRequests
	}
	return t
}

package tune

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/han"
	hanrules "github.com/collsim/collsim/algorithms/han/rules"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/algorithms/tuned/rules"
	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

// bench times trials. Each candidate reaches tuned and han as the text of their rules
// files, so it runs just as it will from the files that the search writes.
type bench struct {
	average bool
	runner  *run.Runner
}

func newBench(options Options) *bench {
	return &bench{average: options.Average, runner: run.NewRunner(run.Options{})}
}

func (b *bench) close() { b.runner.Close() }

// run times a plan's step. A deadline other than 0 may end it with ranks.ErrOverdue.
func (b *bench) run(ctx context.Context, plan *run.Plan, deadline sim.Time) (results.Time, error) {
	result, err := b.runner.RunPlan(ctx, plan, deadline)
	switch {
	case err != nil:
		return 0, err
	case b.average:
		return result.Steps[0].Latency.Avg, nil
	}
	return result.Steps[0].Latency.Max, nil
}

const (
	ownSource   = "collsim tune"
	ownRules    = "rules"
	ownHanRules = "han.rules"
)

func ownSetting(name, value string) mca.Setting {
	return mca.Setting{Name: name, Value: value, Source: ownSource}
}

// prepare plans the trial with the files and settings that some rules need, and with more settings.
func (t *trial) prepare(r Result, more ...mca.Setting) (*run.Plan, error) {
	scenario := t.scenario
	forTuned, forHan := r.texts()
	files := input.From(scenario.FS).With(input.Resolve(scenario.Dir, ownRules), forTuned)
	paths := Paths{Tuned: ownRules}
	if forHan != nil {
		paths.Han, files = ownHanRules, files.With(input.Resolve(scenario.Dir, ownHanRules), forHan)
	}
	scenario.FS, scenario.MCA = files, slices.Concat(scenario.MCA, paths.settings(), more)
	return run.Prepare(&scenario, run.Options{})
}

// texts is the two files without their headers. A buffer takes all, so there is no error.
func (r Result) texts() (forTuned, forHan []byte) {
	var tunedFile, hanFile bytes.Buffer
	_ = rules.Write(&tunedFile, r.blocks(), func(coll.Collective, int) string { return "" })
	if r.HasHanRules() {
		_ = hanrules.Write(&hanFile, r.hanBlocks())
	}
	return tunedFile.Bytes(), hanFile.Bytes()
}

// with adds to the rules of other series one for all sizes of this one.
func (s *series) with(others Result, c candidate) Result {
	return append(slices.Clone(others), s.band([]results.TunedRule{c.from(0)})).sorted()
}

// runKey is all that a trial's time depends on.
type runKey struct {
	trial     *trial
	algorithm *coll.Algorithm
	tuning    coll.Tuning
	others    string // the rules of other series, if it calls any collective
}

// outcome is a latency, or a time that it is known to exceed.
type outcome struct {
	results.Contender
	cutOff bool
}

// time runs a candidate, unless the same algorithm with the same knobs has run
// before. It may give up on one that takes longer than the limit.
func (s *series) time(ctx context.Context, b *bench, t *trial, others Result, c candidate, limit sim.Duration) (outcome, error) {
	plan, err := t.prepare(s.with(others, c))
	if err != nil {
		return outcome{}, err
	}
	choice := plan.Steps[0].Choice
	// An old han crashes when it hands allreduce over, and tuned may not be there to take a call.
	if isUseless := choice.Err != nil || c.han == tuned.ComponentName && choice.Worker() != c.han; isUseless {
		return outcome{Contender: results.Contender{Latency: results.Time(limit)}, cutOff: true}, nil
	}
	key := runKey{trial: t, algorithm: choice.Algorithm, tuning: heeded(choice)}
	if len(nested(choice.Algorithm)) > 0 || t.loopsOnBarrier() {
		forTuned, forHan := others.texts()
		key.others = string(forTuned) + string(forHan)
	}
	if known, found := s.times[key]; found && (!known.cutOff || sim.Duration(known.Latency) >= limit) {
		return known, nil
	}

	// Only where all ranks start at 0 is the slowest rank's latency the end of the run.
	var deadline sim.Time
	if t.scenario.Measure == scenarios.Once && !b.average && limit != sim.Never {
		deadline = limit
	}
	found := outcome{Contender: t.contender(choice)}
	switch found.Latency, err = b.run(ctx, plan, deadline); {
	case errors.Is(err, ranks.ErrOverdue):
		found.Latency, found.cutOff = results.Time(limit), true
		s.spent.CutOff++
	case err != nil:
		return found, err
	default:
		s.spent.Finished++
	}
	s.times[key] = found
	return found, nil
}

// timeWithoutHan runs a trial with no rules, and with han below tuned.
func (s *series) timeWithoutHan(ctx context.Context, b *bench, t *trial) (*results.Contender, error) {
	plan, err := t.prepare(nil, ownSetting(han.Priority, "0"))
	if err != nil {
		return nil, err
	}
	found := t.contender(plan.Steps[0].Choice)
	found.Latency, err = b.run(ctx, plan, 0)
	s.spent.Finished++
	return &found, err
}

func (t *trial) contender(choice *coll.Choice) results.Contender {
	knobs := heeded(choice)
	c := results.Contender{Algorithm: choice.Algorithm.Name, Fanout: knobs.Fanout, SegmentSize: knobs.SegmentSize}
	if t.viaHan {
		c.Component = choice.Worker()
	}
	return c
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

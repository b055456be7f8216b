package run

import (
	"cmp"
	"context"
	"slices"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/noise"
)

// study is a scenario that takes several simulations: for noise, for a
// bottleneck, or to check an application's data once and not in every iteration.
type study struct {
	*Runner
	scenario *scenarios.Scenario
	sent     int64 // messages of the simulations so far
}

func isStudy(s *scenarios.Scenario) bool { return s.Noise != nil || s.Bottleneck || iterations(s) > 1 }

// simulations is how often a study runs all of a scenario's iterations.
func (p *Plan) simulations() int {
	count := 1
	if c := p.Scenario.Noise; c != nil {
		count += 1 + c.Runs()
	}
	if p.Scenario.Bottleneck {
		count += len(improvements(&p.Scenario.Machine, p.Placement))
	}
	return count
}

func (st *study) run(ctx context.Context) (results.Run, error) {
	shown, options := *st.scenario, st.options

	// Times do not depend on data, so one iteration with data checks them all.
	var checked *results.Run
	if iterations(&shown) > 1 {
		single := oneIteration(&shown)
		_, result, err := st.simulate(ctx, &single, Options{Detail: options.Detail, DataBudget: options.DataBudget})
		if err != nil {
			return result, err
		}
		checked, shown.Data, options.Detail = &result, scenarios.DataNone, false
	}

	var quiet results.Run
	var spreads []*results.Spread
	if shown.Noise != nil {
		silent := *st.scenario
		silent.Noise = nil
		var err error
		if quiet, err = st.time(ctx, silent, 0); err != nil {
			return describe(&shown), err
		}
		if spreads, options.repetition, err = st.repeat(ctx, &quiet); err != nil {
			return describe(&shown), err
		}
	}
	options.Trace = options.Trace || shown.Bottleneck
	simulation, result, err := st.simulate(ctx, &shown, options)
	if err != nil {
		if !st.options.Trace {
			result.Recording = nil
		}
		return result, err
	}
	if shown.Noise != nil {
		addNoise(&shown, &result, &quiet, spreads)
	}
	if shown.Bottleneck {
		if err := st.findBottlenecks(ctx, simulation, &result); err != nil {
			return simulation.plan.Describe(), err
		}
	}
	if !st.options.Trace {
		result.Recording = nil
	}
	if checked != nil {
		result.Unchecked = checked.Unchecked
		for i, step := range checked.Steps {
			copyVerdict(&result.Steps[i], &step)
			result.Steps[i].Detail = step.Detail
		}
	}
	return result, nil
}

// simulate is one of the study's simulations, with progress counted across all.
func (st *study) simulate(ctx context.Context, s *scenarios.Scenario, options Options) (*simulation, results.Run, error) {
	if report := st.options.Progress; report != nil {
		options.Progress = func(messages int64) { report(st.sent + messages) }
	}
	simulation, result, err := st.once(ctx, s, options)
	for _, step := range result.Steps {
		st.sent += step.Messages * int64(iterations(s))
	}
	return simulation, result, err
}

// time simulates a variant of the scenario for its times alone.
func (st *study) time(ctx context.Context, s scenarios.Scenario, repetition int) (results.Run, error) {
	s.Data, s.Bottleneck, s.Fold = scenarios.DataNone, false, scenarios.FoldOff // it is compared with a full run
	_, result, err := st.simulate(ctx, &s, Options{repetition: repetition})
	return result, err
}

// repeat gives the spread of each of a run's Times, and the repetition whose total is the median.
func (st *study) repeat(ctx context.Context, quiet *results.Run) (spreads []*results.Spread, median int, err error) {
	config := st.scenario.Noise
	samples := make([][]sim.Duration, len(quiet.Times()))
	totals, order := make([]results.Time, config.Runs()), make([]int, config.Runs())
	for repetition := range order {
		result, err := st.time(ctx, *st.scenario, repetition)
		if err != nil {
			return nil, 0, err
		}
		totals[repetition], order[repetition] = result.Time(), repetition
		for i, timed := range result.Times() {
			samples[i] = append(samples[i], sim.Duration(timed.Time))
		}
	}

	for i, timed := range quiet.Times() {
		slices.Sort(samples[i])
		percentile := func(percent int) results.Percentile {
			value, low, high := noise.Percentile(samples[i], percent)
			if !config.IsRandom() {
				low, high = &value, &value
			}
			return results.Percentile{
				Value: results.Time(value), Low: (*results.Time)(low), High: (*results.Time)(high),
				Range: noisyRange(results.Time(value), timed),
			}
		}
		spreads = append(spreads, &results.Spread{
			Seed: config.Seed, Repetitions: len(order), Quiet: timed.Time, P50: percentile(50), P95: percentile(95), P99: percentile(99),
		})
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(totals[a], totals[b]) })
	return spreads, order[(len(order)-1)/2], nil
}

package tune

import (
	"context"
	"math"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
)

// solution is a series' rules, and each trial's time without and with all rules.
type solution struct {
	rules         []results.TunedRule
	before, after map[*trial]results.Contender
	judgements    map[*trial]judgement
	hanOff        map[*trial]*results.Contender
}

// solve tunes a series once, whoever asks first.
func (s *Search) solve(ctx context.Context, b *bench, series *series, commutative bool, progress func(int64)) (*solution, error) {
	commutative = commutative && series.collective.Reduces()
	whatIf := commutative && !s.options.Commutative
	if whatIf { // always second, so that the count of simulations is the same in every shard
		if _, err := s.solve(ctx, b, series, false, progress); err != nil {
			return nil, err
		}
	}
	series.lock.Lock()
	defer series.lock.Unlock()
	if found := series.solutions[commutative]; found != nil {
		return found, nil
	}
	solver := solver{Search: s, series: series, bench: b, commutative: commutative, whatIf: whatIf}
	// A what-if needs no crossovers, unless others call its collective.
	found, err := solver.solve(ctx, !whatIf || series.collective == coll.Reduce || series.hasParts(), progress)
	if err != nil {
		return nil, err
	}
	if series.solutions == nil {
		series.solutions = map[bool]*solution{}
	}
	series.solutions[commutative] = found
	return found, nil
}

type solver struct {
	*Search
	series      *series
	bench       *bench
	commutative bool
	whatIf      bool // it finds out what --commutative would gain
}

func (s solver) solve(ctx context.Context, findCrossovers bool, progress func(int64)) (*solution, error) {
	found := &solution{
		rules: []results.TunedRule{{}}, before: map[*trial]results.Contender{}, after: map[*trial]results.Contender{},
		judgements: map[*trial]judgement{}, hanOff: map[*trial]*results.Contender{},
	}
	var previous candidate
	var done int64
	cells := s.series.cells
	for i, c := range cells {
		winner, fastest, err := s.choose(ctx, c, previous)
		if err != nil {
			return nil, err
		}
		start := c.size
		if i > 0 && winner != previous && findCrossovers {
			if start, err = s.crossover(ctx, cells[i-1], c, previous, winner); err != nil {
				return nil, err
			}
		}
		found.add(winner.from(start))
		for _, t := range c.trials {
			if err := s.record(ctx, found, t, winner, fastest); err != nil {
				return nil, err
			}
		}
		previous, done = winner, done+s.series.effort(c)
		progress(done)
	}
	// As with ranks, the rules stop at twice what was tried.
	if largest := cells[len(cells)-1].size; largest > 0 {
		found.add(candidate{}.from(2 * largest))
	}
	return found, nil
}

// best tries all algorithms, and then the winner with finer segments.
func (s solver) best(ctx context.Context, c *cell, previous candidate, allowed allowance) (candidate, error) {
	candidates := s.withHan(c, s.series.candidates(c, s.commutative, mostSegments))
	finer := s.withHan(c, s.series.candidates(c, s.commutative, mostFineSegments))
	// The last size's winner goes first: it wins ties, and sets a tight limit for the rest.
	if slices.Contains(finer, previous) {
		candidates = slices.Insert(candidates, 0, previous)
	}
	winner, err := s.race(ctx, c.trials, candidates, allowed)
	if err != nil || winner.segmentSize == 0 {
		return winner, err
	}
	finer = slices.DeleteFunc(finer, func(c candidate) bool { return c.algorithm != winner.algorithm })
	return s.race(ctx, c.trials, slices.Insert(finer, 0, winner), allowed)
}

// add appends a rule, if it changes anything.
func (s *solution) add(rule results.TunedRule) {
	last := &s.rules[len(s.rules)-1]
	continued := *last
	switch continued.Size = rule.Size; {
	case last.Size == rule.Size:
		*last = rule
	case continued != rule:
		s.rules = append(s.rules, rule)
	}
}

func (s solver) record(ctx context.Context, into *solution, t *trial, winner, fastest candidate) error {
	before, err := s.series.time(ctx, s.bench, t, nil, candidate{}, sim.Never)
	if err != nil {
		return err
	}
	after, err := s.time(ctx, t, winner, sim.Never)
	if err != nil {
		return err
	}
	into.before[t], into.after[t] = before.Contender, after.Contender
	if t.viaHan && !s.whatIf {
		if into.hanOff[t], err = s.series.timeWithoutHan(ctx, s.bench, t); err != nil {
			return err
		}
	}
	into.judgements[t], err = s.judge(ctx, t, winner, fastest, after.Latency)
	return err
}

// race finds the candidate with the least time, summed over the trials as shares
// of the default's. It must gain enough, and take no longer than is allowed in any trial.
func (s solver) race(ctx context.Context, trials []*trial, candidates []candidate, allowed allowance) (winner candidate, err error) {
	defaults := make([]float64, len(trials))
	for i, t := range trials {
		standard, err := s.time(ctx, t, candidate{}, sim.Never)
		if err != nil {
			return winner, err
		}
		defaults[i] = max(float64(standard.Latency), 1)
	}
	best := float64(len(trials)) * (1 - s.options.MinGain)
	for _, c := range candidates {
		sum := 0.0
		for i := 0; i < len(trials) && sum < best; i++ {
			limit, err := allowed(trials[i], c, defaults[i])
			if err != nil {
				return winner, err
			}
			limit = min(limit, sim.Duration(math.Ceil(defaults[i]*min(best-sum, 1))))
			found, err := s.time(ctx, trials[i], c, limit)
			if err != nil {
				return winner, err
			}
			if sum += float64(found.Latency) / defaults[i]; found.cutOff || sim.Duration(found.Latency) > limit {
				sum = math.Inf(1)
			}
		}
		if sum < best {
			winner, best = c, sum
		}
	}
	return winner, nil
}

// crossoverPrecision is how closely a crossover is found, as a part of its size.
const crossoverPrecision = 16

// crossover finds by bisection the size from which the upper cell's winner takes over.
func (s solver) crossover(ctx context.Context, lower, upper *cell, below, above candidate) (sim.Bytes, error) {
	model, measure := lower.trials[0], tuned.RuleMeasure(s.series.collective)
	step := model.step()
	if len(lower.trials) > 1 || step.Counts != nil || measure == tuned.ElementPerRank {
		return upper.size, nil
	}
	// A unit is the least that a call can grow by.
	elements := int64(1)
	if step.Shared && step.Collective == coll.ReduceScatterBlock {
		elements = int64(s.series.ranks)
	}
	unit := lower.size / sim.Bytes(step.Count/elements)
	contenders := slices.DeleteFunc([]candidate{below, above}, func(c candidate) bool { return c == candidate{} })

	low, high := int64(lower.size/unit), int64((upper.size+unit-1)/unit)
	for high-low > max(1, low/crossoverPrecision) {
		middle := low + (high-low)/2
		between := *model
		between.scenario.Steps = []scenarios.Step{*step}
		between.step().Count, between.step().Input = middle*elements, nil
		winner, err := s.duel(ctx, &between, below, contenders)
		if err != nil {
			return 0, err
		}
		if winner == below {
			low = middle
		} else {
			high = middle
		}
	}
	return min(sim.Bytes(high)*unit, upper.size), nil
}

// duel decides between two neighbouring winners, of which one may be the default and so no contender.
func (s solver) duel(ctx context.Context, t *trial, below candidate, contenders []candidate) (candidate, error) {
	if len(contenders) == 1 {
		return s.race(ctx, []*trial{t}, contenders, s.series.clearlyFaster)
	}
	holder, err := s.time(ctx, t, below, sim.Never)
	if err != nil {
		return below, err
	}
	challenger, err := s.time(ctx, t, contenders[1], sim.Duration(holder.Latency))
	if challenger.cutOff || challenger.Latency >= holder.Latency {
		return below, err
	}
	return contenders[1], err
}

// time runs a candidate under the rules that were found for the calls inside it and around it.
func (s solver) time(ctx context.Context, t *trial, c candidate, limit sim.Duration) (outcome, error) {
	var others Result
	for _, series := range s.reached(s.series, t) {
		found, err := s.Search.solve(ctx, s.bench, series, s.commutative, func(int64) {})
		if err != nil {
			return outcome{}, err
		}
		others = append(others, series.band(found.rules))
	}
	return s.series.time(ctx, s.bench, t, others.sorted(), c, limit)
}

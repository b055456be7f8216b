package tune

import (
	"context"
	"math"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/sim"
)

// This file keeps out the rules whose gain may be only an error of the model.

// margin is the factor by which the ratio of the default's time to a candidate's
// may be wrong, or 0 under the textbook models. Differs is false if the candidate
// runs just what the default does.
func (s *series) margin(t *trial, c candidate) (factor float64, differs bool, err error) {
	standard, err := t.prepare(nil)
	if err != nil {
		return 0, false, err
	}
	ruled, err := t.prepare(s.with(nil, c))
	if err != nil {
		return 0, false, err
	}
	a, b := &standard.Steps[0], &ruled.Steps[0]
	differs = a.Choice.Algorithm != b.Choice.Algorithm || heeded(a.Choice) != heeded(b.Choice)
	doubt, applies := standard.Doubt(a)
	if !applies {
		return 0, differs, nil
	}
	other, _ := ruled.Doubt(b)
	return doubt.Against(other), differs, nil
}

// allowance is the longest that a candidate may take in a trial, given the default's time.
type allowance func(t *trial, c candidate, standard float64) (sim.Duration, error)

func noSlower(_ *trial, _ candidate, standard float64) (sim.Duration, error) {
	return sim.Duration(math.Ceil(standard)), nil
}

func (s *series) clearlyFaster(t *trial, c candidate, standard float64) (sim.Duration, error) {
	factor, differs, err := s.margin(t, c)
	if err != nil || factor == 0 || !differs {
		return sim.Duration(math.Ceil(standard)), err
	}
	return sim.Duration(math.Ceil(standard/factor)) - 1, nil
}

// choose finds a cell's rule, and the fastest candidate. They differ if that one
// is too close to the default to call. A slower one can then still win, if its
// own time is less in doubt.
func (s solver) choose(ctx context.Context, c *cell, previous candidate) (winner, fastest candidate, err error) {
	fastest, err = s.best(ctx, c, previous, noSlower)
	if err != nil || fastest == (candidate{}) {
		return fastest, fastest, err
	}
	winner, err = s.race(ctx, c.trials, []candidate{fastest}, s.series.clearlyFaster)
	if err == nil && winner != fastest {
		winner, err = s.best(ctx, c, previous, s.series.clearlyFaster)
	}
	return winner, fastest, err
}

// judgement is what doubt meant for one trial.
type judgement struct {
	margin   float64
	tooClose *results.Contender
}

// judge gives the margin of the rule or, if there is none, of what was left out.
func (s solver) judge(ctx context.Context, t *trial, winner, fastest candidate, kept results.Time) (j judgement, err error) {
	judged := winner
	if winner == (candidate{}) {
		judged = fastest
	}
	if j.margin, _, err = s.series.margin(t, judged); err != nil || winner == fastest {
		return j, err
	}
	leftOut, err := s.time(ctx, t, fastest, sim.Never)
	if leftOut.Latency < kept {
		j.tooClose = &leftOut.Contender
	}
	return j, err
}

package algorithms_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim/machine"
)

// An algorithm of few rounds can run on a million ranks, but only if its ranks
// neither allocate nor each keep a coroutine.
func TestAlgorithmsOfFewRoundsAllocateNothingPerRank(t *testing.T) {
	runner := newRunner(t, run.Options{})
	forEachAlgorithm(t, func(t *testing.T, s subject) {
		onRanks := func(p int) *scenarios.Scenario {
			c := s.call(p)
			c.Data, c.Machine.Model = scenarios.DataNone, machine.LogGOPS
			c.Steps[0].Count, c.Steps[0].Forcing.Radix = int64(p), new(int32(4))
			return c
		}
		const few, many = 64, 2048
		if s.Inter || s.refuses(onRanks(many)) != nil || simulate(t, runner, onRanks(few)).Messages > 3*few*int64(base.CeilLog2(few)) {
			return
		}
		allocations := testing.AllocsPerRun(1, func() { simulate(t, runner, onRanks(many)) })
		limit := many / 2
		if s.inTwoLevels() { // the components bid for both levels too
			limit += 700
		}
		assert.Less(t, allocations, float64(limit))
	})
}

package base_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// aboveEagerLimit makes a send wait for its receiver.
const aboveEagerLimit = 1 << 20

func withLimit(t *testing.T, size int, a *coll.Algorithm, count int64, limit int32) sim.Duration {
	step := scenarios.Step{Count: count, Forcing: coll.Forcing{MaxRequests: &limit}}
	return sim.Duration(resultOf(t, size, a, step).Latency.Max)
}

func TestScatterLinearNbBlocksAtEveryLimit(t *testing.T) {
	took := func(limit int32) sim.Duration { return withLimit(t, 7, base.ScatterLinearNb, aboveEagerLimit, limit) }
	wait := took(4) - took(0) // for rank 4
	assert.Positive(t, wait)
	assert.Equal(t, took(0), took(1), "a limit of 1 is none")
	assert.Equal(t, took(0)+2*wait, took(2), "ranks 2 and 4 hold up a later send")
}

func TestAlltoallLinearSyncKeepsToItsLimit(t *testing.T) {
	took := func(limit int32) sim.Duration {
		return withLimit(t, 6, base.AlltoallLinearSync, aboveEagerLimit, limit)
	}
	unlimited := withLimit(t, 6, base.AlltoallLinear, aboveEagerLimit, 0)
	assert.Equal(t, unlimited, took(0))
	assert.Equal(t, unlimited, took(5))
	assert.Greater(t, took(2), unlimited)
	assert.Greater(t, took(1), took(2))
}

func TestAllgatherBeyondACIntBroadcastsLargerElements(t *testing.T) {
	// A segment is rounded to whole elements: of 1 byte, or of one for each of the 4 ranks.
	firstSegment := func(block int64) int64 {
		s := &scenarios.Scenario{Ranks: 4, Machine: machine.Default(), Data: scenarios.DataNone, MCA: []mca.Setting{
			{Name: "coll_tuned_use_dynamic_rules", Value: "1"},
			{Name: "coll_tuned_gather_algorithm", Value: "basic_linear"},
			{Name: "coll_tuned_bcast_algorithm", Value: "pipeline"},
			{Name: "coll_tuned_bcast_algorithm_segmentsize", Value: "1000000001"},
		}, Steps: []scenarios.Step{{Collective: coll.Allgather, Custom: base.AllgatherLinear, Count: block}}}
		result, err := run.Run(t.Context(), s, run.Options{Detail: true})
		require.NoError(t, err)
		return result.Steps[0].Sends[0][0][1]
	}
	assert.EqualValues(t, 1000000001, firstSegment(1<<29-1))
	assert.EqualValues(t, 1000000000, firstSegment(1<<29))
}

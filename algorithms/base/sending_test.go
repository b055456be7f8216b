package base_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/base"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// These tests are of what the recordings of Open MPI do not show: send modes,
// refusals, and vectors of more than 2³¹ elements.

const (
	latency  = 1000 * sim.Nanosecond
	overhead = 100 * sim.Nanosecond
	oneWay   = 2*overhead + latency
)

func underLogGOPS(t *testing.T, size int, a *coll.Algorithm, step scenarios.Step) (results.Run, error) {
	m := machine.Default()
	m.Model, m.Latency, m.Overhead, m.Gap, m.GapPerByte = machine.LogGOPS, latency, overhead, 0, 0
	step.Collective, step.Custom = a.Collective, a
	return run.Run(t.Context(), &scenarios.Scenario{Ranks: size, Machine: m, Steps: []scenarios.Step{step}}, run.Options{Detail: true})
}

func resultOf(t *testing.T, size int, a *coll.Algorithm, step scenarios.Step) results.Step {
	t.Helper()
	result, err := underLogGOPS(t, size, a, step)
	require.NoError(t, err)
	return result.Steps[0]
}

func TestDoubleRingReleasesSynchronously(t *testing.T) {
	// Rank 1 sends the fourth message, and stays until it has arrived.
	got := resultOf(t, 2, base.BarrierDoubleRing, scenarios.Step{})
	assert.EqualValues(t, 3*oneWay+overhead+latency, got.Latency.Min)
}

func TestMaxRequestsMakesALeafWaitForItsParent(t *testing.T) {
	leafTime := func(limit int32) sim.Duration {
		knobs := coll.Forcing{SegmentSize: new(sim.Bytes(1)), MaxRequests: &limit}
		return sim.Duration(resultOf(t, 2, base.ReducePipeline, scenarios.Step{Count: 4, Forcing: knobs}).Latency.Min)
	}
	assert.Equal(t, 4*overhead, leafTime(0))
	assert.Equal(t, 4*overhead, leafTime(4), "a limit that is not passed")
	assert.Equal(t, 4*(overhead+latency), leafTime(1))
	assert.Equal(t, 2*(overhead+latency)+overhead, leafTime(2))
}

func TestKnomialRefusesARadixBelowTwo(t *testing.T) {
	for _, radix := range []int32{1, 0, -1} {
		_, err := underLogGOPS(t, 2, base.BcastKnomial, scenarios.Step{Count: 1, Forcing: coll.Forcing{Radix: &radix}})
		assert.ErrorContains(t, err, "radix of 2 or more")
	}
}

func TestTwoProcBarrierIsAnMPIErrorOnThreeRanks(t *testing.T) {
	_, err := underLogGOPS(t, 3, base.BarrierTwoProc, scenarios.Step{})
	assert.ErrorContains(t, err, "MPI_ERR_UNSUPPORTED_OPERATION")
}

func TestAVectorBeyondACIntIsReducedBlockByBlock(t *testing.T) {
	const block = 1 << 30
	got := resultOf(t, 2, base.ReduceScatterBlockRecursiveDoubling, scenarios.Step{Count: block})
	assert.Equal(t, "basic_linear", got.Algorithm)
	assert.Equal(t, [][][2]int64{{{1, block}}, {{0, block}, {0, block}}}, got.Sends)

	blockByBlock := &coll.Algorithm{Collective: coll.ReduceScatterBlock, Run: base.ReduceBlockByBlock}
	for _, inPlace := range []bool{false, true} {
		step := scenarios.Step{Count: 3, Type: data.Uint64, Op: data.Affine, InPlace: inPlace}
		assert.Equal(t, results.OK, resultOf(t, 5, blockByBlock, step).Check)
	}
}

package run_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// doubted is the range that a scenario's machine gives to a step's time, on so many ranks and nodes.
func doubted(t *testing.T, text string, step results.Step, ranks, nodes int) results.Range {
	t.Helper()
	call := machine.Call{Collective: step.Collective, Algorithm: step.Algorithm, Ranks: ranks, Nodes: nodes, Size: step.Size}
	doubt, applies := simtest.Scenario(t, text).Machine.Doubt(call)
	require.True(t, applies)
	low, high := doubt.Range(sim.Duration(step.Latency.Max))
	require.Less(t, low, high)
	return results.Range{Low: results.Time(low), High: results.Time(high)}
}

func TestOnlyCollectivesOfTheHierarchicalModelAreInDoubt(t *testing.T) {
	const text = "ranks: 16\nranks_per_node: 8\nsteps: [{collective: allreduce, size: 8}, {compute: 5us}, {collective: bcast, size: 8, comm: row}]\n"
	steps := resultOf(t, text).Steps
	assert.Equal(t, doubted(t, text, steps[0], 16, 2), *steps[0].Range)
	assert.Equal(t, results.Range{Low: 5e6, High: 5e6}, *steps[1].Range)
	assert.Equal(t, doubted(t, text, steps[2], 4, 1), *steps[2].Range)

	textbook := resultOf(t, textbookMachine+text+"iterations: 2\nnoise: {jitter: 1%, repetitions: 2}")
	for _, timed := range textbook.Times() {
		assert.Nil(t, timed.Range)
		assert.Nil(t, timed.Noise.P50.Range)
	}
}

func TestNoRangeGoesBelowTheBusiestLink(t *testing.T) {
	const text = "ranks: 16\nranks_per_node: 8\ndata: none\nmachine: {bandwidth: 1Gb/s}\nsteps: [{collective: alltoall, size: 1MiB, algorithm: linear}]\n"
	for _, more := range []string{"", "measure: osu", "iterations: 2", "noise: {late: 1us, repetitions: 3}"} {
		r := resultOf(t, text+more)
		step := r.Steps[0]
		unbounded := doubted(t, text, step, 16, 2)
		require.Less(t, unbounded.Low, step.BusiestLink.Busy, "the link is what limits this step")
		for _, timed := range r.Times() {
			assert.GreaterOrEqual(t, timed.Range.Low, min(step.BusiestLink.Busy, timed.Time), more)
			assert.LessOrEqual(t, timed.Range.Low, timed.Time, more)
		}
		assert.InEpsilon(t, float64(unbounded.High), float64(step.Range.High), 0.001, more)
	}
}

func TestAnIterationDoubtsOnlyItsCommunication(t *testing.T) {
	const text = "ranks: 8\niterations: 10\nsteps: [{compute: 1ms}, {collective: barrier}, {collective: barrier}, {collective: barrier}]"
	r := resultOf(t, text)
	step, a := r.Steps[1], r.Application
	ofStep, communication := doubted(t, text, step, 8, 1), float64(a.Iteration-1e9)
	// Thirty calls are as much in doubt as one.
	assert.InEpsilon(t, float64(ofStep.Low)/float64(step.Latency.Max), float64(a.Range.Low-1e9)/communication, 1e-4)
	assert.InEpsilon(t, float64(ofStep.High)/float64(step.Latency.Max), float64(a.Range.High-1e9)/communication, 1e-4)

	assert.Equal(t, &results.Range{Low: 1e9, High: 1e9}, resultOf(t, "ranks: 2\niterations: 2\nsteps: [{compute: 1ms}]").Application.Range)
}

func TestWaitingForLateRanksMovesARangeAndDoesNotWidenIt(t *testing.T) {
	const text = "ranks: 8\niterations: 1\nsteps: [{compute: 1ms}, {collective: barrier}]\n"
	quiet, noisy := resultOf(t, text), resultOf(t, text+"noise: {late: 1ms, repetitions: 20}")
	for i, timed := range noisy.Times() {
		without := quiet.Times()[i]
		check := func(time results.Time, r *results.Range) {
			assert.InDelta(t, float64(without.Range.Low+time-without.Time), float64(r.Low), 1)
			assert.InDelta(t, float64(without.Range.High+time-without.Time), float64(r.High), 1)
		}
		check(timed.Time, timed.Range)
		check(timed.Noise.P99.Value, timed.Noise.P99.Range)
	}
	assert.Greater(t, noisy.Steps[1].Latency.Max, 10*quiet.Steps[1].Latency.Max)
}

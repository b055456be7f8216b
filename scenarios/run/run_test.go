package run_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

// A message of n bytes takes 1 µs + n ns.
const textbookMachine = "machine: {model: hockney, latency: 1us, bandwidth: 1GB/s}\n"

func resultOf(t *testing.T, text string) results.Run {
	t.Helper()
	result, err := run.Run(t.Context(), simtest.Scenario(t, text), run.Options{Detail: true})
	require.NoError(t, err)
	return result
}

func microseconds(l results.Latency) [3]float64 {
	return [3]float64{l.Min.Microseconds(), l.Avg.Microseconds(), l.Max.Microseconds()}
}

func TestRanksEnterEachStepTogetherUnlessTheyFlow(t *testing.T) {
	const steps = `ranks: 3
steps:
  - {collective: bcast, size: 1000, algorithm: basic_linear}
  - {compute: 5us}
  - {collective: bcast, size: 1000, algorithm: basic_linear, root: 1}
`
	once := resultOf(t, textbookMachine+steps).Steps
	assert.Equal(t, [3]float64{2, 3.333333, 4}, microseconds(once[0].Latency))
	assert.Equal(t, [3]float64{5, 5, 5}, microseconds(once[1].Latency))
	assert.Equal(t, once[0].Latency, once[2].Latency)

	// Rank 1 enters the last step 2 µs before the others.
	flow := resultOf(t, textbookMachine+"measure: flow\n"+steps).Steps
	assert.Equal(t, [3]float64{0, 2, 4}, microseconds(flow[2].Latency))
}

func TestABenchmarksLoopCountsOneCall(t *testing.T) {
	step := resultOf(t, textbookMachine+"ranks: 8\nmeasure: osu\nsteps: [{collective: allreduce, size: 1000, algorithm: recursive_doubling}]").Steps[0]
	assert.Equal(t, [3]float64{6, 6, 6}, microseconds(step.Latency))
	assert.EqualValues(t, 24, step.Messages)
	assert.Equal(t, results.OK, step.Check)
}

func TestRealDataIsDroppedOrRefusedWhenItDoesNotFit(t *testing.T) {
	const huge = "ranks: 4\nsteps: [{collective: bcast, size: 1TiB, algorithm: binomial}]\n"
	result := resultOf(t, huge)
	assert.Equal(t, results.ByContributions, result.Steps[0].CheckedBy)
	assert.Equal(t, 3*sim.TiB, result.Steps[0].Bytes)

	_, err := run.Run(t.Context(), simtest.Scenario(t, huge+"data: real"), run.Options{})
	assert.ErrorContains(t, err, "limit of 8 GiB")

	const sm = "ranks: 4\nsteps: [{collective: bcast, component: sm}]\n"
	assert.Equal(t, results.ByData, resultOf(t, sm).Steps[0].CheckedBy)
	assert.Equal(t, results.ByContributions, resultOf(t, sm+"mca: {coll_sm_fragment_size: 64M}").Steps[0].CheckedBy)
	_, err = run.Run(t.Context(), simtest.Scenario(t, sm+"mca: {coll_sm_fragment_size: 32, coll_sm_control_size: 32, coll_sm_comm_num_segments: 4M}"), run.Options{})
	assert.ErrorContains(t, err, "limit of 1048576 fragments")
}

func TestAWrongResultSaysWhoseContributionIsAmiss(t *testing.T) {
	// sum is a reduce to rank 0 that takes the ranks' inputs in the given order.
	sum := func(order ...int) coll.Func {
		return func(c coll.Comm, a coll.Args) {
			if c.Rank() > 0 {
				c.Send(a.Send, 0)
				return
			}
			inputs := c.Alloc(a.Send.Type(), 3)
			c.Copy(inputs, a.Send)
			c.WaitAll(c.Irecv(inputs.Slice(1, 1), 1), c.Irecv(inputs.Slice(2, 1), 2))
			for i, rank := range order {
				if i == 0 {
					c.Copy(a.Recv, inputs.Slice(int64(rank), 1))
				} else {
					c.Combine(a.Op, inputs.Slice(int64(rank), 1), a.Recv)
				}
			}
		}
	}
	for want, algorithm := range map[string]coll.Func{
		"the contribution of rank 1 is missing":          sum(2, 0),
		"the contribution of rank 2 is doubled":          sum(2, 2, 1, 0),
		"out of order: ranks 2, 1, 0 were combined":      sum(0, 1, 2),
		"never written, so the contributions of ranks 0": sum(),
	} {
		s := simtest.Scenario(t, "ranks: 3\nsteps: [{collective: reduce, count: 1, datatype: uint64, op: affine}]")
		s.Steps[0].Custom = &coll.Algorithm{Collective: coll.Reduce, Name: "mine", Run: algorithm}
		result, err := run.Run(t.Context(), s, run.Options{})
		require.NoError(t, err)
		assert.Equal(t, results.Wrong, result.Steps[0].Check)
		assert.Contains(t, result.Steps[0].Fault, want)
	}
}

func TestAStepsComponentServesItOrSaysWhyNot(t *testing.T) {
	steps := resultOf(t, `ranks: 4
steps:
  - {collective: allreduce, count: 1, component: basic}
  - {collective: allreduce, count: 1, component: demo}
  - {collective: allreduce, count: 1}
`).Steps
	assert.Equal(t, []string{"basic", "demo", "tuned"}, []string{steps[0].Component, steps[1].Component, steps[2].Component})
	assert.Equal(t, "basic", steps[0].Nested[0].Component)
	assert.Equal(t, "tuned", steps[1].Delegate)

	_, err := run.Run(t.Context(), simtest.Scenario(t, "ranks: 4\nsteps: [{collective: scan, count: 1, component: sm}]"), run.Options{})
	assert.ErrorContains(t, err, "sm cannot serve this step: it has no scan")
}

func TestEstimatesAreWithinAFactorOfTwo(t *testing.T) {
	for _, step := range []string{"bcast, algorithm: basic_linear", "bcast, algorithm: binomial", "allreduce, algorithm: ring", "alltoall, algorithm: linear_sync"} {
		s := simtest.Scenario(t, "ranks: 100\ndata: none\nsteps: [{count: 100, collective: "+step+"}]")
		plan, err := run.Prepare(s, run.Options{})
		require.NoError(t, err)
		effort, err := plan.Estimate(t.Context())
		require.NoError(t, err)
		result, err := run.Run(t.Context(), s, run.Options{})
		require.NoError(t, err)
		assert.InDelta(t, 1.25, float64(effort.Messages)/float64(result.Steps[0].Messages), 0.75, step)
	}
}

func TestBasicsAllgathervAcrossCallsAlltoallv(t *testing.T) {
	step := resultOf(t, `ranks: 3
communicators: {sides: {inter: [[0], [1, 2]]}}
steps: [{collective: allgatherv, comm: sides, counts: [1, 2, 3], component: basic}]`).Steps[0]
	require.Len(t, step.Nested, 1)
	assert.Equal(t, "alltoallv", step.Nested[0].Collective)
	assert.Equal(t, [][][2]int64{{{1, 1}, {2, 1}}, {{0, 2}}, {{0, 3}}}, step.Sends)
	assert.Equal(t, results.OK, step.Check)
}

func TestRanksOutsideACommunicatorHaveNoLatency(t *testing.T) {
	const pair = textbookMachine + `ranks: 4
communicators: {sides: {inter: [[1], [3]]}}
steps: [{collective: alltoall, comm: sides, size: 1000}]
`
	for _, measure := range []string{"once", "flow"} {
		assert.Equal(t, [3]float64{2, 2, 2}, microseconds(resultOf(t, pair+"measure: "+measure).Steps[0].Latency), measure)
	}
	application := resultOf(t, pair+"iterations: 3").Application
	assert.Equal(t, [2]float64{2, 1}, [2]float64{application.Iteration.Microseconds(), application.Communication.Microseconds()})
}

func TestAnEstimateCountsSegmentsThatItHasNoTimeToRehearse(t *testing.T) {
	plan, err := run.Prepare(simtest.Scenario(t, "ranks: 8\nsteps: [{collective: bcast, size: 1TiB, algorithm: pipeline, segment_size: 1KiB}]"), run.Options{})
	require.NoError(t, err)
	effort, err := plan.Estimate(t.Context())
	require.NoError(t, err)
	assert.InEpsilon(t, 7<<30, effort.Messages, 0.2)
}

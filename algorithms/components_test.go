package algorithms_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios/run"
)

// These tests are of what self, basic, demo and inter say, which no recording shows.

const twoSides = "ranks: 5, communicators: {c: {inter: [[0, 1], [2, 3, 4]]}}"

func runKeys(t *testing.T, keys string) (result results.Run, log []string, err error) {
	t.Helper()
	c := simtest.Scenario(t, "{"+keys+"}")
	result, err = run.Run(t.Context(), c, run.Options{Log: func(line string) { log = append(log, line) }})
	return result, log, err
}

func firstStep(t *testing.T, format string, args ...any) results.Step {
	t.Helper()
	result, _, err := runKeys(t, fmt.Sprintf(format, args...))
	require.NoError(t, err)
	return result.Steps[0]
}

func TestBasicNamesItsCrossover(t *testing.T) {
	const keys = "ranks: %d, steps: [{collective: bcast, count: 1, component: basic}]"
	few, many := firstStep(t, keys, 4), firstStep(t, keys, 5)
	assert.Equal(t, "basic_linear", few.Algorithm)
	assert.Equal(t, "the rank count 4 is at most coll_basic_crossover, which is 4", few.Reason)
	assert.Equal(t, "log", many.Algorithm)
	assert.Equal(t, "the rank count 5 is above coll_basic_crossover, which is 4", many.Reason)
}

func TestBasicMeasuresALongVectorWithItsPadding(t *testing.T) {
	const keys = "ranks: 2, data: none, steps: [{collective: reduce_scatter, component: basic, datatype: double_int, op: maxloc, counts: [1, %d]}]"
	assert.Equal(t, "recursive_halving", firstStep(t, keys, 1<<19-1).Algorithm)
	assert.Equal(t, "non-overlapping", firstStep(t, keys, 1<<19).Algorithm)
}

func TestBasicDoesWhatWasIntendedWhereOpenMPICrashes(t *testing.T) {
	for _, keys := range []string{
		twoSides + ", steps: [{collective: scatter, comm: c, count: 3, root: 1, component: basic}]",
		"ranks: 1, steps: [{collective: exscan, count: 1, component: basic}]",
	} {
		result, _, err := runKeys(t, keys)
		require.NoError(t, err)
		assert.Equal(t, results.OK, result.Steps[0].Check)
		require.Len(t, result.Warnings, 1)
		assert.Contains(t, result.Warnings[0], "crashes Open MPI")
	}
}

func TestDemoDelegatesAndChangesNothing(t *testing.T) {
	for step, delegate := range map[string]string{
		"collective: allreduce, count: 9":          "tuned",
		"collective: gatherv, count: 9":            "basic",
		"collective: allreduce, count: 9, comm: c": "inter",
	} {
		const keys = twoSides + ", steps: [{%s}], mca: {%s}"
		plain, wrapped := firstStep(t, keys, step, ""), firstStep(t, keys, step, "coll_demo_priority: 50")
		assert.Equal(t, delegate, plain.Component)
		assert.Equal(t, "demo", wrapped.Component)
		assert.Equal(t, delegate, wrapped.Delegate)

		wrapped.Choice = plain.Choice
		assert.Equal(t, plain, wrapped)
	}
}

func TestDemoLogsEachCallFromVerbosity10(t *testing.T) {
	const keys = "ranks: 2, mca: {coll: 'demo,basic,libnbc', coll_base_verbose: %d}, steps: [{collective: allreduce, count: 1}]"
	_, quiet, err := runKeys(t, fmt.Sprintf(keys, 9))
	require.NoError(t, err)
	_, log, err := runKeys(t, fmt.Sprintf(keys, 10))
	require.NoError(t, err)

	want := quiet
	for range 2 {
		want = append(want, "In demo allreduce_intra", "In demo reduce_intra", "In demo bcast_intra")
	}
	assert.ElementsMatch(t, want, log)
}

func TestDemoNamesCallsAsOpenMPIDoes(t *testing.T) {
	const mca = ", mca: {coll_demo_priority: 100, coll_base_verbose: 10}"
	for keys, want := range map[string]string{
		"ranks: 2, steps: [{collective: reduce_scatter, count: 2}]":    "In demo scatter_intra",
		twoSides + ", steps: [{collective: bcast, comm: c, count: 1}]": "In demo bcast_inter",
	} {
		_, log, err := runKeys(t, keys+mca)
		require.NoError(t, err)
		assert.Contains(t, log, want)
		assert.NotContains(t, log, "In demo reduce_scatter_intra")
	}
}

func TestInterReportsTheCallsWithinASide(t *testing.T) {
	step := firstStep(t, twoSides+", steps: [{collective: allgatherv, comm: c, counts: [1, 2, 3, 0, 5]}]")
	var calls []string
	for _, call := range step.Nested {
		calls = append(calls, call.Component+" "+call.Collective)
	}
	assert.Equal(t, []string{"tuned gather", "basic gatherv", "tuned bcast"}, calls)
}

func TestComponentsSayWhyTheyDecline(t *testing.T) {
	for keys, because := range map[string]string{
		"steps: [{collective: barrier, component: self}]":                                                  "more than one rank",
		"steps: [{collective: barrier, component: self, comm: c}]":                                         "it is an intercommunicator",
		"steps: [{collective: bcast, count: 1, component: inter}]":                                         "not an intercommunicator",
		"steps: [{collective: barrier, component: inter, comm: c}]":                                        "it has no barrier",
		"steps: [{collective: bcast, count: 1, component: inter, comm: c}], mca: {coll_inter_priority: 0}": "not above 0",
	} {
		_, _, err := runKeys(t, twoSides+", "+keys)
		assert.ErrorContains(t, err, because)
	}
}

package scenarios_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
)

func TestBothSpellingsMakeAStepNonblocking(t *testing.T) {
	want, err := first(withStep("collective: neighbor_alltoall, comm: line, nonblocking: true"))
	require.NoError(t, err)
	assert.Equal(t, "ineighbor_alltoall", want.Steps[0].CallName())
	assert.Equal(t, scenarios.Flow, want.Measure)
	for _, name := range []string{"ineighbor_alltoall", "MPI_Ineighbor_alltoall", "ineighbor_alltoall, nonblocking: yes"} {
		got, err := first(withStep("comm: line, collective: " + name))
		require.NoError(t, err)
		assert.Equal(t, want, got, name)
	}
}

func TestAnOverrideChoosesTheForm(t *testing.T) {
	for _, c := range []struct{ step, set, want string }{
		{"collective: bcast", "nonblocking=true", "ibcast"},
		{"collective: bcast", "collective=ireduce", "ireduce"},
		{"collective: ibcast", "nonblocking=false", "bcast"},
		{"collective: ibcast", "collective=reduce", "reduce"},
		{"collective: bcast, nonblocking: true", "collective=reduce", "ireduce"},
		{"collective: bcast, nonblocking: false", "collective=ireduce", "ireduce"},
	} {
		s, err := first(withStep(c.step), c.set)
		require.NoError(t, err, c)
		assert.Equal(t, c.want, s.Steps[0].CallName(), c)
	}
}

func TestStepsFlowIfCallsCanBeInFlight(t *testing.T) {
	for set, want := range map[string]scenarios.Measure{
		"collective=reduce":            scenarios.Once,
		"collective=[reduce, bcast]":   scenarios.Once,
		"collective=ireduce":           scenarios.Flow,
		"collective=[reduce, ireduce]": scenarios.Flow,
		"nonblocking=[no, yes]":        scenarios.Flow,
	} {
		s, err := first(withStep("collective: bcast"), set)
		require.NoError(t, err)
		assert.Equal(t, want, s.Measure, set)
	}
	s, err := first(withStep("collective: ibcast"), "measure=osu", "progress=Background")
	require.NoError(t, err)
	assert.Equal(t, scenarios.OSU, s.Measure)
	assert.Equal(t, scenarios.Background, s.Progress)
}

func TestAWaitIsNoCall(t *testing.T) {
	const text = "ranks: 2\nsteps: [{collective: bcast, name: Sums}, {wait: SUMS}, {wait: ALL}]"
	s, err := first(text, "nonblocking=true", "size=8")
	require.NoError(t, err)
	assert.Equal(t, "Sums", s.Steps[0].Name)
	assert.Equal(t, scenarios.Step{Where: "s.yaml:2", Wait: "Sums", Type: data.Byte}, s.Steps[1])
	assert.Equal(t, scenarios.WaitAll, s.Steps[2].Wait)
	assert.Empty(t, s.Warnings)

	s, err = first(text, "nonblocking=[false, true]")
	require.NoError(t, err)
	assert.Empty(t, s.Warnings)

	s, err = first(text)
	require.NoError(t, err)
	assert.Contains(t, s.Warnings, "s.yaml:2: wait: Sums has nothing to wait for; give a step before it nonblocking: true")
}

func TestSlipsWithNonblockingSteps(t *testing.T) {
	for steps, want := range map[string]string{
		"{collective: ibcast, nonblocking: false}":               "ibcast is non-blocking, but nonblocking is false",
		"{collective: ibcats}":                                   `did you mean "ibcast"?`,
		"{collective: ibcast, wait: all}":                        "wait is a step of its own",
		"{collective: ibcast}, wait":                             "as in wait: all",
		"{collective: ibcast, name: all}":                        "a step cannot be called all",
		"{collective: ibcast, name: sums}, {wait: sum}":          `unknown step name "sum"; did you mean "sums"?`,
		"{wait: sums}, {collective: ibcast, name: sums}":         "no collective before this step has that name",
		"{compute: 1us, name: sums}, {wait: sums}":               "no collective before this step has that name",
		"{collective: ibcast, algorithm: pipeline}":              `unknown ibcast algorithm "pipeline"`,
		"{collective: ibcast, algorithm: 5}":                     "its numbers are 1 to 4 (linear, binomial, chain, knomial)",
		"{collective: iallgather, script: examples/ring.star}":   "a script cannot serve iallgather",
		"{collective: ibcast, component: tuned}":                 "tuned cannot serve this step: it has no ibcast",
		"{collective: bcast, component: libnbc}":                 "libnbc cannot serve this step: it has no bcast",
		"{collective: ibcast, comm: sides, algorithm: binomial}": "ibcast has no algorithms to choose from on an intercommunicator",
	} {
		s, err := first("ranks: 2\ncommunicators: {sides: {inter: [[0], [1]]}}\nsteps: [" + steps + "]")
		if err == nil {
			_, err = run.Prepare(s, run.Options{})
		}
		assert.ErrorContains(t, err, want, steps)
	}
	_, err := scenarios.ParseCollective("MPI_Iallreduce")
	assert.ErrorContains(t, err, "iallreduce is non-blocking")
}

func TestAllMeansTheAlgorithmsOfTheStepsOwnForm(t *testing.T) {
	for step, want := range map[string][]any{
		"collective: ireduce":                      {"default", "chain", "binomial", "rabenseifner"},
		"collective: ireduce, op: affine":          {"default", "chain", "binomial", "rabenseifner"},
		"collective: ireduce, op: affine, root: 1": {"default", "binomial"},
		"collective: ialltoall":                    {"default", "linear"},
		"collective: ibcast, comm: sides":          {"default"},
	} {
		file, err := parse(withStep(step), "algorithm=all")
		require.NoError(t, err)
		var got []any
		for i := range file.Len() {
			got = append(got, file.Point(i)[0].Value)
		}
		assert.Equal(t, want, got, step)
	}
}
